//! Kinds that a user adds, that come and go, and that RBAC forbids.

use super::*;

/// A world that knows `Network.<group>` as a subnet. Its CRD is not installed.
fn knowing(group: &str, files: &Scratch) -> World {
    let entry = format!(
        "\u{feff}- {{target: subnet, group: {group}, kind: Network, plural: networks, scope: Namespaced,\r\n   \
         valueFrom: [status.subnet], readyWhen: {{fields: {{status.phase: [Up]}}}}}}\r\n"
    );
    let file = files.write("kinds.yaml", entry).unwrap();
    without_polls().flag("--reference-kinds", file.to_str().unwrap()).idle()
}

fn network(group: &str, name: &str, phase: &str) -> Value {
    json!({
        "apiVersion": format!("{group}/v7"),
        "kind": "Network",
        "metadata": {"name": name, "labels": {"access": "private"}},
        "status": {"subnet": "subnet-b", "phase": phase},
    })
}

fn install(w: &World, group: &str) {
    w.kube.install_crds(&[crd(&format!("{group}/v7"), "Network", "Namespaced")]).unwrap();
}

#[test]
fn a_kind_of_ones_own_is_followed_as_it_is_installed_removed_and_installed_again() {
    let (group, files) = ("added.example.org", Scratch::new().unwrap());
    let w = knowing(group, &files);
    w.run();
    w.create("workers", PRIVATE_SUBNETS);
    w.wait_reason("workers", "WaitingForReference");

    install(&w, group);
    w.apply(network(group, "first-net", "Down"));
    wait_message(&w, "workers", "first-net");

    let definition = format!("CustomResourceDefinition/networks.{group}");
    w.delete(&definition);
    w.wait_gone(&definition);
    w.wait_for("workers", |it| !message(it).contains(group));

    install(&w, group);
    w.apply(network(group, "second-net", "Up"));
    assert_eq!(created(&w, "workers")["subnets"], json!(["subnet-b"]));
}

#[test]
fn an_object_that_is_nested_too_deeply_to_decode_is_read_and_hides_no_other() {
    let (group, files) = ("deep.example.org", Scratch::new().unwrap());
    let w = knowing(group, &files);
    install(&w, group);
    let mut deep = network(group, "deep-net", "Up");
    deep["spec"] = (0..200).fold(json!(1), |inner, _| json!({"a": inner}));
    w.kube.apply(&deep).unwrap();
    w.apply(network(group, "plain-net", "Up"));
    w.run();

    w.create("all", PRIVATE_SUBNETS);
    w.create("one", "forProvider: {subnetIds: null, subnetIdRefs: [{name: plain-net}]}");
    assert_eq!(created(&w, "one")["subnets"], json!(["subnet-b"]));
    assert_contains(&w.wait_synced("all")["status"]["resolved"].to_string(), &["deep-net", "plain-net"]);
}

#[test]
fn with_rights_in_one_namespace_only_a_forbidden_kind_is_named_once_and_stops_nothing() {
    let (group, files) = ("forbidden.example.org", Scratch::new().unwrap());
    let w = knowing(group, &files);
    install(&w, group);
    let grant = |groups: &[&str]| {
        w.apply(json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "Role",
            "metadata": {"name": "paddock"},
            "rules": [{"apiGroups": groups, "resources": ["*"], "verbs": ["*"]}],
        }))
    };
    grant(&["", "eks.paddock.dev", "events.k8s.io"]);
    w.apply(
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: paddock}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: paddock}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: paddock}
subjects: [{kind: ServiceAccount, name: paddock, namespace: $NS}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: $NS}
rules: [{apiGroups: [eks.paddock.dev], resources: [freezes, rolloutplans], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: $NS}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $NS}
subjects: [{kind: ServiceAccount, name: paddock, namespace: $NS}]",
    );
    let proxy = Proxy::start(&w.plane.service_account_kubeconfig(&w.namespace, "paddock").unwrap()).unwrap();
    let controller = w.launch(proxy.kubeconfig()).start().unwrap();

    w.apply(network(group, "net", "Up"));
    w.apply(published("subnet", "a", "subnet-a"));
    w.create("allowed", "forProvider: {subnetIds: null, subnetIdRefs: [{name: a}]}");
    w.create("waiting", "forProvider: {subnetIds: null, subnetIdRefs: [{name: net}]}");
    assert_eq!(created(&w, "allowed")["subnets"], json!(["subnet-a"]));
    let forbidden = format!("RBAC forbids reading Network.{group}");
    wait_message(&w, "waiting", &forbidden);
    w.wait_until("several refusals", || proxy.requests().iter().filter(|it| it.is_about("networks")).count() >= 3);
    assert_eq!(controller.log().lines().filter(|line| line.contains(group) && line.contains("WARN")).count(), 1);

    grant(&["", "eks.paddock.dev", "events.k8s.io", group]);
    assert_eq!(created(&w, "waiting")["subnets"], json!(["subnet-b"]));
}

#[test]
fn a_mistake_in_the_file_stops_the_controller_at_its_start() {
    let w = World::idle();
    let file = w.scratch.write("kinds.yaml", "- target: subnet\n  group: net.example.org\n  kinds: Network\n").unwrap();
    let ran = w.paddock(&["run", "--listen", "127.0.0.1:0", "--reference-kinds", file.to_str().unwrap()]);
    assert_ne!(ran.code, Some(0));
    assert_contains(&ran.stderr, &["kinds.yaml:3:3", "unknown field `kinds`"]);
}
