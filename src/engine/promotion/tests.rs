//! What each stage is offered, as tables. A release is a number, and time is in hours.

use std::sync::Arc;

use paddock_dev::json::{Doc, Lenient, merge};
use serde_json::json;

use super::*;
use crate::api::rollout_plan::{Place, Release};
use crate::api::upgrade::{Followed, Outcome, Revision, StageReport};

const NOW: i64 = 100;

fn hour(hour: i64) -> Timestamp {
    Timestamp::from_second(hour * 3600).unwrap()
}

fn release(number: &str) -> String {
    format!("1.33.{number}-20260101")
}

fn line() -> Line {
    Line { ami_type: "AL2023_x86_64_STANDARD".into(), version: "1.33".into() }
}

/// A name whose first letter is its stage's, and words. `on=2` rolled to that release at the hour `at`, `made=2` was made
/// with it, `aws=3` is recommended to it, and `failed=3` failed in it.
fn member(text: &str) -> Member {
    let name = text.split(' ').next().unwrap();
    let word = |key: &str| text.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
    let has = |flag: &str| text.split(' ').any(|word| word == flag);
    let at = hour(word("at").map_or(0, |at| at.parse().unwrap()));
    let revision = |(key, outcome)| {
        let Line { ami_type, version } = line();
        let release_version = Some(release(word(key)?));
        Some(Revision {
            ami_type: Some(ami_type),
            version: Some(version),
            release_version,
            outcome,
            at,
            template_version: None,
        })
    };
    let history = [("failed", Outcome::Failed), ("on", Outcome::Succeeded), ("made", Outcome::Initial)].map(revision);
    let stage = ["dev", "staging", "prod"].into_iter().find(|stage| stage[..1] == name[..1]).unwrap();
    let recommended = word("aws").map(|number| Release { release: release(number), since: hour(0) });
    let report = StageReport {
        plan: String::new(),
        name: Some(stage.into()),
        stale: has("stale"),
        follows: vec![Followed { line: line(), keeps_release: has("keeps"), recommended }],
        leaves: revision(("leaves", Outcome::RolledBack)).map(Box::new),
        healthy_since: Some(at).filter(|_| !has("sick")),
        had_nodes: !has("empty"),
        soaked: !has("unseen"),
        ticket: word("ticket").map(|ticket| hour(ticket.parse().unwrap())),
        activity: has("rolling").then_some(Activity::Rolling).or(word("failed").map(|_| Activity::Failed)),
    };
    let member = Member {
        name: name.into(),
        namespace: if has("tenant") { "tenant" } else { "platform" }.into(),
        labels: Arc::new([("stage".into(), stage.into())].into()),
        part: if has("paused") {
            Part::Paused
        } else if has("observed") {
            Part::None
        } else {
            Part::Counts
        },
        report: Some(report).filter(|_| !has("lost")),
        is_unheard: has("lost"),
        is_updating: has("updating"),
        ..Member::default()
    };
    member.with_history(&history.into_iter().flatten().collect::<Vec<_>>())
}

/// Three stages with a soak of ten hours. `settings` has further members for each, and `blocked`.
fn plan(settings: &str) -> RolloutPlan {
    let settings =
        (1..=4).fold(settings.to_owned(), |text, n| text.replace(&format!("r{n}"), &release(&n.to_string())));
    let settings = format!("{{{settings}}}").as_str().value();
    let stage = |name: &str| {
        let mut stage = json!({"name": name, "namespaces": ["platform"], "selector": {"matchLabels": {"stage": name}}, "soak": "10h"});
        settings.get(name).into_iter().for_each(|more| merge(&mut stage, more));
        stage
    };
    let spec =
        json!({"stages": (["dev", "staging", "prod"].map(stage)), "blockedReleases": settings["blocked"].items()});
    RolloutPlan::new("fleet", serde_json::from_value(spec).unwrap())
}

/// Decides once for each list of members between `|`, and checks that deciding again changes nothing.
fn after(settings: &str, rounds: &str) -> RolloutPlanStatus {
    let mut plan = plan(settings);
    for round in rounds.split('|') {
        let members: Vec<Member> = round.split(',').map(str::trim).map(member).collect();
        let members: Vec<&Member> = members.iter().collect();
        plan.status = Some(decide(&plan, &members, hour(NOW)));
        assert_eq!(plan.status, Some(decide(&plan, &members, hour(NOW))), "{rounds}");
    }
    plan.status.unwrap()
}

#[test]
fn each_stage_is_offered_the_newest_release_that_the_one_before_has_proven() {
    let table = [
        ("the first takes what AWS recommends", "", "d made=1 aws=2, s made=1, p made=1", "2 1 1"),
        ("and only what all its regions have", "", "d1 made=1 aws=3, d2 made=1 aws=2", "2 - -"),
        ("a soak is under way", "", "d on=2 at=95 aws=2, s made=1", "2 - -"),
        ("a soak is over", "", "d on=2 at=90 aws=2, s made=1, p made=1", "2 2 1"),
        ("the very release, though AWS has a newer", "", "d on=2 aws=3, s on=2, p made=1", "3 2 2"),
        ("a stage without the line is passed over", "", "d on=2 aws=2, p made=1", "2 - 2"),
        ("one group lacks it", "", "d1 on=2 aws=2, d2 made=1 aws=2, s made=1", "2 - -"),
        ("one is ahead", "", "d1 on=2 aws=2, d2 made=3 aws=2, s made=1", "2 2 -"),
        ("one keeps another release", "", "d1 on=2 aws=2, d2 made=1 keeps, s made=1", "2 2 -"),
        ("all keep theirs", "", "d made=2 keeps, s", "2 2 -"),
        ("one is not healthy", "", "d on=2 aws=2 sick, s made=1", "2 - -"),
        ("none has had nodes", "", "d on=2 aws=2 empty, s made=1", "2 - -"),
        ("one has", "", "d1 on=2 aws=2 empty, d2 on=2, s made=1", "2 2 -"),
        ("one cannot be looked at", "", "d on=2 aws=2 stale, s made=1", "2 - -"),
        ("its shard is down", "", "d on=2 aws=2 unseen, s made=1", "2 - -"),
        (
            "paused and observed groups delay nothing",
            "",
            "d1 on=2 aws=2, d2 made=1 paused, d3 made=1 observed, s",
            "2 2 -",
        ),
        ("a paused stage is not passed over", "", "d on=2 aws=2, s made=1 paused, p made=1", "2 2 -"),
        ("nor is one that has lost its status", "", "d on=2 aws=2 | d on=2 aws=2, s lost, p made=1", "2 - -"),
        ("a tenant proves nothing", "", "d on=2 tenant, p made=1", "- - -"),
        ("and blocks nothing", "", "d1 on=2 aws=2, d2 made=1 failed=2 tenant, p made=1", "2 - 2"),
        ("a soaking release is kept", "", "d made=1 aws=2 | d on=2 at=95 aws=3", "2 - -"),
        ("also with no record", "", "d on=2 at=95 aws=3", "2 - -"),
        ("also while it is rolled to", "", "d made=1 aws=2 | d made=1 aws=3 rolling", "2 - -"),
        ("also in a later stage", "", "d on=2, s made=1 | d on=3, s on=2 at=95", "3 2 -"),
        ("not before anyone has begun", "", "d made=1 aws=2 | d made=1 aws=3", "3 - -"),
        ("not where nobody can prove it", "", "d made=1 aws=2 | d on=2 at=95 aws=3 empty", "3 - -"),
        ("not once it is blocked", "blocked: [r2]", "d on=2 at=95 aws=3", "3 - -"),
        ("not once AWS has gone back", "", "d made=1 aws=2 | d1 on=2 at=95 aws=1, d2 made=1 aws=1", "1 - -"),
        ("a blocked release gives way to the last", "blocked: [r2]", "d made=1, s | d on=2 aws=2, s", "1 1 -"),
        ("a failure stops its stage and later ones", "", "d made=1, s | d1 made=1 failed=2 aws=2, d2 on=2, s", "1 1 -"),
        ("and no earlier one", "", "d on=2 aws=2, s made=1 failed=2, p made=1", "2 - -"),
        ("a lower release in the spec stops it at once", "", "d on=2 aws=2, s on=2 leaves=2, p made=1", "2 - -"),
        ("it outlasts its group", "", "d1 made=1 failed=2 | d2 on=2 aws=2, s made=1", "- - -"),
        ("it ends when that group succeeds", "", "d made=1 failed=2 | d on=2 aws=2, s made=1", "2 2 -"),
        ("no record, and a group unheard", "", "d1 made=1 aws=2, d2 lost, s made=1", "- - -"),
        ("approval besides proof", "staging: {requireApproval: true}", "d on=2, s made=1", "2 - -"),
        ("of an older proof", "staging: {requireApproval: true, approved: [r2]}", "d on=2, s | d on=3, s", "3 2 -"),
        ("approval is no proof", "staging: {approved: [r3]}", "d on=2, s made=1", "2 2 -"),
        ("unless no earlier stage has the line", "prod: {approved: [r3, 1.34.0-20260101]}", "p made=1", "- - 3"),
        ("a proof outlasts the line that gave it", "", "d on=2, p made=1 | p made=1", "- - 2"),
    ];
    for (what, settings, rounds, expected) in table {
        let number = |stage: &StageStatus| stage.lines.first()?.offered.as_ref().map(|it| it.release[5..6].to_owned());
        let offers: Vec<String> =
            after(settings, rounds).stages.iter().map(|it| number(it).unwrap_or("-".into())).collect();
        assert_eq!(offers.join(" "), expected, "{what}");
    }
}

#[test]
fn status_names_each_group_that_delays_a_proof() {
    let status = after("", "d1 made=1 aws=2 | d1 on=2, d2 made=1 aws=2, d3 on=2 sick, d4 lost, d5 made=1 paused");
    let delays = status.stages[0].lines[0].delayed_by.iter().map(|delay| format!("{} {}", delay.group, delay.reason));
    assert_eq!(
        delays.collect::<Vec<_>>(),
        ["d2 does not run it yet", "d3 is not healthy", "d4 has not reported; see its status"]
    );
}

#[test]
fn status_names_the_groups_that_hold_an_offer_back() {
    let status = after("", "d1 made=1 aws=1, d2 made=1 aws=1, s | d1 made=1 aws=2, d2 made=1 aws=1, s lost");
    let lagging = status.stages[0].lines[0].delayed_by.iter().map(|delay| &delay.group);
    assert_eq!(lagging.collect::<Vec<_>>(), ["d2"]);
    assert_eq!(status.stages[1].unreported, ["s"]);
}

#[test]
fn places_go_in_order_and_are_kept_by_whoever_may_be_using_one() {
    let table = [
        ("d1 ticket=3, d2 ticket=1, d3 ticket=2", "d2@1 d3@2"),
        ("d1 ticket=3, d2 ticket=4 | d1 ticket=3, d2 ticket=4, d3 ticket=1", "d1@3 d2@4"),
        ("d1 ticket=1, d2 ticket=2, d3 ticket=3 | d1 ticket=9, d2 ticket=2, d3 ticket=3", "d2@2 d3@3"),
        ("d1 ticket=9 rolling, d2 ticket=8 failed=2, d3 ticket=1", "d1@9 d2@8"),
        ("d1 ticket=1 rolling, d2 ticket=2 rolling, d3 ticket=3 rolling", "d1@1 d2@2"),
        ("d1 updating, d2 ticket=2, d3 ticket=3", "d2@2"),
        ("d1 updating paused, d2 ticket=2, d3 ticket=3", "d2@2 d3@3"),
        ("d1 ticket=1, d2 ticket=2 | d1 lost, d2 ticket=2, d3 ticket=3", "d1@1 d2@2"),
        ("d1 lost, d2 ticket=2", ""),
    ];
    for (rounds, expected) in table {
        let show = |place: &Place| format!("{}@{}", place.group, place.ticket.as_second() / 3600);
        let places: Vec<String> = after("dev: {maxConcurrent: 2}", rounds).stages[0].places.iter().map(show).collect();
        assert_eq!(places.join(" "), expected, "{rounds}");
    }
}
