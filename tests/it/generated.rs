//! Files that are generated from the code are up to date. `PADDOCK_BLESS=1 cargo test` rewrites them.

mod api_reference;
mod cli_reference;
mod refusals;

use std::process::Command;
use std::{env, fs};

use crate::support::*;

pub fn assert_current(path: &str, wanted: &str) {
    let file = repository().join(path);
    if env::var_os("PADDOCK_BLESS").is_some() {
        fs::write(&file, wanted).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap() == wanted, "{path} is stale: run `PADDOCK_BLESS=1 cargo test`");
}

/// What is written by hand at the top of a page, up to and with `mark`.
fn head(path: &str, mark: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap().split_once(mark).unwrap().0.to_owned() + mark
}

/// Text that Markdown leaves as it is.
fn plain(text: &str) -> String {
    let escape = |part: &str| part.replace('*', r"\*").replace('$', r"\$").replace('<', r"\<");
    let parts =
        text.split('`').enumerate().map(|(index, part)| if index % 2 == 0 { escape(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("`").replace('|', r"\|")
}

fn printed_crds() -> String {
    run_with_input(Command::new(PADDOCK).arg("crds"), "").exits(0).to_owned()
}

/// Those of NodeGroup, ProviderConfig, RolloutPlan and Freeze.
pub fn definitions() -> Vec<Value> {
    printed_crds().documents()
}

pub fn schemas() -> Vec<Value> {
    definitions().iter().map(|it| it["spec"]["versions"][0]["schema"]["openAPIV3Schema"].clone()).collect()
}

#[test]
fn the_crd_files_are_what_the_binary_prints() {
    let printed = printed_crds();
    for text in printed.split("\n---\n") {
        let path = format!("crds/{}.yaml", text.value()["metadata"]["name"].text());
        assert_current(&path, &format!("{}\n", text.trim_end()));
    }
}
