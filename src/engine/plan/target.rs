//! The Kubernetes version and the release that a group should run: written, set by a policy, or as they are.

use jiff::Timestamp;

use super::facts::Flow;
use super::planner::Planner;
use crate::api::rollout_plan::Line;
use crate::api::upgrade::{Followed, SeenVersion};
use crate::api::{Hold, Reason};
use crate::model::ami::Family;
use crate::model::release::{is_later_version, version_of};
use crate::model::window::parse_duration;
use crate::model::{Config, Group};

#[derive(Default)]
pub struct Target {
    pub version: Option<String>,
    /// `None` leaves it to EKS, which takes the newest.
    pub release: Option<String>,
    /// EKS does not have that release, so the request names none.
    pub omits_release: bool,
    /// A policy has moved one of them.
    pub by_policy: bool,
}

/// What this pass has found out about the upgrade policies.
#[derive(Debug, Default)]
pub struct Policies {
    /// For the RolloutPlan. `None` until the policies have been looked at.
    pub follows: Option<Vec<Followed>>,
    /// The plan has not said what it offers, so a roll may be wanted that is not planned.
    pub is_unsure: bool,
    /// What they wait for. It is reported after all else, since the group has what was written.
    pub waits: Vec<Hold>,
    pub next_at: Option<Timestamp>,
}

impl Planner<'_> {
    /// For `group` itself, or for a successor with another `ami_type`.
    pub fn target(&mut self, group: &Group, ami_type: Option<&str>) -> Flow<Target> {
        let live = &group.config;
        self.policies.follows.get_or_insert_default();
        let written = self.desired.config.version.clone();
        if written.is_none()
            && self.spec.follows_cluster()
            && let Some(next) = self.part(|planner| planner.next_version(group, ami_type))?.flatten()
            && let Some(target) = self.part(|planner| planner.follow_cluster(group, ami_type, next))?.flatten()
        {
            return Ok(target);
        }
        self.stay_on(group, ami_type, written.or_else(|| live.version.clone()))
    }

    /// The control plane's version, if it is newer and the group may go to it.
    fn next_version(&mut self, group: &Group, ami_type: Option<&str>) -> Flow<Option<String>> {
        let (cluster, now) = (self.cluster()?.version.as_ref(), self.at.time.now);
        let memory = &mut self.plan.memory.upgrade;
        memory.end_lowering(cluster, now);
        let next = cluster.filter(|it| group.config.version.as_ref().is_some_and(|live| is_later_version(it, live)));
        memory.cluster.take_if(|seen| Some(&seen.version) != next);
        let Some(next) = next else { return Ok(None) };
        let since = memory.cluster.get_or_insert_with(|| SeenVersion { version: next.clone(), since: now }).since;
        if self.was_lowered_from_version(group, next)? {
            return Ok(None);
        }
        let min_age = self.spec.upgrade.as_ref().and_then(|upgrade| upgrade.min_version_age.as_deref());
        if let Some(until) = self.too_young_until(since, "minVersionAge", min_age)? {
            let message = format!("version {next} waits for upgrade.minVersionAge, until {until:.0}");
            self.policy_waits(Reason::WaitingForWindow.because(message), Some(until));
            // Later stages must not pass this one over meanwhile.
            if let Some(line) = line(ami_type, Some(next)).filter(|_| self.is_in_plan()) {
                self.join(&line, false)?;
            }
            return Ok(None);
        }
        Ok(Some(next.clone()))
    }

    /// `None` while the group is to stay on its version.
    fn follow_cluster(&mut self, group: &Group, ami_type: Option<&str>, version: String) -> Flow<Option<Target>> {
        let pinned = self.desired.config.release_version.clone();
        pinned.iter().try_for_each(|release| self.check_pin(release, &version))?;
        let mut target =
            Target { version: Some(version.clone()), release: pinned.clone(), by_policy: true, omits_release: false };
        let Some(line) = line(ami_type, Some(&version)) else { return Ok(Some(target)) };
        if self.is_in_plan() {
            let Some(offered) = self.take_offer(&line, None)? else { return Ok(None) };
            target.release = pinned.or(Some(offered));
        } else if pinned.is_none() && self.spec.follows_releases() {
            let is_settled = self.part(|planner| planner.follow_release(group, &line, &mut target))?.is_some();
            if !is_settled && self.min_release_age().is_some() {
                // Following the cluster now would take a release whose age nobody has checked.
                let Config { version, release_version: release, .. } = group.config.clone();
                return Ok(Some(Target { version, release, ..Target::default() }));
            }
        }
        Ok(Some(target))
    }

    /// With a version that no policy moves.
    fn stay_on(&mut self, group: &Group, ami_type: Option<&str>, version: Option<String>) -> Flow<Target> {
        let (live, pinned) = (&group.config, self.desired.config.release_version.clone());
        let release_can_stay = version == live.version && ami_type == live.ami_type.as_deref();
        let present = live.release_version.clone().filter(|_| release_can_stay);
        if let Some((release, version)) = pinned.as_ref().filter(|_| pinned != present).zip(version.as_ref()) {
            self.check_pin(release, version)?;
        }
        let line = line(ami_type, version.as_ref());
        let mut target = Target { version, release: pinned.clone().or(present.clone()), ..Target::default() };
        let Some(line) = line else { return Ok(target) };
        match (pinned.is_none() && self.spec.follows_releases(), self.is_in_plan(), &present) {
            (true, false, _) => drop(self.part(|planner| planner.follow_release(group, &line, &mut target))?),
            (true, true, None) => target.release = Some(self.release_for_written(&line)?),
            (true, true, Some(present)) => {
                let offered = self.part(|planner| planner.take_offer(&line, Some(present)))?.flatten();
                if let Some(offered) = offered
                    && !self.was_lowered_from_release(group, &offered)?
                {
                    (target.release, target.by_policy) = (Some(offered), true);
                }
                return Ok(target);
            }
            (false, true, Some(_)) if self.spec.follows_cluster() && self.desired.config.version.is_none() => {
                self.follow(Followed { line: line.clone(), keeps_release: true, recommended: None });
            }
            (false, ..) => {}
        }
        if pinned.is_none() && target.release == present {
            target.omits_release = present.is_some_and(|release| self.is_withdrawn(&line, &release));
        }
        Ok(target)
    }

    /// Holds where EKS is sure to refuse a written release for this version.
    pub fn check_pin(&self, release: &str, version: &str) -> Flow {
        let Some(own) = version_of(release).filter(|own| *own != version) else { return Ok(()) };
        let follows = self.spec.follows_cluster() && self.desired.config.version.is_none();
        let pin = format!("forProvider.releaseVersion {release} is for Kubernetes {own}");
        Err(match (follows, is_later_version(own, version)) {
            (true, true) => Reason::WaitingForCluster.because(format!("{pin}, and waits until the group can follow")),
            (true, false) => Reason::InvalidSpec.because(format!(
                "{pin}, so the group cannot follow its cluster to {version}: write a release of {version}, or take it out"
            )),
            (false, _) => Reason::InvalidSpec.because(format!(
                "{pin}, and the group is to run {version}: write a release of {version}, or forProvider.version: \"{own}\""
            )),
        }
        .into())
    }

    /// When something that dates from `since` has the age that a field of `upgrade` asks for, while that lies ahead.
    pub fn too_young_until(&self, since: Timestamp, field: &str, age: Option<&str>) -> Flow<Option<Timestamp>> {
        let Some(age) = age else { return Ok(None) };
        let age =
            parse_duration(age).map_err(|error| Reason::InvalidSpec.because(format!("upgrade.{field}: {error}")))?;
        Ok(Some(since.checked_add(age).unwrap_or(Timestamp::MAX)).filter(|until| *until > self.at.time.now))
    }

    pub fn policy_waits(&mut self, hold: Hold, until: Option<Timestamp>) {
        self.policy_goes_on_at(until);
        if !self.policies.waits.contains(&hold) && self.may_update() {
            self.policies.waits.push(hold);
        }
    }

    pub fn policy_goes_on_at(&mut self, time: Option<Timestamp>) {
        let time = time.filter(|time| *time > self.at.time.now);
        self.wake_at(time);
        self.policies.next_at = self.policies.next_at.into_iter().chain(time).min();
    }

    /// Adds to what a group that is in sync says.
    pub fn note(&mut self, note: String) {
        if !self.plan.notes.contains(&note) {
            self.plan.notes.push(note);
        }
    }

    /// Says so where a written value leaves a policy with nothing to do.
    pub fn note_idle_policies(&mut self) {
        let written = &self.desired.config;
        let idle = [
            (self.spec.follows_cluster() && written.version.is_some(), "version: FollowCluster", "version"),
            (self.spec.follows_releases() && written.release_version.is_some(), "release: Latest", "releaseVersion"),
        ];
        for (_, policy, field) in idle.into_iter().filter(|(is_idle, ..)| *is_idle) {
            self.note(format!("upgrade.{policy} does nothing while forProvider.{field} is written"));
        }
    }

    /// Says so where the spec asks of a custom image what only its launch template can give.
    pub fn check_custom_image(&mut self, live: &Config) {
        let written = &self.desired.config;
        let asked = [
            ("forProvider.version", written.version.is_some() && written.version != live.version),
            (
                "forProvider.releaseVersion",
                written.release_version.is_some() && written.release_version != live.release_version,
            ),
            ("upgrade.version", self.spec.follows_cluster()),
            ("upgrade.release", self.spec.follows_releases()),
        ];
        for (field, _) in asked.into_iter().filter(|(_, is_asked)| *is_asked) {
            self.hold(Reason::InvalidSpec.because(custom_image_message(field)));
        }
    }

    /// What EKS would refuse of a version, said before asking it.
    pub fn check_version(&self, version: &str, ami_type: Option<&str>) -> Flow {
        if let Some(ami_type) = ami_type.filter(|ami_type| is_past_al2(ami_type, version)) {
            return Err(Reason::InvalidSpec
                .because(format!(
                    "there is no {ami_type} for Kubernetes {version}, as AL2 ends at 1.32: the AMI family must change. \
                     Set forProvider.amiFamily: AL2023 in place of any amiType, with replacementPolicy: CreateBeforeDelete"
                ))
                .into());
        }
        match &self.active_cluster()?.version {
            Some(control_plane) if is_later_version(version, control_plane) => Err(Reason::WaitingForCluster
                .because(format!("version {version} waits for the control plane, which is at {control_plane}"))
                .into()),
            _ => Ok(()),
        }
    }
}

pub fn custom_image_message(field: &str) -> String {
    format!(
        "{field} cannot apply to a custom image: take it out, and use a new launch template version with the image that you want"
    )
}

fn is_past_al2(ami_type: &str, version: &str) -> bool {
    Family::of(ami_type) == Some(Family::Al2) && is_later_version(version, "1.32")
}

/// `None` where there can be no release.
pub fn line(ami_type: Option<&str>, version: Option<&String>) -> Option<Line> {
    let (ami_type, version) = ami_type.zip(version).filter(|(ami_type, version)| !is_past_al2(ami_type, version))?;
    Some(Line { ami_type: ami_type.into(), version: version.clone() })
}
