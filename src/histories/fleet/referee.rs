//! Judges each roll, create and delete of the controller, by the specs as they are stored and by the evidence.

use paddock_dev::json::Lenient;
use paddock_dev::sim::Call;
use serde_json::Value;

use super::evidence::Roll;
use super::group::{Group, Name, version_of};
use super::world::State;
use crate::histories::referee::{Ruling, require};

impl State {
    /// Called before the write is served.
    pub fn judge_write(&self, name: Name, call: &Call) -> Ruling {
        let (group, release) = (&self.groups[&name], call.request["releaseVersion"].as_str());
        let is_frozen = self.freezes.hold(Some(name.label()));
        require(!group.is_paused(), "a write while paused")?;
        match call.operation.as_str() {
            "DeleteNodegroup" => {
                require(group.is_deleted() || group.in_eks().len() > 1, "the only group was deleted")?;
                require(!is_frozen, "a delete under a freeze")
            }
            "CreateNodegroup" if group.running().is_some() => {
                require(!is_frozen, "a replacement began under a freeze")?;
                self.judge_place(group)?;
                self.judge_change(group, release.ok_or("a successor with no release")?)
            }
            "CreateNodegroup" => {
                require(self.stage_of(name).is_some(), "a group was made with no plan")?;
                match group.pin() {
                    Some(pin) => require(release == Some(pin), "a group was made with another release than is written"),
                    None => self.judge_release(name, release.ok_or("a group was made with no release")?),
                }
            }
            "UpdateNodegroupVersion" => {
                let release = release.ok_or("a roll with no release")?;
                require(!is_frozen, "a roll under a freeze")?;
                self.judge_place(group)?;
                self.judge_change(group, release)
            }
            _ => Ok(()),
        }
    }

    pub fn took_effect(&mut self, name: Name, call: &Call) {
        let group = self.groups.get_mut(&name).unwrap();
        if let ("UpdateNodegroupVersion", Some(from)) = (call.operation.as_str(), group.release()) {
            let (to, template): (String, _) =
                (call.request["releaseVersion"].text().into(), group.written_template().clone());
            let template = group.lacks_its_template().then_some(template);
            group.record.roll = Some(Roll { from, to, is_ours: true, template, has_ended: false });
            self.report.count(["rolls in dev", "rolls in staging", "rolls in prod"][name.stage().unwrap_or(0)]);
        }
    }

    /// The spec of the group's stage, while there is a plan.
    fn stage_of(&self, name: Name) -> Option<&Value> {
        Some(&self.plan.object()?["spec"]["stages"][name.stage()?])
    }

    /// Of the release that a roll or a successor brings.
    fn judge_change(&self, group: &Group, release: &str) -> Ruling {
        let Some(present) = group.release() else { return Ok(()) };
        if release == present {
            return require(group.lacks_its_template() || group.lacks_its_type(), "a roll that changes nothing");
        }
        if let Some(pin) = group.pin() {
            return require(release == pin, "a roll to another release than is written");
        }
        require(*release > *present, "a policy lowered a group")?;
        let moves = version_of(release) != version_of(&present);
        require(moves || group.follows_releases(), "a roll of a group that follows no releases")?;
        let is_undone = |left: &str| version_of(left) == version_of(release) && (moves || release <= left);
        require(
            !group.record.lowered_from.as_deref().is_some_and(is_undone),
            "a policy raised what a person had lowered",
        )?;
        self.judge_release(group.name, release)
    }

    /// Of a release that a policy has chosen.
    fn judge_release(&self, name: Name, release: &str) -> Ruling {
        let (stage, index) = self.stage_of(name).zip(name.stage()).ok_or("a policy rolled with no plan")?;
        let blocked = self.plan.latest()["spec"]["blockedReleases"].texts();
        require(!blocked.contains(&release), "a policy took a blocked release")?;
        let is_approved = stage["approved"].texts().contains(&release);
        require(is_approved || stage["requireApproval"] != true, "a policy took a release that is not approved")?;

        let evidence = &self.evidence;
        let needs_no_proof = index == 0 || (is_approved && !evidence.lines_before[index].contains(version_of(release)));
        require(needs_no_proof || evidence.promoted[index].contains(release), "a policy took an unproven release")?;

        let failures = || evidence.failures.iter().filter(|failure| failure.release == release);
        let is_own_retry = failures().any(|failure| failure.group == name);
        let is_stopped = failures().any(|failure| {
            let stops = |stage: usize| stage < index || (stage == index && !is_own_retry);
            failure.counts && failure.group.stage().is_some_and(stops)
        });
        require(!is_stopped, "a release that had failed reached another group")
    }

    fn judge_place(&self, group: &Group) -> Ruling {
        let limit = self.stage_of(group.name).and_then(|stage| stage["maxConcurrent"].as_u64());
        let Some(limit) = limit.map(|limit| limit as usize) else { return Ok(()) };
        let is_peer = |it: &&Group| it.name != group.name && it.name.stage() == group.name.stage() && !it.is_deleted();
        let peers = || self.groups.values().filter(is_peer);
        let is = |it: &Group, status: &str| it.own_roll().as_deref() == Some(status);
        let rolling = peers().filter(|it| is(it, "InProgress") || it.in_eks().len() > 1).count();
        require(rolling < limit, "more groups rolled at once than maxConcurrent")?;

        let is_still_written = |it: &Group| {
            it.record
                .roll
                .as_ref()
                .is_some_and(|roll| roll.template.as_ref() == Some(it.written_template()) && !it.lacks_its_type())
        };
        let failed = peers().filter(|it| is(it, "Failed") && is_still_written(it) && it.in_eks().len() == 1).count();
        require(is(group, "Failed") || rolling + failed < limit, "a written change that had failed lost its place")
    }
}
