//! A complete result stands for the group that its source stands for, and for no other.

use super::kubernetes::EKSCTL;
use super::*;

const ARN: &str = "arn:aws:eks:us-west-2:444455556666:nodegroup/prod/workers/0a1b";
const ACK: &str = "apiVersion: eks.services.k8s.aws/v1alpha1\nkind: Nodegroup\n";
const UPJET: &str = "apiVersion: eks.aws.upbound.io/v1beta2\nkind: NodeGroup\n";
const POOL: &str = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata: {name: pool, labels: {cluster.x-k8s.io/cluster-name: one}}
spec: {eksNodegroupName: workers, providerIDList: ['aws:///us-west-2b/i-0a']}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: AWSManagedControlPlane
metadata: {name: plane, labels: {cluster.x-k8s.io/cluster-name: one}}
spec: {eksClusterName: prod, identityRef: {kind: AWSClusterControllerIdentity, name: default}}";

fn namespace(annotations: &str) -> String {
    format!("kind: Namespace\nmetadata: {{name: team, annotations: {{{annotations}}}}}\n---\n")
}

#[test]
fn what_a_source_says_of_its_group_anywhere_is_not_asked_for() {
    let fields = r#"services.k8s.aws/adoption-fields: '{"name": "workers", "clusterName": "prod"}'"#;
    let owned = "spec: {forProvider: {clusterNameSelector: {matchControllerRef: true}}}";
    for source in [
        format!("{ACK}metadata: {{name: a}}\nstatus: {{ackResourceMetadata: {{arn: '{ARN}'}}}}"),
        format!(
            "{}{ACK}metadata: {{name: a, namespace: team, annotations: {{{fields}}}}}",
            namespace("services.k8s.aws/default-region: us-west-2")
        ),
        format!("{UPJET}metadata: {{name: a, annotations: {{crossplane.io/external-name: '{ARN}'}}}}"),
        format!("{UPJET}metadata: {{name: a-x1y2}}\n{owned}\nstatus: {{atProvider: {{arn: '{ARN}'}}}}"),
        format!("{UPJET}metadata: {{name: a}}\nstatus: {{atProvider: {{id: 'prod:workers', region: us-west-2}}}}"),
        POOL.to_owned(),
    ] {
        let spec = &only(&convert(&source, &[]), 0)["spec"];
        assert_eq!(
            spec["forProvider"],
            "{region: us-west-2, nodeGroupName: workers, clusterName: prod}".value(),
            "{source}"
        );
        assert_eq!(spec["providerConfigRef"], Value::Null);
    }
}

#[test]
fn a_source_that_names_two_places_is_incomplete() {
    let source = format!(
        "{ACK}metadata: {{name: a, annotations: {{services.k8s.aws/region: eu-north-1}}}}\nstatus: {{ackResourceMetadata: {{arn: '{ARN}'}}}}"
    );
    let ran = convert(source, &[]);
    ran.exits(1);
    assert_contains(&ran.stderr, &["region as both eu-north-1 and us-west-2", "it is in the account 444455556666"]);
}

#[test]
fn other_credentials_become_a_provider_config_and_flags_give_what_is_missing() {
    let group = format!("{ACK}metadata: {{name: a, namespace: team}}\nspec: {{name: workers, clusterName: prod}}");
    let identity =
        edited(POOL, "AWSClusterControllerIdentity, name: default", "AWSClusterRoleIdentity, name: customer");
    let assumed = namespace("services.k8s.aws/owner-account-id: '444455556666'") + &group;
    for (source, expected) in [(&identity, "customer"), (&assumed, "ack-444455556666")] {
        assert_eq!(only(&convert(source, &[]), 0)["spec"]["providerConfigRef"]["name"], expected);
    }
    assert_contains(&convert(&group, &[]).stderr, &["it names no region"]);
    let flags = ["--region", "eu-west-1", "--provider-config", "other"];
    for (source, expected) in [(&group, ["eu-west-1", "other"]), (&identity, ["us-west-2", "customer"])] {
        let spec = &only(&convert(source, &flags), 0)["spec"];
        assert_eq!([&spec["forProvider"]["region"], &spec["providerConfigRef"]["name"]], expected);
    }
}

#[test]
fn objects_that_cannot_all_be_right_are_incomplete() {
    let group = |spec: &str| format!("{UPJET}metadata: {{name: workers}}\nspec: {spec}\n---\n");
    let first = group(&format!("{{forProvider: {{clusterName: prod, region: eu-north-1, nodeRoleArn: '{ROLE}'}}}}"));
    for (second, problem) in [
        ("{forProvider: {clusterName: prod}}", "two objects name prod:workers"),
        ("{forProvider: {clusterName: prod, region: eu-north-1}}", "two objects name prod:workers"),
        (
            "{forProvider: {clusterName: dev, nodeRoleArn: 'arn:aws:iam::444455556666:role/a'}}",
            "with the same credentials",
        ),
        ("{forProvider: {clusterName: prod, region: us-west-2}}", ""),
        ("{forProvider: {clusterName: prod}, providerConfigRef: {name: other}}", ""),
        ("{forProvider: {clusterName: prod}, managementPolicies: [Observe]}", ""),
    ] {
        let ran = convert(first.clone() + &group(second), &[]);
        ran.exits(i32::from(!problem.is_empty()));
        assert_contains(&ran.stderr, &[problem, if problem.is_empty() { "2 complete" } else { "0 complete" }]);
    }
}

#[test]
fn a_converted_object_takes_neither_the_group_nor_the_name_of_a_node_group_beside_it() {
    let own = node_group("workers", "{}");
    for (cluster, code) in [(CLUSTER, 1), ("dev", 0)] {
        let ran = convert(
            format!(
                "{UPJET}metadata: {{name: workers}}\nspec: {{forProvider: {{clusterName: {cluster}}}}}\n---\n{own}"
            ),
            &[],
        );
        let [converted, kept] = ran.exits(code).documents().try_into().unwrap();
        assert_eq!((converted["metadata"]["name"].text(), &kept), ("workers-2", &own));
    }
}

#[test]
fn a_variable_s_default_names_no_group_and_evicts_no_pod() {
    let ack = |metadata: &str| format!("{ACK}metadata: {metadata}\nspec: {{name: workers, clusterName: prod}}");
    for source in [
        format!(
            "{UPJET}metadata: {{name: a, annotations: {{crossplane.io/external-name: '${{X:=blue}}'}}}}\nspec: {{forProvider: {{clusterName: prod}}}}"
        ),
        ack("{name: a, annotations: {services.k8s.aws/region: '${X:=us-west-2}'}}"),
        ack("{name: a, namespace: '${X:=default}'}"),
    ] {
        let ran = convert(&source, &[]);
        assert_eq!(only(&ran, 1)["spec"]["managementPolicies"], json!(["Observe"]), "{source}");
        assert_contains(&ran.stderr, &["--parameter X=VALUE"]);
    }
    let source = edited(EKSCTL, "'data:NoSchedule'", "'${TEAM:=data}:NoExecute'");
    assert_eq!(only(&convert(&source, &[]), 0)["spec"]["forProvider"]["taints"], Value::Null);
    assert_eq!(only(&convert(&source, &["-p", "TEAM=web"]), 0)["spec"]["forProvider"]["taints"][0]["value"], "web");
}

#[test]
fn a_pool_goes_with_the_control_plane_that_is_nearest_to_its_file() {
    let dev = edited(POOL, "eksClusterName: prod", "eksClusterName: dev");
    let ran = offline(&[("a.yaml", POOL.as_bytes()), ("b.yaml", dev.as_bytes())], &["convert", "."]);
    let clusters: Vec<_> =
        ran.exits(0).documents().iter().map(|it| it["spec"]["forProvider"]["clusterName"].clone()).collect();
    assert_eq!(clusters, ["prod", "dev"]);
    let ran = convert(format!("{POOL}\n---\n{dev}"), &[]);
    ran.exits(1);
    assert_contains(&ran.stderr, &["the input has two that differ"]);
}

#[test]
fn an_eksctl_group_gets_the_subnets_of_its_own_kind() {
    let vpc = "vpc: {subnets: {private: {a: {id: subnet-a}, c: {}}, public: {a: {id: subnet-b}, b: {id: subnet-c}, c: {id: subnet-d}}}}";
    for (settings, expected) in [
        ("privateNetworking: true\n    subnets: [a, b]", json!(["subnet-a", "subnet-c"])),
        ("subnets: [a, subnet-e]", json!(["subnet-b", "subnet-e"])),
        ("privateNetworking: true\n    subnets: [c]", Value::Null),
        ("efaEnabled: true\n    subnets: [a, b]", Value::Null),
    ] {
        let converted = only(&convert(format!("{vpc}{EKSCTL}    {settings}"), &[]), 0);
        assert_eq!(converted["spec"]["forProvider"]["subnetIds"], expected, "{settings}");
    }
}

#[test]
fn the_empty_values_of_eksctl_s_dry_run_are_unset() {
    let empty = "    releaseVersion: ''\n    ami: ''\n    instanceType: ''\n    instanceSelector: {}\n    iam: {instanceRoleARN: ''}";
    assert_eq!(convert(format!("{EKSCTL}{empty}"), &[]).exits(0), convert(EKSCTL, &[]).exits(0));
}

#[test]
fn eksctl_s_tags_reach_the_auto_scaling_group_where_it_propagates_them() {
    let spec = &only(&convert(format!("{EKSCTL}    propagateASGTags: true"), &[]), 0)["spec"];
    let tags = spec["forProvider"]["autoScalingGroupTags"].items();
    assert_eq!(
        tags[2..],
        *"[{key: env, value: prod, propagateAtLaunch: false}, {key: team, value: data, propagateAtLaunch: false}]"
            .value()
            .items()
    );
    assert_eq!(spec["autoscalerHints"], true);
}

#[test]
fn what_tracks_the_old_object_is_dropped_and_what_a_person_wrote_stays() {
    let metadata = "{name: workers,
        labels: {kustomize.toolkit.fluxcd.io/name: a, kustomize.toolkit.fluxcd.io/namespace: a, app.kubernetes.io/instance: a, team: data},
        annotations: {argocd.argoproj.io/tracking-id: a, meta.helm.sh/release-name: a, argocd.argoproj.io/sync-wave: '2'}}";
    let ran = convert(format!("{UPJET}metadata: {metadata}\nspec: {{forProvider: {{clusterName: prod}}}}"), &[]);
    let expected = "{name: workers, labels: {team: data}, annotations: {argocd.argoproj.io/sync-wave: '2'}}";
    assert_eq!(only(&ran, 0)["metadata"], expected.value());
    assert_contains(&ran.stderr, &["tracking-id] is not carried over"]);
}

#[test]
fn a_role_keeps_its_path_and_a_role_of_another_account_adopts_nothing() {
    let w = World::idle();
    w.aws.add_group("prod:workers", "{}");
    let with_path = edited(ROLE, "role/", "role/team/");
    let converted = only(&convert(format!("{EKSCTL}    iam: {{instanceRoleARN: '{with_path}'}}"), &[]), 0);
    assert_eq!(converted["spec"]["forProvider"]["nodeRoleArn"], with_path);

    let adopting = |role: &str| {
        node_group("workers", json!({"adoptionPolicy": "IfUnowned", "forProvider": {"nodeRoleArn": role}}))
    };
    let planned = crate::planning::planned(&w, &adopting(&with_path), 1);
    assert_eq!((planned["action"].text(), planned["holds"].items().len()), ("Adopt", 0), "{planned}");
    let planned = crate::planning::planned(&w, &adopting(&edited(ROLE, ACCOUNT, "444455556666")), 2);
    assert_contains(planned["holds"][0]["message"].text(), &["but nodeRoleArn is in 444455556666"]);
}
