//! The IAM policies allow what Paddock calls, and nothing more.

use std::collections::BTreeSet;

use super::read;
use crate::support::*;

/// Never called, but checked against the caller: what CloudFormation declares for `AWS::EKS::Nodegroup`, and the
/// session tags that Pod Identity passes on.
const INDIRECT: &str = "iam:PassRole iam:GetRole iam:ListAttachedRolePolicies iam:CreateServiceLinkedRole
    ec2:DescribeVpcs ec2:DescribeSecurityGroups ec2:DescribeKeyPairs ec2:DescribeRouteTables ec2:RunInstances
    ec2:CreateTags ec2:DeleteTags sts:TagSession";

fn allowed_by(policy: &str) -> BTreeSet<String> {
    let policy: Value = serde_json::from_str(&read(&format!("deploy/iam/{policy}.json"))).unwrap();
    let actions = policy["Statement"].items().iter().flat_map(|statement| statement["Action"].items());
    actions.map(|action| action.text().to_owned()).collect()
}

/// Every world ends with this, so no test can make a call that the policies lack.
pub fn assert_allowed(mut actions: BTreeSet<String>) {
    // Made before there is an identity, so only a trust policy governs it.
    actions.remove("sts:AssumeRoleWithWebIdentity");
    let allowed = &allowed_by("controller") | &allowed_by("read-only");
    assert!(actions.is_subset(&allowed), "no policy in deploy/iam allows {:?}", &actions - &allowed);
}

#[test]
fn the_controllers_policy_is_exactly_what_its_features_need() {
    let w = World::start();
    w.cluster();
    let role = format!("arn:aws:iam::{ACCOUNT}:role/paddock-own");
    w.aws.allow_assume_role(&role, None);
    w.aws.set_access_entry(CLUSTER, &role, Some(&["paddock"]));
    w.aws.put_parameter("/paddock/max", "3");
    w.aws.put_export("team", "data");
    w.aws.put_stack("iam", json!({"outputs": {"Role": ROLE}}));
    w.aws.add_subnet("subnet-d", VPC, "{access: private}");
    w.apply(json!({
        "apiVersion": "eks.paddock.dev/v1alpha1",
        "kind": "ProviderConfig",
        "metadata": {"name": "$NS"},
        "spec": {"allowedNamespaces": ["$NS"], "assumeRole": {"roleArn": role}},
    }));
    w.create(
        "workers",
        r#"
providerConfigRef: {name: $NS}
parameters:
  - {name: max, valueFrom: {ssmParameter: {name: /paddock/max}}}
  - {name: team, valueFrom: {cloudFormationExport: {name: team}}}
  - {name: role, valueFrom: {cloudFormationOutput: {stack: iam, key: Role}}}
forProvider:
  nodeRoleArn: $(role)
  subnetIds: null
  subnetIdSelector: {matchTags: {access: private}}
  scalingConfig: {maxSize: $(max)}
  instanceTypeSelector: {vCpus: 2, memoryGiB: 8}
  tags: {team: $(team)}
  autoScalingGroupTags: [{key: team, value: data}]
  launchTemplate: {data: {userData: echo 0}}"#,
    );
    w.wait_synced("workers");
    w.edit(
        "workers",
        "forProvider: {scalingConfig: {minSize: 2}, tags: {team: null, owner: data}, autoScalingGroupTags: null}",
    );
    w.wait_synced("workers");
    w.edit("workers", "{drain: {}, forProvider: {scalingConfig: {minSize: 1, desiredSize: 1}}}");
    w.wait_synced("workers");
    for version in 1..10 {
        if w.aws.count("DeleteLaunchTemplateVersions") == 0 {
            let data = json!({"userData": format!("echo {version}")});
            w.edit("workers", json!({"forProvider": {"launchTemplate": {"data": data}}}));
            w.wait_synced("workers");
        }
    }
    w.delete("workers");
    w.wait_gone("workers");

    let mut needed = w.aws.actions();
    needed.extend(INDIRECT.split_whitespace().map(str::to_owned));
    let allowed = allowed_by("controller");
    assert!(needed == allowed, "missing: {:?}, unused: {:?}", &needed - &allowed, &allowed - &needed);
}

#[test]
fn the_read_only_policy_has_every_read_and_no_write() {
    let reads = |action: &String| [":Describe", ":List", ":Get", "sts:"].iter().any(|it| action.contains(it));
    let (read_only, mut direct) = (allowed_by("read-only"), allowed_by("controller"));
    direct.retain(|action| reads(action) && !INDIRECT.split_whitespace().any(|it| it == action));
    assert!(direct.is_subset(&read_only), "missing: {:?}", &direct - &read_only);
    assert!(read_only.iter().all(reads), "{read_only:?}");
}
