//! A Composition comes out as a pipeline that is safe to apply over live composites.

use super::*;

const COMPOSITION: &str = "
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: cluster}
spec:
  patchSets:
    - name: region
      patches: [{fromFieldPath: spec.region, toFieldPath: spec.forProvider.region}]
    - name: sizes
      patches: [{fromFieldPath: spec.min, toFieldPath: 'spec.forProvider.scalingConfig[0].minSize'}]
  resources:
    - name: role
      base: {apiVersion: iam.aws.upbound.io/v1beta1, kind: Role}
      patches: [{type: PatchSet, patchSetName: region}]
    - name: nodes
      base:
        apiVersion: eks.aws.upbound.io/v1beta1
        kind: NodeGroup
        spec:
          forProvider:
            clusterNameSelector: {matchControllerRef: true}
            scalingConfig: [{minSize: null, maxSize: 5}]
      patches:
        - {fromFieldPath: spec.id, toFieldPath: metadata.name}
        - {type: PatchSet, patchSetName: region}
        - {type: PatchSet, patchSetName: sizes}
        - {fromFieldPath: spec.key, toFieldPath: 'spec.forProvider.taint[0].key'}
        - {fromFieldPath: spec.team, toFieldPath: 'spec.forProvider.labels[example.com/team]'}
        - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: status.id}
";

/// The patches that stop a composite until it is switched, as they ran under Crossplane 2.3.4.
const GUARDS: &str = r#"
- type: CombineFromComposite
  combine: {strategy: string, variables: [{fromFieldPath: metadata}, {fromFieldPath: spec}], string: {fmt: "%v %v"}}
  toFieldPath: kind
  transforms:
    - type: match
      match:
        patterns:
          - {type: regexp, regexp: "group[.]paddock[.]dev/nodes:[A-Za-z0-9]", result: NodeGroup}
          - type: regexp
            regexp: "apiVersion:eks[.]aws[.][^ ]+ kind:NodeGroup "
            result: <annotate the composite with group.paddock.dev/nodes=GROUP>
        fallbackValue: NodeGroup
    - {type: map, map: {NodeGroup: NodeGroup}}
- type: ToEnvironmentFieldPath
  fromFieldPath: apiVersion
  toFieldPath: paddockGuard
  transforms:
    - {type: string, string: {type: Replace, replace: {search: /, replace: /}}}
    - type: match
      match:
        patterns: [{type: regexp, regexp: "^eks[.]paddock[.]dev/", result: NodeGroup}]
        fallbackValue: <orphan the old NodeGroup, then delete it>
    - {type: map, map: {NodeGroup: NodeGroup}}
- type: FromCompositeFieldPath
  fromFieldPath: metadata.annotations[group.paddock.dev/nodes]
  toFieldPath: metadata.annotations[crossplane.io/external-name]
"#;

/// A pipeline whose first step has these resources, and then `steps`.
fn pipeline(resources: Value, steps: &[Value]) -> String {
    let first = patch_step(resources);
    let spec = json!({"mode": "Pipeline", "pipeline": ([&[first], steps].concat())});
    json!({"apiVersion": "apiextensions.crossplane.io/v1", "kind": "Composition", "spec": spec}).to_string()
}

fn patch_step(resources: Value) -> Value {
    json!({"input": {"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources", "resources": resources}})
}

/// The resource `nodes`, with more fields.
fn nodes(more: &str) -> Value {
    let mut resource = "{name: nodes, base: {apiVersion: eks.aws.upbound.io/v1beta1, kind: NodeGroup}}".value();
    merge(&mut resource, &more.value());
    resource
}

fn resources(composition: &Value, step: usize) -> &Value {
    &composition["spec"]["pipeline"][step]["input"]["resources"]
}

/// The resource's patches, having checked that the guards stand around them.
#[track_caller]
fn guarded(resource: &Value) -> Value {
    let [first, second, own @ .., last] = resource["patches"].items() else { panic!("no guards in {resource}") };
    assert_eq!(json!([first, second, last]), GUARDS.value());
    own.into()
}

#[test]
fn resources_mode_becomes_a_pipeline_with_the_group_rewritten_and_guarded() {
    let ran = convert(COMPOSITION, &["-n", "platform"]);
    let mut converted = only(&ran, 1);
    let group = &mut converted["spec"]["pipeline"][0]["input"]["resources"][1];
    group["patches"] = guarded(group);
    let expected = "
        mode: Pipeline
        pipeline:
          - step: patch-and-transform
            functionRef: {name: function-patch-and-transform}
            input:
              apiVersion: pt.fn.crossplane.io/v1beta1
              kind: Resources
              patchSets:
                - name: region
                  patches: [{type: FROM, fromFieldPath: spec.region, toFieldPath: spec.forProvider.region}]
                - name: sizes
                  patches: [{type: FROM, fromFieldPath: spec.min, toFieldPath: 'spec.forProvider.scalingConfig[0].minSize'}]
              resources:
                - name: role
                  base: {apiVersion: iam.aws.upbound.io/v1beta1, kind: Role}
                  patches: [{type: PatchSet, patchSetName: region}]
                - name: nodes
                  base:
                    apiVersion: eks.paddock.dev/v1alpha1
                    kind: NodeGroup
                    metadata: {namespace: platform}
                    spec:
                      deletionPolicy: Orphan
                      adoptionPolicy: IfUnowned
                      forProvider: {clusterNameSelector: {matchControllerRef: true}, scalingConfig: {maxSize: 5}}
                  patches:
                    - {type: FROM, fromFieldPath: spec.id, toFieldPath: metadata.name}
                    - {type: PatchSet, patchSetName: region}
                    - {type: FROM, fromFieldPath: spec.min, toFieldPath: spec.forProvider.scalingConfig.minSize}
                    - {type: FROM, fromFieldPath: spec.key, toFieldPath: 'spec.forProvider.taints[0].key'}
                    - {type: FROM, fromFieldPath: spec.team, toFieldPath: 'spec.forProvider.labels[example.com/team]'}
                    - {type: ToCompositeFieldPath, fromFieldPath: status.externalName, toFieldPath: status.id}";
    assert_eq!(converted["spec"], expected.replace("FROM", "FromCompositeFieldPath").value());
    assert_contains(&ran.stdout, &["# - Crossplane 1 cannot compose a namespaced kind", "only then upgrade"]);
    assert_contains(
        &ran.stderr,
        &["namespace platform", "group.paddock.dev/nodes", "manage nodegroups.eks.paddock.dev"],
    );

    compare(COMPOSITION, &ran.stdout, &[]).exits(0);
    assert_eq!(only(&convert(&ran.stdout, &[]), 0), only(&ran, 1), "converting twice changes nothing");
}

const DEFAULTED: &str = "
apiVersion: apiextensions.crossplane.io/v1beta1
kind: Composition
spec:
  reclaimPolicy: Delete
  writeConnectionSecretsToNamespace: secrets
  publishConnectionDetailsWithStoreConfigRef: {name: default}
  environment:
    defaultData: {tier: dev}
    environmentConfigs: [{ref: {name: shared}}]
    policy: {resolve: Always, resolution: Optional}
    patches: [{fromFieldPath: spec.id, toFieldPath: id}]
  resources:
    - name: role
      base: {kind: Role, metadata: {name: shared}}
      patches:
        - fromFieldPath: spec.a
          colour: red
          transforms:
            - {string: {fmt: '%s'}}
            - {type: math, math: {multiply: 2}}
            - {type: match, match: {patterns: [{literal: a, result: b}]}}
        - {fromFieldPath: spec.b, policy: {mergeOptions: {}}}
        - {fromFieldPath: spec.b, policy: {mergeOptions: {keepMapValues: true}}}
        - {fromFieldPath: spec.b, policy: {mergeOptions: {appendSlice: true}}}
        - {fromFieldPath: spec.b, policy: {mergeOptions: {appendSlice: true, keepMapValues: true}}}
      readinessChecks: [{type: MatchCondition}]
      connectionDetails: [{fromConnectionSecretKey: key}, {name: a, value: b}, {name: c, fromFieldPath: d}]
    - name: nodes
      base: {apiVersion: eks.aws.upbound.io/v1beta1, kind: NodeGroup, metadata: {name: workers}}
      patches: [{type: FromEnvironmentFieldPath, fromFieldPath: tier, toFieldPath: spec.forProvider.labels.tier}]
";

#[test]
fn what_the_api_server_defaulted_is_written_out_and_what_crossplane_ignored_is_left_out() {
    let ran = convert(DEFAULTED, &[]);
    let converted = only(&ran, 1);
    assert_eq!(converted["apiVersion"], "apiextensions.crossplane.io/v1");
    let spec = &converted["spec"];
    let keys: Vec<_> = spec.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["writeConnectionSecretsToNamespace", "mode", "pipeline"]);
    let loader = "
        step: environment-configs
        functionRef: {name: function-environment-configs}
        input:
          apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
          kind: Input
          spec:
            defaultData: {tier: dev}
            environmentConfigs: [{type: Reference, ref: {name: shared}}]
            policy: {resolution: Optional}";
    assert_eq!(spec["pipeline"][0], loader.value());
    let patches = "patches: [{type: FromCompositeFieldPath, fromFieldPath: spec.id, toFieldPath: id}]";
    assert_eq!(spec["pipeline"][1]["input"]["environment"], patches.value());
    let role = "
        name: role
        base: {kind: Role, metadata: {}}
        patches:
          - type: FROM
            fromFieldPath: spec.a
            transforms:
              - {type: string, string: {type: Format, fmt: '%s'}}
              - {type: math, math: {type: Multiply, multiply: 2}}
              - {type: match, match: {patterns: [{type: literal, literal: a, result: b}]}}
          - {type: FROM, fromFieldPath: spec.b, policy: {toFieldPath: ForceMergeObjects}}
          - {type: FROM, fromFieldPath: spec.b, policy: {toFieldPath: MergeObjects}}
          - {type: FROM, fromFieldPath: spec.b, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}
          - {type: FROM, fromFieldPath: spec.b, policy: {toFieldPath: MergeObjectsAppendArrays}}
        readinessChecks: [{type: MatchCondition, matchCondition: {type: Ready, status: 'True'}}]
        connectionDetails:
          - {name: key, type: FromConnectionSecretKey, fromConnectionSecretKey: key}
          - {name: a, type: FromValue, value: b}
          - {name: c, type: FromFieldPath, fromFieldPath: d}";
    assert_eq!(resources(&converted, 1)[0], role.replace("FROM", "FromCompositeFieldPath").value());
    assert_eq!(resources(&converted, 1)[1]["base"]["metadata"], json!({"namespace": "default"}));
    assert_contains(
        &ran.stderr,
        &["reclaimPolicy is left out", "colour is left out", "nodes: the base's metadata.name"],
    );
    assert_eq!(ran.stderr.matches("incomplete: ").count(), 1, "{}", ran.stderr);

    compare(DEFAULTED, &ran.stdout, &[]).exits(0);
    for (from, to) in [("tier: dev", "tier: prod"), ("spec.id", "spec.name"), ("name: workers", "name: other")] {
        compare(DEFAULTED, &edited(DEFAULTED, from, to), &[]).exits(1);
    }
}

#[test]
fn what_a_pipeline_cannot_do_is_incomplete() {
    for (from, to, cause) in [
        ("{name: default}", "{name: vault}", "no external secret stores"),
        ("environmentConfigs: [{ref: {name: shared}}]", "", "ignores defaultData"),
        ("- name: role\n      base", "- base", "now named resource-0"),
        ("name: role", "name: nodes", "two resources are named nodes"),
        ("{name: a, value: b}", "{value: b}", "needs a name"),
        ("colour: red", "type: ToCompositeFieldPath", "the patch of spec.a does nothing"),
        (
            "{kind: Role,",
            "{kind: Usage, spec: {of: {apiVersion: eks.aws.upbound.io/v1beta1, kind: NodeGroup}},",
            "old kind",
        ),
    ] {
        let ran = convert(edited(DEFAULTED, from, to), &[]);
        let comments: String = ran.exits(1).lines().filter(|line| line.starts_with('#')).collect();
        assert_contains(&comments, &[cause]);
    }
}

#[test]
fn a_pipeline_is_complete_and_the_steps_that_patch_its_group_later_are_rewritten() {
    let later = "[{name: nodes, patches: [{fromFieldPath: spec.max, toFieldPath: 'spec.forProvider.scalingConfig[0].maxSize'}]}]";
    let ready = json!({"functionRef": {"name": "function-auto-ready"}});
    let source = pipeline(json!([nodes("base: {metadata: {name: workers}}")]), &[patch_step(later.value()), ready]);
    let converted = only(&convert(&source, &[]), 0);
    let [first, second] = [0, 1].map(|step| &resources(&converted, step)[0]);
    assert_eq!(first["base"]["metadata"], json!({"name": "workers", "namespace": "default"}));
    let both = json!({"patches": ([first["patches"].items(), second["patches"].items()].concat())});
    assert_eq!(
        guarded(&both),
        "[{fromFieldPath: spec.max, toFieldPath: spec.forProvider.scalingConfig.maxSize}]".value()
    );
    compare(&source, &edited(&source, "spec.max", "spec.most"), &[]).exits(1);
}

#[test]
fn any_resource_name_gives_an_annotation_that_kubernetes_takes() {
    let names = ["my pool/a".to_owned(), "my pool/b".to_owned(), "x".repeat(100), "-".to_owned()];
    let source = pipeline(names.iter().map(|name| nodes(&format!("name: '{name}'"))).collect(), &[]);
    let converted = only(&convert(source, &[]), 0);
    let mut keys = std::collections::BTreeSet::new();
    for resource in resources(&converted, 0).items() {
        let path = resource["patches"][2]["fromFieldPath"].text();
        let key = path.strip_prefix("metadata.annotations[group.paddock.dev/").unwrap().strip_suffix(']').unwrap();
        assert!(
            key.len() <= 63 && !key.starts_with('-') && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'),
            "{key}"
        );
        assert!(keys.insert(key), "{key} is used twice");
    }
}

#[test]
fn no_patch_deletes_resizes_or_rolls_a_group_that_the_source_leaves_alone() {
    let size = "{fromFieldPath: spec.count, toFieldPath: 'spec.initProvider.scalingConfig[0].desiredSize'}";
    let group = |more: &str| {
        let converted = only(&convert(pipeline(json!([nodes(more)]), &[]), &[]), 0);
        resources(&converted, 0)[0].clone()
    };
    let initial = group(&format!("patches: [{size}]"));
    assert_eq!(initial["base"]["spec"]["desiredSizePolicy"], "OnChange");
    assert_eq!(guarded(&initial)[0]["toFieldPath"], "spec.forProvider.scalingConfig.desiredSize");

    let latest = "{fromFieldPath: spec.v, toFieldPath: 'spec.forProvider.launchTemplate[0].version', \
                  transforms: [{type: map, map: {new: $Latest}}]}";
    let enforced = group(&format!(
        "{{base: {{spec: {{forProvider: {{scalingConfig: [{{desiredSize: 4}}]}}}}}}, \
         patches: [{size}, {latest}, {{fromFieldPath: spec.deletionPolicy}}]}}"
    ));
    assert_eq!(guarded(&enforced), json!([]));
    let spec = "{deletionPolicy: Orphan, adoptionPolicy: IfUnowned, forProvider: {scalingConfig: {desiredSize: 4}}}";
    assert_eq!(enforced["base"]["spec"], spec.value());
}

#[test]
fn a_patch_with_no_counterpart_leaves_a_base_that_only_observes() {
    for (path, cause) in [
        ("spec.forProvider.colour", "nodes: the entry of patches for spec.forProvider.colour is left out"),
        ("spec.forProvider.updateConfig", "patch its fields one by one"),
        ("apiVersion", "another kind"),
    ] {
        let patches = format!("patches: [{{fromFieldPath: spec.managementPolicies}}, {{fromFieldPath: {path}}}]");
        let ran = convert(pipeline(json!([nodes(&patches)]), &[]), &[]);
        let converted = only(&ran, 1);
        let group = &resources(&converted, 0)[0];
        assert_eq!(group["base"]["spec"]["managementPolicies"], json!(["Observe"]));
        assert_eq!(guarded(group), json!([]));
        assert_contains(&ran.stderr, &[cause]);
    }
}

#[test]
fn a_group_that_cannot_be_read_is_named() {
    let step = |input: Value| pipeline(json!([]), &[json!({"functionRef": {"name": "function-x"}, "input": input})]);
    let base = |base: Value| pipeline(json!([{"name": "other", "base": base}]), &[]);
    let old = json!({"apiVersion": "eks.aws.upbound.io/v1beta2", "kind": "NodeGroup", "spec": {}});
    let (program, inside, elsewhere) = ("a template or a program", "inside another object", "not in the file");
    for (source, cause) in [
        (step(json!({"inline": {"template": "apiVersion: eks.aws.upbound.io/v1beta2\nkind: NodeGroup"}})), program),
        (step(json!({"inline": {"template": "apiVersion: eks.paddock.dev/v1alpha1\nkind: NodeGroup"}})), program),
        (step(json!({"spec": {"source": "items = [v1beta1.NodeGroup {}]"}})), program),
        (step(json!({"resources": [{"template": old}], "apiVersion": "kro.fn.crossplane.io/v1beta1"})), program),
        (step(json!({"spec": {"source": "oci://example.com/eks-pools"}})), elsewhere),
        (step(json!({"source": "FileSystem", "fileSystem": {"dirPath": "/node-groups"}})), elsewhere),
        (base(json!({"kind": "Object", "spec": {"forProvider": {"manifest": old}}})), inside),
        (base(json!({"kind": "Workspace", "spec": {"module": "resource \"aws_eks_node_group\" \"a\" {}"}})), inside),
        (pipeline(json!([nodes("{}")]), &[patch_step(json!([nodes("{}")]))]), "replaces an earlier one"),
    ] {
        let ran = convert(&source, &[]);
        ran.exits(1);
        assert!(ran.stderr.lines().any(|line| line.starts_with("incomplete: ") && line.contains(cause)), "{source}");
        assert_contains(&compare(&source, &source, &[]).stderr, &[cause]);
    }
    let unrelated = step(json!({"spec": {"source": "oci://example.com/buckets"}}));
    assert_eq!(compare(&unrelated, &unrelated, &[]).stderr, "");
}

#[test]
fn paddocks_group_inside_an_object_is_compared_and_left_as_it_is() {
    let source = "
        apiVersion: apiextensions.crossplane.io/v1
        kind: Composition
        spec:
          resources:
            - base:
                kind: Object
                spec:
                  providerConfigRef: {name: here}
                  forProvider:
                    manifest: {apiVersion: eks.paddock.dev/v1alpha1, kind: NodeGroup, spec: {forProvider: {diskSize: 20}}}
              patches: [{fromFieldPath: spec.v, toFieldPath: spec.forProvider.manifest.spec.forProvider.version}]";
    assert_eq!(only(&convert(source, &[]), 0), source.value());
    for (from, to, shown) in [
        ("20", "30", "diskSize: 20 -> 30"),
        ("spec.v,", "spec.w,", "spec.w  (rolls nodes)"),
        ("here", "there", "there"),
    ] {
        assert_contains(compare(source, &edited(source, from, to), &[]).exits(1), &[shown]);
    }
}

#[test]
fn changing_any_one_value_of_a_groups_resource_is_a_difference() {
    let resource = nodes(
        "
        base:
          metadata: {name: workers, namespace: platform, labels: {team: a}}
          spec: {providerConfigRef: {name: prod}, managementPolicies: [Observe], forProvider: {clusterName: prod}}
        patches:
          - {fromFieldPath: spec.a, toFieldPath: spec.forProvider.version, policy: {fromFieldPath: Required}}
          - {type: FromEnvironmentFieldPath, fromFieldPath: b, toFieldPath: spec.forProvider.version}
          - {fromFieldPath: spec.c, toFieldPath: spec.providerConfigRef.name, transforms: [{type: map, map: {d: e}}]}
          - {fromFieldPath: spec.deletionPolicy}
          - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.arn, toFieldPath: status.arn}
        readinessChecks: [{type: MatchString, fieldPath: status.atProvider.status, matchString: ACTIVE}]
        connectionDetails: [{name: arn, type: FromFieldPath, fromFieldPath: status.atProvider.arn}]",
    );
    let converted = only(&convert(pipeline(json!([resource]), &[]), &[]), 0);
    for resource in [&resource, &resources(&converted, 0)[0]] {
        // One run for all: each copy of the resource has one value changed.
        let mut pointers = leaves(resource, String::new());
        pointers.retain(|pointer| !["/name", "/base/apiVersion", "/base/kind"].contains(&pointer.as_str()));
        let copies = |change: bool| {
            let copy = |(index, pointer): (usize, &String)| {
                // The guards hold the resource's name, so it changes in them too.
                let mut copy = resource.to_string().replace("nodes", &format!("nodes-{index}")).value();
                copy["base"]["metadata"]["name"] = format!("group-{index}").into();
                if change {
                    let leaf = copy.pointer_mut(pointer).unwrap();
                    *leaf = format!("{}x", leaf.text()).into();
                }
                copy
            };
            pipeline(pointers.iter().enumerate().map(copy).collect(), &[])
        };
        let report = compare(&copies(false), &copies(true), &["--output", "json"]).exits(1).value();
        assert_eq!(report["groups"].items().len(), pointers.len());
        for (group, pointer) in report["groups"].items().iter().zip(&pointers) {
            assert_eq!(group["status"], "Changed", "{pointer}");
        }
    }
}

#[test]
fn a_changed_patch_a_renamed_resource_and_an_order_that_matters_are_differences() {
    let ran = compare(COMPOSITION, &edited(COMPOSITION, "spec.team", "spec.owner"), &[]);
    assert_contains(
        ran.exits(1),
        &["patches[labels[example.com/team]].fromFieldPath: spec.team -> spec.owner  (in place)"],
    );
    let ran = compare(COMPOSITION, &edited(COMPOSITION, "name: nodes", "name: workers"), &[]);
    assert_contains(ran.exits(1), &["resource.name: nodes -> workers  (replaces the group)"]);

    let ordered = |paths: [&str; 2]| {
        let [first, second] = paths.map(|path| format!("{{fromFieldPath: spec.forProvider.{path}}}"));
        pipeline(json!([nodes(&format!("patches: [{first}, {second}]"))]), &[])
    };
    compare(&ordered(["tags", "tags.a"]), &ordered(["tags.a", "tags"]), &[]).exits(1);
    compare(&ordered(["tags", "labels"]), &ordered(["labels", "tags"]), &[]).exits(0);
}

#[test]
fn a_patch_of_the_whole_template_block_brings_no_alias_in() {
    let base =
        "{apiVersion: eks.aws.upbound.io/v1beta2, kind: NodeGroup, spec: {forProvider: {clusterName: prod}}}".value();
    let mut patched = json!([{"name": "nodes", "base": base}]);
    patched[0]["patches"] = "[{fromFieldPath: spec.size, toFieldPath: spec.forProvider.launchTemplate,
        transforms: [{type: map, map: {small: {name: small, version: $Latest}}}]}]"
        .value();
    assert!(!convert(pipeline(patched, &[]), &[]).exits(1).contains("version: $Latest"));
}
