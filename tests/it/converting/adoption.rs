//! What `convert` prints takes over the group that the source made, and touches no node.

use super::kubernetes::EKSCTL;
use super::*;

/// Applies the manifest, and checks that the owner's tag is all that the controller writes.
fn assert_adopts(w: &World, manifest: &str) {
    w.aws.take_calls();
    let applied = w.apply(manifest);
    w.run();
    w.wait_synced(applied["metadata"]["name"].text());
    w.assert_quiet();
    assert_eq!(w.aws.written(), ["TagResource"]);
    assert_eq!(w.aws.groups().len(), 1);
}

#[test]
fn eksctl_s_group_is_adopted_at_the_size_that_it_has() {
    let w = World::idle();
    let template = w.aws.add_template("eksctl-prod-nodegroup-workers", "{}");
    let mut made = "
        instanceTypes: [m5.large]
        capacityType: SPOT
        scalingConfig: {minSize: 3, maxSize: 6, desiredSize: 5}
        labels: {alpha.eksctl.io/cluster-name: prod, alpha.eksctl.io/nodegroup-name: workers, team: data}
        taints: [{key: dedicated, value: data, effect: NO_SCHEDULE}]
        tags: {alpha.eksctl.io/nodegroup-name: workers, alpha.eksctl.io/nodegroup-type: managed, env: prod, team: data}"
        .value();
    made["launchTemplate"] = json!({"id": template});
    w.aws.add_group("prod:workers", made);
    assert_adopts(&w, convert(format!("{EKSCTL}    maxSize: 6"), &[]).exits(0));
}

#[test]
fn a_deployed_stack_gives_what_its_template_leaves_open() {
    let w = World::idle();
    let role = ROLE.rsplit('/').next().unwrap();
    w.aws.put_export("platform-subnets", &SUBNETS.join(","));
    w.aws.put_parameter("/platform/owner", "ops");
    let stack = json!({
        "template": edited(SHORT, "      NodegroupName: !Sub ${Team}-workers\n", ""),
        "parameters": {"Team": "web", "Size": "large", "MaxSize": "6", "SshKey": ""},
        "resources": {
            "NodeRole": {"type": "AWS::IAM::Role", "id": role},
            "Workers": {"type": "AWS::EKS::Nodegroup", "id": "prod/Workers-Ab12"},
        },
    });
    w.aws.put_stack("nodes", stack);
    let made = "
        instanceTypes: [m5.large]
        scalingConfig: {minSize: 1, maxSize: 6, desiredSize: 5}
        labels: {team: web, spare: 'true'}
        taints: [{key: dedicated, value: web, effect: NO_SCHEDULE}]
        tags: {where: eu-north-1/web, owner: ops}";
    w.aws.add_group("prod:Workers-Ab12", made);

    let ran = w.paddock(&["convert", "--stack", "nodes"]);
    let fields = &only(&ran, 0)["spec"]["forProvider"];
    assert_eq!([&fields["region"], &fields["nodeGroupName"], &fields["nodeRoleArn"]], [REGION, "Workers-Ab12", ROLE]);
    assert!(w.aws.writes().is_empty());
    assert_adopts(&w, &ran.stdout);
}

#[test]
fn a_stack_s_ssm_parameter_keeps_the_value_that_was_deployed() {
    let w = World::idle();
    let template = "
        Parameters: {Image: {Type: 'AWS::SSM::Parameter::Value<String>'}}
        Resources:
          Workers: {Type: AWS::EKS::Nodegroup, Properties: {ClusterName: prod, NodegroupName: w, AmiType: !Ref Image}}";
    let ran = convert(template, &["-p", "Image=/chosen", "-p", "Image.Value=BOTTLEROCKET_ARM_64"]);
    assert_eq!(only(&ran, 0)["spec"]["parameters"], json!([{"name": "Image", "value": "BOTTLEROCKET_ARM_64"}]));

    let missing = w.paddock(&["convert", "--stack", "nodes"]);
    missing.exits(2);
    assert_contains(&missing.stderr, &["no stack named nodes"]);
}
