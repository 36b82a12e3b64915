//! No group goes before the one that takes over has as many instances in service.

use std::time::Duration;

use super::*;

const COUNT: &str = "DescribeAutoScalingGroups";

fn lag_for_ever(w: &World) {
    w.aws.configure(|settings| settings.size_lags = Duration::from_secs(3600));
}

#[test]
fn a_successor_is_grown_at_the_approval_and_not_during_the_wait() {
    let w = World::start();
    let name = awaiting_approval(&w, 4);
    lag_for_ever(&w);
    w.aws.autoscale("workers", 37);
    w.aws.autoscale(&name, 1);
    w.assert_quiet();
    assert_eq!(phase(&w.get("workers")), "WaitingForApproval");

    w.aws.limit_nodes(&name, Some(20));
    w.annotate("workers", RETIRE, "workers");
    let waiting = w.wait_for("workers", |it| message(it).contains("has 37 instances in service"));
    assert_eq!((phase(&waiting), waiting["status"]["rollout"]["state"].text()), ("Retiring", "Rolling"));
    w.wait_polls(4);
    assert_eq!(w.aws.count("DeleteNodegroup"), 0);

    w.aws.limit_nodes(&name, None);
    survivor(&w);
    assert_eq!(w.aws.nodes(&name), 37);
}

#[test]
fn a_size_that_an_autoscaler_writes_back_after_the_growth_is_grown_again() {
    let w = World::setup().flag("--poll-interval", "1s").start();
    let name = awaiting_approval(&w, 8);
    w.aws.autoscale(&name, 1);
    w.annotate("workers", RETIRE, "workers");
    w.wait_for("workers", |it| message(it).contains("two polls"));
    w.aws.autoscale(&name, 2);

    survivor(&w);
    assert_eq!(sizes(&w, &name), [1, 8, 2, 8]);
}

#[test]
fn nothing_is_grown_while_the_retirement_waits_for_a_window() {
    let w = World::start();
    let name = awaiting_approval(&w, 8);
    w.aws.autoscale(&name, 1);
    w.edit("workers", closed_window());
    w.annotate("workers", RETIRE, "workers");
    assert!(w.wait_reason("workers", "WaitingForWindow")["status"]["rollout"].is_null());
    w.assert_quiet();
    assert_eq!(w.aws.size(&name), Some(1));
}

#[test]
fn going_back_first_grows_the_old_group() {
    let w = World::start();
    let name = awaiting_approval(&w, 4);
    w.aws.autoscale(&name, 12);
    w.aws.autoscale("workers", 1);
    w.edit("workers", UNDO);

    assert_eq!(survivor(&w)["nodegroupName"], "workers");
    assert_eq!(w.aws.written(), ["CreateNodegroup", "UpdateNodegroupConfig", "DeleteNodegroup"]);
    assert_eq!(w.aws.nodes("workers"), 12);
}

#[test]
fn a_bound_that_the_spec_leaves_out_rises_with_the_successor() {
    let w = World::start();
    w.settled("workers", "{replacementPolicy: CreateThenWait, forProvider: {scalingConfig: null}}");
    w.edit("workers", TO_ARM);
    w.wait_reason("workers", "WaitingForApproval");
    w.aws.patch_group("workers", "scalingConfig: {maxSize: 20, desiredSize: 15}");
    w.annotate("workers", RETIRE, "workers");
    assert_eq!(survivor(&w)["scalingConfig"], json!({"minSize": 1, "maxSize": 15, "desiredSize": 15}));
}

const FEWER_AND_LARGER: &str = "
forProvider:
  instanceTypes: [m5.4xlarge]
  scalingConfig: {minSize: 3, maxSize: 4, desiredSize: 3}
  labels: {size: large}
  taints: [{key: large, effect: NoExecute}]";

fn twenty_four(w: &World, policies: &str) {
    let mut spec =
        "forProvider: {instanceTypes: [m5.large], scalingConfig: {minSize: 20, maxSize: 30, desiredSize: 24}}".value();
    merge(&mut spec, &policies.value());
    w.settled("workers", spec);
}

fn assert_still_serves(w: &World) {
    w.wait_until("the harmless half", || w.aws.group("workers")["labels"]["size"] == "large");
    w.assert_quiet();
    let old = w.aws.group("workers");
    assert_eq!(old["scalingConfig"], json!({"minSize": 20, "maxSize": 30, "desiredSize": 24}));
    assert!(old["taints"].is_null());
}

#[test]
fn a_shrink_and_an_evicting_taint_go_only_to_the_successor() {
    for policy in ["Enforce", "OnChange"] {
        let w = World::start();
        twenty_four(&w, &format!("{{replacementPolicy: CreateBeforeDelete, desiredSizePolicy: {policy}}}"));
        w.edit("workers", closed_window());
        w.edit("workers", FEWER_AND_LARGER);
        w.wait_reason("workers", "WaitingForWindow");
        assert_still_serves(&w);

        w.edit("workers", "upgrade: null");
        let group = survivor(&w);
        assert_eq!(group["scalingConfig"], json!({"minSize": 3, "maxSize": 4, "desiredSize": 3}), "{policy}");
        assert_eq!(group["taints"][0]["key"], "large");
        assert!(sizes(&w, "workers").is_empty() && sizes(&w, group["nodegroupName"].text()).is_empty());
    }
}

#[test]
fn they_also_wait_while_the_replacement_is_blocked_or_its_type_is_not_known() {
    let w = World::start();
    twenty_four(&w, "{}");
    w.edit("workers", FEWER_AND_LARGER);
    w.wait_for("workers", |it| reason(it) == "ImmutableField" && message(it).contains("desiredSize from 24 to 3"));
    assert_still_serves(&w);
    let file = w.scratch.write("workers.yaml", w.get("workers").to_string()).unwrap();
    let planned = w.paddock(&["plan", "--installation-id", "test", file.to_str().unwrap()]);
    assert_contains(planned.exits(1), &["is held", "24 -> 3  (would remove nodes)"]);

    let late = "{parameters: [{name: type, valueFrom: {configMapKeyRef: {name: late, key: type}}}], forProvider: {instanceTypes: [$(type)]}}";
    w.edit("workers", late);
    w.wait_reason("workers", "WaitingForParameter");
    assert_still_serves(&w);

    w.edit("workers", UNDO);
    w.wait_synced("workers");
    assert_eq!(w.aws.size("workers"), Some(3));
}

#[test]
fn undoing_an_on_change_size_that_never_reached_the_old_group_sends_nothing() {
    let w = World::start();
    twenty_four(&w, "{replacementPolicy: CreateThenWait, desiredSizePolicy: OnChange}");
    w.aws.autoscale("workers", 29);
    w.edit("workers", "forProvider: {instanceTypes: [m5.4xlarge], scalingConfig: {minSize: 3, desiredSize: 3}}");
    w.wait_reason("workers", "WaitingForApproval");
    w.edit("workers", "forProvider: {instanceTypes: [m5.large], scalingConfig: {minSize: 20, desiredSize: 24}}");
    survivor(&w);
    assert_eq!(sizes(&w, "workers"), [29]);
}

#[test]
fn new_bounds_and_a_successor_go_by_the_auto_scaling_group_and_not_by_eks() {
    let w = World::start();
    w.settled("workers", "{replacementPolicy: CreateBeforeDelete, forProvider: {scalingConfig: {maxSize: 10}}}");
    lag_for_ever(&w);
    w.aws.autoscale("workers", 9);
    w.edit("workers", "forProvider: {scalingConfig: {minSize: 3}}");
    w.wait_synced("workers");
    assert_eq!(w.aws.requests("UpdateNodegroupConfig")[0]["scalingConfig"], json!({"minSize": 3, "desiredSize": 9}));

    w.aws.autoscale("workers", 10);
    w.edit("workers", TO_ARM);
    assert_eq!(survivor(&w)["scalingConfig"]["desiredSize"], 10);
    assert_eq!(sizes(&w, "workers"), [9, 10]);
}

#[test]
fn a_size_that_a_bound_forces_does_not_make_an_on_change_size_new() {
    let w = World::start();
    w.settled("workers", "{desiredSizePolicy: OnChange, forProvider: {scalingConfig: {maxSize: 10, desiredSize: 2}}}");
    w.aws.autoscale("workers", 9);
    w.edit("workers", "forProvider: {scalingConfig: {maxSize: 8}}");
    w.wait_synced("workers");
    w.assert_quiet();
    assert_eq!(sizes(&w, "workers"), [9, 8]);
}

#[test]
fn under_the_released_iam_policy_eks_s_figure_stands_in() {
    let w = World::start();
    w.aws.inject(Fault::deny().on(COUNT));
    let name = awaiting_approval(&w, 4);
    w.aws.autoscale("workers", 9);
    w.annotate("workers", RETIRE, "workers");
    survivor(&w);
    assert_eq!(w.aws.nodes(&name), 9);
}

#[test]
fn an_error_that_may_pass_is_waited_out_for_five_minutes() {
    let w = World::start();
    w.settled("workers", "");
    w.aws.inject(Fault::unavailable().on(COUNT));
    w.edit("workers", "forProvider: {scalingConfig: {minSize: 2}}");
    assert_contains(message(&w.wait_reason("workers", "AwsError")), &["counting the instances"]);
    w.wait_synced("workers");
    let [asked, sent] = [COUNT, "UpdateNodegroupConfig"].map(|operation| w.aws.calls_to(operation)[0].at);
    // At 60 times the speed.
    assert!(sent.duration_since(asked).as_secs() >= 5);
}

#[test]
fn an_on_change_size_does_not_stand_for_an_old_group_that_has_grown_since() {
    let w = World::start();
    w.settled("workers", WAITS);
    w.aws.autoscale("workers", 4);
    let edit =
        "{desiredSizePolicy: OnChange, forProvider: {instanceTypes: [m7g.large], scalingConfig: {desiredSize: 3}}}";
    w.edit("workers", edit);
    w.wait_reason("workers", "WaitingForApproval");
    let name = successor(&w, "ACTIVE");
    w.aws.autoscale("workers", 37);

    w.annotate("workers", RETIRE, "workers");
    w.wait_synced("workers");
    assert_eq!(sizes(&w, &name), [37]);
}

#[test]
fn a_shrink_waits_for_a_roll_that_changes_the_instance_type_and_for_no_other() {
    let w = World::start();
    w.aws.add_template("theirs", "{InstanceType: m5.large}");
    w.aws.add_template_version("theirs", "{InstanceType: m5.large, KeyName: ops}");
    w.aws.add_template_version("theirs", "{InstanceType: m5.4xlarge}");
    let asking = |version: &str, size: i64| {
        let template = json!({"name": "theirs", "version": version});
        json!({"forProvider": {"launchTemplate": template, "scalingConfig": {"maxSize": 30, "desiredSize": size}}})
    };
    w.settled("workers", asking("1", 30));
    w.edit("workers", closed_window());

    for (version, size) in [("2", 24), ("3", 3)] {
        w.edit("workers", asking(version, size));
        w.wait_reason("workers", "WaitingForWindow");
        w.assert_quiet();
        assert_eq!(w.aws.nodes("workers"), 24);
    }
    w.edit("workers", "upgrade: null");
    w.wait_synced("workers");
    assert_eq!((w.aws.rolls("workers"), w.aws.nodes("workers")), (1, 3));
}
