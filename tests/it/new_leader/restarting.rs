//! A fleet of more than one page starts from the API server's cache, which may lack what the last leader wrote.

use super::*;

/// `first` and `second` are settled, and no controller runs.
fn large_fleet(flags: &[(&str, &str)]) -> World {
    let w = two_groups(flags);
    for number in 0..100 {
        let mut idle = node_group(&format!("a-{number}"), "");
        idle["metadata"]["annotations"] = json!({"paddock.dev/paused": "true"});
        w.apply(idle);
    }
    w.wait_until("all to be paused", || w.kube.list("NodeGroup").unwrap().iter().all(is_current));
    w.controller().kill();
    w.aws.patch_cluster("prod", "version: '1.34'");
    w
}

/// Both groups want a roll, and that of `first` has begun. The server's cache has both edits and nothing later.
fn roll_behind_the_cache(w: &World) {
    w.edit("first", ROLL);
    let edited = w.edit("second", ROLL);
    shut_out_of(&w.proxy, &["second"]);
    w.run();
    w.wait_for("first", |it| it["status"]["update"].is_object());
    w.controller().kill();
    w.proxy.hook(|_, _| Verdict::Proceed);
    leave_the_cache_at(w, &edited);
}

fn has_asked(w: &World, query: &str) -> bool {
    w.proxy.requests().iter().any(|request| request.query.contains(query))
}

/// As a Lease would, another write takes etcd past the last version of a NodeGroup. The cache stays at that version.
fn leave_the_cache_at(w: &World, edited: &Value) {
    w.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: later}}");
    w.proxy.lag_cache(edited["metadata"]["resourceVersion"].text());
}

#[test]
fn a_restart_acts_on_waiting_edits_without_paging_through_the_fleet_and_writes_to_no_other_group() {
    // With real pauses, so that a busy machine does not set off the exact list.
    let w = large_fleet(&[("--time-scale", "1"), ("--poll-interval", "5s")]);
    w.edit("first", ROLL);
    leave_the_cache_at(&w, &w.edit("second", "forProvider: {labels: {team: data}}"));
    let before = w.proxy.writes().len();
    w.run();
    w.wait_calls("UpdateNodegroupVersion", 1);
    w.wait_calls("UpdateNodegroupConfig", 1);
    assert!(has_asked(&w, "=Exact") && !has_asked(&w, "continue="));
    assert!(w.proxy.writes()[before..].iter().all(|request| !request.path.contains("/a-")));
}

#[test]
fn a_roll_that_the_cache_lacks_still_counts() {
    for watch_lags_too in [false, true] {
        let w = large_fleet(&[]);
        let hold = w.aws.hold(Phase::Roll);
        roll_behind_the_cache(&w);
        if watch_lags_too {
            w.proxy.freeze_watches();
        }
        w.run();
        assert_second_waits_for_first(&w);
        assert!(has_asked(&w, "=Exact"));

        w.proxy.restore();
        hold.release();
        assert_each_rolls_once(&w);
    }
}

#[test]
fn a_pass_over_the_old_copy_does_not_give_the_turn_away_as_it_ends() {
    let w = large_fleet(&[]);
    let _hold = w.aws.hold(Phase::Roll);
    roll_behind_the_cache(&w);
    let reads = HeldReads::of_first(&w);
    w.proxy.freeze_watches();
    w.run();
    reads.wait_for(&w, 1);
    w.proxy.restore();
    w.wait_says("second", "WaitingForTurn", "/first");

    reads.allow(1);
    reads.wait_for(&w, 2);
    w.aws.take_calls();
    w.wait_until("second to ask again", || w.aws.calls_where(|call| call.target == "prod:second").len() >= 3);
    assert_eq!(w.aws.rolls("second"), 0);
    reads.allow_all();
}

#[test]
fn a_roll_starts_though_no_event_shows_that_the_cache_was_up_to_date() {
    let w = large_fleet(&[]);
    leave_the_cache_at(&w, &w.edit("second", ROLL));
    w.proxy.freeze_watches();
    w.run();
    w.wait_synced("second");
    assert!(has_asked(&w, "continue="));
    assert_eq!(w.aws.rolls("second"), 1);
}
