//! Fleet histories that are written by hand, or once went wrong and were shrunk.

use super::group::Name::*;
use super::steps::Step::{self, *};
use super::steps::{DAY, HOUR};
use super::world::World;
use crate::histories::freezes::Freezing;
use crate::histories::player::describe;

const FOR_GOOD: Freezing = Freezing::Apply { stage: None, from: None, until: None };

#[track_caller]
fn holds(history: &[Step]) {
    if let Some(failure) = describe::<World>(history) {
        panic!("{failure}");
    }
}

#[test]
fn weekly_releases_do_not_starve_a_longer_soak() {
    let fleet = [Soak(0, 10 * DAY), Soak(1, 10 * DAY), Found(Dev1), Found(Staging1), Found(Prod1)];
    let weeks = |count| [Publish, RunFor(7 * DAY)].repeat(count);
    holds(&[&fleet[..], &weeks(3), &[HasMovedOn(Prod1)], &weeks(2), &[HasMovedOn(Prod1)]].concat());
}

#[test]
fn a_failed_release_stays_stopped_though_the_plan_and_the_group_both_forget_it() {
    let failed = [MaxConcurrent(0, Some(1)), Found(Dev1), Found(Dev2), Fail(Dev1, 4), Publish, RunFor(HOUR)];
    holds(&[&failed[..], &[LoseStatus(Dev1), LosePlanStatus, RunFor(HOUR)]].concat());
}

#[test]
fn a_release_is_blocked_before_the_watch_shows_it() {
    let offered = [Found(Dev1), Freeze(FOR_GOOD), Publish, RunFor(HOUR)];
    holds(&[&offered[..], &[WatchLags(5), Block(0), Freeze(Freezing::Delete), RunFor(HOUR)]].concat());
}

#[test]
fn a_written_roll_does_not_end_what_a_person_lowered() {
    holds(&[Found(Dev1), Publish, RunFor(HOUR), Lower(Dev1), RunFor(HOUR), WriteTemplate(0), RunFor(HOUR)]);
}

#[test]
fn lowering_a_release_does_not_confirm_a_suspected_lowering_of_the_version() {
    let suspected = [Found(Dev1), Publish, RunFor(HOUR), UpgradeCluster(Dev1), LoseStatus(Dev1), Wait(HOUR), Run(1)];
    holds(&[&suspected[..], &[Lower(Dev1), RunFor(HOUR)]].concat());
}

#[test]
fn a_lowering_that_follows_a_roll_at_once_is_not_taken_for_that_roll() {
    let rolled = [Found(Dev1), RunFor(HOUR), Publish, RunFor(80), WriteTemplate(0), Run(1), Wait(80)];
    holds(&[&rolled[..], &[Lower(Dev1), RunFor(HOUR)]].concat());
}

#[test]
fn a_successor_that_is_lowered_before_it_takes_over_stops_the_release() {
    let proven = [Soak(0, HOUR), Found(Dev1), Found(Staging1), Publish, RunFor(HOUR / 2)];
    holds(&[&proven[..], &[Replace(Dev1), Run(2), Lower(Dev1), RunFor(2 * HOUR)]].concat());
}

#[test]
fn a_lowered_version_is_recalled_through_the_releases_that_followed() {
    let lowered = [Found(Dev1), UpgradeClusters(0), RunFor(HOUR), Lower(Dev1), RunFor(HOUR)];
    holds(&[&lowered[..], &[Publish, RunFor(HOUR)].repeat(2), &[LoseStatus(Dev1), RunFor(HOUR)]].concat());
}

#[test]
fn a_written_change_that_waits_for_the_plans_server_says_so() {
    let rolling = [Found(Dev1), RunFor(HOUR), Publish, RunFor(80)];
    holds(&[&rolling[..], &[ServerDown(6), LosePlanStatus, Run(2), WriteTemplate(0), Run(2)]].concat());
}

#[test]
fn a_written_change_follows_a_failed_roll_though_the_plan_is_deleted() {
    holds(&[Found(Dev1), Fail(Dev1, 4), Publish, RunFor(HOUR), DeletePlan]);
}

#[test]
fn a_written_change_that_failed_keeps_its_place_when_a_release_comes_under_a_freeze() {
    let fleet = [MaxConcurrent(0, Some(1)), Found(Dev2), Fail(Dev2, 4), RunFor(HOUR), WriteTemplate(0), RunFor(HOUR)];
    let frozen = [Freeze(FOR_GOOD), Found(Dev1), Publish, RunFor(HOUR), Freeze(Freezing::Delete), RunFor(HOUR)];
    holds(&[&fleet[..], &frozen].concat());
}
