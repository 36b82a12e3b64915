//! `docs/cli.md`, which is what `--help` prints.

use std::fmt::Write;
use std::path::Path;

use paddock_dev::harness::clean_command;

use super::{assert_current, head};
use crate::support::*;

const MARK: &str = "<!-- The rest is generated from --help: PADDOCK_BLESS=1 cargo test -->\n";

/// Help shows the value of each flag's variable, so none is set.
fn help(command: &[&str]) -> String {
    let ran = run_with_input(clean_command(PADDOCK, Path::new("/nonexistent")).args(command).arg("--help"), "");
    let lines: Vec<_> = ran.exits(0).trim_end().lines().map(str::trim_end).collect();
    lines.join("\n")
}

#[test]
fn the_command_reference_is_what_help_prints() {
    let overview = help(&[]);
    let listed = overview.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let names = listed.lines().filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");

    let mut page = head("docs/cli.md", MARK);
    write!(page, "\n## paddock\n\n```text\n{overview}\n```\n").unwrap();
    for name in names {
        write!(page, "\n## paddock {name}\n\n```text\n{}\n```\n", help(&[name])).unwrap();
    }
    assert_current("docs/cli.md", &page);

    let too_wide: Vec<_> = page.split_once(MARK).unwrap().1.lines().filter(|it| it.chars().count() > 100).collect();
    assert!(too_wide.is_empty(), "clap does not wrap these: {too_wide:#?}");
}
