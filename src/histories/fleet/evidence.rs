//! What the groups have really run, and so which releases each stage has proven and which have failed in it.
//!
//! Good news counts as soon as it is true. Bad news counts once the controller has had its chance to learn it: a pass of
//! the group that nothing disturbed, and then a round of the plan's server.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use paddock_dev::json::Lenient;
use paddock_dev::sim::Change;

use super::group::{Group, Name, STAGES, id, version_of};
use super::world::State;

/// Of one group.
#[derive(Default)]
pub struct Record {
    /// The release, and since when it has been run with no pass finding the group degraded.
    runs: Option<(String, Timestamp)>,
    /// What it ran until its last roll to another release.
    pub ran_before: Option<String>,
    /// For how many seconds at most it has run each release in that way.
    longest: BTreeMap<String, u64>,
    had_nodes: BTreeSet<String>,
    /// At its last undisturbed pass: the release, and whether the spec followed releases.
    seen: Option<(String, bool)>,
    /// What a person has rolled it back from, and no policy may bring again.
    pub lowered_from: Option<String>,
    /// Something since the last undisturbed pass lets a policy do so after all.
    is_excused: bool,
    pub has_lowered_version: bool,
    /// The last that was started.
    pub roll: Option<Roll>,
}

pub struct Roll {
    pub from: String,
    pub to: String,
    /// The controller sent it.
    pub is_ours: bool,
    /// The launch template version that it brings, if that is new.
    pub template: Option<serde_json::Value>,
    pub has_ended: bool,
}

pub struct Failure {
    pub group: Name,
    pub release: String,
    /// The group in EKS whose list of updates shows it.
    id: String,
    /// The group has had its chance to report it, and has not lost its status since.
    is_reported: bool,
    /// The same of the plan.
    is_recorded: bool,
    /// It has been recorded, and the plan can know of it still or learn of it again.
    pub counts: bool,
}

/// A group that a proof cannot do without.
#[derive(Clone)]
pub struct Witness {
    name: Name,
    release: String,
    /// If not, it only keeps its line in the stage.
    must_run_it: bool,
}

#[derive(Default)]
pub struct Evidence {
    /// By each stage.
    proven: [BTreeSet<String>; 3],
    /// For each stage: the releases that the nearest earlier stage with their line has proven.
    pub promoted: [BTreeSet<String>; 3],
    /// For each stage: the versions that an earlier one was known to run at the server's last round.
    pub lines_before: [BTreeSet<String>; 3],
    pub failures: Vec<Failure>,
}

impl Evidence {
    pub fn plan_forgets(&mut self) {
        self.failures.iter_mut().for_each(|failure| failure.is_recorded = false);
    }

    pub fn group_forgets(&mut self, name: Name) {
        self.failures.iter_mut().filter(|it| it.group == name).for_each(|failure| failure.is_reported = false);
    }

    fn add_failure(&mut self, group: Name, id: String, release: &str) {
        if !self.failures.iter().any(|it| it.group == group && it.release == release) {
            let release = release.into();
            self.failures.push(Failure { group, release, id, is_reported: false, is_recorded: false, counts: false });
        }
    }
}

impl State {
    /// Brings every record up to now. Call it whenever time has passed.
    pub fn take_evidence(&mut self) {
        let now = self.sim.now();
        for group in self.groups.values_mut() {
            let Some(live) = group.running() else { continue };
            let (release, id) = (live["releaseVersion"].text().to_owned(), id(&live));
            let (outcome, record) = (group.own_roll(), &mut group.record);
            if record.runs.as_ref().is_none_or(|(ran, _)| *ran != release) {
                let events = self.sim.history().into_iter().filter(|event| event.group == id);
                let rolled = events.clone().rfind(|event| event.change == Change::RollSucceeded);
                let made = events.into_iter().find(|event| event.change == Change::Status("ACTIVE".into()));
                let since = rolled.or(made).map_or(now, |event| event.at);
                record.extend_run(since);
                record.ran_before = record.runs.replace((release.clone(), since)).map(|(ran, _)| ran);
                self.evidence.failures.retain(|it| it.group != group.name || it.release != release);
            }
            record.extend_run(now);
            if self.sim.nodes(&id) > 0 {
                record.had_nodes.insert(release.clone());
            }
            let Some(roll) = record.roll.as_mut().filter(|roll| !roll.has_ended && roll.from != roll.to) else {
                continue;
            };
            let was_seen_on_it = record.seen.as_ref().is_some_and(|(seen, _)| *seen == roll.from);
            if outcome.as_deref() == Some("Failed") {
                roll.has_ended = true;
                self.report.count("failed rolls of a release");
                self.evidence.add_failure(group.name, id, &roll.to);
            } else if !roll.is_ours && release == roll.to && was_seen_on_it {
                roll.has_ended = true;
                record.lowered_from = Some(roll.from.clone()).filter(|_| !record.is_excused);
                self.evidence.add_failure(group.name, id, &roll.from);
            }
        }
    }

    /// After a pass that nothing disturbed.
    pub fn note_look(&mut self, name: Name) {
        let (now, group) = (self.sim.now(), self.groups.get_mut(&name).unwrap());
        let Some(live) = group.running().filter(|_| !group.is_paused() && !group.is_deleted()) else { return };
        group.record.seen = Some((live["releaseVersion"].text().into(), group.follows_releases()));
        group.record.is_excused = false;
        if !live["health"]["issues"].items().is_empty() {
            group.record.runs.iter_mut().for_each(|(_, since)| *since = now);
        }
        self.evidence.failures.iter_mut().filter(|it| it.id == id(&live)).for_each(|it| it.is_reported = true);
    }

    pub fn witnesses(&self) -> Vec<Witness> {
        let witness = |group: &Group| {
            let ((seen, followed), release) = (group.record.seen.as_ref()?, group.release()?);
            let stays = version_of(seen) == version_of(&release) && version_of(seen) == group.cluster_version();
            let must_run_it = *followed && group.follows_releases() && !group.is_paused();
            (stays && !group.is_deleted()).then_some(Witness { name: group.name, release, must_run_it })
        };
        self.groups.values().filter_map(witness).collect()
    }

    /// At a round of the plan's server, with the witnesses of the moment at which it last heard of the groups.
    pub fn note_proofs(&mut self, witnesses: &[Witness]) {
        let has_line = |stage: usize, version: &str| {
            witnesses.iter().any(|it| it.name.stage() == Some(stage) && version_of(&it.release) == version)
        };
        for stage in 0..STAGES.len() {
            let records = self.groups.values().filter(|it| it.name.stage() == Some(stage)).map(|it| &it.record);
            let with_nodes = records.flat_map(|record| record.had_nodes.iter().map(move |release| (record, release)));
            let soak = self.soak(stage);
            let has_soaked = |record: &Record, release: &String| record.longest.get(release) >= Some(&soak);
            for (_, release) in with_nodes.filter(|(record, release)| has_soaked(record, release)) {
                // A group that has a newer release will never run this one.
                let is_needed = |it: &&Witness| {
                    let is_of_line = it.name.stage() == Some(stage) && version_of(&it.release) == version_of(release);
                    is_of_line && it.must_run_it && it.release <= *release
                };
                if witnesses.iter().filter(is_needed).all(|it| has_soaked(&self.groups[&it.name].record, release)) {
                    self.evidence.proven[stage].insert(release.clone());
                }
            }
            let evidence = &mut self.evidence;
            for earlier in 0..stage {
                let is_nearest = |it: &&String| !(earlier + 1..stage).any(|between| has_line(between, version_of(it)));
                evidence.promoted[stage].extend(evidence.proven[earlier].iter().filter(is_nearest).cloned());
            }
            let earlier = witnesses.iter().filter(|it| it.name.stage().is_some_and(|own| own < stage));
            evidence.lines_before[stage] = earlier.map(|it| version_of(&it.release).into()).collect();
        }
    }

    /// At a round of the plan's server. It `hears` if it sees the groups as they are.
    pub fn note_failures(&mut self, hears: bool) {
        for failure in self.evidence.failures.iter_mut().filter(|failure| !failure.is_recorded) {
            let group = &self.groups[&failure.group];
            let cannot_recall = group.is_paused() || group.running().is_none_or(|live| id(&live) != failure.id);
            let is_silent = group.is_deleted() || (cannot_recall && !failure.is_reported);
            failure.is_recorded = hears && failure.is_reported && !is_silent;
            failure.counts = failure.is_recorded || (failure.counts && !is_silent);
        }
    }
}

impl Record {
    /// A person has asked for a pass or written a release, or the status of a group that may have been replaced is lost.
    pub fn excuse_raising(&mut self) {
        (self.lowered_from, self.is_excused) = (None, true);
    }

    fn extend_run(&mut self, until: Timestamp) {
        if let Some((release, since)) = &self.runs {
            let longest = self.longest.entry(release.clone()).or_default();
            *longest = until.duration_since(*since).as_secs().try_into().unwrap_or(0).max(*longest);
        }
    }
}
