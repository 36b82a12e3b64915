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
        (
            r#"{"version": 4, "lineage": "a", "resources": [{"instances": [{"attributes": {"type_name": "AWS::EKS::Nodegroup"}}]}]}"#,
            "paddock import",
        ),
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
fn a_folder_that_its_parent_no_longer_lists_is_not_taken_to_run() {
    let scratch = Scratch::new().unwrap();
    std::fs::create_dir_all(scratch.path().join("all/a")).unwrap();
    scratch.write("all/a/group.yaml", GROUP).unwrap();
    scratch.write("all/a/kustomization.yaml", "resources: [group.yaml]").unwrap();
    for (listed, code) in [("[a]", 0), ("[]", 2)] {
        scratch.write("all/kustomization.yaml", format!("resources: {listed}")).unwrap();
        run_with_input(
            clean_command(PADDOCK, scratch.path()).current_dir(scratch.path()).args(["diff", "all", "all"]),
            "",
        )
        .exits(code);
    }
}

#[test]
fn a_change_in_what_decides_a_group_from_outside_is_never_no_difference() {
    let composition = json!({"apiVersion": "apiextensions.crossplane.io/v1", "kind": "Composition",
        "spec": {"compositeTypeRef": {"kind": "XPool"}, "resources": [{"name": "pool", "base": GROUP.value()}]}});
    let object = json!({"apiVersion": "kubernetes.crossplane.io/v1alpha2", "kind": "Object", "metadata": {"name": "OLD"},
        "spec": {"forProvider": {"manifest": GROUP.value()}}});
    let eksctl = format!("vpc: {{subnets: {{public: {{a: {{id: subnet-OLD}}}}}}}}{}", super::kubernetes::EKSCTL);
    for (source, code) in [
        (
            "Resources: {Nodes: {Type: AWS::CloudFormation::Stack, Properties: {Parameters: {Version: OLD}}}}"
                .to_owned(),
            2,
        ),
        (format!("{composition}\n---\n{{apiVersion: a/v1, kind: XPool, spec: {{max: OLD}}}}"), 2),
        (format!("{GROUP}---\n{{apiVersion: a/v1, kind: LaunchTemplate, spec: {{imageId: OLD}}}}"), 2),
        (format!("{GROUP}---\n{{apiVersion: a/v1, kind: HelmRelease, spec: {{values: {{nodeGroups: OLD}}}}}}"), 2),
        (format!("{GROUP}---\n{{apiVersion: a/v1, kind: HelmRelease, spec: {{values: {{replicas: OLD}}}}}}"), 0),
        (object.to_string(), 1),
        (eksctl, 1),
    ] {
        compare(&source, &source, &[]).exits(0);
        compare(&source, &edited(&source, "OLD", "NEW"), &["--fail-on", "replace,delete"]).exits(code);
    }
    compare(GROUP, &edited(GROUP, "aws.upbound", "aws.m.upbound"), &["--fail-on", "delete"]).exits(1);
}

#[test]
fn a_group_inside_an_object_of_provider_kubernetes_comes_out_by_itself() {
    let mut object = json!({"apiVersion": "kubernetes.crossplane.io/v1alpha2", "kind": "Object"});
    object["spec"]["forProvider"]["manifest"] = GROUP.value();
    assert_eq!(convert(object.to_string(), &[]).exits(0), convert(GROUP, &[]).exits(0));
    let graph = json!({"resources": [{"includeWhen": ["${schema.spec.gpu}"], "template": GROUP.value()}]});
    let mut doubtful =
        vec![json!({"apiVersion": "kro.run/v1alpha1", "kind": "ResourceGraphDefinition", "spec": graph})];
    for spec in [
        "{references: [{patchesFrom: {name: sizes}}]}",
        "{managementPolicies: [Observe]}",
        "{managementPolicy: Observe}",
    ] {
        doubtful.push(object.clone());
        merge(&mut doubtful.last_mut().unwrap()["spec"], &spec.value());
    }
    for wrapper in doubtful {
        assert_eq!(only(&convert(wrapper.to_string(), &[]), 1)["spec"]["managementPolicies"], json!(["Observe"]));
    }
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
