//! An old status, an undone edit or a renamed parameter may delay something, and never touches a node.

use super::*;
use crate::parameters::config_map;
use crate::pinning::target;
use crate::template_life::with_data;

const BY_LABEL: &str = "
replacementPolicy: CreateBeforeDelete
forProvider: {subnetIds: null, subnetIdSelector: {matchLabels: {tier: private}}}";

/// As a backup tool does: the object is made anew, and then gets the status of the backup.
fn restore(w: &World, backup: &Value) {
    w.controller().kill();
    let spec = w.patch("workers", "metadata: {finalizers: null}")["spec"].clone();
    w.delete("workers");
    w.apply(
        json!({"apiVersion": backup["apiVersion"], "kind": "NodeGroup", "metadata": {"name": "workers"}, "spec": spec}),
    );
    w.patch_status("workers", &backup["status"]);
    w.patch_status("workers", "observedGeneration: 0");
    w.aws.take_calls();
    w.run();
}

/// The same on the object that exists.
fn put_back(w: &World, backup: &Value) {
    w.controller().kill();
    w.wipe_status("workers");
    w.patch_status("workers", &backup["status"]);
    w.patch_status("workers", "observedGeneration: 0");
    w.aws.take_calls();
    w.run();
}

fn assert_untouched(w: &World) {
    w.wait_synced("workers");
    w.assert_quiet();
    assert_eq!(w.aws.written(), [""; 0]);
}

#[test]
fn the_live_group_beats_a_pin_of_the_group_before_it() {
    let w = World::start();
    w.apply(target("subnet", "a", "subnet-a"));
    let backup = w.settled("workers", BY_LABEL);
    w.apply(target("subnet", "b", "subnet-b"));
    w.edit("workers", "forProvider: {subnetIdSelector: {policy: {resolve: Always}}}");
    w.wait_for("workers", |it| is_synced(it) && it["status"]["atProvider"]["subnetIds"].items().len() == 2);
    w.edit("workers", "forProvider: {subnetIdSelector: {policy: null}}");
    w.wait_synced("workers");
    w.apply(target("subnet", "c", "subnet-c"));

    put_back(&w, &backup);
    assert_untouched(&w);

    let mut wrong = w.get("workers");
    wrong["status"]["resolved"]["subnetIds"] = json!(["subnet-c"]);
    put_back(&w, &wrong);
    assert_untouched(&w);
}

#[test]
fn the_live_template_beats_a_pin_of_the_version_before_it() {
    let w = World::start();
    w.apply(target("securityGroup", "first", "sg-1"));
    let backup = w.settled("workers", with_data("securityGroupIdSelector: {matchLabels: {tier: private}}"));
    w.apply(target("securityGroup", "second", "sg-2"));
    w.edit("workers", with_data("securityGroupIdSelector: {minMatches: 2}"));
    w.wait_calls("DeleteLaunchTemplateVersions", 1);
    w.apply(target("securityGroup", "third", "sg-3"));

    put_back(&w, &backup);
    assert_untouched(&w);
}

#[test]
fn undoing_the_edit_of_a_selector_returns_to_the_pin_whatever_it_found() {
    let edits = [
        "forProvider: {subnetIdSelector: {minMatches: 2}}",
        "forProvider: {subnetIdRefs: [{name: a}]}",
        "forProvider: {subnetIds: [subnet-c]}",
        "forProvider: {launchTemplate: {data: {securityGroupIdSelector: {minMatches: 2}}}}",
    ];
    let w = World::start();
    w.apply(target("subnet", "a", "subnet-a"));
    w.apply(target("securityGroup", "first", "sg-1"));
    let mut spec = BY_LABEL.value();
    merge(&mut spec, &with_data("securityGroupIdSelector: {matchLabels: {tier: private}}"));
    merge(&mut spec, &closed_window());
    let before = w.settled("workers", &spec)["spec"].clone();
    w.apply(target("subnet", "b", "subnet-b"));
    w.apply(target("securityGroup", "second", "sg-2"));
    for edit in edits {
        w.edit("workers", edit);
        w.wait_for("workers", is_current);
        w.edit("workers", "forProvider: {subnetIdRefs: null, subnetIds: null, subnetIdSelector: {minMatches: null}}");
        w.edit("workers", with_data("securityGroupIdSelector: {minMatches: null}"));
        assert_eq!(w.wait_synced("workers")["spec"], before, "{edit}");
    }
    assert_untouched(&w);
}

#[test]
fn an_on_change_size_is_not_sent_a_second_time() {
    let w = World::start();
    let backup = w.settled(
        "workers",
        "{desiredSizePolicy: OnChange, forProvider: {scalingConfig: {maxSize: 10, desiredSize: 2}}}",
    );
    w.edit("workers", "forProvider: {scalingConfig: {desiredSize: 4}}");
    w.wait_synced("workers");
    w.aws.autoscale("workers", 9);

    put_back(&w, &backup);
    assert_untouched(&w);

    w.edit("workers", "forProvider: {scalingConfig: {desiredSize: 3}}");
    w.wait_synced("workers");
    assert_eq!(w.aws.size("workers"), Some(3));
}

#[test]
fn a_request_that_was_served_does_not_remake_the_next_failed_group() {
    let w = World::start();
    w.aws.fail(Failure::new(Phase::Create, "AsgInstanceLaunchFailures").leaving_nodes(1).always());
    w.create("workers", "");
    let backup = w.wait_for("workers", |it| reason(it) == "CreateFailed");
    w.annotate("workers", REQUEST, "once");
    w.wait_calls("CreateNodegroup", 2);
    w.wait_for("workers", |it| reason(it) == "CreateFailed");

    put_back(&w, &backup);
    w.wait_condition("workers", "Stalled");
    w.assert_quiet();
    assert!(w.aws.writes().is_empty());
}

#[test]
fn a_default_does_not_step_in_for_a_source_that_is_renamed_or_misspelt() {
    let declared = |name: &str, source: &str| {
        let from = json!({"configMapKeyRef": {"name": source, "key": "max"}});
        json!({
            "parameters": [{"name": name, "valueFrom": from, "default": 1}],
            "forProvider": {"scalingConfig": {"maxSize": format!("$({name})")}},
        })
    };
    for (name, source) in [("most", "sizes"), ("max", "szies"), ("most", "szies")] {
        let w = World::start();
        w.apply(config_map("sizes", "{max: '8'}"));
        w.settled("workers", declared("max", "sizes"));
        w.aws.autoscale("workers", 8);
        w.delete("ConfigMap/sizes");
        w.wait_reason("workers", "WaitingForParameter");

        w.edit("workers", declared(name, source));
        w.wait_reason("workers", "WaitingForParameter");
        w.run();
        w.assert_quiet();
        assert_eq!(w.aws.nodes("workers"), 8, "{name} from {source}");
    }
}

fn max_by_parameter() -> Value {
    let from = json!({"configMapKeyRef": {"name": "sizes", "key": "max"}});
    json!({
        "parameters": [{"name": "max", "valueFrom": from, "default": 1}],
        "forProvider": {"scalingConfig": {"maxSize": "$(max)"}},
    })
}

#[test]
fn a_default_does_not_step_in_for_a_written_value_that_is_taken_back() {
    let w = World::start();
    w.settled("workers", max_by_parameter());
    w.edit("workers", "parameters: [{name: max, value: 8}]");
    w.wait_synced("workers");
    w.aws.autoscale("workers", 8);

    w.edit("workers", max_by_parameter());
    w.wait_reason("workers", "WaitingForParameter");
    assert_eq!(w.aws.nodes("workers"), 8);
}

#[test]
fn a_restored_status_does_not_vouch_for_a_default() {
    let w = World::start();
    let backup = w.settled("workers", max_by_parameter());
    w.apply(config_map("sizes", "{max: '8'}"));
    w.wait_for("workers", |it| is_synced(it) && it["status"]["atProvider"]["scalingConfig"]["maxSize"] == 8);
    w.aws.autoscale("workers", 8);
    w.delete("ConfigMap/sizes");

    restore(&w, &backup);
    w.wait_reason("workers", "WaitingForParameter");
    assert_eq!(w.aws.nodes("workers"), 8);
}

#[test]
fn a_restored_status_makes_neither_a_selector_nor_a_size_look_edited() {
    let w = World::start();
    w.apply(target("subnet", "a", "subnet-a"));
    let mut spec = BY_LABEL.value();
    merge(
        &mut spec,
        &"{desiredSizePolicy: OnChange, forProvider: {scalingConfig: {maxSize: 10, desiredSize: 2}}}".value(),
    );
    let backup = w.settled("workers", spec);
    w.patch("ConfigMap/a", "metadata: {labels: {env: prod}}");
    w.edit("workers", "forProvider: {subnetIdSelector: {matchLabels: {env: prod}}, scalingConfig: {desiredSize: 4}}");
    w.wait_synced("workers");
    w.aws.autoscale("workers", 9);
    w.edit("workers", "forProvider: {scalingConfig: {maxSize: 8}}");
    w.wait_synced("workers");
    w.apply(target("subnet", "b", "subnet-b"));
    w.patch("ConfigMap/b", "metadata: {labels: {env: prod}}");

    restore(&w, &backup);
    assert_untouched(&w);
}

#[test]
fn a_restored_status_that_knows_no_successor_does_not_strand_it() {
    let w = World::start();
    let backup = w.settled("workers", WAITS);
    w.edit("workers", TO_ARM);
    w.wait_reason("workers", "WaitingForApproval");
    w.controller().kill();
    w.edit("workers", UNDO);

    restore(&w, &backup);
    w.wait_synced("workers");
    assert_eq!(w.aws.groups(), ["prod:workers"]);
}

#[test]
fn a_pin_ends_with_the_template_version_that_had_its_security_groups() {
    let w = World::start();
    let selecting = || with_data("{securityGroupIds: null, securityGroupIdSelector: {matchLabels: {tier: private}}}");
    w.apply(target("securityGroup", "first", "sg-1"));
    w.settled("workers", with_data("securityGroupIdSelector: {matchLabels: {tier: private}}"));
    w.edit("workers", with_data("{securityGroupIdSelector: null, securityGroupIds: [sg-2]}"));
    w.wait_calls("DeleteLaunchTemplateVersions", 1);
    w.delete("ConfigMap/first");
    w.apply(target("securityGroup", "second", "sg-2"));
    w.wait_synced("workers");
    w.wait_polls(3);
    w.aws.take_calls();

    w.edit("workers", selecting());
    assert_untouched(&w);
}

#[test]
fn a_pin_ends_with_a_group_that_is_made_again() {
    let w = World::start();
    w.apply(target("subnet", "a", "subnet-a"));
    w.apply(target("subnet", "b", "subnet-b"));
    w.aws.fail(Failure::new(Phase::Create, "AsgInstanceLaunchFailures").leaving_nodes(1));
    w.create("workers", "forProvider: {subnetIds: null, subnetIdRefs: [{name: a}]}");
    w.wait_reason("workers", "CreateFailed");
    w.edit("workers", "forProvider: {subnetIdRefs: [{name: b}]}");
    w.annotate("workers", REQUEST, "now");
    w.wait_synced("workers");

    w.edit("workers", "forProvider: {subnetIdRefs: [{name: a}]}");
    assert_contains(message(&w.wait_reason("workers", "ImmutableField")), &["from subnet-b to subnet-a"]);
}
