//! `cargo smoke`. Under `--aws` it reaches only the simulator of a world, on loopback.

use std::{
    env,
    process::Command,
    sync::Arc,
    sync::atomic::{AtomicBool, Ordering},
};

use paddock_dev::{
    harness::{Process, clean_command},
    smoke::{self, Options},
};

use crate::support::*;

const ARGUMENTS: &str = "SMOKE_ARGUMENTS";
const PLACE: &str = "--cluster prod --node-role arn:aws:iam::111122223333:role/nodes --subnets subnet-a,subnet-b";

/// Cargo builds no binary of the dev crate for these tests, and signals need a process. So this binary stands in.
#[test]
#[ignore = "the other tests start it"]
fn as_a_process() {
    if let Ok(arguments) = env::var(ARGUMENTS) {
        let arguments = ["smoke", "--binary", PADDOCK].into_iter().chain(arguments.split_whitespace());
        std::process::exit(smoke::run(&<Options as clap::Parser>::parse_from(arguments)).into());
    }
}

/// With the world's simulator as the user's AWS.
fn command(w: &World, arguments: &str) -> Command {
    let mut command = clean_command(env::current_exe().unwrap(), w.scratch.path());
    command.args(["--exact", "smoke::as_a_process", "--ignored", "--nocapture"]).env(ARGUMENTS, arguments);
    command.envs(w.command("paddock").get_envs().filter_map(|(name, value)| Some((name, value?))));
    // The tools that are installed already.
    let cache = env::var_os("XDG_CACHE_HOME").unwrap_or_else(|| env::home_dir().unwrap().join(".cache").into());
    command.env("XDG_CACHE_HOME", cache).envs(env::var_os("KUBEBUILDER_ASSETS").map(|it| ("KUBEBUILDER_ASSETS", it)));
    command
}

fn on_aws(w: &World, arguments: &str) -> Command {
    command(w, &format!("--aws --time-scale 120 {PLACE} {arguments}"))
}

/// A world with a cluster, and with a group and a template of somebody else's.
fn account() -> World {
    let w = World::idle();
    w.cluster();
    w.aws.add_group("workers", "");
    w.aws.add_template("workers", "{EbsOptimized: true}");
    w.aws.hook(smoke::prepare_simulator(&w.aws));
    w
}

/// All that a run may not change, or leave behind.
fn contents(w: &World) -> Value {
    let groups: Vec<_> = w.aws.groups().iter().map(|it| (w.aws.group(it), w.aws.scaling_group_tags(it))).collect();
    json!([w.aws.cluster(CLUSTER), groups, w.aws.templates(), w.aws.nodes("workers")])
}

/// The part of a report under this heading.
#[track_caller]
fn section<'a>(report: &'a str, heading: &str) -> &'a str {
    report.split("\n\n").find(|it| it.starts_with(heading)).unwrap_or_else(|| panic!("no {heading} in:\n{report}"))
}

#[test]
fn without_the_flag_it_runs_against_a_simulator_of_its_own() {
    let w = World::idle();
    let ran = run_with_input(command(&w, &format!("{PLACE} --yes")).env("AWS_PROFILE", "missing"), "");

    let report = ran.exits(0);
    assert_eq!(section(report, "The controller").matches("passed in").count(), 6, "{report}");
    assert_contains(report, &["not AWS", "\n0 of ", "Nothing of the run is left."]);
    assert_contains(section(report, "Not asked"), &["24 hours", "PodEvictionFailure"]);
    assert!(!report.contains("Not answered") && !report.contains("for long enough"), "{report}");
    assert_contains(section(report, "The same ("), &["CREATING take a delete?\n    refused with 409"]);
    assert_contains(&ran.stderr, &["will create", "instance-hours"]);
    assert!(w.aws.calls().is_empty() && w.proxy.requests().is_empty());
}

#[test]
#[ignore = "slow: see CONTRIBUTING.md"]
fn it_shows_where_aws_differs_and_touches_only_its_own() {
    let w = account();
    let before = contents(&w);
    w.aws.configure(|settings| settings.refuse_busy_delete = false);
    let words = format!("No such group in {ACCOUNT}\u{1b}[2J");
    let missing = |call: &Call| call.target.ends_with("-missing");
    w.aws.inject(Fault::error(404, "ResourceNotFoundException", &words).on("DeleteNodegroup").when(missing));
    // One topic fails halfway, with a group to remove.
    w.aws.inject(Fault::deny().on("UpdateNodegroupConfig").when(|call| call.target.ends_with("-config")));
    // The simulator makes no copy of a template, so somebody else's stands for one.
    let copy = json!({"LaunchTemplateId": w.aws.template("workers").id, "Version": "1"});
    let name_copy = move |reply: &mut Value| reply["AutoScalingGroups"][0]["LaunchTemplate"] = copy.clone();
    w.aws.inject(Fault::rewrite(name_copy).on("DescribeAutoScalingGroups").when(|it| it.target.contains("-metadata-")));

    let ran = run_with_input(&mut on_aws(&w, ""), "yes\n");

    let report = ran.exits(2);
    assert_eq!(section(report, "The controller").matches("passed in").count(), 6, "{report}");
    let different = section(report, "Different (3)");
    assert_contains(different, &["CREATING take a delete?\n    AWS: accepted\n    simulator: refused with 409"]);
    assert_contains(section(report, "The same outcome in other words (1)"), &["in <account>\\u{1b}[2J"]);
    assert_contains(section(report, "Failures"), &["changes in place", "<caller> is not authorized"]);
    assert_contains(section(report, "Not answered"), &["Can one taint key have two effects?"]);
    assert_contains(section(report, "Not asked"), &["It needs --older-release"]);
    assert_contains(section(report, "Seen"), &["keep instanceMetadataTags?\n    no"]);
    assert!(!report.contains(ACCOUNT), "{report}");

    assert_eq!(contents(&w), before);
    let template = w.aws.template("workers").id;
    assert!(!w.aws.writes().iter().any(|call| call.target.contains("workers") || call.target == template));
    for request in w.aws.requests("CreateNodegroup") {
        let (taint, run) = (&request["taints"][0], request["tags"]["paddock.dev/smoke"].text());
        assert!(request["nodegroupName"].text().starts_with(&format!("paddock-smoke-{run}-")), "{request}");
        assert!(taint["key"] == "paddock.dev/smoke" && taint["effect"] == "NO_SCHEDULE", "{request}");
    }
    let is_cordon = |body: &Value| body["spec"]["unschedulable"] == true;
    assert!(w.cluster().proxy.writes().iter().any(|it| is_cordon(&it.body)), "the controller drained no node");
    let theirs = w.cluster().nodes("workers");
    for write in w.cluster().proxy.writes().iter().filter(|it| !it.is_about("selfsubjectaccessreviews")) {
        let is_theirs = theirs.iter().any(|node| write.path.contains(node["metadata"]["name"].text()));
        assert!(write.is_about("nodes") && !is_theirs, "{}", write.path);
    }
}

#[test]
fn it_creates_nothing_unconfirmed_or_without_the_access_that_it_needs() {
    let w = account();
    for answer in ["", "no\n"] {
        let ran = run_with_input(&mut on_aws(&w, ""), answer);
        ran.exits(2);
        assert_contains(&ran.stderr, &["the cluster prod of account 111122223333", "--clean-up", "not confirmed"]);
    }
    w.aws.inject(Fault::deny().on("ListNodegroups"));
    assert_contains(&run_with_input(&mut on_aws(&w, "--yes"), "").stderr, &["the clean-up would not be able"]);
    w.cluster().apply("{apiVersion: v1, kind: Node, metadata: {name: karpenters}}");
    let refusals = ["--yes", "--yes --role-is-unshared"].map(|flags| run_with_input(&mut on_aws(&w, flags), "").stderr);
    w.cluster().kube.delete("Node/karpenters").unwrap();
    assert_contains(&refusals[0], &["the node karpenters is in no managed group"]);
    assert_contains(&refusals[1], &["the clean-up would not be able"]);
    w.cluster().kube.delete("ClusterRoleBinding/paddock-drain").unwrap();
    let ran = run_with_input(&mut on_aws(&w, "--yes"), "");
    ran.exits(2);
    assert_contains(&ran.stderr, &["Give Paddock access"]);
    assert_eq!(w.aws.written(), [""; 0]);
}

/// Starts a run, and signals it while the controller's group is being created. That goes on until the flag is cleared.
fn interrupted(w: &World, signal: &str) -> (Process, Arc<AtomicBool>) {
    let (is_held, pace) = (Arc::new(AtomicBool::new(true)), smoke::prepare_simulator(&w.aws));
    let held = is_held.clone();
    w.aws.hook(move |moment, call| if held.load(Ordering::SeqCst) { Verdict::Proceed } else { pace(moment, call) });
    let mut run = Process::spawn(&mut on_aws(w, "--yes"), &w.scratch.path().join("smoke.log")).unwrap();
    // A control plane has to start first, so each stage gets a wait of its own.
    for stage in ["Asking the simulator", "Running the controller"] {
        poll(|| run.log().contains(stage).then_some(())).unwrap_or_else(|| panic!("{}", run.log()));
    }
    w.wait_until("the create", || w.aws.count("CreateNodegroup") > 0);
    // The group's delete must not wait for the templates to be listed.
    let is_deleting = AtomicBool::new(false);
    w.aws.inject(Fault::deny().when(move |call| {
        let was_deleting = is_deleting.fetch_or(call.operation == "DeleteNodegroup", Ordering::SeqCst);
        !was_deleting && call.operation == "DescribeLaunchTemplates"
    }));
    run.signal(signal).unwrap();
    w.wait_until("a delete that is refused", || w.aws.count("DeleteNodegroup") > 0);
    (run, is_held)
}

fn exit_code(run: &mut Process) -> Option<i32> {
    poll(|| run.exit_status()).unwrap_or_else(|| panic!("{}", run.log())).code()
}

#[test]
#[ignore = "slow: see CONTRIBUTING.md"]
fn ctrl_c_removes_what_it_created() {
    let w = account();
    let before = contents(&w);
    let (mut run, is_held) = interrupted(&w, "INT");
    assert_eq!((w.aws.groups().len(), w.aws.templates().len()), (2, 2));
    is_held.store(false, Ordering::SeqCst);

    assert_eq!(exit_code(&mut run), Some(130));
    assert_contains(&run.log(), &["The run was interrupted.\nNothing of the run is left."]);
    assert_eq!((contents(&w), w.aws.count("CreateNodegroup")), (before, 1));
}

#[test]
#[ignore = "slow: see CONTRIBUTING.md"]
fn a_second_signal_says_what_is_left_and_how_to_remove_it() {
    let w = account();
    let (mut run, is_held) = interrupted(&w, "TERM");
    run.signal("INT").unwrap();
    assert_eq!(exit_code(&mut run), Some(130));

    let (log, create) = (run.log(), &w.aws.requests("CreateNodegroup")[0]);
    let (group, id) = (create["nodegroupName"].text(), create["tags"]["paddock.dev/smoke"].text());
    assert_contains(&log, &[&format!("node group {group} (CREATING)"), "  launch template "]);
    // Neither the name nor the tag is enough, and another run's things are not this one's.
    let bystanders = [(format!("paddock-smoke-{id}-x"), "00000000"), ("tagged".into(), id)];
    for (name, tag) in &bystanders {
        w.aws.add_group(name, json!({"tags": {"paddock.dev/smoke": tag}}));
    }
    w.aws.edit_template("workers", |it| it.tags = json!({"paddock.dev/smoke": "00000000"}));
    w.aws.configure(|settings| settings.page_size = 1);
    is_held.store(false, Ordering::SeqCst);

    let printed = log.lines().find_map(|line| line.strip_prefix("To remove it: cargo smoke ")).unwrap();
    run_with_input(&mut command(&w, &format!("{printed} --time-scale 120")), "yes\n").exits(0);
    assert_eq!(w.aws.groups(), [&format!("prod:{}", bystanders[0].0), "prod:tagged", "prod:workers"]);
    assert_eq!(w.aws.templates().iter().map(|it| &it.name).collect::<Vec<_>>(), ["workers"]);
}
