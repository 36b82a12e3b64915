//! eksctl, Crossplane, ACK and Cluster API.

use super::*;

pub const EKSCTL: &str = "
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: prod, region: eu-north-1, tags: {env: prod, team: all}}
managedNodeGroups:
  - name: workers
    desiredCapacity: 3
    volumeSize: 80
    ssh: {allow: true}
    spot: true
    labels: {team: data}
    tags: {team: data}
    taints: {dedicated: 'data:NoSchedule'}
";

fn fields(source: &str, flags: &[&str]) -> Value {
    only(&convert(source, flags), 0)["spec"]["forProvider"].clone()
}

#[test]
fn eksctl_s_group_comes_out_as_eksctl_really_makes_it() {
    let expected = "
        region: eu-north-1
        nodeGroupName: workers
        clusterName: prod
        scalingConfig: {desiredSize: 3}
        instanceTypes: [m5.large]
        capacityType: SPOT
        labels: {alpha.eksctl.io/cluster-name: prod, alpha.eksctl.io/nodegroup-name: workers, team: data}
        taints: [{key: dedicated, value: data, effect: NoSchedule}]
        tags: {alpha.eksctl.io/nodegroup-name: workers, alpha.eksctl.io/nodegroup-type: managed, env: prod, team: data}
        launchTemplate: {name: eksctl-prod-nodegroup-workers}";
    let ran = convert(EKSCTL, &[]);
    assert_eq!(only(&ran, 0)["spec"]["forProvider"], expected.value());
    assert_contains(&ran.stderr, &["in.yaml:8:5: workers: volumeSize", "in.yaml:9:5: workers: ssh"]);
}

#[test]
fn a_shell_variable_is_filled_in_or_asked_for() {
    let source = edited(EKSCTL, "name: prod,", "name: $CLUSTER,");
    assert_eq!(fields(&source, &["-p", "CLUSTER=prod"]), fields(EKSCTL, &[]));
    let ran = convert(&source, &[]);
    assert_eq!(only(&ran, 1)["spec"]["forProvider"]["launchTemplate"]["name"], "eksctl-$(CLUSTER)-nodegroup-workers");
    assert_contains(&ran.stderr, &["--parameter CLUSTER=VALUE"]);
}

fn crossplane(api_version: &str, spec: &str) -> String {
    let metadata = "{name: object, annotations: {crossplane.io/external-name: workers}}";
    format!("apiVersion: {api_version}\nkind: NodeGroup\nmetadata: {metadata}\nspec: {spec}\n")
}

#[test]
fn every_family_of_crossplane_gives_the_same_group_and_selectors_stay_selectors() {
    let expected = "{
        clusterNameRef: {name: prod}, nodeRoleArnRef: {name: nodes}, subnetIdSelector: {matchLabels: {access: private}},
        scalingConfig: {minSize: 1, maxSize: 3}, forceUpdateVersion: true, remoteAccess: {ec2SshKey: ops},
        taints: [{key: a, effect: NO_SCHEDULE}], nodeGroupName: workers}";
    let objects = edited(&edited(expected, ", nodeGroupName: workers", ""), "taints", "taint");
    let lists = edited(&objects, "{minSize: 1, maxSize: 3}", "[{minSize: 1.0, maxSize: 3}]");
    let classic = "{
        clusterNameRef: {name: prod}, nodeRoleRef: {name: nodes}, subnetSelector: {matchLabels: {access: private}},
        scalingConfig: {minSize: 1, maxSize: 3}, updateConfig: {force: true}, remoteAccess: {ec2SSHKey: ops},
        taints: [{key: a, effect: NO_SCHEDULE}]}";
    for (api_version, written) in [
        ("eks.aws.crossplane.io/v1alpha1", classic),
        ("eks.aws.jet.crossplane.io/v1alpha2", &lists),
        ("eks.aws.upbound.io/v1beta1", &lists),
        ("eks.aws.upbound.io/v1beta2", &objects),
        ("eks.aws.m.upbound.io/v1beta1", &objects),
    ] {
        let source = crossplane(api_version, &format!("{{forProvider: {written}}}"));
        assert_eq!(fields(&source, &[]), expected.value(), "{api_version}");
    }
}

#[test]
fn an_exported_crossplane_object_loses_only_what_its_controller_wrote() {
    let spec = "{initProvider: {scalingConfig: {desiredSize: 2}, version: '1.30'}, forProvider: {
        clusterName: prod, clusterNameSelector: {matchControllerRef: true}, amiType: CUSTOM, releaseVersion: ami-1,
        launchTemplate: {id: lt-1, name: nodes, version: $Latest}, tags: {crossplane-kind: nodegroup, team: data}}}";
    let ran = convert(crossplane("eks.aws.upbound.io/v1beta2", spec) + "status: {atProvider: {id: workers}}", &[]);
    let spec = &only(&ran, 0)["spec"];
    let expected = "{
        nodeGroupName: workers, clusterName: prod, clusterNameSelector: {matchControllerRef: true}, amiType: CUSTOM,
        scalingConfig: {desiredSize: 2}, launchTemplate: {id: lt-1}, tags: {team: data}}";
    assert_eq!((&spec["forProvider"], spec["desiredSizePolicy"].text()), (&expected.value(), "OnChange"));
    assert_contains(&ran.stderr, &["initProvider.version", "releaseVersion", "launchTemplate.name", "crossplane-kind"]);
}

#[test]
fn a_reference_that_could_never_resolve_is_incomplete() {
    for (written, cause) in [
        ("clusterNameSelector: {matchControllerRef: true}", "this object has no owner"),
        ("clusterNameSelector: {matchLabels: {a: 'b[*]'}}", "the selector matches nothing"),
        ("clusterNameRef: {name: prod, namespace: elsewhere}", "own namespace only"),
    ] {
        let ran = convert(crossplane("eks.aws.m.upbound.io/v1beta1", &format!("{{forProvider: {{{written}}}}}")), &[]);
        ran.exits(1);
        assert_contains(&ran.stderr, &[cause]);
    }
}

#[test]
fn ack_s_annotations_become_fields() {
    let source = "
apiVersion: eks.services.k8s.aws/v1alpha1
kind: Nodegroup
metadata:
  name: object
  namespace: platform
  annotations:
    services.k8s.aws/region: eu-north-1
    services.k8s.aws/read-only: 'true'
    eks.services.k8s.aws/desired-size-managed-by: external-autoscaler
    example.com/owner: data
spec:
  name: workers
  clusterRef: {from: {name: prod, namespace: platform}}
  subnetRefs: [{from: {name: a}}]
  labels: {from: ack}";
    let expected = "
        apiVersion: eks.paddock.dev/v1alpha1
        kind: NodeGroup
        metadata: {name: object, namespace: platform, annotations: {example.com/owner: data}}
        spec:
          managementPolicies: [Observe]
          deletionPolicy: Orphan
          adoptionPolicy: IfUnowned
          desiredSizePolicy: OnChange
          forProvider:
            region: eu-north-1
            nodeGroupName: workers
            clusterNameRef: {name: prod}
            subnetIdRefs: [{name: a}]
            labels: {from: ack}";
    assert_eq!(only(&convert(source, &[]), 0), expected.value());
}

#[test]
fn a_machine_pool_is_put_together_from_its_objects_under_the_names_that_cluster_api_generates() {
    let source = "
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata: {name: pool.a}
spec:
  instanceType: m5.large
  capacityType: onDemand
  scaling: {minSize: 1, maxSize: 4}
  taints: [{key: a, value: b, effect: prefer-no-schedule}]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: machines}
spec: {clusterName: prod, replicas: 2, template: {spec: {version: v1.33.2, infrastructureRef: {name: pool.a}}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: prod}
spec: {controlPlaneRef: {name: plane}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: AWSManagedControlPlane
metadata: {name: plane}
spec: {region: eu-north-1}";
    let expected = "
        region: eu-north-1
        nodeGroupName: fleet_pool_a
        clusterName: fleet_plane
        scalingConfig: {minSize: 1, maxSize: 4, desiredSize: 2}
        instanceTypes: [m5.large]
        capacityType: ON_DEMAND
        version: '1.33'
        taints: [{key: a, value: b, effect: PREFER_NO_SCHEDULE}]";
    assert_eq!(fields(source, &["--namespace", "fleet"]), expected.value());
    // The namespace is then a guess, and so are the names.
    assert_eq!(only(&convert(source, &[]), 0)["spec"]["managementPolicies"], json!(["Observe", "Update", "Delete"]));
}

#[test]
fn groups_of_one_name_in_two_clusters_become_two_objects() {
    let ran = convert(format!("{EKSCTL}---{}", edited(EKSCTL, "name: prod", "name: test")), &[]);
    let names: Vec<_> = ran.exits(0).documents().iter().map(|group| group["metadata"]["name"].clone()).collect();
    assert_eq!(names, ["workers", "workers-2"]);
}
