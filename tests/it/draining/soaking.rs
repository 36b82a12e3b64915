//! What happens to the pods and to the two groups while the old one is kept.

use super::*;

#[test]
fn a_rollout_of_a_deployment_does_not_hide_that_its_pods_fail() {
    let w = World::start();
    w.soaking();
    let cluster = w.cluster();
    cluster.add_flaw(Flaw::PodsNeverReady, |group| group["nodegroupName"] != WORKERS);
    let rollout = "spec: {strategy: {type: Recreate, rollingUpdate: null}, template: {metadata: {labels: {v: two}}}}";
    cluster.kube.patch("Deployment/web", &rollout.value()).unwrap();
    w.wait_until("the new pods", || {
        let pods = cluster.kube.list("Pod").unwrap();
        pods.len() == 8 && pods.iter().all(|pod| pod["metadata"]["labels"]["v"] == "two")
    });
    w.edit(WORKERS, "drain: {soak: 0s, timeout: 1s, onTimeout: RollBack}");
    w.wait_words("RolledBack", "Deployment default/web has 0 of 8");
    cluster.wait_ready(WEB, 8).unwrap();
}

#[test]
fn an_operators_pods_must_come_back_and_stay_ready_but_may_be_scaled_down() {
    let w = World::start();
    let cluster = w.serving("drain: {batch: 100%, soak: 1h}");
    cluster.kube.delete("PodDisruptionBudget/web").unwrap();
    let owner = "{apiVersion: example.com/v1, kind: Database, name: pg, uid: '1', controller: true}";
    let start = |name: &str| {
        let metadata = format!("{{name: {name}, labels: {{app: pg}}, ownerReferences: [{owner}]}}");
        cluster.apply(format!(
            "{{apiVersion: v1, kind: Pod, metadata: {metadata}, spec: {{containers: [{{name: c, image: none}}]}}}}"
        ));
        cluster.wait_ready("pg", 1).unwrap();
    };
    start("pg-1");
    w.edit(WORKERS, REPLACE);
    w.wait_words("Draining", "Database.example.com default/pg has 0 of 1");
    start("pg-2");
    w.wait_reason(WORKERS, "Soaking");
    w.make_unready(&json!({"metadata": {"name": "pg-2"}}));
    w.wait_words("Draining", "default/pg has 0 of 1");
    cluster.kube.delete("Pod/pg-2").unwrap();
    w.wait_reason(WORKERS, "Soaking");
}

#[test]
fn the_old_nodes_open_at_once_when_the_successor_is_deleted_from_outside() {
    let w = World::start();
    let (soaking, _deleting) = (w.soaking(), w.aws.hold(Phase::Delete));
    w.aws.start_delete(successor(&soaking)).unwrap();
    w.wait_until("no mark", || w.marks().is_empty());
}

#[test]
fn a_soak_outlasts_the_old_nodes_and_a_rollback_that_lacks_them_can_be_called_off() {
    let w = World::start();
    let soaking = w.soaking();
    w.aws.limit_nodes(WORKERS, Some(0));
    let empty = w.wait_for(WORKERS, |it| it["status"]["drain"]["nodes"] == 0);
    assert_eq!(empty["status"]["drain"]["soakUntil"], soaking["status"]["drain"]["soakUntil"]);

    w.edit(WORKERS, "drain: {timeout: 1s}");
    w.annotate(WORKERS, "paddock.dev/roll-back", successor(&soaking));
    w.wait_words("DrainBlocked", &format!("to stay on prod:{} after all", successor(&soaking)));
    w.annotate(WORKERS, RETRY, "1");
    // The name is in the annotation already, so it would not count again.
    let arn = soaking["status"]["successor"]["atProvider"]["arn"].text();
    w.wait_words("Soaking", &format!("paddock.dev/roll-back={arn}"));
    w.edit(WORKERS, "drain: {soak: 0s}");
    w.wait_synced(WORKERS);
    w.assert_on(&w.assert_replaced());
    w.assert_no_marks();
}

#[test]
fn going_back_names_the_policy_that_would_let_broken_pods_go() {
    let w = World::start();
    w.soaking();
    w.set_budget(WEB, 7);
    w.cluster().kube.list("Pod").unwrap()[..2].iter().for_each(|pod| w.make_unready(pod));
    let budget = || w.cluster().kube.get("PodDisruptionBudget/web").unwrap().unwrap();
    w.wait_until("the budget to be broken", || budget()["status"]["currentHealthy"] == 6);
    w.edit(WORKERS, UNDO);
    w.wait_for(WORKERS, |it| it["status"]["drain"]["blockedBy"].to_string().contains("unhealthyPodEvictionPolicy"));
    w.cluster()
        .kube
        .patch("PodDisruptionBudget/web", &"spec: {unhealthyPodEvictionPolicy: AlwaysAllow}".value())
        .unwrap();
    w.wait_synced(WORKERS);
    w.assert_on(OLD);
}

#[test]
fn marks_that_paddock_may_not_lift_keep_the_object_out_of_sync() {
    let w = World::start();
    w.soaking();
    w.edit(WORKERS, "{managementPolicies: [Observe], forProvider: {instanceTypes: [m5.large]}}");
    w.wait_words("Drifted", "the marks of a drain stay");
}
