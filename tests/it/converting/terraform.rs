//! Terraform's state and plans. `opentofu.rs` has the real tool write them.

use super::*;

const POOL: &str = r#"module.eks.module.pool["a"]"#;

pub struct Resource {
    module: &'static str,
    kind: &'static str,
    key: Value,
    values: Value,
    sensitive: &'static [&'static str],
}

fn resource(module: &'static str, kind: &'static str, key: Value, values: impl Doc) -> Resource {
    Resource { module, kind, key, values: values.value(), sensitive: &[] }
}

pub fn attributes() -> Value {
    include_str!("sources/terraform.json").value()
}

pub fn only_group(values: Value) -> Vec<Resource> {
    vec![resource("", "aws_eks_node_group", Value::Null, values)]
}

pub const FORMS: [fn(&[Resource]) -> String; 3] = [state, shown, |resources| plan(resources, "no-op", json!({}))];

fn state(resources: &[Resource]) -> String {
    let write = |it: &Resource| {
        let paths: Vec<_> = it.sensitive.iter().map(|name| json!([{"type": "get_attr", "value": name}])).collect();
        let instance = json!({"index_key": it.key, "attributes": it.values, "sensitive_attributes": paths});
        json!({"module": it.module, "mode": "managed", "type": it.kind, "name": "this", "instances": [instance]})
    };
    let data = json!({"mode": "data", "type": "aws_eks_node_group", "name": "seen", "instances": [{"attributes": attributes()}]});
    let resources: Vec<_> = resources.iter().map(write).chain([data]).collect();
    json!({"version": 4, "terraform_version": "1.11.4", "outputs": {"a": {"value": "hunter2"}}, "resources": resources})
        .to_string()
}

fn values(resources: &[Resource]) -> Value {
    let write = |it: &Resource| {
        let marks: serde_json::Map<_, _> = it.sensitive.iter().map(|name| (name.to_string(), json!(true))).collect();
        let one = json!({"mode": "managed", "type": it.kind, "name": "this", "index": it.key, "values": it.values, "sensitive_values": marks});
        json!({"child_modules": [{"address": it.module, "resources": [one]}]})
    };
    json!({"root_module": {"child_modules": resources.iter().map(write).collect::<Vec<_>>()}})
}

fn shown(resources: &[Resource]) -> String {
    json!({"format_version": "1.0", "terraform_version": "1.11.4", "values": values(resources)}).to_string()
}

fn plan(resources: &[Resource], action: &str, unknown: Value) -> String {
    let change = |it: &Resource| {
        let change =
            json!({"actions": action.split('+').collect::<Vec<_>>(), "after_unknown": unknown, "before": it.values});
        json!({"module_address": it.module, "mode": "managed", "type": it.kind, "name": "this", "index": it.key, "change": change})
    };
    json!({
        "format_version": "1.2",
        "terraform_version": "1.11.4",
        "planned_values": values(if ["delete", "forget"].contains(&action) { &[] } else { resources }),
        "prior_state": {"values": values(resources)},
        "resource_changes": resources.iter().map(change).collect::<Vec<_>>(),
    })
    .to_string()
}

fn module() -> Vec<Resource> {
    let tag = "{autoscaling_group_name: eks-workers, tag: [{key: team, value: data, propagate_at_launch: false}]}";
    vec![
        resource("module.eks", "aws_eks_cluster", json!(0), "{name: prod, token: hunter2}"),
        resource(POOL, "aws_eks_node_group", json!(0), attributes()),
        resource(POOL, "aws_iam_role", json!(0), "{arn: 'arn:aws:iam::111122223333:role/team/nodes'}"),
        resource(POOL, "aws_launch_template", json!(0), "{id: lt-0a, user_data: hunter2}"),
        resource("", "aws_autoscaling_group_tag", json!("it's ${a}"), tag),
        resource("", "aws_autoscaling_group_tag", json!("b"), edited(tag, "eks-workers", "other").as_str()),
    ]
}

fn assert_keeps_secret(ran: &Ran) {
    assert!(!ran.stdout.contains("hunter2") && !ran.stderr.contains("hunter2"), "{ran:?}");
}

#[test]
fn every_form_gives_the_group_without_what_terraform_only_records() {
    let expected = "
        region: eu-north-1
        nodeGroupName: workers
        clusterName: prod
        nodeRoleArn: arn:aws:iam::111122223333:role/team/nodes
        subnetIds: [subnet-a, subnet-b]
        scalingConfig: {minSize: 0, maxSize: 9}
        instanceTypes: [m5.large]
        capacityType: SPOT
        amiType: AL2023_x86_64_STANDARD
        labels: {team: data, zero: '0'}
        taints: [{key: dedicated, effect: NO_SCHEDULE}]
        tags: {env: prod, team: data}
        autoScalingGroupTags: [{key: team, value: data, propagateAtLaunch: false}]
        updateConfig: {maxUnavailablePercentage: 33}
        nodeRepairConfig: {enabled: true, maxParallelNodesRepairedCount: 2}
        warmPoolConfig: {enabled: true, minSize: 0, maxGroupPreparedCapacity: 5, poolState: STOPPED, reuseOnScaleIn: false}
        launchTemplate: {id: lt-0a}";
    for form in FORMS {
        let ran = convert(form(&module()), &[]);
        assert_eq!(only(&ran, 0)["spec"]["forProvider"], expected.value());
        assert_contains(&ran.stderr, &["release_version, scaling_config[0].desired_size, version are left unmanaged"]);
        assert_keeps_secret(&ran);
        compare(&state(&module()), &form(&module()), &[]).exits(0);
        compare(&form(&module()), &ran.stdout, &[]).exits(0);
    }
}

#[test]
fn what_eks_fills_in_by_default_stays_unmanaged() {
    let mut values = attributes();
    merge(&mut values, &"{update_config: [{max_unavailable: 1}], node_repair_config: [{enabled: false}]}".value());
    let converted = only(&convert(state(&only_group(values)), &[]), 0);
    assert_eq!(
        [&converted["spec"]["forProvider"]["updateConfig"], &converted["spec"]["forProvider"]["nodeRepairConfig"]],
        [&Value::Null; 2]
    );
}

#[test]
fn a_secret_is_never_printed_and_its_change_is_still_a_difference() {
    let mut resources = module();
    merge(&mut resources[1].values, &"{tags: {a: hunter2}, tags_all: {a: hunter2}, release_version: hunter2}".value());
    resources[1].sensitive = &["tags", "release_version"];
    resources[4].values["tag"][0]["value"] = "hunter2".into();
    resources[4].sensitive = &["tag"];
    for form in FORMS {
        let source = form(&resources);
        let ran = convert(&source, &[]);
        assert_eq!(only(&ran, 0)["spec"]["forProvider"]["tags"], Value::Null);
        assert_keeps_secret(&ran);
        let ran = compare(&source, &source.replace("hunter2", "hunter22"), &[]);
        assert_contains(ran.exits(1), &["tags: ${Digest(", "aws_launch_template: ${Digest(", "(rolls nodes)"]);
        assert_keeps_secret(&ran);
    }
}

#[test]
fn a_group_s_own_module_is_forgotten_whole_and_any_other_only_loses_the_group() {
    let ran = convert(state(&module()), &["--let-go"]);
    let hcl = ran.exits(0);
    let addresses: Vec<_> = hcl.lines().filter_map(|line| line.strip_prefix("  from = ")).collect();
    let [module_, moved_module, tag, moved_tag] = addresses.as_slice() else { panic!("{hcl}") };
    assert_eq!([*module_, *tag], [POOL, r#"aws_autoscaling_group_tag.this["it's $${a}"]"#]);
    assert!(moved_module.starts_with("module.paddock_") && moved_tag.starts_with("aws_autoscaling_group_tag.paddock_"));
    assert_eq!(hcl.matches("destroy = false").count(), 2);
    assert_contains(hcl, &[&format!("#   {POOL}.aws_iam_role.this[0]"), r#"["it'\''s $${a}"]'"#]);
    assert_contains(&convert(state(&module()), &[]).stderr, &[hcl]);

    let mut resources = module();
    resources.push(resource(POOL, "aws_db_instance", Value::Null, "{}"));
    let ran = convert(state(&resources), &["--let-go"]);
    assert_contains(ran.exits(0), &[&format!("  from = {POOL}.aws_eks_node_group.this[0]\n")]);
    let kept = format!("protect them:\n#   {POOL}.aws_iam_role.this[0]\n#   {POOL}.aws_launch_template.this[0]\n");
    assert_contains(&ran.stdout, &["# prod:workers, in in.yaml", &kept]);
    assert!(!hcl.contains("Keep these"));

    resources[1].values["colour"] = "red".into();
    let ran = convert(state(&resources), &["--let-go"]);
    ran.exits(1);
    assert_contains(&ran.stderr, &["colour is not carried over"]);

    let ran = convert(state(&only_group(attributes())), &["--let-go"]);
    assert!(
        ran.exits(0).contains("removed {\n  from = aws_eks_node_group.this\n")
            && !ran.stdout.contains("moved {\n  from = aws_eks_node_group.this\n  to")
    );
}

#[test]
fn a_plan_shows_what_will_be_and_is_not_adopted_before_it_is_applied() {
    let before = state(&only_group(attributes()));
    let mut after = attributes();
    after["scaling_config"][0]["max_size"] = 1.into();
    after["launch_template"][0]["version"] = Value::Null;
    let update = plan(
        &only_group(after),
        "update",
        json!({"launch_template": [{"version": true}], "subnet_ids": [false, false]}),
    );
    let ran = compare(&before, &update, &[]);
    assert_contains(
        ran.exits(1),
        &["maxSize: 9 -> 1  (may remove nodes)", "launchTemplate.version: 3 -> ${", "(rolls nodes)"],
    );
    assert_eq!(only(&convert(&update, &[]), 1)["spec"]["managementPolicies"], json!(["Observe"]));

    let destroy = plan(&only_group(attributes()), "delete", json!({}));
    assert_contains(compare(&before, &destroy, &[]).exits(1), &["deletes the group"]);
    let forget = plan(&only_group(attributes()), "forget", json!({}));
    assert_contains(compare(&before, &forget, &["--fail-on", "delete"]).exits(0), &["leaves the group in AWS"]);
    let replace = plan(&only_group(attributes()), "delete+create", json!({}));
    assert_contains(compare(&before, &replace, &[]).exits(1), &["the plan destroys the group and makes another"]);
    // Neither a tainted group nor a deposed one has other values to show for it.
    let tainted = edited(&before, r#""index_key""#, r#""status":"tainted","index_key""#);
    compare(&tainted, &replace, &["--fail-on", "replace"]).exits(1);
    let mut deposed = plan(&only_group(attributes()), "no-op", json!({})).as_str().value();
    let change =
        "{type: aws_eks_node_group, name: this, deposed: 0a, change: {actions: [delete], before: {id: 'prod:old'}}}";
    deposed["resource_changes"].as_array_mut().unwrap().push(change.value());
    assert_contains(
        compare(&before, &deposed.to_string(), &["--fail-on", "delete"]).exits(1),
        &["(prod:old) is removed"],
    );

    let mut new = attributes();
    merge(&mut new, &"{node_role_arn: null, version: null, subnet_ids: [null, subnet-b]}".value());
    let create =
        plan(&only_group(new), "create", json!({"node_role_arn": true, "version": true, "subnet_ids": [true, false]}));
    convert(&create, &[]).exits(1);
    let role = format!("aws_eks_node_group.this.node_role_arn={ROLE}");
    let given = only(&convert(&create, &["-p", &role, "-p", "aws_eks_node_group.this.subnet_ids[0]=subnet-c"]), 0);
    assert_eq!(given["spec"]["forProvider"]["subnetIds"], json!(["subnet-c", "subnet-b"]));
}

#[test]
fn a_deposed_group_is_passed_over_and_a_tainted_one_is_named() {
    let source = state(&only_group(attributes()));
    let deposed = convert(edited(&source, r#""index_key""#, r#""deposed":"0a1b","index_key""#), &[]);
    assert_eq!(deposed.exits(2), "");
    let tainted = convert(edited(&source, r#""index_key""#, r#""status":"tainted","index_key""#), &[]);
    assert_contains(&tainted.stderr, &["it is tainted"]);
}
