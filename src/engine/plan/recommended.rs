//! The release that AWS recommends: when it is old enough to take, and what to do where EKS does not have it.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::Question;
use super::facts::{Flow, answer};
use super::planner::Planner;
use super::target::Target;
use crate::api::Reason;
use crate::api::rollout_plan::{Line, Release};
use crate::api::upgrade::Followed;
use crate::model::Group;
use crate::model::ami::Family;
use crate::model::release::{build_date, is_later_release, recommended_release, recommended_release_parameter};

/// How many seconds a release that EKS has refused is left alone, once it has been tried without.
const AFTER_REFUSAL: i64 = 24 * 3600;
/// AWS withdraws a Windows image after four months, and it must last until a roll has ended.
const DAYS_OF_A_WINDOWS_RELEASE: i32 = 115;
const MOST_RIPENING: usize = 3;

pub struct Recommendation {
    pub newest: Release,
    /// The newest that has waited out `minReleaseAge`.
    pub ripe: Option<Release>,
}

impl<'a> Planner<'a> {
    pub fn min_release_age(&self) -> Option<&'a str> {
        self.spec.upgrade.as_ref()?.min_release_age.as_deref().filter(|_| self.spec.follows_releases())
    }

    pub fn unripe_until(&self, release: &Release) -> Flow<Option<Timestamp>> {
        self.too_young_until(release.since, "minReleaseAge", self.min_release_age())
    }

    pub fn recommendation(&mut self, line: &Line) -> Flow<Recommendation> {
        let Line { ami_type, version } = line;
        let unpublished = || {
            Reason::InvalidSpec.because(format!(
                "upgrade.release: AWS publishes no recommended release of {ami_type} for {version}; \
                 use Manual, and write forProvider.releaseVersion"
            ))
        };
        let parameter = recommended_release_parameter(ami_type, version).ok_or_else(unpublished)?;
        let published =
            answer(self.facts.releases.get(&parameter), || Question::Release { parameter: parameter.clone() })?;
        let published = published.as_ref().ok_or_else(unpublished)?;
        let release = published.value.as_deref().and_then(recommended_release).ok_or_else(unpublished)?;
        // With no date it is never old enough.
        let newest = Release { release, since: published.modified_at.unwrap_or(Timestamp::MAX) };

        let known = self.plan.memory.upgrade.ripening.iter().find(|known| known.line == *line);
        let earlier = known.and_then(|known| known.recommended.clone());
        let kept = match (self.unripe_until(&newest)?, earlier) {
            (Some(_), Some(earlier)) if self.has_waited_out(line, &earlier, &newest)? => earlier,
            _ => newest.clone(),
        };
        let remembers = self.min_release_age().is_some();
        let ripening = &mut self.plan.memory.upgrade.ripening;
        ripening.retain(|known| known.line != *line && remembers);
        ripening.extend(remembers.then(|| Followed {
            line: line.clone(),
            recommended: Some(kept.clone()),
            keeps_release: false,
        }));
        ripening.sort_by(|a, b| (&b.line.version, &b.line).cmp(&(&a.line.version, &a.line)));
        ripening.truncate(MOST_RIPENING);
        let ripe = self.unripe_until(&kept)?.is_none().then_some(kept);
        Ok(Recommendation { newest, ripe })
    }

    /// It was old enough while AWS still recommended it. One that AWS replaced sooner, or went back from, may be faulty.
    fn has_waited_out(&self, line: &Line, earlier: &Release, newest: &Release) -> Flow<bool> {
        let waited_since = self.at.time.now.duration_since(newest.since);
        let as_then =
            Release { since: earlier.since.checked_add(waited_since).unwrap_or(Timestamp::MAX), ..earlier.clone() };
        Ok(is_later_release(&line.ami_type, &newest.release, &earlier.release)
            && self.unripe_until(&as_then)?.is_none())
    }

    /// `release: Latest`, outside a plan.
    pub fn follow_release(&mut self, group: &Group, line: &Line, target: &mut Target) -> Flow {
        let Recommendation { newest, ripe } = self.recommendation(line)?;
        let present = target.release.clone();
        let is_news =
            |it: &Release| present.as_ref().is_none_or(|own| is_later_release(&line.ami_type, &it.release, own));
        if !is_news(&newest) {
            return Ok(());
        }
        let Some(ripe) = ripe.filter(is_news) else {
            let until = self.unripe_until(&newest)?;
            self.policy_goes_on_at(until);
            let wait = waits_for_age(&newest, until);
            if target.by_policy {
                return Err(Reason::WaitingForWindow.because(format!("version {} waits: {wait}", line.version)).into());
            }
            self.note(wait);
            return Ok(());
        };
        if present.is_some() && self.was_lowered_from_release(group, &ripe.release)? {
            return Ok(());
        }
        if let Some(refused) = self.plan.memory.upgrade.refused.clone().filter(|it| it.release == ripe.release) {
            // With no release EKS takes its newest, which must not be younger than the one that has waited.
            let has_tried = refused.tried_without || ripe != newest || (present.is_some() && self.has_newest(&ripe)?);
            self.plan.memory.upgrade.refused.iter_mut().for_each(|refused| refused.tried_without = has_tried);
            target.omits_release = !has_tried || (present.is_none() && ripe == newest);
            let until = self.at.time.pause_until(refused.at, AFTER_REFUSAL).filter(|_| has_tried && present.is_some());
            if let Some(until) = until {
                self.policy_goes_on_at(Some(until));
                self.note(format!("EKS has refused the release {}, which is tried again at {until:.0}", ripe.release));
                return Ok(());
            }
        }
        target.by_policy |= present.is_some();
        target.release = Some(ripe.release);
        Ok(())
    }

    /// The group was made or rolled since the release was published, so another roll would bring nothing newer.
    /// EKS's own record says so, which outlasts status.
    fn has_newest(&self, release: &Release) -> Flow<bool> {
        let rolls = self.history()?.iter().filter(|it| it.kind == "VersionUpdate" && it.status == "Successful");
        let successor = self.at.successor.and_then(|successor| successor.created_at);
        Ok(rolls.map(|roll| roll.created_at).chain([successor]).any(|at| at > Some(release.since)))
    }

    /// For the release that a group runs and would keep.
    pub fn is_withdrawn(&self, line: &Line, release: &str) -> bool {
        let today = TimeZone::UTC.to_datetime(self.at.time.now).date();
        let last_day = build_date(release).and_then(|built| built.checked_add(DAYS_OF_A_WINDOWS_RELEASE.days()).ok());
        let was_refused = self.plan.memory.upgrade.refused.as_ref().is_some_and(|it| it.release == release);
        matches!(Family::of(&line.ami_type), Some(Family::Windows { .. }))
            && (was_refused || last_day.is_some_and(|last_day| last_day < today))
    }
}

pub fn waits_for_age(release: &Release, until: Option<Timestamp>) -> String {
    let until = until.map(|until| format!(", until {until:.0}")).unwrap_or_default();
    format!("the release {} waits for upgrade.minReleaseAge{until}", release.release)
}
