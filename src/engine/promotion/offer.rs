//! The release that a stage is offered for one line.

use jiff::Timestamp;

use super::failures::is_approved;
use super::{Bar, Context, MOST_NAMED, Member, bar, soak_end};
use crate::api::rollout_plan::{Delay, Line, LineStatus, Release};
use crate::api::upgrade::Activity;
use crate::model::release::{compare, fits, is_later_release};

/// Where a stage's releases come from.
enum Source<'a> {
    /// It is the first stage.
    Aws,
    /// The nearest earlier stage with the line.
    Proof(&'a str, &'a [Release]),
    /// An earlier stage may have the line, in a group that has not reported.
    Unknown(&'a str),
    /// No earlier stage has the line.
    Nobody,
}

impl Context<'_> {
    pub(super) fn choose_offer(&self, status: &mut LineStatus, followers: &[&Member]) {
        let line = status.line.clone();
        let dated = |release: &String| Release {
            release: release.clone(),
            since: self.known_since(status, followers, release),
        };
        let is_begun = |release: &String| self.is_begun(status, followers, release);
        let begun = status.offered.as_ref().map(|it| &it.release).or_else(|| self.last_roll(&line, followers));
        let begun = begun.filter(|release| is_begun(release)).map(dated);
        // A proof stays true when the stage that gave it moves on to another version.
        let earlier = status.offered.iter().chain(&status.stopped).filter(|_| status.was_proven).cloned();
        let approved = self.stage.approved.iter().flatten().filter(|it| fits(&line.ami_type, &line.version, it));

        let source = self.source(&line);
        let mut releases: Vec<Release> = match source {
            Source::Aws => {
                let recommended = recommended(&line, followers);
                // AWS goes back to an older release when it withdraws one.
                let is_withdrawn = |it: &Release| {
                    recommended.is_some_and(|aws| is_later_release(&line.ami_type, &it.release, &aws.release))
                };
                let own = begun.iter().chain(&status.proven).filter(|it| !is_withdrawn(it));
                recommended.into_iter().chain(own).cloned().chain(approved.map(dated)).collect()
            }
            Source::Proof(_, proven) => proven.to_vec(),
            Source::Unknown(_) => status.offered.iter().chain(&status.stopped).cloned().collect(),
            Source::Nobody => earlier.clone().chain(approved.map(dated)).collect(),
        };
        releases.sort_by(|a, b| compare(&line.ami_type, &b.release, &a.release));

        let bar = |it: &Release| bar(self.spec, self.failures, self.index, &line, &it.release);
        let open = || releases.iter().filter(|it| bar(it).is_none());
        let offered =
            open().find(|it| begun.as_ref().is_some_and(|begun| begun.release == it.release)).or(open().next());
        let has_failed_here = |it: &&Release| {
            bar(it) == Some(Bar::Failed(&self.stage.name))
                && is_approved(self.spec, self.index, &it.release)
                && offered.is_none_or(|offered| is_later_release(&line.ami_type, &it.release, &offered.release))
        };
        let (after, was_proven) = match source {
            Source::Aws => (None, false),
            Source::Proof(stage, _) => (Some(stage), true),
            Source::Unknown(stage) => (Some(stage), status.was_proven),
            Source::Nobody => (None, earlier.clone().any(|it| offered.is_none_or(|offered| *offered == it))),
        };
        let stopped = releases.iter().find(has_failed_here).cloned();
        (status.after, status.was_proven) = (after.map(Into::into), was_proven);
        (status.offered, status.stopped) = (offered.cloned(), stopped);
    }

    fn source(&self, line: &Line) -> Source<'_> {
        let nearest = self.earlier.iter().rev().find_map(|(stage, has_unreported)| match stage.line(line) {
            Some(status) => Some(Source::Proof(&stage.name, &status.proven)),
            None => has_unreported.then_some(Source::Unknown(&stage.name)),
        });
        nearest.unwrap_or(if self.index == 0 { Source::Aws } else { Source::Nobody })
    }

    /// The stage has rolled to the release and may yet prove it, so it takes no newer one meanwhile.
    fn is_begun(&self, status: &LineStatus, followers: &[&Member], release: &String) -> bool {
        let line = &status.line;
        let runs_it = |member: &&Member| member.release_on(line) == Some(release);
        let has_rolled =
            |member: &&Member| runs_it(member) && member.runs.as_ref().is_some_and(|it| it.rolled_at.is_some());
        let is_rolling = |member: &&Member| member.moves_on(line) && member.activity() == Some(Activity::Rolling);
        let may_prove = |member: &&Member| {
            let is_empty = member.report.as_ref().is_some_and(|it| it.healthy_since.is_some() && !it.had_nodes);
            if runs_it(member) { !is_empty } else { member.moves_on(line) }
        };
        let is_new =
            status.proven.first().is_none_or(|proven| is_later_release(&line.ami_type, release, &proven.release));
        // The group that has rolled to it may be the one that has lost its status.
        let is_unsure = status.offered.is_some() && self.members.iter().any(|member| member.is_unheard);
        let has_begun = followers.iter().any(|it| has_rolled(it) || is_rolling(it)) && followers.iter().any(may_prove);
        is_new && (has_begun || is_unsure)
    }

    /// With no offer on record: the release whose soak may have been under way.
    fn last_roll<'m>(&self, line: &Line, followers: &[&'m Member]) -> Option<&'m String> {
        let rolled = followers.iter().filter_map(|member| member.runs.as_ref().filter(|runs| runs.line == *line));
        let soaking = rolled.filter(|runs| runs.rolled_at.is_some_and(|at| soak_end(self.stage, at) > self.now));
        soaking.map(|runs| &runs.release).max_by(|a, b| compare(&line.ami_type, a, b))
    }

    pub(super) fn known_since(&self, status: &LineStatus, followers: &[&Member], release: &str) -> Timestamp {
        let earlier = self.earlier.iter().filter_map(|(stage, _)| stage.line(&status.line));
        let lines = [status].into_iter().chain(earlier);
        let known = lines.flat_map(|it| it.offered.iter().chain(&it.stopped).chain(&it.proven));
        known
            .chain(recommended(&status.line, followers))
            .find(|it| it.release == release)
            .map_or(self.now, |it| it.since)
    }
}

/// AWS publishes region by region, so the stage takes the newest that all its groups can.
fn recommended<'m>(line: &Line, followers: &[&'m Member]) -> Option<&'m Release> {
    let all = followers.iter().filter_map(|member| member.following(line)?.recommended.as_ref());
    all.min_by(|a, b| compare(&line.ami_type, &a.release, &b.release).then(b.since.cmp(&a.since)))
}

/// The groups that keep the first stage from a release which others have seen AWS recommend.
pub(super) fn laggards(line: &Line, followers: &[&Member]) -> Vec<Delay> {
    let seen = |member: &Member| Some(member.following(line)?.recommended.as_ref()?.release.clone());
    let newest = followers.iter().filter_map(|member| seen(member)).max_by(|a, b| compare(&line.ami_type, a, b));
    let Some(newest) = newest else { return Vec::new() };
    let reason = format!("has yet to find {newest} recommended and old enough; see its status");
    let lagging = followers.iter().filter(|member| seen(member).is_some_and(|own| own != newest));
    lagging.map(|member| Delay { group: member.name.clone(), reason: reason.clone() }).take(MOST_NAMED).collect()
}
