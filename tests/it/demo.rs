//! What `cargo demo` shows, and what it tells its user to type.

use paddock_dev::{demo::Demo, harness::clean_command};

use crate::docs::Page;
use crate::support::*;

/// Types each block of shell, and expects each line of output that the page shows, in order.
fn follow_the_tutorial(demo: &Demo, home: &Scratch) {
    let page = Page::read(&repository().join("docs/tutorial.md"));
    let blocks = |language: &'static str| page.blocks.iter().filter(move |it| it.0 == language).map(|it| it.1.as_str());
    let script = home.write("tutorial.sh", format!("{}\n{}", demo.exports().unwrap(), String::from_iter(blocks("sh"))));
    let mut shell = clean_command("sh", home.path());
    let typed = run_with_input(shell.arg("-e").arg(script.unwrap()).env("TMPDIR", home.path()), "");
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut printed = typed.exits(0).lines().map(words);
    for line in blocks("text").flat_map(str::lines).map(words) {
        assert!(printed.any(|it| it.starts_with(&line)), "{line}\n{}", typed.stdout);
    }
}

#[test]
fn the_demo_shows_the_example_through_an_upgrade_and_the_tutorial_works_on_it() {
    let (mut shown, home) = (Vec::new(), Scratch::new().unwrap());
    let mut demo = Demo::start(PADDOCK.as_ref(), &mut shown).unwrap();
    demo.create_example().and_then(|()| demo.upgrade_example()).unwrap();

    // The shell has settings of its own, which lead to a port where nothing listens.
    let commands =
        "paddock plan examples/selectors.yaml; paddock import --cluster prod; kubectl --kubeconfig $PROD get pdb,pods";
    let mut shell = clean_command("sh", home.path());
    shell.current_dir(repository()).env("AWS_ENDPOINT_URL_EKS", "http://127.0.0.1:1").env("AWS_PROFILE", "own");
    let typed = run_with_input(&mut shell, format!("{}\n{commands}", demo.exports().unwrap()));
    assert_contains(typed.exits(0), &["No changes", "clusterName: prod", "ALLOWED DISRUPTIONS", " 1/1 "]);
    follow_the_tutorial(&demo, &home);
    drop(demo);

    assert_contains(
        &String::from_utf8(shown).unwrap(),
        &[
            "WaitingForReference",
            "CreateNodegroup prod:workers",
            "Ready=True",
            "2 m7g.large nodes on AL2023_ARM_64_STANDARD, in subnet-a and subnet-b.",
            "4 on workers\n",
            "Soaking",
            "4 on workers-",
            "At least 3 of 4 pods were ready at all times, and 0 went with a node.",
        ],
    );
}
