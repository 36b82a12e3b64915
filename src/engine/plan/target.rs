//! The Kubernetes version and the release that a group should run: written, set by a policy, or as they are.

use super::Question;
use super::facts::{Flow, answer};
use super::planner::Planner;
use crate::api::Reason;
use crate::api::node_group::{ReleasePolicy, VersionPolicy};
use crate::model::ami::Family;
use crate::model::release::{is_later_release, is_later_version, recommended_release_parameter};
use crate::model::window::parse_duration;
use crate::model::{Config, Group};

#[derive(Default)]
pub struct Target {
    pub version: Option<String>,
    /// `None` leaves it to EKS, which takes the newest.
    pub release: Option<String>,
    /// A policy has moved one of them.
    pub by_policy: bool,
}

impl Planner<'_> {
    /// For `group` itself, or for a successor with another `ami_type`.
    pub fn target(&mut self, group: &Group, ami_type: Option<&str>) -> Flow<Target> {
        let live = &group.config;
        let written = self.desired.config.clone();
        let upgrade = self.spec.upgrade.clone().unwrap_or_default();
        let mut target =
            Target { version: written.version.clone().or_else(|| live.version.clone()), ..Target::default() };
        if written.version.is_none() && upgrade.version == Some(VersionPolicy::FollowCluster) {
            let cluster = self.part(|planner| planner.cluster())?.and_then(|cluster| cluster.version.as_ref());
            if cluster.zip(live.version.as_ref()).is_some_and(|(cluster, live)| is_later_version(cluster, live)) {
                (target.version, target.by_policy) = (cluster.cloned(), true);
            }
        }
        let release_can_stay = target.version == live.version && ami_type == live.ami_type.as_deref();
        target.release =
            written.release_version.clone().or_else(|| live.release_version.clone().filter(|_| release_can_stay));
        if written.release_version.is_none()
            && upgrade.release == Some(ReleasePolicy::Latest)
            && let (Some(ami_type), Some(version)) = (ami_type, target.version.clone())
            && !is_past_al2(ami_type, &version)
        {
            let min_age = upgrade.min_release_age.as_deref();
            let followed = self.part(|planner| planner.follow_release(ami_type, &version, min_age, &mut target))?;
            if followed.is_none() && target.by_policy && min_age.is_some() {
                // Following the cluster now would take a release whose age nobody has checked.
                return Ok(Target {
                    version: live.version.clone(),
                    release: live.release_version.clone(),
                    by_policy: false,
                });
            }
        }
        Ok(target)
    }

    fn follow_release(&mut self, ami_type: &str, version: &str, min_age: Option<&str>, target: &mut Target) -> Flow {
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
        let release = published.value.as_ref().ok_or_else(unpublished)?;
        if target.release.as_ref().is_some_and(|present| !is_later_release(ami_type, release, present)) {
            return Ok(());
        }
        if let Some(min_age) = min_age {
            let invalid = |error| Reason::InvalidSpec.because(format!("upgrade.minReleaseAge: {error}"));
            let min_age = parse_duration(min_age).map_err(invalid)?;
            let ripe_at = published.modified_at.and_then(|modified| modified.checked_add(min_age).ok());
            if ripe_at.is_none_or(|ripe_at| ripe_at > self.at.time.now) {
                self.wake_at(ripe_at);
                if !target.by_policy {
                    return Ok(());
                }
                let message =
                    format!("version {version} waits until its release {release} is as old as upgrade.minReleaseAge");
                return Err(Reason::WaitingForWindow.because(message).into());
            }
        }
        target.by_policy |= target.release.is_some();
        target.release = Some(release.clone());
        Ok(())
    }

    /// Says so where the spec asks of a custom image what only its launch template can give.
    pub fn check_custom_image(&mut self, live: &Config) {
        let (written, upgrade) = (&self.desired.config, self.spec.upgrade.clone().unwrap_or_default());
        let asked = [
            ("forProvider.version", written.version.is_some() && written.version != live.version),
            (
                "forProvider.releaseVersion",
                written.release_version.is_some() && written.release_version != live.release_version,
            ),
            ("upgrade.version", upgrade.version == Some(VersionPolicy::FollowCluster)),
            ("upgrade.release", upgrade.release == Some(ReleasePolicy::Latest)),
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
