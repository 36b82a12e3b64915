//! `paddock status`, with no controller running: each test writes the statuses.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use crate::support::*;

fn in_hours(hours: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_hours(hours)
}

fn store(w: &World, name: &str, status: Value) {
    let mut group = node_group(name, "");
    group["metadata"]["labels"] = json!({"world": w.namespace, "group": name});
    group["status"] = json!({
        "observedGeneration": 1,
        "identity": {"account": ACCOUNT, "region": REGION, "clusterName": "prod", "nodeGroupName": name},
        "atProvider": {"status": "ACTIVE", "arn": "arn", "version": "1.33", "releaseVersion": "1.47.0-abcdef12"},
        "upgrade": {"clusterVersion": "1.33"},
        "summary": {"reason": "InSync", "message": ""},
        "conditions": [condition_of("Synced", "True", "InSync")],
    });
    merge(&mut group["status"], &status);
    w.apply(group);
}

fn condition_of(kind: &str, status: &str, reason: &str) -> Value {
    json!({"type": kind, "status": status, "reason": reason, "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"})
}

fn fleet() -> World {
    let w = World::idle();
    store(&w, "current", json!({}));
    let late = json!({
        "atProvider": {"version": "1.32"},
        "stage": {"plan": "fleet", "name": "prod"},
        "upgrade": {"behindSince": in_hours(-40 * 24), "nextAt": in_hours(80)},
        "summary": {"reason": "Frozen", "message": "until Monday"},
        "conditions": [condition_of("Synced", "False", "Frozen")],
    });
    store(&w, "late", late);
    store(&w, "odd", json!({"upgrade": {"behindSince": "never"}, "stage": {"name": "a\nb"}}));
    w.create("unseen", "");
    w.wait_until("the API server's cache", || w.paddock(&["status"]).stdout.contains("unseen"));
    w
}

#[test]
fn the_table_shows_who_is_behind_and_what_each_waits_for() {
    let ran = fleet().paddock(&["status"]);
    let expected = r"NAME     CLUSTER  STAGE  VERSION    RELEASE          AGE  BEHIND  WAITS FOR  NEXT
current  prod     -      1.33       1.47.0-abcdef12  -    -       -          -
late     prod     prod   1.32<1.33  1.47.0-abcdef12  -    40d     Frozen     in 3d
odd      prod     a\nb   1.33       1.47.0-abcdef12  -    ?       -          -
unseen   -        -      -          -                -    ?       (stale)    -
";
    assert_eq!(ran.exits(0), expected);
    assert!(ran.stderr.starts_with("4 groups, 2 behind, 2 not synced, 1 stale"), "{}", ran.stderr);
}

#[test]
fn flags_choose_the_groups() {
    let w = fleet();
    let report = |flags: &[&str]| w.paddock(&[&["status", "-o", "json"], flags].concat()).exits(0).value();
    let names = |flags: &[&str]| report(flags)["groups"].items().iter().map(|it| it["name"].clone()).collect::<Value>();
    assert_eq!(names(&["--behind"]), json!(["late", "odd"]));
    assert_eq!(names(&["-l", "group in (odd, current)"]), json!(["current", "odd"]));
    assert_eq!(names(&["-n", "kube-public"]), json!([]));

    let selector = format!("world={},group=late", w.namespace);
    let late = &report(&["-A", "-l", &selector])["groups"][0];
    assert_eq!(
        [&late["plan"], &late["message"], &late["behind"]],
        [&json!("fleet"), &json!("until Monday"), &json!(true)]
    );
    let table = w.paddock(&["status", "-A", "-l", &selector]);
    assert_contains(table.exits(0), &["NAMESPACE", &w.namespace]);
    assert_contains(
        &w.paddock(&["status", "-n", "kube-public"]).stderr,
        &["No NodeGroup in the namespace kube-public"],
    );
    assert!(w.aws.actions().is_empty());
}

#[track_caller]
fn assert_fails(ran: Ran, says: &[&str]) {
    assert_eq!(ran.exits(2), "");
    assert_contains(&ran.stderr, says);
}

#[test]
fn each_failure_names_its_cause() {
    let w = World::idle();
    let with =
        |kubeconfig| run_with_input(w.command("paddock").env("KUBECONFIG", kubeconfig).args(["status", "-A"]), "");
    assert_fails(with(w.scratch.path().join("none")), &["found no cluster"]);
    assert_fails(w.paddock(&["status", "--context", "elsewhere"]), &["elsewhere"]);
    assert_fails(w.paddock(&["status", "-l", "a in b"]), &["unable to parse requirement"]);
    w.apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: nobody}}");
    assert_fails(with(w.plane.service_account_kubeconfig(&w.namespace, "nobody").unwrap()), &["forbidden", "with -n"]);

    let empty = World::setup().plane(Arc::new(ControlPlane::start_empty().unwrap())).idle();
    assert_fails(empty.paddock(&["status"]), &["CRDs are not installed"]);
}

#[test]
fn a_silent_server_is_given_up_within_seconds() {
    let (w, silent) = (World::idle(), TcpListener::bind("127.0.0.1:0").unwrap());
    let server = format!("http://{}", silent.local_addr().unwrap());
    let config = json!({
        "clusters": [{"name": "a", "cluster": {"server": server}}],
        "contexts": [{"name": "a", "context": {"cluster": "a"}}],
        "current-context": "a",
    });
    let kubeconfig = w.scratch.write("silent", config.to_string()).unwrap();
    let start = Instant::now();
    let ran = run_with_input(w.command("paddock").env("KUBECONFIG", kubeconfig).arg("status"), "");
    assert_fails(ran, &[&server, "did not answer"]);
    assert!(start.elapsed() < Duration::from_secs(15));
}
