//! Only the API server's own answer about an object means that it is gone.

use paddock_dev::harness::ProxiedRequest;

use super::config_map;
use crate::support::*;

/// A plain page, and a Status that is about something else.
const PAGES: [&str; 2] = [
    "404 page not found",
    r#"{"kind":"Status","status":"Failure","reason":"NotFound","code":404,"message":"no route","details":{"name":"gateway","kind":"services"}}"#,
];

#[track_caller]
fn wait_faked(w: &World, times: usize) {
    let faked = || w.proxy.requests().iter().filter(|request| request.status == Some(404)).count();
    let before = faked();
    w.wait_until("the controller to ask again", || faked() >= before + times);
}

#[test]
fn a_proxys_404_releases_no_finalizer() {
    type Filter = fn(&ProxiedRequest) -> bool;
    let filters: [Filter; 2] =
        [|it| it.path.ends_with("/nodegroups.eks.paddock.dev"), |it| it.is_write() && it.is_about("nodegroups")];
    let w = World::start();
    for (page, filter) in PAGES.into_iter().flat_map(|page| filters.map(|filter| (page, filter))) {
        w.settled("workers", "");
        w.proxy.answer_404(page, filter);
        w.delete("workers");
        wait_faked(&w, 3);
        assert!(w.find("workers").is_some() && w.aws.groups() == ["prod:workers"]);
        w.proxy.restore();
        w.wait_gone("workers");
        assert!(w.aws.groups().is_empty());
    }
}

#[test]
fn a_proxys_404_does_not_put_a_default_in_the_place_of_a_config_map() {
    for page in PAGES {
        let w = World::idle();
        w.apply(config_map("sizes", json!({"max": "7"})));
        w.proxy.answer_404(page, |request| request.is_about("configmaps"));
        w.run();
        w.create(
            "workers",
            "parameters: [{name: max, default: 2, valueFrom: {configMapKeyRef: {name: sizes, key: max}}}]\n\
             forProvider: {scalingConfig: {maxSize: $(max)}}",
        );
        w.wait_reason("workers", "WaitingForParameter");
        w.proxy.restore();
        w.wait_synced("workers");
        assert_eq!(w.aws.written(), ["CreateNodegroup"]);
        assert_eq!(w.aws.group("workers")["scalingConfig"]["maxSize"], 7);
    }
}

#[test]
fn plan_does_not_take_a_proxys_404_for_an_empty_cluster() {
    let w = World::idle();
    w.proxy.answer_404(PAGES[0], |request| request.is_about("nodegroups"));
    let mut plan = w.command("paddock");
    let ran = run_with_input(
        plan.args(["plan", "-"]).env("KUBECONFIG", w.proxy.kubeconfig()),
        node_group("a", "").to_string(),
    );
    ran.exits(2);
    assert_contains(&ran.stderr, &["cannot list the NodeGroups", "404"]);
}
