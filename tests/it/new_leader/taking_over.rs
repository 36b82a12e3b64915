//! A standby begins its term from what it has watched, which may lack what the last leader wrote.

use super::*;

/// `first` and `second` are settled. The world's controller is stopped, and another leads through the given proxy.
fn led_by_another(flags: &[(&str, &str)]) -> (World, Controller, Proxy) {
    let w = two_groups(&[&[("--leader-elect", "")], flags].concat());
    w.controller().terminate().unwrap();
    w.aws.patch_cluster("prod", "version: '1.34'");
    let proxy = Proxy::start(&w.plane.admin_kubeconfig(&w.namespace).unwrap()).unwrap();
    let leader = w.launch(proxy.kubeconfig()).start().unwrap();
    leader.wait_until_ready().unwrap();
    (w, leader, proxy)
}

fn stand_by(w: &World) {
    w.run();
    w.controller().wait_until_ready().unwrap();
}

fn whole_lists(w: &World) -> usize {
    let is_whole = |query: &str| query.split('&').any(|it| it == "limit=100");
    w.proxy.requests().iter().filter(|it| it.path.ends_with("/nodegroups") && is_whole(&it.query)).count()
}

#[test]
fn edits_that_the_leader_left_are_made_with_no_list_and_no_wait_for_a_poll() {
    // With real pauses, so that a busy machine does not set off the exact list.
    let (w, leader, proxy) = led_by_another(&[("--time-scale", "1"), ("--poll-interval", "1h")]);
    let before = whole_lists(&w);
    stand_by(&w);
    assert_eq!(whole_lists(&w), before + 1, "a standby is ready once it has listed");
    shut_out_of(&proxy, BOTH);
    w.edit("first", ROLL);
    w.edit("second", "forProvider: {labels: {team: data}}");
    assert_eq!(metric(w.controller(), "paddock_queue_depth"), Some(0.0));

    leader.terminate().unwrap();
    w.wait_calls("UpdateNodegroupVersion", 1);
    w.wait_calls("UpdateNodegroupConfig", 1);
    assert_eq!(whole_lists(&w), before + 1);
}

#[test]
fn the_last_leaders_roll_counts_whether_the_standby_saw_it_or_not() {
    for saw_it in [true, false] {
        let (w, leader, proxy) = led_by_another(&[]);
        let hold = w.aws.hold(Phase::Roll);
        shut_out_of(&proxy, BOTH);
        w.edit("first", ROLL);
        w.edit("second", ROLL);
        if !saw_it {
            w.proxy.freeze_watches();
        }
        stand_by(&w);
        shut_out_of(&proxy, &["second"]);
        w.wait_for("first", |it| it["status"]["update"].is_object());

        // Until a pass over `first` ends, only the takeover itself can count its roll.
        let reads = HeldReads::of_first(&w);
        leader.terminate().unwrap();
        reads.wait_for(&w, 1);
        assert_second_waits_for_first(&w);

        reads.allow_all();
        w.proxy.restore();
        hold.release();
        assert_each_rolls_once(&w);
    }
}

#[test]
fn a_standby_that_cannot_learn_how_far_behind_it_is_lists_again() {
    let (w, leader, proxy) = led_by_another(&[]);
    w.proxy.freeze_watches();
    stand_by(&w);
    shut_out_of(&proxy, &["first"]);
    w.edit("first", "forProvider: {labels: {team: data}}");
    w.proxy.hook(|_, request| match request.query.split('&').any(|it| it == "limit=1") {
        true => Verdict::HangUp,
        false => Verdict::Proceed,
    });

    leader.terminate().unwrap();
    w.wait_synced("first");
    assert_eq!(w.aws.group("first")["labels"]["team"], "data");
}

#[test]
fn a_standby_that_was_cut_off_lists_again() {
    let (w, _leader, _proxy) = led_by_another(&[]);
    stand_by(&w);
    let before = whole_lists(&w);
    w.proxy.freeze();
    w.wait_until("the standby to miss the Lease", || w.controller().log().contains("cannot take the Lease"));
    w.proxy.restore();
    w.wait_until("another list", || whole_lists(&w) > before);
}
