//! A successor that does not work is given up by itself, once.

use super::*;

fn is_new(group: &Value) -> bool {
    group["version"] == "1.33"
}

impl World {
    /// The old group has all its pods, and neither time nor lost status brings another try.
    #[track_caller]
    fn assert_rolled_back(&self, cause: &str) {
        let stalled = self.wait_words("RolledBack", cause);
        assert_eq!(stalled["status"]["rollout"]["state"], "Stalled", "it bars the policy rolls of other groups");
        self.assert_quiet();
        self.wipe_status(WORKERS);
        self.wait_reason(WORKERS, "RolledBack");
        self.assert_quiet();
        assert_eq!((self.aws.groups(), self.aws.count("CreateNodegroup")), (vec![OLD.to_owned()], 1));
        self.assert_on(OLD);
        self.assert_gentle();
    }
}

#[test]
fn an_image_on_which_pods_never_get_ready_is_rolled_back_until_a_pass_is_requested() {
    let w = World::start();
    let cluster = w.serving(with_drain("{timeout: 3s, onTimeout: RollBack}", BLUE_GREEN));
    cluster.add_flaw(Flaw::PodsNeverReady, is_new);
    w.annotate(WORKERS, RETRY, "long ago");
    w.edit(WORKERS, UPGRADE);
    w.assert_rolled_back("after 3s");
    assert_eq!(w.wait_event(WORKERS, "RolledBack")["type"], "Warning");

    // An edit that is refused, and then undone, is no new target.
    w.edit(WORKERS, "forProvider: {capacityType: SPOT}");
    w.wait_reason(WORKERS, "ImmutableField");
    w.edit(WORKERS, "forProvider: {capacityType: null}");
    w.wait_reason(WORKERS, "RolledBack");

    // Nor is the same target rolled to in place.
    w.edit(WORKERS, "upgrade: {strategy: Roll}");
    w.wait_reason(WORKERS, "RolledBack");
    w.assert_quiet();

    cluster.clear_flaws();
    w.edit(WORKERS, "{drain: {timeout: 5m, batch: 100%}, upgrade: {strategy: BlueGreen}}");
    w.annotate(WORKERS, RETRY, "now");
    w.wait_synced(WORKERS);
    w.assert_replaced();
    w.assert_gentle();
}

#[test]
fn with_no_budget_one_batch_shows_that_pods_do_not_get_ready() {
    let w = World::start();
    let cluster = w.serving(with_drain("{timeout: 2s, onTimeout: RollBack}", BLUE_GREEN));
    cluster.kube.delete("PodDisruptionBudget/web").unwrap();
    cluster.add_flaw(Flaw::PodsNeverReady, is_new);
    let hosts = cluster.hosts(WEB);
    let most = hosts.iter().map(|host| hosts.iter().filter(|it| *it == host).count()).max().unwrap();
    w.edit(WORKERS, UPGRADE);
    w.wait_words("RolledBack", "moved pods to be ready: Deployment default/web has");
    assert!(cluster.fewest_ready(WEB) >= 8 - most && cluster.lost_pods().is_empty());
    w.assert_on(OLD);
}

#[test]
fn nodes_that_never_join_are_rolled_back_before_any_pod_moves() {
    for eks_notices in [false, true] {
        let w = World::start();
        let cluster = w.serving(with_drain("{timeout: 1s, onTimeout: RollBack}", BLUE_GREEN));
        cluster.add_flaw(Flaw::NeverJoins, is_new);
        if eks_notices {
            w.aws.fail(Failure::new(Phase::Create, "NodeCreationFailure"));
        }
        w.edit(WORKERS, UPGRADE);
        w.assert_rolled_back(if eks_notices { "NodeCreationFailure" } else { "of which 0 are" });
        assert!(cluster.proxy.writes().is_empty());

        w.edit(WORKERS, "forProvider: {version: '1.32'}");
        w.wait_synced(WORKERS);
        assert!(!w.aws.scaling_group_tags(WORKERS).contains_key("paddock.dev/drain"));
    }
}

#[test]
fn the_annotation_goes_back_from_a_soak_and_another_target_is_tried() {
    let w = World::start();
    w.serving(with_drain("{batch: 100%, soak: 1h}", BLUE_GREEN));
    w.edit(WORKERS, UPGRADE);
    let soaking = w.wait_reason(WORKERS, "Soaking");
    w.annotate(WORKERS, "paddock.dev/roll-back", successor(&soaking));
    w.assert_rolled_back("the annotation paddock.dev/roll-back");

    w.edit(WORKERS, "{drain: {soak: 0s}, forProvider: {releaseVersion: 1.33.9-20990101}}");
    w.wait_synced(WORKERS);
    assert_eq!(w.aws.group(&w.assert_replaced())["releaseVersion"], "1.33.9-20990101");
    w.assert_gentle();
}

#[test]
fn pods_that_fail_during_the_soak_are_sent_back() {
    let w = World::start();
    let cluster = w.serving("drain: {batch: 100%, soak: 1h}");
    w.edit(WORKERS, REPLACE);
    w.wait_reason(WORKERS, "Soaking");
    w.edit(WORKERS, "drain: {timeout: 1s, onTimeout: RollBack}");
    w.make_unready(&cluster.kube.list("Pod").unwrap()[0]);
    let stalled = w.wait_words("RolledBack", "has 7 of 8");
    assert!(stalled["status"]["rollout"].is_null(), "only an upgrade bars other groups");
    w.assert_on(OLD);
    w.assert_gentle();
}

#[test]
fn the_fix_for_a_bad_template_does_not_wait_behind_its_drain() {
    let w = World::start();
    let cluster = w.serving(with_drain(
        "timeout: 1s",
        BLUE_GREEN.replace("version: '1.32'", "launchTemplate: {data: {userData: one}}").as_str(),
    ));
    cluster.add_flaw(Flaw::PodsNeverReady, |group| group["launchTemplate"]["version"] == "2");
    w.edit(WORKERS, "forProvider: {launchTemplate: {data: {userData: bad}}}");
    w.wait_reason(WORKERS, "DrainBlocked");
    w.edit(WORKERS, "{drain: {timeout: 5m, batch: 100%}, forProvider: {launchTemplate: {data: {userData: good}}}}");
    w.wait_synced(WORKERS);
    assert_eq!(w.aws.group(&w.assert_replaced())["launchTemplate"]["version"], "3");
    w.assert_gentle();
}

#[test]
fn the_old_group_gets_no_taint_and_no_shrink_that_came_with_a_rejected_upgrade() {
    let w = World::start();
    w.serving(with_drain("{timeout: 1s, onTimeout: RollBack}", BLUE_GREEN)).add_flaw(Flaw::NeverJoins, is_new);
    let edit = "forProvider: {version: '1.33', taints: [{key: gpu, effect: NoExecute}], scalingConfig: {minSize: 1, maxSize: 3}}";
    w.edit(WORKERS, edit);
    w.wait_words("RolledBack", "so they wait too");
    w.assert_quiet();
    assert_eq!(w.aws.count("UpdateNodegroupConfig"), 0);
}
