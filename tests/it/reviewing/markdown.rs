//! `--output markdown` is one GitHub comment, whatever the input.

use super::*;

const FLAGS: [&str; 4] = ["-o", "markdown", "--fail-on", "delete,roll"];

#[test]
fn users_text_stands_only_in_code() {
    let text = "a|b` @team <img src=x> [l](http://e.example)\n```\n# h";
    let group = |value: &str| with(node_group(text, ""), json!({"spec": {"forProvider": {"tags": {"```": value}}}}));
    let old = [group("plain"), node_group("gone", "")];
    let expected = "### paddock diff

1 changed, 0 added, 1 removed, 0 unchanged.

**Fails on: delete.**

#### `gone` (`prod:gone`) is removed: delete

```text
    deletes the group
```

#### `NAME` (`prod:NAME`) is changed

```text
    tags.```: plain -> a|b` @team <img src=x> [l](http://e.example)\\n```\\n# h  (in place)
```
";
    let name = r"a|b\u0060 @team <img src=x> [l](http://e.example)\n\u0060\u0060\u0060\n# h";
    assert_eq!(diff(&old, &[group(text)], &FLAGS).exits(1), expected.replace("NAME", name));
}

#[test]
fn a_large_change_is_cut_and_keeps_what_is_dangerous() {
    let side = |value: &str, version: &str, count: usize| {
        let tags = |count: usize| -> Value { (0..count).map(|n| (format!("t{n}"), value.repeat(500))).collect() };
        let mut groups: Vec<_> =
            (0..count).map(|n| node_group(&format!("g{n}"), json!({"forProvider": {"tags": tags(1)}}))).collect();
        groups.push(node_group("rolled", json!({"forProvider": {"tags": tags(50), "version": version}})));
        groups
    };
    let old = side("é", "1.32", 101);
    let ran = diff(&old, &side("ü", "1.33", 100), &FLAGS);
    let page = ran.exits(1);
    let headings: Vec<_> = page.lines().filter(|line| line.starts_with("#### ")).collect();
    assert_eq!(
        headings[..2],
        ["#### `g100` (`prod:g100`) is removed: delete", "#### `rolled` (`prod:rolled`) is changed: roll"]
    );
    assert_contains(page, &["version: 1.32 -> 1.33  (rolls nodes)", "more lines", "Cut to fit a comment"]);
    assert!(page.len() < 65_000 && page.matches("```").count().is_multiple_of(2));

    let fleet: Vec<_> = (0..400).map(|n| node_group(&format!("{}{n}", "g".repeat(200)), "")).collect();
    let ran = diff(&fleet, &[], &FLAGS);
    let left_out = 400 - ran.exits(1).matches("#### ").count();
    assert_contains(&ran.stdout, &[&format!("left out: {left_out}, of which {left_out} with a risk")]);
    assert!(ran.stdout.len() < 65_000);
}

#[test]
fn other_commands_refuse_it() {
    let scratch = Scratch::new().unwrap();
    for args in [&["validate", "-", "-o"][..], &["status", "-o"], &["run", "--log-format"]] {
        let ran = run_with_input(clean_command(PADDOCK, scratch.path()).args(args).arg("markdown"), "");
        ran.exits(2);
        assert_contains(&ran.stderr, &["invalid value 'markdown'"]);
    }
}
