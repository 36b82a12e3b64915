//! `paddock plan`: it writes nothing, and what it prints is what the controller then does.

use std::process::Command;

use crate::support::*;

fn yaml(documents: &[&Value]) -> String {
    documents.iter().map(|document| format!("---\n{document}\n")).collect()
}

/// `paddock plan -`, with its requests to Kubernetes passing a proxy, and proof that nothing was written.
pub fn plan_as(w: &World, documents: &[&Value], adjust: impl FnOnce(&mut Command) -> &mut Command) -> Ran {
    let proxy = Proxy::start(&w.plane.admin_kubeconfig(&w.namespace).unwrap()).unwrap();
    let mut command = w.command("paddock");
    command.args(["plan", "-", "--aws-rate-limit", "1000"]).env("KUBECONFIG", proxy.kubeconfig());
    let writes = w.aws.writes().len();
    let ran = run_with_input(adjust(&mut command), yaml(documents));
    assert_eq!((w.aws.writes().len(), proxy.writes().len()), (writes, 0));
    ran
}

pub fn plan(w: &World, documents: &[&Value]) -> Ran {
    plan_as(w, documents, |command| command)
}

fn plan_without_kubernetes(w: &World, documents: &[&Value]) -> Ran {
    plan_as(w, documents, |command| command.env_remove("KUBECONFIG"))
}

pub fn planned(w: &World, group: &Value, code: i32) -> Value {
    let ran = plan_as(w, &[group], |command| command.args(["-o", "json"]).env("PADDOCK_INSTALLATION_ID", "test"));
    serde_json::from_str::<Value>(ran.exits(code)).unwrap()["groups"][0].clone()
}

#[test]
fn a_plan_reads_at_a_glance() {
    let w = World::start();
    let before = "forProvider: {version: '1.32', labels: {old: a}, scalingConfig: {desiredSize: 3}}";
    for name in ["edited", "replaced", "same"] {
        w.create(name, before);
    }
    for name in ["edited", "replaced", "same"] {
        w.wait_synced(name);
    }
    let edited = node_group("edited", "forProvider: {version: '1.33', labels: {new: b}, scalingConfig: {maxSize: 2}}");
    let mut replaced = node_group("replaced", before);
    merge(&mut replaced["spec"], &"{replacementPolicy: CreateBeforeDelete, forProvider: {diskSize: 50}}".value());
    let new = node_group("new", "forProvider: {instanceTypes: [t4g.small], taints: [{key: a, effect: NoSchedule}]}");
    let expected = "\
+ NS/new (prod:new) will be created
    + nodeRoleArn: arn:aws:iam::111122223333:role/nodes
    + subnetIds: subnet-a,subnet-b,subnet-c
    + instanceTypes: t4g.small
    + amiType: AL2023_ARM_64_STANDARD
    + scalingConfig.minSize: 1
    + scalingConfig.maxSize: 3
    + scalingConfig.desiredSize: 1
    + taints: a=:NO_SCHEDULE
    + tags[paddock.dev/owner]: test/NS/new

~ NS/edited (prod:edited) will be updated
    ~ scalingConfig.maxSize: 3 -> 2  (removes nodes)
    ~ scalingConfig.desiredSize: 3 -> 2  (removes nodes)
    + labels[new]: b
    - labels[old]: a
    ~ version: 1.32 -> 1.33  (rolls nodes)
    pods: the nodes go whatever the disruption budgets say; to drain them first, set drain
    pods: EKS drains each node, and fails if a budget holds it for 15 minutes

-/+ NS/replaced (prod:replaced) will be replaced
    ~ diskSize: 20 -> 50  (replaces the group)
    pods: the nodes go whatever the disruption budgets say; to drain them first, set drain

Plan: 1 to create, 1 to update, 1 to replace, 1 unchanged.
Rolls nodes: NS/edited
Removes nodes: NS/edited
Replaces nodes: NS/replaced
";
    let same = node_group("same", before);
    assert_eq!(plan(&w, &[&new, &edited, &replaced, &same]).exits(1), expected.replace("NS", &w.namespace));
    assert_eq!(plan(&w, &[&same]).exits(0), "No changes: AWS matches the node group.\n");
}

#[test]
fn the_controller_does_what_was_planned() {
    let w = World::start();
    let edits = [
        ("forProvider: {version: '1.32', labels: {a: b}, tags: {c: d}}", "Create", "CreateNodegroup"),
        ("forProvider: {labels: {a: e}, scalingConfig: {minSize: 2}}", "Update", "UpdateNodegroupConfig"),
        // Only the stored status says that this tag was Paddock's to remove.
        ("forProvider: {tags: null}", "Update", "UntagResource"),
        ("{upgrade: {version: FollowCluster}, forProvider: {version: null}}", "Update", "UpdateNodegroupVersion"),
        (
            "{replacementPolicy: CreateBeforeDelete, forProvider: {diskSize: 30}}",
            "Replace",
            "CreateNodegroup DeleteNodegroup",
        ),
    ];
    let mut group = node_group("workers", "");
    let mut before = Value::Null;
    for (edit, action, calls) in edits {
        merge(&mut group["spec"], &edit.value());
        let plan = planned(&w, &group, 1);
        w.apply(&group);
        let after = w.wait_synced("workers")["status"]["atProvider"].clone();

        assert_eq!((plan["action"].text(), w.aws.written().join(" ").as_str()), (action, calls));
        assert_eq!(plan["nextCall"], w.aws.written()[0]);
        for change in plan["changes"].items() {
            let pointer = format!("/{}", change["field"].text().replace(['.', '['], "/").replace(']', ""));
            let shown = |state: &Value| json!(state.pointer(&pointer).map(|value| value.to_string().replace('"', "")));
            assert_eq!([&change["from"], &change["to"]], [&shown(&before), &shown(&after)], "{pointer}");
        }
        for (field, value) in plan["creates"].entries() {
            assert_eq!(&after[field], value, "{field}");
        }
        assert_eq!(plan["changes"].items().is_empty(), action == "Create");
        assert_eq!(planned(&w, &group, 0)["action"], "None");
        w.aws.take_calls();
        before = after;
    }
}

#[test]
fn what_the_controller_would_not_do_is_not_promised() {
    let w = World::start();
    w.settled("workers", "forProvider: {version: '1.32'}");
    let blocked = plan(&w, &[&node_group("workers", "forProvider: {diskSize: 50, labels: {a: b}}")]);
    assert_contains(blocked.exits(1), &["will be updated", "50  (blocked: needs a new group)", "ImmutableField: "]);
    assert!(!blocked.stdout.contains("Replaces nodes"));

    let observing =
        plan(&w, &[&node_group("workers", "{managementPolicies: [Observe], forProvider: {version: '1.33'}}")]);
    assert_contains(observing.exits(1), &["is held", "(would roll nodes)", "Drifted: "]);

    w.annotate("workers", "paddock.dev/paused", "true");
    w.wait_reason("workers", "Paused");
    assert_contains(
        plan(&w, &[&node_group("workers", "forProvider: {labels: {a: b}}")]).exits(1),
        &["is held", "Paused: "],
    );
    plan(&w, &[&node_group("workers", "")]).exits(0);
}

#[test]
fn a_manifest_without_references_needs_no_kubernetes() {
    let w = World::idle();
    w.aws.add_group("owned", "tags: {paddock.dev/owner: home/default/owned}");
    let new = plan_without_kubernetes(&w, &[&node_group("new", "")]);
    assert_contains(new.exits(1), &["+ default/new (prod:new) will be created", "No running node is rolled"]);
    assert_contains(&new.stderr, &["without Kubernetes"]);

    let blank = w.scratch.write("blank", "{apiVersion: v1, kind: Config, current-context: ''}").unwrap();
    assert_eq!(plan_as(&w, &[&node_group("new", "")], |command| command.env("KUBECONFIG", blank)).exits(1), new.stdout);

    let owned = node_group("owned", "forProvider: {scalingConfig: null}");
    let unsure = plan_without_kubernetes(&w, &[&owned]);
    assert_contains(unsure.exits(2), &["NotOwned: ", "home/default/owned"]);
    assert_contains(&unsure.stderr, &["--installation-id"]);
    plan_as(&w, &[&owned], |command| command.args(["--no-kubernetes", "--installation-id", "home"])).exits(0);
}

#[test]
fn config_maps_and_provider_configs_in_the_same_files_are_seen() {
    let w = World::idle();
    w.aws.at(ACCOUNT, "us-west-2").seeded();
    let spec = "
        providerConfigRef: {name: west}
        parameters: [{name: size, valueFrom: {configMapKeyRef: {name: sizes, key: workers}}}]
        forProvider: {instanceTypes: [$(size)], subnetIds: null, subnetIdSelector: {matchLabels: {tier: private}}}";
    let group = node_group("workers", spec);
    let others = "
        {apiVersion: eks.paddock.dev/v1alpha1, kind: ProviderConfig, metadata: {name: west},
         spec: {allowedNamespaces: ['*'], region: us-west-2}}\n---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: sizes}, data: {workers: m7g.large}}\n---
        {apiVersion: v1, kind: ConfigMap, data: {id: subnet-b},
         metadata: {name: b, labels: {paddock.dev/kind: subnet, tier: private}}}"
        .documents();
    let all: Vec<_> = others.iter().chain([&group]).collect();
    assert_contains(plan_without_kubernetes(&w, &all).exits(1), &["instanceTypes: m7g.large", "subnetIds: subnet-b\n"]);
    assert!(w.aws.calls().iter().all(|call| call.region == "us-west-2"));

    assert_contains(plan_without_kubernetes(&w, &[&group]).exits(2), &["WaitingForProviderConfig: "]);

    w.apply(&others[2]);
    assert_contains(plan(&w, &[&others[0], &others[1], &group]).exits(1), &["subnetIds: subnet-b\n"]);
    assert_contains(plan(&w, &[&others[0], &group]).exits(1), &["is held", "WaitingForParameter: "]);
}

#[test]
fn a_group_whose_owner_is_gone_can_be_taken() {
    let w = World::idle();
    w.aws.add_group("workers", json!({"tags": {"paddock.dev/owner": w.owner_tag("former")}}));
    let taker = node_group("workers", "adoptionPolicy: Always");
    assert_eq!(planned(&w, &taker, 1)["action"], "Adopt");
    w.create("former", "");
    assert_eq!(planned(&w, &taker, 2)["holds"][0]["reason"], "NotOwned");
}

#[test]
fn two_objects_for_one_group_are_an_error() {
    let w = World::idle();
    let [first, second] = ["first", "second"].map(|name| node_group(name, "forProvider: {nodeGroupName: workers}"));
    assert_contains(plan(&w, &[&first, &second]).exits(2), &["/first names prod:workers too", "1 to create, 1 held"]);
}

#[test]
fn what_cannot_be_read_is_an_error_and_never_an_empty_plan() {
    let w = World::idle();
    let invalid = plan(&w, &[&node_group("fine", ""), &node_group("wrong", "forProvider: {lables: {a: b}}")]);
    assert_eq!(invalid.exits(2), "");
    assert_contains(&invalid.stderr, &["lables", "labels"]);
    assert_eq!(plan(&w, &[]).exits(2), "");

    let lost = plan_as(&w, &[&node_group("workers", "")], |command| command.args(["--context", "other"]));
    assert_eq!(lost.exits(2), "");
    assert_contains(&lost.stderr, &["other", "--no-kubernetes"]);

    w.aws.add_group("denied", "");
    w.aws.inject(Fault::deny().group("denied"));
    let partial = plan(&w, &[&node_group("denied", ""), &node_group("fine", "")]);
    assert_contains(partial.exits(2), &["AccessDenied: DescribeNodegroup", "1 to create, 1 held"]);
}
