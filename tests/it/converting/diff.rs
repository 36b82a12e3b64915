//! Node groups are compared by meaning.

use super::kubernetes::EKSCTL;
use super::*;

/// Each change as `[field, from, to, effect]`.
#[track_caller]
fn changes(old: &str, new: &str) -> Value {
    let report = compare(old, new, &["--output", "json"]).exits(1).value();
    let all = report["groups"].items().iter().flat_map(|group| group["changes"].items());
    all.map(|change| json!([change["field"], change["from"], change["to"], change["effect"]])).collect()
}

fn native(spec: &str) -> String {
    node_group("workers", spec).to_string()
}

#[test]
fn the_short_form_the_long_form_and_json_are_the_same() {
    let forms = [&[SHORT][..], &TROPOSPHERE].concat();
    for (index, old) in forms.iter().enumerate() {
        for new in &forms[index + 1..] {
            let ran = compare(old, new, &[]);
            assert_eq!((ran.exits(0), ran.stderr.as_str()), ("No differences: the node group is the same.\n", ""));
        }
    }
}

#[test]
fn an_empty_drain_is_a_difference_and_its_defaults_are_none() {
    assert_eq!(changes(&native("drain: {}"), &native("")), json!([["spec.drain", "set", null, null]]));
    let spelt_out =
        native("{drain: {batch: 10%, timeout: 30m, onTimeout: Stall, soak: 0s}, upgrade: {strategy: Roll}}");
    compare(&native("drain: {}"), &spelt_out, &[]).exits(0);
}

#[test]
fn durations_are_compared_by_their_length() {
    let all = |length: &str| {
        let upgrade = format!(
            "minReleaseAge: {length}, minVersionAge: {length}, windows: [{{start: '02:00', duration: {length}}}]"
        );
        native(&format!("{{drain: {{soak: {length}, timeout: {length}}}, upgrade: {{{upgrade}}}}}"))
    };
    compare(&all("1d12h"), &all("2160m"), &[]).exits(0);
    compare(&native("drain: {}"), &native("{drain: {timeout: 1800s}, upgrade: {minVersionAge: 0d}}"), &[]).exits(0);
    assert_eq!(
        changes(&native("upgrade: {minVersionAge: 24h}"), &native("upgrade: {minVersionAge: 25h, rolloutPlan: fleet}")),
        json!([["spec.upgrade.minVersionAge", "1d", "1d1h", null], ["spec.upgrade.rolloutPlan", null, "fleet", null]])
    );
}

#[test]
fn one_changed_target_or_string_shows_exactly_that() {
    assert_eq!(
        changes(TROPOSPHERE[0], &edited(SHORT, "!GetAtt NodeRole.Arn", "!GetAtt OtherRole.Arn")),
        json!([["nodeRoleArn", "${NodeRole.Arn}", "${OtherRole.Arn}", "Replaces"]])
    );
    assert_eq!(
        changes(TROPOSPHERE[0], &edited(SHORT, "${AWS::Region}/${Team}", "${AWS::Region}:${Team}")),
        json!([["tags.where", "${aws.region}/data", "${aws.region}:data", "InPlace"]])
    );
    assert_eq!(
        changes(SHORT, &edited(SHORT, "Default: small", "Default: large")),
        json!([["instanceTypes", "[t3.small]", "[m5.large]", "Replaces"]])
    );
}

#[test]
fn equivalent_spellings_are_no_difference() {
    let listed = edited(SHORT, r#"!Split [",", !ImportValue platform-subnets]"#, "[!Ref A, !ImportValue b, subnet-c]");
    for (from, to) in [
        ("!GetAtt NodeRole.Arn", "!GetAtt [NodeRole, Arn]"),
        ("!GetAtt NodeRole.Arn", "!Sub ${NodeRole.Arn}"),
        ("!Sub ${Team}-workers", r#"{Fn::Join: ["", [{Ref: Team}, "-workers"]]}"#),
        ("!Sub ${Team}-workers", r#"!Sub ["${t}-workers", {t: !Ref Team}]"#),
        (r#"DesiredSize: "2""#, "DesiredSize: 2"),
        ("[!Ref A, !ImportValue b, subnet-c]", "[subnet-c, !ImportValue b, !Ref A]"),
        ("      Taints:", "      CapacityType: ON_DEMAND\n      ForceUpdateEnabled: false\n      Taints:"),
        ("  Workers:", "  Workers8BD0F7AB:"),
    ] {
        compare(&listed, &edited(&listed, from, to), &[]).exits(0);
    }
}

#[test]
fn a_source_and_what_it_converts_to_are_the_same() {
    for (source, code) in [(SHORT, 1), (EKSCTL, 0)] {
        compare(source, convert(source, &[]).exits(code), &[]).exits(0);
    }
}

#[test]
fn references_compare_by_what_they_select() {
    let selecting = |selector: &str| native(&format!("forProvider: {{subnetIds: null, subnetIdSelector: {selector}}}"));
    let old = selecting("{matchLabels: {access: private}}");
    let respelt = "{matchControllerRef: false, matchExpressions: [{key: access, operator: In, values: [private]}]}";
    compare(&old, &selecting(respelt), &[]).exits(0);
    assert_eq!(
        changes(&old, &selecting("{matchLabels: {access: public}}")),
        json!([["subnetIds", "${selector(access=private)}", "${selector(access=public)}", "Replaces"]])
    );
    // A literal wins over a ref, so adding the ref changes nothing.
    compare(&native(""), &native("forProvider: {clusterNameRef: {name: other}}"), &[]).exits(0);
}

#[test]
fn each_change_says_what_it_does_to_nodes() {
    let old = native(
        "forProvider: {version: '1.32', diskSize: 20, scalingConfig: {desiredSize: 1}, labels: {a: b}, \
         taints: [{key: k, effect: NO_SCHEDULE}]}",
    );
    let new = native(
        "{deletionPolicy: Orphan, parameters: [{name: v, value: '1.33'}], forProvider: {version: $(v), \
         scalingConfig: {desiredSize: 2, maxSize: 2}, taints: [{key: k, value: '', effect: NoSchedule}]}}",
    );
    let expected = "~ workers (prod:workers)
    diskSize: 20 -> (not set)
    labels.a: b -> (not set)  (in place)
    scalingConfig.desiredSize: 1 -> 2  (in place)
    scalingConfig.maxSize: 3 -> 2  (may remove nodes)
    version: 1.32 -> 1.33  (rolls nodes)
    spec.deletionPolicy: (not set) -> Orphan

1 changed, 0 added, 0 removed, 0 unchanged.
";
    assert_eq!(compare(&old, &new, &[]).exits(1), expected);
    assert!(!compare(&old, &new, &["-p", "v=1.32"]).exits(1).contains("version"));
}

#[test]
fn a_change_that_ends_up_in_a_generated_launch_template_is_seen() {
    assert_eq!(
        changes(EKSCTL, &edited(EKSCTL, "volumeSize: 80", "volumeSize: 100")),
        json!([["volumeSize", "80", "100", "RollsNodes"]])
    );
}

#[test]
fn groups_are_paired_by_identity_and_the_rest_are_added_or_removed() {
    let groups = |names: [&str; 2]| names.map(|name| node_group(name, "").to_string()).join("\n");
    let report = compare(&groups(["a", "b"]), &groups(["c", "a"]), &["-o", "json"]).exits(1).value();
    let statuses: Value = report["groups"].items().iter().map(|it| json!([it["name"], it["status"]])).collect();
    assert_eq!(statuses, json!([["a", "Same"], ["b", "Removed"], ["c", "Added"]]));
}

#[test]
fn another_resource_that_differs_is_named_and_a_bad_file_is_an_error() {
    let ran = compare(SHORT, &edited(SHORT, "{Version: 2012-10-17}", "{}"), &[]);
    ran.exits(0);
    assert_contains(&ran.stderr, &["other resources differ: NodeRole"]);
    assert_eq!(compare(SHORT, "a: [", &[]).exits(2), "");
}
