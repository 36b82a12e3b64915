//! `paddock convert` and `paddock diff`.

mod adoption;
mod cloudformation;
mod compositions;
mod corpus;
mod diff;
mod drift;
mod every_field;
mod identity;
mod kubernetes;
mod opentofu;
mod terraform;
mod unread;

use paddock_dev::harness::clean_command;

use crate::support::*;

/// One template as a person wrote it, and as troposphere 4.11 writes it in each of its three forms.
const SHORT: &str = include_str!("templates/short.yaml");
const TROPOSPHERE: [&str; 3] = [
    include_str!("templates/troposphere.json"),
    include_str!("templates/troposphere-short.yaml"),
    include_str!("templates/troposphere-long.yaml"),
];

/// Runs `paddock` in a folder that holds only `files`, with no cluster and no AWS.
fn offline(files: &[(&str, &[u8])], args: &[&str]) -> Ran {
    let scratch = Scratch::new().unwrap();
    for (name, content) in files {
        std::fs::write(scratch.path().join(name), content).unwrap();
    }
    run_with_input(clean_command(PADDOCK, scratch.path()).current_dir(scratch.path()).args(args), "")
}

fn convert(source: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    offline(&[("in.yaml", source.as_ref())], &[&["convert", "in.yaml"], flags].concat())
}

fn compare(old: &str, new: &str, flags: &[&str]) -> Ran {
    let files = [("old.yaml", old.as_bytes()), ("new.yaml", new.as_bytes())];
    offline(&files, &[&["diff", "old.yaml", "new.yaml"], flags].concat())
}

/// The one document that `convert` printed, having checked its exit code.
#[track_caller]
fn only(ran: &Ran, code: i32) -> Value {
    let [document] = ran.exits(code).documents().try_into().unwrap();
    document
}

/// Like `replace`, but a test cannot pass because there was nothing to replace.
#[track_caller]
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no {from:?} in the text");
    text.replace(from, to)
}

/// The JSON pointer of each value that holds no other.
fn leaves(value: &Value, at: String) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(map) => map.iter().map(|(key, value)| (key.replace('/', "~1"), value)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, value)| (index.to_string(), value)).collect(),
        _ => return vec![at],
    };
    children.into_iter().flat_map(|(key, value)| leaves(value, format!("{at}/{key}"))).collect()
}
