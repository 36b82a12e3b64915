//! `paddock plan` says how pods would fare, and writes nothing.

use super::*;

fn plan(w: &World, edit: &str, format: &str) -> String {
    let mut object = node_group(WORKERS, &w.get(WORKERS)["spec"]);
    merge(&mut object["spec"], &edit.value());
    let file = w.scratch.write("workers.json", object.to_string()).unwrap();
    w.paddock(&["plan", "--installation-id", "test", "-o", format, file.to_str().unwrap()]).exits(1).into()
}

#[test]
fn it_tells_a_drain_from_a_disruption_that_ignores_budgets() {
    let w = World::start();
    let cluster = w.serving("forProvider: {version: '1.32', scalingConfig: {desiredSize: 4}}");
    w.set_budget(WEB, 8);
    let shrink = "forProvider: {scalingConfig: {minSize: 1, desiredSize: 2}}";
    let table = [
        (REPLACE, "whatever the disruption budgets say; to drain them first, set drain"),
        (shrink, "whatever the disruption budgets say; to drain them first, set drain"),
        (UPGRADE, "EKS drains each node"),
        ("forProvider: {version: '1.33', forceUpdateVersion: true}", "the roll is forced"),
        ("{drain: {}, forProvider: {taints: [{key: a, effect: NoExecute}]}}", "the NoExecute taint ends pods"),
    ];
    for (edit, words) in table {
        assert_contains(&plan(&w, edit, "text"), &[words]);
    }
    assert!(cluster.proxy.requests().is_empty());

    let upgrade = "{upgrade: {strategy: BlueGreen}, forProvider: {version: '1.33'}}";
    for edit in [REPLACE, shrink, upgrade].map(|edit| with_drain("{}", edit).to_string()) {
        let text = plan(&w, &edit, "text");
        assert_contains(
            &text,
            &["drained first", "cannot be evicted now: default/web-", "budget default/web allows 0"],
        );
        assert!(!text.contains("could not drain") && !text.contains("Rolls nodes"), "{text}");
    }

    w.aws.set_access_entry(CLUSTER, &w.aws.user(), None);
    let edit = with_drain("{}", REPLACE).to_string();
    let pods = w.wait("the entry to be missed", || {
        let pods = plan(&w, &edit, "json").value()["groups"][0]["pods"].clone();
        pods["noAccess"].is_string().then_some(pods)
    });
    assert!(pods["drains"] == true && pods["ignoresBudgets"] == false, "{pods}");
    assert_contains(pods["noAccess"].text(), &["create-access-entry"]);
    assert!(
        w.aws.writes().is_empty() && cluster.proxy.writes().iter().all(|it| it.is_about("selfsubjectaccessreviews"))
    );
}
