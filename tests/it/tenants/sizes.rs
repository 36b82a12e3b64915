//! What an object may grow to, and what is kept of what it reads.

use paddock_dev::costly::{bulky, large_config_map, reading, splicing};

use super::{assert_served, config_map};
use crate::pinning::target;
use crate::support::*;

fn validated(w: &World, object: &Value) -> Ran {
    run_with_input(w.command("paddock").args(["validate", "-"]), object.to_string())
}

#[test]
fn a_list_that_is_spliced_past_the_limit_is_refused() {
    let w = World::start();
    for (index, spec) in splicing().iter().enumerate() {
        let name = format!("spliced-{index}");
        w.create(&name, spec);
        assert_contains(message(&w.wait_reason(&name, "InvalidSpec")), &["limit of 256 elements"]);
        assert_contains(validated(&w, &node_group(&name, spec)).exits(1), &["limit of 256 elements"]);
    }
    assert!(w.aws.writes().is_empty());
}

#[test]
fn an_object_that_is_too_large_stalls_and_keeps_its_group_until_it_is_mended() {
    let w = World::start();
    w.settled("workers", bulky(100));
    let labels = |value: Value| -> Value { (0..6000).map(|key| (format!("{key:060}"), value.clone())).collect() };
    for (part, growth, undoing) in [
        ("spec", bulky(200), json!({"parameters": null})),
        ("metadata", json!({"labels": labels("value".into())}), json!({"labels": null})),
    ] {
        let grown = w.patch("workers", json!({part: growth}));
        assert_contains(validated(&w, &grown).exits(1), &[&format!("{part}: it takes"), "over the limit"]);
        run_with_input(w.command("paddock").args(["plan", "-"]), grown.to_string()).exits(2);
        let stalled = w.wait_reason("workers", "InvalidSpec");
        assert_contains(message(&stalled), &[part, "over the limit"]);
        w.patch("workers", json!({part: undoing}));
        w.wait_synced("workers");
    }
    assert_contains(&w.controller().log(), &["over the limit", &format!("{}/workers", w.namespace)]);
    assert!(w.aws.writes().is_empty());
}

#[test]
fn applying_the_manifest_as_it_was_mends_metadata_that_is_too_large() {
    let w = World::start();
    let mut grown = node_group("workers", "");
    grown["metadata"]["labels"] = (0..6000).map(|key| (format!("{key:060}"), "value")).collect();
    w.apply(grown);
    w.wait_reason("workers", "InvalidSpec");

    w.apply(node_group("workers", ""));
    assert!(w.wait_synced("workers")["metadata"]["labels"].is_null());
}

#[test]
fn a_selector_waits_for_a_subnet_whose_labels_are_too_many_to_keep() {
    let w = World::start();
    for name in ["a", "b"] {
        w.apply(target("subnet", name, &format!("subnet-{name}")));
    }
    let selector = "{matchLabels: {tier: private}, policy: {resolve: Always}}".value();
    let fields = json!({"subnetIds": null, "subnetIdSelector": selector});
    w.settled("workers", json!({"replacementPolicy": "CreateBeforeDelete", "forProvider": fields}));

    let labels: Value = (0..70).map(|key| (format!("k{key}"), "v")).collect();
    w.patch("ConfigMap/a", json!({"metadata": {"labels": labels}}));
    w.wait_reason("workers", "WaitingForReference");
    w.assert_quiet();
    assert!(w.aws.writes().is_empty());
}

#[test]
fn a_field_path_has_at_most_sixteen_steps_and_a_list_counts_what_follows_a_splice() {
    let w = World::idle();
    let reading = |steps: usize| {
        let from =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "a", "fieldPath": vec!["a"; steps].join(".")});
        let parameters = json!([{"name": "a", "valueFrom": {"objectFieldRef": from}}]);
        node_group("a", json!({"parameters": parameters, "forProvider": {"labels": {"a": "$(a)"}}}))
    };
    validated(&w, &reading(16)).exits(0);
    assert_contains(validated(&w, &reading(17)).exits(1), &["over 16 steps"]);

    let ids = Vec::from_iter((0..256).map(|it| format!("sg-{it:08}"))).join(",");
    let spec = json!({
        "parameters": [{"name": "a", "value": ids, "transforms": [{"split": ","}]}],
        "forProvider": {"launchTemplate": {"data": {"securityGroupIds": ["$(a)", "sg-last"]}}},
    });
    assert_contains(validated(&w, &node_group("a", spec)).exits(1), &["limit of 256 elements"]);
}

#[test]
fn an_object_for_which_its_namespace_has_no_room_in_memory_is_served_all_the_same() {
    let w = World::start();
    let apply = |name: &str, is_paused: &str| {
        let mut group = node_group(name, "");
        group["metadata"]["annotations"] = json!({"paddock.dev/paused": is_paused, "bulk": "x".repeat(250_000)});
        w.apply(group);
    };
    (0..35).for_each(|index| apply(&format!("filler-{index}"), "true"));
    apply("workers", "false");
    assert_served(&w, "workers", "large");
    assert!(w.proxy.requests().iter().any(|it| it.method == "GET" && it.path.ends_with("/nodegroups/workers")));
    w.delete("workers");
    w.wait_gone("workers");
    assert!(w.aws.groups().is_empty());
}

#[test]
fn a_key_of_a_large_config_map_is_kept_while_it_is_used_and_no_longer() {
    let w = World::start();
    w.apply(large_config_map("large", json!({})));
    let spec = reading(&["large".into()]);
    let fetches = || w.proxy.requests().iter().filter(|it| it.path.ends_with("/configmaps/large")).count();
    w.settled("workers", &spec);
    assert_eq!(w.aws.group("workers")["labels"]["large"], "subnet-a");
    let before = fetches();
    w.wait_polls(3);
    assert_eq!(fetches(), before);

    w.edit("workers", "{parameters: null, forProvider: {labels: {large: literal}}}");
    w.wait_synced("workers");
    w.edit("workers", &spec);
    w.wait_synced("workers");
    assert_eq!(fetches(), before + 1);
}

#[test]
fn a_selector_that_matches_more_than_a_list_holds_is_ambiguous() {
    let w = World::idle();
    for index in 0..257 {
        let mut subnet = config_map(&format!("subnet-{index}"), json!({"id": format!("subnet-{index}")}));
        subnet["metadata"]["labels"] = json!({"paddock.dev/kind": "subnet"});
        w.apply(subnet);
    }
    w.run();
    w.create("workers", "forProvider: {subnetIds: null, subnetIdSelector: {apiGroup: ''}}");
    assert_contains(message(&w.wait_reason("workers", "AmbiguousSelector")), &["over 256"]);
}

#[test]
fn validate_shows_a_hundred_problems_of_an_object_and_does_not_look_into_one_that_no_server_reads() {
    let w = World::idle();
    let unknown: Value = (0..20_000).map(|index| (format!("field{index}"), 1)).collect();
    let ran = validated(&w, &node_group("a", json!({"forProvider": unknown})));
    assert_eq!(ran.exits(1).matches("is not a known field").count(), 100);
    assert_contains(&ran.stdout, &["19900 more problems"]);

    let ran = validated(&w, &node_group("a", json!({"forProvider": {"subnetIds": vec!["x".repeat(100); 40_000]}})));
    assert_contains(ran.exits(1), &["reads at most 3 MiB"]);
    assert_contains(&ran.stderr, &["1 problem"]);
}
