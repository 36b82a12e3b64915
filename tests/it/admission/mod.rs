//! What the API server refuses, and that `paddock validate` refuses the same.

mod cases;
mod json_schema;
mod mutations;
mod rules;
mod stored;

use crate::support::*;

/// Why the API server would refuse to create the object, if it would.
fn refusal(w: &World, object: &Value) -> Option<String> {
    let kind = object["kind"].text();
    let path = format!("{}?dryRun=All&fieldValidation=Strict", w.kube.collection(kind).unwrap());
    let error = w.kube.request("POST", &path, Some(object)).err()?;
    assert!(matches!(error.status, 400 | 422), "{error}");
    // A rule that fails to run, unlike one that is false, would also be held against a stored object.
    assert!(!error.message.contains("evaluating rule"), "{error}");
    Some(error.message)
}

/// For each object, the problems that `paddock validate` expects of the API server.
fn expected_refusals(w: &World, objects: &[Value]) -> Vec<Vec<Value>> {
    let lines: String = objects.iter().map(|object| format!("--- {object}\n")).collect();
    let ran = run_with_input(w.command("paddock").args(["validate", "--output", "json", "-"]), lines);
    let report: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    assert_eq!(report["checked"], objects.len(), "{}", ran.stderr);
    let mut problems = vec![Vec::new(); objects.len()];
    for problem in report["problems"].items().iter().filter(|problem| problem["refusedBy"] == "admission") {
        problems[problem["line"].as_u64().unwrap() as usize - 1].push(problem.clone());
    }
    problems
}

#[test]
fn kubectl_apply_names_each_label_and_tag_that_would_break_the_group() {
    let w = World::idle();
    let group = node_group(
        "workers",
        r#"forProvider:
          labels: {node-role.kubernetes.io/worker: "true", team: ""}
          tags: {"aws:cloudformation:stack-name": nodes}"#,
    );
    let ran = run_with_input(w.command("kubectl").args(["apply", "-f", "-"]), group.to_string());
    ran.exits(1);
    assert_contains(
        &ran.stderr,
        &[
            r#""node-role.kubernetes.io/worker" is a label that a node may not give itself"#,
            "spec.forProvider.labels[team]",
            r#""aws:cloudformation:stack-name" is a tag that only AWS or Paddock sets"#,
        ],
    );
    assert!(w.find("workers").is_none());
}

#[test]
fn a_stored_spec_is_as_it_was_written() {
    let w = World::idle();
    let spec = "forProvider: {labels: {}, scalingConfig: {minSize: '1', maxSize: $(most)}, launchTemplate: {data: {}}}";
    assert_eq!(w.create("workers", spec)["spec"], node_group("workers", spec)["spec"]);
}

#[test]
fn a_literal_a_ref_and_a_selector_may_stand_together() {
    let w = World::idle();
    let spec = "forProvider:
      clusterNameRef: {name: a}
      clusterNameSelector: {matchControllerRef: true}
      subnetIdRefs: [{name: a}]
      subnetIdSelector: {matchLabels: {a: b}}
      launchTemplate: {id: lt-a, idRef: {name: a}, idSelector: {matchLabels: {a: b}}}";
    assert_eq!(refusal(&w, &node_group("workers", spec)), None);
}

#[test]
fn a_change_of_an_immutable_field_is_left_for_the_controller_to_report() {
    let w = World::idle();
    w.create("workers", "forProvider: {instanceTypes: [t3.small]}");
    let edited = w.edit("workers", "forProvider: {instanceTypes: [t3.large], clusterName: other}");
    assert_eq!(edited["metadata"]["generation"], 2);
}
