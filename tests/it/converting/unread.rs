//! What is not read is named, and is never called the same.

use super::*;

const GROUP: &str = "apiVersion: eks.aws.upbound.io/v1beta2
kind: NodeGroup
metadata: {name: workers}
spec: {forProvider: {clusterName: prod, region: eu-north-1}}
";

#[test]
fn what_may_hold_a_group_is_named_with_the_way_to_read_it() {
    let indented = GROUP.replace('\n', "\n    ");
    for (source, advice) in [
        ("resource \"aws_eks_node_group\" \"a\" {\n  cluster_name = \"prod\"\n}\n", "terraform show -json"),
        ("# A comment\n\nmodule \"eks\" {\n  tags = { a: 1 }\n}\n", "old.yaml:3:1: this is a Terraform configuration"),
        (r#"{"resource": {"aws_eks_node_group": {"a": {}}}}"#, "terraform show -json"),
        ("PK\x03\x04\x14\0", "saved Terraform plan"),
        (r#"{"encrypted_data": "AAAA", "encryption_version": "v0"}"#, "tofu show -json"),
        (r#"{"version": 3, "lineage": "a", "modules": []}"#, "not of version 4"),
        (r#"{"format_version": "2.0", "terraform_version": "3.0.0"}"#, "newer than Paddock knows"),
        (r#"{"format_version": "1.2", "terraform_version": "1.9.0", "errored": true}"#, "this plan failed"),
        (
            r#"{"version": 4, "lineage": "a", "resources": [{"type": "awscc_eks_nodegroup", "instances": [{}]}]}"#,
            "paddock import",
        ),
        (
            &format!("kind: ConfigMap\ndata:\n  group: |\n    {indented}"),
            "this ConfigMap holds or patches a node group",
        ),
        (&format!("kind: Template\nobjects:\n  - {indented}"), "this Template holds or patches a node group"),
        (
            "{apiVersion: services.k8s.aws/v1alpha1, kind: AdoptedResource, spec: {kubernetes: {kind: Nodegroup}}}",
            "convert the Nodegroup",
        ),
    ] {
        let ran = compare(source, source, &[]);
        assert_eq!(ran.exits(2), "", "{source}");
        assert_contains(&ran.stderr, &[advice]);
        assert_ne!(convert(format!("{GROUP}---\n{source}"), &[]).code, Some(0), "{source}");
    }
}

#[test]
fn a_folder_is_read_only_if_its_files_are_what_runs() {
    for (name, text, code) in [
        ("kustomization.yaml", "resources: [./group.yaml]", 0),
        ("kustomization.yaml", "resources: [group.yaml]\nnamePrefix: prod-", 1),
        ("Kustomization", "resources: [group.yaml]\npatches: [{path: sizes.yaml}]", 1),
        ("kustomization.yml", "resources: [group.yaml, ../base]", 1),
        ("kustomization.yaml", "resources: []", 1),
        ("Chart.yaml", "name: nodes", 1),
        ("network.tf", "resource \"aws_vpc\" \"a\" {}", 0),
        ("nodes.tf", "resource \"aws_eks_node_group\" \"a\" {}", 2),
    ] {
        let files = [("group.yaml", GROUP.as_bytes()), (name, text.as_bytes())];
        let ran = offline(&files, &["convert", "."]);
        let policies = only(&ran, code)["spec"]["managementPolicies"].clone();
        assert_eq!(policies == json!(["Observe"]), code == 1, "{name}: {text}");
        assert_eq!(ran.stderr.contains("render them first"), code == 1);
        offline(&files, &["diff", ".", "."]).exits(if code == 0 { 0 } else { 2 });
        assert_eq!(offline(&files, &["plan", "."]).stderr.contains("render them first"), code == 1);
    }
}

#[test]
fn a_group_inside_an_object_of_provider_kubernetes_comes_out_by_itself() {
    let mut object = json!({"apiVersion": "kubernetes.crossplane.io/v1alpha2", "kind": "Object"});
    object["spec"]["forProvider"]["manifest"] = GROUP.value();
    assert_eq!(convert(object.to_string(), &[]).exits(0), convert(GROUP, &[]).exits(0));
    object["spec"]["references"] = json!([{"patchesFrom": {"name": "sizes"}}]);
    assert_eq!(only(&convert(object.to_string(), &[]), 1)["spec"]["managementPolicies"], json!(["Observe"]));
}

#[test]
fn what_the_aws_cli_prints_of_a_template_is_that_template() {
    let role = ["-p", "NodeRole.Arn=arn:aws:iam::111122223333:role/nodes"];
    for body in [json!(SHORT), TROPOSPHERE[0].value()] {
        let reply = json!({"TemplateBody": body, "StagesAvailable": ["Original"]}).to_string();
        assert_eq!(convert(&reply, &role).exits(0), convert(SHORT, &role).exits(0));
        compare(SHORT, &reply, &[]).exits(0);
    }
}

#[test]
fn what_the_aws_cli_prints_of_a_group_adopts_it() {
    let group = "{
        nodegroupName: workers, nodegroupArn: 'arn:aws:eks:us-west-2:111122223333:nodegroup/prod/workers/0a', clusterName: prod,
        version: '1.33', releaseVersion: 1.33.0-20250704, createdAt: '2025-07-04T10:00:00+00:00', status: ACTIVE, health: {issues: []},
        scalingConfig: {minSize: 0, maxSize: 9, desiredSize: 2}, subnets: [subnet-a], diskSize: 20, labels: {},
        launchTemplate: {name: nodes, version: '2', id: lt-0a}, tags: {'aws:cloudformation:stack-name': a, paddock.dev/owner: b}}"
        .value();
    let expected = "{
        region: us-west-2, nodeGroupName: workers, clusterName: prod, subnetIds: [subnet-a],
        scalingConfig: {minSize: 0, maxSize: 9}, labels: {}, launchTemplate: {id: lt-0a}}";
    for reply in [json!({"nodegroup": group}), json!([{"nodegroup": group}]), group] {
        assert_eq!(only(&convert(reply.to_string(), &[]), 0)["spec"]["forProvider"], expected.value());
    }
}
