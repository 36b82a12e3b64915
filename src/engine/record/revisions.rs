//! Keeping `status.history` in step with what a group runs, and noticing that a person has lowered it.

use jiff::Timestamp;

use super::Sighting;
use crate::api::memory::AttemptState;
use crate::api::status::Successor;
use crate::api::upgrade::{Lowered, Outcome, Revision, Unread};
use crate::api::{ForProvider, NodeGroupStatus, tag};
use crate::engine::plan::{Action, Time};
use crate::model::release::{is_later_release, is_later_version};
use crate::model::{Config, Group, State, Update, revisions};

/// For how many seconds after a change a read may still show what was before.
const READ_LAG: i64 = 60;

/// Call it while `status.atProvider` is still that of the last look.
pub(super) fn take_in(sighting: &Sighting<'_>, group: &Group, status: &mut NodeGroupStatus) {
    let (time, name) = (sighting.time, group.id.name());
    let seen = Revision::of(&group.config, Outcome::Succeeded, time.now);
    let is_same_group = status.at_provider.as_ref().is_some_and(|before| before.arn == group.arn);
    let as_successor = status.successor.as_ref().and_then(|record| lowered_from(record, group, time));
    let is_news = |from: &&Revision| !revisions::running(&status.history).is_some_and(|ran| ran.is_same(from));
    if let Some(from) = as_successor.as_ref().filter(is_news) {
        revisions::add(&mut status.history, Revision { outcome: Outcome::Succeeded, ..from.clone() });
    }
    let ran = revisions::running(&status.history).cloned();
    let is_changed = !ran.as_ref().is_some_and(|ran| ran.is_same(&seen));
    let is_healthy = matches!(group.state(), State::Active | State::Updating) && group.issues.is_empty();
    if is_changed || !is_same_group || !is_healthy {
        restart_soak(status);
    }
    let Some(ran) = ran else {
        let is_new = group.state() == State::Creating || status.memory.attempt(Action::Create, name).is_some();
        let is_lost = status.at_provider.is_none() && group.tag(tag::OWNER).is_some();
        let is_old = !is_new || status.at_provider.as_ref().is_some_and(|it| State::of(&it.status) != State::Creating);
        status.memory.upgrade.unread = is_old.then_some(if is_lost { Unread::Lost } else { Unread::New });
        return revisions::add(&mut status.history, Revision { outcome: Outcome::Initial, ..seen });
    };
    let was_left = || status.history.iter().any(|earlier| !earlier.outcome.is_failure() && earlier.is_same(&seen));
    if !is_changed || (is_same_group && was_left() && time.pause_until(ran.at, READ_LAG).is_some()) {
        return;
    }

    let spec = &sighting.object.spec.for_provider;
    // A roll whose result has been seen already explains no further change.
    let is_ours = status.memory.attempt(Action::Roll, name).is_some_and(|roll| match roll.state {
        AttemptState::Succeeded => roll.at > ran.at,
        state => matches!(state, AttemptState::Sent | AttemptState::Accepted),
    });
    let lowered = &mut status.memory.upgrade.lowered;
    lowered.take_if(|it| is_over(it, &ran, &seen));
    if seen.is_lower_than(&ran) && (is_same_group || as_successor.is_some() || is_written(spec, &ran, &seen)) {
        revisions::note_rollback(&mut status.history, time.now);
        if !is_ours && !is_written(spec, &ran, &seen) {
            *lowered = Some(lowering(lowered.take(), &ran, &seen));
        }
    }
    if let Some(upgrade) = status.upgrade.as_mut().filter(|_| !seen.has_image_of(&ran)) {
        upgrade.latest_release.take_if(|_| seen.line() != ran.line());
        let still_lacks_version = seen.version == ran.version && upgrade.lacks_version(&group.config);
        upgrade.behind_since.take_if(|_| !still_lacks_version);
    }
    revisions::add(&mut status.history, seen);
}

/// Call it while the record is still that of the last look. A lowering is noted at once, as the successor may never take over.
pub(super) fn take_in_successor(
    sighting: &Sighting<'_>,
    group: &Group,
    record: &mut Successor,
    status: &mut NodeGroupStatus,
) {
    let was_known = record.lowered_from.is_some();
    record.lowered_from = lowered_from(record, group, sighting.time).map(Box::new);
    let Some(from) = record.lowered_from.as_deref().filter(|_| !was_known) else { return };
    let seen = Revision::of(&group.config, Outcome::Succeeded, sighting.time.now);
    let ran = revisions::running(&status.history);
    // A release says nothing of those of another line. Such a lowering is noted when the successor takes over.
    let is_of_line = ran.is_some_and(|ran| ran.line() == from.line() || ran.line() == seen.line());
    if is_of_line && !is_written(&sighting.object.spec.for_provider, from, &seen) {
        let lowered = &mut status.memory.upgrade.lowered;
        *lowered = Some(lowering(lowered.take(), from, &seen));
    }
    if !ran.is_some_and(|ran| ran.has_image_of(from)) {
        revisions::add(&mut status.history, from.clone());
    }
}

/// What the recorded successor has gone down from, if `group` is that successor. Paddock never rolls one, so a person did it.
fn lowered_from(record: &Successor, group: &Group, time: Time) -> Option<Revision> {
    let before = record.at_provider.as_ref().filter(|before| before.arn == group.arn)?;
    let revision = |config: &Config| Revision::of(config, Outcome::RolledBack, time.now);
    let may_lag = record.lowered_from.as_ref().is_some_and(|from| time.pause_until(from.at, READ_LAG).is_some());
    let from = record.lowered_from.as_deref().cloned().unwrap_or_else(|| revision(&before.config));
    (may_lag || revision(&group.config).is_lower_than(&from)).then_some(from)
}

pub fn restart_soak(status: &mut NodeGroupStatus) {
    if let Some(report) = &mut status.stage {
        (report.healthy_since, report.had_nodes, report.soaked) = (None, false, false);
    }
}

fn is_written(spec: &ForProvider, from: &Revision, to: &Revision) -> bool {
    if to.has_lower_version_than(from) { spec.version.is_some() } else { spec.release_version.is_some() }
}

/// A lowered version outlasts the releases that the group takes below it, and a lowered release a further step down.
fn is_over(lowered: &Lowered, from: &Revision, to: &Revision) -> bool {
    match lowered.version.as_ref().zip(to.version.as_ref()) {
        Some((left, own)) => !is_later_version(left, own),
        None => !to.has_image_of(from) && (to.line() != from.line() || !to.is_lower_than(from)),
    }
}

fn lowering(earlier: Option<Lowered>, from: &Revision, to: &Revision) -> Lowered {
    let now = match to.has_lower_version_than(from) {
        true => Lowered { version: from.version.clone(), ..Lowered::default() },
        false => Lowered { release: from.release_version.clone(), ..Lowered::default() },
    };
    let ami_type = from.ami_type.as_deref().unwrap_or_default();
    let release = match (earlier.as_ref().and_then(|it| it.release.clone()), now.release.clone()) {
        (Some(first), Some(second)) if is_later_release(ami_type, &first, &second) => Some(first),
        (_, second) => second,
    };
    let earlier = earlier.filter(|it| it.version.is_some() && (it.until.is_none() || now.version.is_none()));
    Lowered { release, ..earlier.unwrap_or(now) }
}

/// What EKS's list of a group's updates tells.
#[derive(Debug, Default, PartialEq)]
pub struct Recalled {
    pub history: Vec<Revision>,
    /// A roll went down, and no later one has undone that.
    pub lowered: Option<Lowered>,
    /// When the only roll that succeeded began. EKS does not record what the group ran until then.
    pub only_roll_at: Option<Timestamp>,
}

pub fn recall(updates: &[Update], live: &Config, now: Timestamp) -> Recalled {
    let mut rolls: Vec<&Update> = updates.iter().filter(|update| update.kind == "VersionUpdate").collect();
    rolls.sort_by_key(|roll| roll.created_at);
    let successes: Vec<&&Update> = rolls.iter().filter(|roll| roll.status == "Successful").collect();
    let mut recalled = Recalled::default();
    match successes[..] {
        [] => recalled.history.push(Revision::of(live, Outcome::Initial, now)),
        [only] => recalled.only_roll_at = only.created_at,
        _ => {}
    }
    for roll in &rolls {
        let at = roll.created_at.unwrap_or(now);
        let revision = match roll.status.as_str() {
            "Successful" if successes.last() == Some(&roll) => Revision::of(live, Outcome::Succeeded, at),
            "Successful" => Revision::of_roll(roll, live, Outcome::Succeeded, at),
            "Failed" | "Cancelled" => Revision::of_roll(roll, live, Outcome::Failed, at),
            _ => continue,
        };
        let ran = revisions::running(&recalled.history).filter(|ran| !ran.has_image_of(&revision));
        if let Some(ran) = ran.filter(|_| revision.outcome == Outcome::Succeeded) {
            recalled.lowered.take_if(|it| is_over(it, ran, &revision));
            if revision.is_lower_than(ran) {
                recalled.lowered = Some(lowering(recalled.lowered.take(), ran, &revision));
                revisions::note_rollback(&mut recalled.history, at);
            } else if let Some(lowered) = &mut recalled.lowered {
                // It has left the release that the person chose, so any newer one is welcome.
                lowered.release.clone_from(&revision.release_version);
            }
        }
        revisions::add(&mut recalled.history, revision);
    }
    recalled
}
