//! A user's text leads no request out of its place, and stays text.

use super::config_map;
use crate::support::*;

#[test]
fn no_version_or_name_reaches_another_namespaces_config_map() {
    let w = World::start();
    let theirs = format!("{}-theirs", w.namespace);
    w.kube.create_namespace(&theirs).unwrap().apply(&config_map("private", json!({"key": "hunter2"}))).unwrap();
    let there = format!("namespaces/{theirs}/configmaps/private");
    let cases = [
        (format!("v1/{there}?").replace('/', "%2F"), "private".to_owned(), "is not an API version"),
        (format!("v1/{there}#"), "private".into(), "is not an API version"),
        ("v1".into(), format!("../../../{there}"), "does not exist"),
        ("v1".into(), format!("../../../{there}").replace('/', "%2F"), "does not exist"),
        ("v1".into(), "..".into(), "does not exist"),
    ];
    for (index, (version, name, complaint)) in cases.into_iter().enumerate() {
        let from = json!({"apiVersion": version, "kind": "ConfigMap", "name": name, "fieldPath": "data.key"});
        let spec = json!({
            "parameters": [{"name": "a", "valueFrom": {"objectFieldRef": from}}],
            "forProvider": {"tags": {"a": "$(a)"}},
        });
        let group = format!("reader-{index}");
        w.create(&group, &spec);
        let waiting = w.wait_reason(&group, "WaitingForParameter");
        assert_contains(message(&waiting), &[complaint]);
        let manifest = node_group(&group, &spec).to_string();
        let [planned, validated] =
            ["plan", "validate"].map(|verb| run_with_input(w.command("paddock").args([verb, "-"]), &manifest));
        assert_contains(&planned.stdout, &[complaint]);
        validated.exits(i32::from(version != "v1"));
        assert!(!format!("{waiting} {planned:?}").contains("hunter2"));
    }
    w.create("configured", json!({"providerConfigRef": {"name": format!("../../../../api/v1/{there}")}}));
    w.wait_reason("configured", "WaitingForProviderConfig");
    assert!(w.proxy.requests().iter().all(|request| !request.path.contains("private")));
}

#[test]
fn control_characters_reach_no_event() {
    let w = World::start();
    w.settled("workers", "");
    w.edit("workers", json!({"forProvider": {"tags": {"note": "red\u{1b}[31m\nsecond\u{9b}line"}}}));
    w.wait("an Event that quotes the tag", || {
        w.events("workers").into_iter().find(|it| it["note"].text().contains("[31m"))
    });
    for event in w.events("workers") {
        assert!(!event["note"].text().contains(char::is_control), "{event}");
    }
    assert!(!w.controller().log().contains(['\u{1b}', '\u{9b}']));
}
