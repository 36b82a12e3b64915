//! A binary that is newer than its CRDs or its RBAC does not start.

use std::path::Path;

use crate::generated::definitions;
use crate::support::*;

/// What the controller says as it exits.
fn refusal(w: &World, kubeconfig: &Path) -> String {
    let controller = w.launch(kubeconfig).start().unwrap();
    assert_eq!(w.wait("the controller to exit", || controller.exit_status()).code(), Some(2));
    controller.log()
}

fn grant(w: &World, rules: &str) {
    w.apply(format!(
        "
{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: paddock}}}}
---
{{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {{name: paddock}}, rules: {rules}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{name: paddock}}
roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: Role, name: paddock}}
subjects: [{{kind: ServiceAccount, name: paddock, namespace: $NS}}]"
    ));
}

#[test]
fn old_crds_and_old_rbac_are_named_with_what_to_apply() {
    let w = World::setup().private_plane().idle();
    grant(&w, "[{apiGroups: [eks.paddock.dev], resources: [nodegroups], verbs: [get, list, watch]}]");
    let limited = w.plane.service_account_kubeconfig(&w.namespace, "paddock").unwrap();
    let said =
        w.wait("the role to count", || Some(refusal(&w, &limited)).filter(|said| said.contains("RBAC does not")));
    assert_contains(
        &said,
        &["patch nodegroups or update nodegroups/status or list freezes", "kubectl apply -k deploy"],
    );

    let current = definitions().remove(0);
    let mut old = current.clone();
    let status = &mut old["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"];
    merge(status, &"properties: {successor: {properties: {phase: null}}}".value());
    w.apply(&old);
    let advice = ["older than this binary", "status.successor.phase", "paddock crds | kubectl apply"];
    assert_contains(&refusal(&w, w.proxy.kubeconfig()), &advice);
    // Who may not read CRDs learns it from the OpenAPI document, which follows a moment later.
    let said = w.wait("the document to follow", || Some(refusal(&w, &limited)).filter(|said| said.contains("older")));
    assert_contains(&said, &advice);

    w.apply(&current);
    w.delete("CustomResourceDefinition/freezes.eks.paddock.dev");
    let refused = || Some(refusal(&w, w.proxy.kubeconfig())).filter(|said| said.contains("is not installed"));
    w.wait_gone("CustomResourceDefinition/freezes.eks.paddock.dev");
    assert_contains(&w.wait("the kind to go", refused), &["freezes.eks.paddock.dev", advice[2]]);

    w.kube.install_crds(&definitions()).unwrap();
    w.run();
    w.settled("workers", "");
}
