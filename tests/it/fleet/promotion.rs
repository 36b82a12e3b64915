//! A release goes from stage to stage, or stops.

use super::*;

#[test]
fn over_forty_clusters_prod_takes_exactly_what_staging_proved_and_no_more_at_once_than_it_may() {
    let w = cluster_wide().flag("--poll-interval", "2s").start();
    let numbered = |(stage, count): (&'static str, usize)| (0..count).map(move |number| format!("{stage}-{number}"));
    let names: Vec<String> = [("dev", 4), ("staging", 6), ("prod", 30)].into_iter().flat_map(numbered).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    w.fleet(&[("dev", "soak: 2s"), ("staging", "soak: 3s"), ("prod", "maxConcurrent: 4")], &names);

    w.publish(R1);
    w.wait_runs("staging-0", R1);
    w.plan(&[("dev", "soak: 1h"), ("staging", "soak: 3s"), ("prod", "maxConcurrent: 4")]);
    w.publish(R2);
    for name in &names {
        w.wait_runs(name, if name.starts_with("dev") { R2 } else { R1 });
    }

    for name in &names {
        assert_eq!(w.rolled_to(name), if name.starts_with("dev") { vec![R1, R2] } else { vec![R1] }, "{name}");
    }
    let soaked_at = *w.times("staging", Change::RollSucceeded).last().unwrap() + Duration::from_secs(3);
    assert!(w.times("prod", Change::RollStarted)[0] >= soaked_at);
    assert!((2..=4).contains(&w.most_at_once("prod")), "{}", w.most_at_once("prod"));
    let plan = w.wait_for(PLAN, |it| it["status"]["summary"]["current"] == "dev=4/4 staging=6/6 prod=30/30");
    assert_eq!(plan["status"]["summary"]["offered"], format!("dev={R2} staging={R1} prod={R1}"));
    let staging = w.wait_says("staging-0", "WaitingForStage", "whose soak ends at");
    assert_eq!(staging["status"]["upgrade"]["nextAt"], stage_of(&plan, "dev")["lines"][0]["soakUntil"]);
    assert!(is_true(&plan, "Ready") && !is_true(&staging, "Reconciling"));
}

#[test]
fn a_release_that_fails_in_dev_reaches_nobody_else_and_the_next_mends_it() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "maxConcurrent: 1"), ("prod", "")], &["dev-0", "dev-1", "prod-0"]);
    w.aws.fail(Failure::new(Phase::Roll, "NodeCreationFailure").times(3));
    w.publish(R1);
    let plan = w.wait_for(PLAN, |it| it["status"]["failures"][0]["release"] == R1);
    let failed = plan["status"]["failures"][0]["group"].text().split('/').nth(1).unwrap();
    let other = if failed == "dev-0" { "dev-1" } else { "dev-0" };

    let stalled = w.wait_says(failed, "UpdateFailed", "tried 3 times");
    assert_eq!(stalled["status"]["history"][0]["outcome"], "Failed");
    w.wait_says(other, "WaitingForStage", "has failed in the stage dev");
    w.wait_says("prod-0", "WaitingForStage", "has failed in the stage dev");
    w.assert_quiet();
    assert!(is_true(&w.get(PLAN), "Ready"), "a failed release must not block the sync that mends it");

    w.publish(R2);
    w.wait_runs("prod-0", R2);
    assert_eq!([failed, other, "prod-0"].map(|name| w.rolled_to(name)), [vec![R1, R1, R1, R2], vec![R2], vec![R2]]);
}

#[test]
fn a_release_goes_on_once_the_group_that_failed_has_taken_it() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", ""), ("prod", "")], &["dev-0", "prod-0"]);
    w.aws.fail(Failure::new(Phase::Roll, "PodEvictionFailure").times(3));
    w.publish(R1);
    w.wait_says("dev-0", "UpdateFailed", "tried 3 times");
    w.annotate("dev-0", RETRY, "now");
    w.wait_runs("prod-0", R1);
    assert!(w.get(PLAN)["status"]["failures"].is_null());
}

#[test]
fn writing_the_old_release_in_staging_stops_the_new_one_before_the_roll_down_has_ended() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", ""), ("staging", "soak: 1h"), ("prod", "")], &["dev-0", "staging-0", "prod-0"]);
    w.publish(R1);
    w.wait_runs("staging-0", R1);
    let _hold = w.aws.hold(Phase::Roll);
    w.edit("staging-0", json!({"upgrade": {"version": "Manual"}, "forProvider": {"releaseVersion": R0}}));
    w.wait_says("prod-0", "WaitingForStage", "has failed in the stage staging");
    w.wait_polls(4);
    assert!(w.rolled_to("prod-0").is_empty());
}

#[test]
fn a_stage_that_waits_out_a_versions_age_is_not_passed_over() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", ""), ("staging", ""), ("prod", "")], &["dev-0", "staging-0", "prod-0"]);
    w.edit("staging-0", "upgrade: {minVersionAge: 7d}");
    w.wait_synced("staging-0");
    w.publish("1.34.1-20261101");
    ["dev-0", "staging-0"].iter().for_each(|name| w.aws.patch_cluster(name, "version: '1.34'"));
    w.wait_runs("dev-0", "1.34.1-20261101");
    w.wait_says("staging-0", "WaitingForWindow", "minVersionAge");
    w.aws.patch_cluster("prod-0", "version: '1.34'");
    w.wait_says("prod-0", "WaitingForStage", "the stage staging of the RolloutPlan fleet has yet to prove");
    assert!(w.rolled_to("prod-0").is_empty());
}

#[test]
fn a_proven_release_that_is_old_enough_is_not_dropped_for_a_younger_one() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", ""), ("prod", "")], &["dev-0", "prod-0"]);
    w.edit("prod-0", "upgrade: {minReleaseAge: 5d}");
    w.annotate("prod-0", "paddock.dev/paused", "true");
    w.wait_reason("prod-0", "Paused");
    for (release, age) in [(R1, Duration::from_hours(6 * 24)), (R2, Duration::ZERO)] {
        w.aws.recommend(X86, "1.33", release, age);
        w.wait_for(PLAN, |plan| offered(plan, "prod") == release);
    }
    w.annotate("prod-0", "paddock.dev/paused", Value::Null);
    w.wait_runs("prod-0", R1);
    w.wait_says("prod-0", "WaitingForStage", &format!("{R2} waits for upgrade.minReleaseAge"));
}

#[test]
fn a_stage_keeps_the_release_that_it_soaks_until_that_is_proven_or_blocked() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "soak: 1h"), ("prod", "")], &["dev-0", "prod-0"]);
    w.publish(R1);
    w.wait_runs("dev-0", R1);
    w.publish(R2);
    w.wait_says("dev-0", "WaitingForStage", &format!("keeps {R1}"));
    w.assert_quiet();

    w.edit(PLAN, json!({"blockedReleases": [R1]}));
    w.wait_runs("dev-0", R2);
    w.publish(R3);
    w.wait_says("dev-0", "WaitingForStage", R3);
    w.plan(&[("dev", "soak: 1s"), ("prod", "")]);
    w.wait_runs("prod-0", R3);
    assert!(!w.rolled_to("prod-0").contains(&R1.into()));
    let proven = stage_of(&w.get(PLAN), "dev")["lines"][0]["proven"].clone();
    assert_eq!(proven.items().iter().map(|it| it["release"].text()).collect::<Vec<_>>(), [R3, R2, R0]);
}

#[test]
fn approval_is_needed_besides_proof_and_takes_the_release_that_it_names() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", ""), ("prod", "requireApproval: true")], &["dev-0", "prod-0"]);
    for release in [R1, R2] {
        w.publish(release);
        w.wait_says("prod-0", "WaitingForStage", &format!("add {release} to approved"));
    }
    w.plan(&[("dev", ""), ("prod", &format!("requireApproval: true, approved: [{R1}, {R3}]"))]);
    w.wait_runs("prod-0", R1);
    w.assert_quiet();
    assert_eq!(w.rolled_to("prod-0"), [R1]);
}

#[test]
fn a_group_that_is_degraded_or_empty_or_paused_proves_nothing_and_is_named() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", ""), ("staging", "soak: 1h"), ("prod", "")], &["dev-0", "staging-0", "prod-0"]);
    w.edit("staging-0", "forProvider: {scalingConfig: {minSize: 0, desiredSize: 0}}");
    w.wait_synced("staging-0");
    w.publish(R1);
    w.wait_runs("staging-0", R1);
    w.plan(&[("dev", ""), ("staging", ""), ("prod", "")]);
    let wait_delay = |words: &str| {
        let delay = |plan: &Value| stage_of(plan, "staging")["lines"][0]["delayedBy"][0].clone();
        let plan = w.wait_for(PLAN, |it| is_current(it) && delay(it)["reason"].text().contains(words));
        assert!(delay(&plan)["group"].text().ends_with("/staging-0"));
    };
    wait_delay("no nodes");

    w.aws.set_issues(&id("staging-0"), &["InsufficientFreeAddresses"]);
    wait_delay("not healthy");
    w.annotate("staging-0", "paddock.dev/paused", "true");
    w.wait_reason("staging-0", "Paused");
    w.wait_says("prod-0", "WaitingForStage", "has yet to prove a newer release");
    w.assert_quiet();
    assert!(w.rolled_to("prod-0").is_empty(), "pausing staging lets nothing past it");

    w.aws.set_issues(&id("staging-0"), &[]);
    w.edit("staging-0", "forProvider: {scalingConfig: {desiredSize: 1}}");
    w.annotate("staging-0", "paddock.dev/paused", Value::Null);
    w.wait_runs("prod-0", R1);
}

#[test]
fn a_version_goes_through_the_stages_with_the_release_that_was_proven() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "soak: 1h"), ("prod", "")], &["dev-0", "prod-0"]);
    ["dev-0", "prod-0"].iter().for_each(|name| drop(w.edit(name, "upgrade: {release: Manual}")));
    let (proven, newer) = ("1.34.1-20261101", "1.34.2-20261201");
    w.publish(proven);
    w.aws.patch_cluster("prod-0", "version: '1.34'");
    w.wait_says("prod-0", "WaitingForStage", "no stage of the RolloutPlan fleet before prod follows");
    w.aws.patch_cluster("dev-0", "version: '1.34'");
    w.wait_runs("dev-0", proven);
    w.publish(newer);
    w.wait_says("prod-0", "WaitingForStage", &format!("has yet to prove {proven}"));

    w.plan(&[("dev", ""), ("prod", "")]);
    w.wait_runs("prod-0", proven);
    w.assert_quiet();
    assert_eq!(["dev-0", "prod-0"].map(|name| w.rolled_to(name)), [[proven], [proven]]);
}

#[test]
fn a_tenants_group_that_is_labelled_dev_neither_proves_nor_blocks() {
    let w = cluster_wide().start();
    w.fleet(&[("dev", "soak: 1h"), ("prod", "")], &["dev-0", "prod-0"]);
    let tenant = w.plane.admin().create_namespace("tenant").unwrap();
    let mut group = w.member("dev-9", "upgrade: {rolloutPlan: null}");
    tenant.apply(&group).unwrap();
    w.wait_until("the tenant's group", || is_synced(&tenant.get("dev-9").unwrap().unwrap()));
    w.aws.fail(Failure::new(Phase::Roll, "NodeCreationFailure").group(&id("dev-9")).always());
    group["spec"]["upgrade"]["rolloutPlan"] = "fleet".into();
    group["spec"]["forProvider"]["releaseVersion"] = R1.into();
    tenant.apply(&group).unwrap();
    w.wait_until("its failure", || {
        tenant.get("dev-9").unwrap().unwrap()["status"]["history"][0]["outcome"] == "Failed"
    });

    w.publish(R1);
    w.wait_runs("dev-0", R1);
    w.wait_says("prod-0", "WaitingForStage", "whose soak ends at");
    assert_eq!(stage_of(&w.get(PLAN), "dev")["groups"], 1);
    w.plan(&[("dev", ""), ("prod", "")]);
    w.wait_runs("prod-0", R1);
}
