//! Each folder of `src` names only those below it, as `docs/architecture.md` says.

use std::{fs, path::Path};

use regex_lite::Regex;

use crate::support::*;

const MAY_NAME: [(&str, &str); 7] = [
    ("api", "api"),
    ("model", "api model"),
    ("ports", "api model ports"),
    // `input` has the syntax of field paths.
    ("engine", "api model ports engine input"),
    ("aws", "api model ports aws quota"),
    ("kubernetes", "api model ports kubernetes input quota"),
    ("workload", "api model ports kubernetes"),
];

fn sources(folder: &Path) -> Vec<(String, String)> {
    let read = |path: &Path| match path.extension() {
        None => sources(path),
        Some(_) => vec![(path.display().to_string(), fs::read_to_string(path).unwrap())],
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn no_folder_names_one_above_it() {
    let named = Regex::new(r"\bcrate::(\w+)").unwrap();
    for (folder, allowed) in MAY_NAME {
        let files = sources(&repository().join("src").join(folder));
        assert!(!files.is_empty());
        let is_test = |path: &str| path.ends_with("tests.rs") || path.contains(&format!("src/{folder}/tests/"));
        for (path, text) in files.iter().filter(|(path, _)| !is_test(path)) {
            for found in named.captures_iter(text) {
                assert!(allowed.split(' ').any(|it| it == &found[1]), "{path} names {}", &found[0]);
            }
        }
    }
}

#[test]
fn attempts_deletes_and_the_rollout_state_are_each_written_in_one_file() {
    let only_in = [
        (r"\.attempts\b", "plan/attempt.rs"),
        (r"Write::Delete \{ arn:", "plan/gate.rs"),
        (r"\.rollout = ", "node_group/mod.rs"),
    ];
    let files = ["engine", "controller"].map(|folder| sources(&repository().join("src").join(folder))).concat();
    for (pattern, file) in only_in {
        let pattern = Regex::new(pattern).unwrap();
        let has_it = |(_, text): &&(String, String)| pattern.is_match(text.split("#[cfg(test)]").next().unwrap());
        let paths: Vec<_> = files.iter().filter(has_it).map(|(path, _)| path).collect();
        assert!(paths.len() == 1 && paths[0].ends_with(file), "{pattern} is in {paths:?}");
    }
}
