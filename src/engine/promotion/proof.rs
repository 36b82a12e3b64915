//! Whether a stage has proven a release: all its following groups have run it, healthy, for the soak, one with nodes.

use jiff::Timestamp;

use super::{Bar, Context, MOST_NAMED, Member, Part, bar, soak_end};
use crate::api::rollout_plan::{Delay, Line, LineStatus, Release};
use crate::api::upgrade::Activity;
use crate::model::release::{compare, is_later_release};

const MOST_PROVEN: usize = 10;

#[derive(Debug, PartialEq)]
enum Proof {
    Delayed(Vec<Delay>),
    Soaking(Timestamp),
    Proven,
}

impl Context<'_> {
    /// Adds what has been proven, and says how the next proof stands.
    pub(super) fn note_proof(&self, status: &mut LineStatus, followers: &[&Member]) {
        (status.soaking, status.soak_until, status.delayed_by, status.delayed_by_more) = (None, None, Vec::new(), 0);
        let line = status.line.clone();
        let offered = status.offered.as_ref().map(|offered| offered.release.clone());
        let is_in_reach = |offered: &String| {
            let is_ahead = |own: &String| is_later_release(&line.ami_type, own, offered);
            followers.iter().any(|it| {
                it.release_on(&line) == Some(offered)
                    || (it.moves_on(&line) && !it.release_on(&line).is_some_and(is_ahead))
            })
        };
        // The offer comes last, so that status speaks of it.
        for release in [common_release(&line, followers), offered.filter(is_in_reach)].into_iter().flatten() {
            let is_barred =
                bar(self.spec, self.failures, self.index, &line, &release).is_some_and(|it| it != Bar::Unapproved);
            if is_barred || status.proven.iter().any(|proven| proven.release == release) {
                continue;
            }
            let (until, mut delays) = match self.proof(&line, &release, followers) {
                Proof::Proven => {
                    status.proven.push(Release { since: self.known_since(status, followers, &release), release });
                    status.proven.sort_by(|a, b| compare(&line.ami_type, &b.release, &a.release));
                    status.proven.truncate(MOST_PROVEN);
                    continue;
                }
                Proof::Soaking(until) => (Some(until), Vec::new()),
                Proof::Delayed(delays) => (None, delays),
            };
            status.delayed_by_more = delays.len().saturating_sub(MOST_NAMED) as u32;
            delays.truncate(MOST_NAMED);
            (status.soaking, status.soak_until, status.delayed_by) = (Some(release), until, delays);
        }
    }

    fn proof(&self, line: &Line, release: &String, followers: &[&Member]) -> Proof {
        // A group that keeps another release, or has a newer one, will never run this one.
        let can_run_it = |member: &&Member| {
            member.release_on(line).is_none_or(|own| {
                own == release || (member.moves_on(line) && !is_later_release(&line.ami_type, own, release))
            })
        };
        let witnesses: Vec<&Member> = followers.iter().copied().filter(can_run_it).collect();
        let unreported = self.members.iter().filter(|it| it.is_unreported() && it.part == Part::Counts);
        let delay = |member: &Member, reason: &str| Delay { group: member.name.clone(), reason: reason.into() };
        let lacks = witnesses.iter().chain(unreported).filter_map(|it| Some(delay(it, self.lack(it, line, release)?)));
        let mut delays: Vec<Delay> = lacks.collect();
        let reports = || witnesses.iter().flat_map(|member| &member.report);
        if delays.is_empty() && !reports().any(|report| report.had_nodes) {
            delays.extend(witnesses.iter().map(|member| delay(member, "has had no nodes, and nor has any other")));
        }
        let Some(since) = reports().filter_map(|it| it.healthy_since).max().filter(|_| delays.is_empty()) else {
            return Proof::Delayed(delays);
        };
        let until = soak_end(self.stage, since);
        let unconfirmed = witnesses.iter().filter(|member| !member.report.as_ref().is_some_and(|it| it.soaked));
        let delays: Vec<Delay> = unconfirmed.map(|it| delay(it, "has not been seen since its soak ended")).collect();
        match (until > self.now, delays.is_empty()) {
            (true, _) => Proof::Soaking(until),
            (false, true) => Proof::Proven,
            (false, false) => Proof::Delayed(delays),
        }
    }

    fn lack(&self, member: &Member, line: &Line, release: &String) -> Option<&'static str> {
        let Some(report) = member.report.as_ref().filter(|it| !it.stale && it.name.as_ref() == Some(&self.stage.name))
        else {
            return Some("has not reported; see its status");
        };
        match report.activity {
            Some(Activity::Failed) => Some("has a roll that failed"),
            Some(Activity::Rolling) => Some("is rolling"),
            None if member.release_on(line) != Some(release) => Some("does not run it yet"),
            None => report.healthy_since.is_none().then_some("is not healthy"),
        }
    }
}

/// The release that all the groups which follow releases run. Where none does, the newest that one of the others keeps.
fn common_release(line: &Line, followers: &[&Member]) -> Option<String> {
    let mut moving = followers.iter().filter(|member| member.moves_on(line)).map(|member| member.release_on(line));
    match moving.next() {
        Some(first) => first.filter(|_| moving.all(|other| other == first)).cloned(),
        None => {
            followers.iter().filter_map(|it| it.release_on(line)).max_by(|a, b| compare(&line.ami_type, a, b)).cloned()
        }
    }
}
