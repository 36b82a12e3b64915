//! `paddock schema`, as an independent validator reads it.

use paddock_dev::harness::{clean_command, python_with};

use super::cases;
use crate::examples;
use crate::support::*;

/// Prints, for each document, the paths at which it breaks the schema. No keyword may be foreign to the dialect.
const VALIDATOR: &str = r#"
import json, sys, jsonschema
given = json.load(sys.stdin)
validator = jsonschema.validators.validator_for(given["schema"], default=None)
dialect = dict(validator.META_SCHEMA, additionalProperties=False)
dialect["properties"] = dict(dialect["properties"], patternErrorMessage={"type": "string"}, format=False)
del dialect["$id"], dialect["$schema"]
validator(dialect).validate(given["schema"])
check = validator(given["schema"])
json.dump([sorted({error.json_path for error in check.iter_errors(it)}) for it in given["documents"]], sys.stdout)
"#;

#[test]
fn the_schema_takes_what_the_api_server_takes_and_refuses_slips() {
    let home = Scratch::new().unwrap();
    let schema = run_with_input(clean_command(PADDOCK, home.path()).arg("schema"), "");
    let schema: Value = serde_json::from_str(schema.exits(0)).unwrap();
    let sizes = &schema["definitions"]["NodeGroup"]["properties"]["spec"]["properties"]["desiredSizePolicy"];
    assert_contains(sizes["description"].text(), &["desiredSize"]);

    let group = |spec: &str| node_group("workers", spec);
    let other = |kind: &str, spec: &str| json!({"apiVersion": "eks.paddock.dev/v1alpha1", "kind": kind, "metadata": {"name": "a"}, "spec": spec.value()});
    let patched = |patch: &str| {
        let mut group = group("");
        merge(&mut group, &patch.value());
        group
    };
    let mut valid = examples::manifests();
    valid.extend(cases::all().iter().map(|case| case.with(&case.passes)));
    valid.extend([
        group("forProvider: {diskSize: $(size), capacityType: $(type), subnetIds: [$(all)], labels: {$(a): $(b)}}"),
        patched("{metadata: {uid: a, generation: 1}, status: {observedGeneration: 1}}"),
        patched("{apiVersion: eks.aws.upbound.io/v1beta1, spec: {anything: 1}}"),
        "{apiVersion: v1, kind: ConfigMap, data: {a: b}}".value(),
        json!(["no object"]),
    ]);
    let refused = [
        (patched("apiVersion: eks.paddock.dev/v1"), "$.apiVersion"),
        (patched("kind: Nodegroup"), "$.kind"),
        (patched("forProvider: {}"), "$"),
        (patched("metadata: {annotation: {}}"), "$.metadata"),
        (group("forProvider: {scalingConfig: {maxsize: 3}}"), "$.spec.forProvider.scalingConfig"),
        (group("forProvider: {version: 1.30}"), "$.spec.forProvider.version"),
        (group("forProvider: {diskSize: 50Gi}"), "$.spec.forProvider.diskSize"),
        (group("forProvider: {diskSize: 0}"), "$.spec.forProvider.diskSize"),
        (group("forProvider: {capacityType: spot}"), "$.spec.forProvider.capacityType"),
        (group("forProvider: {region: $(region)}"), "$.spec.forProvider.region"),
        (group("forProvider: {labels: {a: true}}"), "$.spec.forProvider.labels.a"),
        (group("deletionPolicy: orphan"), "$.spec.deletionPolicy"),
        (group("managementPolicies: [Observe, Observe]"), "$.spec.managementPolicies"),
        (other("ProviderConfig", "region: eu-north-1"), "$.spec"),
        (other("RolloutPlan", "stages: [{name: a, namespaces: [a], soak: 1w}]"), "$.spec.stages[0].soak"),
        (other("Freeze", "{namespaces: [a], until: tomorrow}"), "$.spec.until"),
    ];

    let expected = refused.iter().map(|(document, path)| (document, json!([path])));
    let expected: Vec<_> = expected.chain(valid.iter().map(|document| (document, json!([])))).collect();
    let documents: Vec<_> = expected.iter().map(|(document, _)| document).collect();
    let mut python = clean_command(python_with(&["jsonschema==4.26.0"]).unwrap().join("python"), home.path());
    let ran =
        run_with_input(python.args(["-c", VALIDATOR]), json!({"schema": schema, "documents": documents}).to_string());
    let found: Vec<Value> = serde_json::from_str(ran.exits(0)).unwrap();
    assert_eq!(found.len(), expected.len());
    for ((document, paths), found) in expected.iter().zip(&found) {
        assert_eq!(found, paths, "{document}");
    }
}
