//! Carries out the steps of a fleet's history. One that makes no sense just then does nothing.

use std::time::Duration;

use jiff::Timestamp;
use paddock_dev::json::{Doc, Lenient};
use paddock_dev::sim::{Failure, Phase};
use serde_json::{Value, json};

use super::evidence::Roll;
use super::group::{Group, Name, VERSIONS, id, release, version_of};
use super::steps::Step;
use super::world::{POLL, State, World};
use crate::api::annotation;
use crate::histories::referee::require;
use crate::histories::wish::{OWNER_TAG, THEIRS};

impl World {
    pub async fn carry_out(&mut self, step: Step) {
        self.state.lock().note(format_args!("{step:?}"));
        let after = |seconds| self.sim.now() + Duration::from_secs(seconds);
        match step {
            Step::Run(rounds) => {
                for _ in 0..rounds {
                    self.round(Timestamp::MAX).await;
                }
            }
            Step::RunFor(seconds) => {
                let end = after(seconds);
                while self.round(end).await {}
                self.wait_until(end).await;
            }
            Step::Wait(seconds) => self.wait_until(after(seconds)).await,
            Step::Restart => self.controller = None,
            _ => self.state.lock().take(step),
        }
    }
}

impl State {
    fn take(&mut self, step: Step) {
        use Step::*;
        match step {
            Publish => self.publish(),
            UpgradeCluster(name) => self.upgrade_clusters(|it| it == name),
            UpgradeClusters(stage) => self.upgrade_clusters(|it| it.stage() == Some(stage)),
            Found(name) | Apply(name) if self.groups.contains_key(&name) => {}
            Found(name) | Apply(name) => {
                if matches!(step, Found(_)) {
                    self.add_to_eks(name);
                }
                self.groups.insert(name, Group::new(name, &self.sim));
            }
            WriteTemplate(stage) => {
                let version = self.sim.add_template_version(THEIRS, "KeyName: later").to_string();
                let patch = json!({"spec": {"forProvider": {"launchTemplate": {"version": version}}}});
                let groups = self.groups.values_mut().filter(|group| group.name.stage() == Some(stage));
                groups.for_each(|group| group.kubernetes.patch(&patch));
                self.wake(0, |name| name.stage() == Some(stage));
            }
            BackUp => {
                self.backup = self.plan.latest()["status"].clone();
                self.groups.values_mut().for_each(|it| it.backup = it.kubernetes.latest()["status"].clone());
            }
            Freeze(freezing) => {
                self.freezes.take(freezing, self.sim.now());
                self.wake(POLL, |_| true);
            }
            ServerDown(rounds) => self.server.down_for = rounds,
            ServerLags(rounds) => self.server.lags_for = rounds,
            WatchLags(rounds) => self.stale_plan = (rounds, self.stored_plan()),
            Trap(skip, mishap) => self.wire.trap = Some((skip, mishap)),
            Fail(name, _) | Degrade(name, _) | Autoscale(name, _) | Lower(name) | HasMovedOn(name) => {
                self.take_in_eks(name, step);
            }
            Delete(name)
            | Pause(name, _)
            | Request(name)
            | Pin(name)
            | Manual(name)
            | Replace(name)
            | Follow(name)
            | LoseStatus(name)
            | RestoreStatus(name)
            | StaleObject(name, _) => self.take_on_object(name, step),
            _ => self.take_on_plan(step),
        }
        self.take_evidence();
    }

    pub fn publish(&mut self) {
        for version in VERSIONS {
            self.sim.recommend("AL2023_x86_64_STANDARD", version, &release(version, self.published), Duration::ZERO);
        }
        self.published += 1;
        self.poll_after_lookups(|name| name.stage() == Some(0));
    }

    fn upgrade_clusters(&mut self, is_meant: impl Fn(Name) -> bool + Copy) {
        for name in Name::ALL.into_iter().filter(|name| is_meant(*name)) {
            self.sim.patch_cluster(name.text(), json!({"version": VERSIONS[1]}));
        }
        self.poll_after_lookups(is_meant);
    }

    /// A pass that comes sooner may be given a shared lookup from before.
    fn poll_after_lookups(&mut self, is_meant: impl Fn(Name) -> bool) {
        let time = self.sim.now() + Duration::from_secs(POLL);
        self.polls.extend(Name::ALL.into_iter().filter(|name| is_meant(*name)).map(|name| (time, name)));
    }

    fn add_to_eks(&self, name: Name) {
        let version = self.sim.cluster(name.text())["version"].clone();
        let request = json!({
            "releaseVersion": release(version.text(), 0),
            "scalingConfig": {"minSize": 0, "maxSize": 4, "desiredSize": 2},
            "instanceTypes": ["t3.small"],
            "launchTemplate": {"name": THEIRS, "version": "1"},
            "tags": {OWNER_TAG: format!("test/{}/{}", name.namespace(), name.text())},
        });
        self.sim.add_group(&format!("{0}:{0}", name.text()), request);
    }

    fn take_in_eks(&mut self, name: Name, step: Step) {
        let Some((live, group)) = self.groups.get_mut(&name).and_then(|it| Some((it.running()?, it))) else { return };
        let (sim, id, present) = (&self.sim, id(&live), live["releaseVersion"].text().to_owned());
        match step {
            Step::Fail(_, times) => {
                return sim.fail(Failure::new(Phase::Roll, "NodeCreationFailure").group(&id).times(times));
            }
            Step::Degrade(_, degraded) => {
                sim.set_issues(&id, if degraded { &["AsgInstanceLaunchFailures"] } else { &[] })
            }
            Step::Autoscale(_, size) => sim.autoscale(&id, size),
            Step::Lower(_) => {
                let Some(to) = group.record.ran_before.clone().filter(|before| *before < present) else { return };
                if sim.start_roll(&id, json!({"version": version_of(&to), "releaseVersion": to})).is_ok() {
                    group.record.has_lowered_version |= version_of(&to) != version_of(&present);
                    group.record.roll =
                        Some(Roll { from: present, to, is_ours: false, template: None, has_ended: false });
                    self.report.count("groups lowered");
                }
            }
            _ => {
                let before = group.milestone.replace(present.clone()).unwrap_or(release(VERSIONS[0], 0));
                return self.report.uphold(require(before != present, "a stage is starved"));
            }
        }
        self.polls.push((self.sim.now() + Duration::from_secs(POLL), name));
    }

    fn take_on_object(&mut self, name: Name, step: Step) {
        let Some(group) = self.groups.get_mut(&name) else { return };
        let annotate = |key: &str, value: String| json!({"metadata": {"annotations": {key: value}}});
        let patch = match step {
            // With no group in the first stage, nothing would ever be proven.
            Step::Delete(Name::Dev1) => return,
            Step::Delete(_) => "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}".value(),
            Step::Pause(_, paused) => annotate(annotation::PAUSED[0], paused.to_string()),
            Step::Request(_) => {
                group.record.excuse_raising();
                annotate(annotation::RECONCILE_REQUESTED_AT, self.sim.now().to_string())
            }
            Step::Pin(_) => {
                let Some(present) = group.release() else { return };
                group.record.excuse_raising();
                json!({"spec": {"forProvider": {"releaseVersion": release(version_of(&present), self.published - 1)}}})
            }
            Step::Replace(_) => {
                let is_small = group.spec()["forProvider"]["instanceTypes"][0] == "t3.small";
                let types = json!({"instanceTypes": [if is_small { "t3.large" } else { "t3.small" }]});
                json!({"spec": {"replacementPolicy": "CreateBeforeDelete", "forProvider": types}})
            }
            Step::Manual(_) => "spec: {upgrade: {release: Manual}}".value(),
            Step::Follow(_) => "spec: {upgrade: {release: Latest}, forProvider: {releaseVersion: null}}".value(),
            Step::StaleObject(_, age) => return group.stale_object = age,
            _ => {
                let mut status = if matches!(step, Step::LoseStatus(_)) { Value::Null } else { group.backup.clone() };
                if status.is_object() {
                    // A backup tool makes the object anew, with another UID and no generation that has been observed.
                    (status["observedGeneration"], status["memory"]["uid"]) = (json!(0), json!("an earlier one"));
                }
                group.kubernetes.change(|object| object["status"] = status);
                if !group.spec()["replacementPolicy"].is_null() {
                    group.record.excuse_raising();
                }
                self.evidence.group_forgets(name);
                self.report.count("losses of a group's status");
                json!({})
            }
        };
        group.kubernetes.patch(&patch);
        // A status that goes starts no pass before the plan's server has seen it gone.
        self.wake(if matches!(step, Step::LoseStatus(_) | Step::RestoreStatus(_)) { POLL } else { 0 }, |it| it == name);
    }

    fn take_on_plan(&mut self, step: Step) {
        let mut spec = self.plan.latest()["spec"].clone();
        let add = |list: &mut Value, ago: usize| {
            let releases = VERSIONS.map(|version| json!(release(version, self.published.saturating_sub(ago + 1))));
            *list = list.items().iter().cloned().chain(releases).collect();
        };
        match step {
            Step::Soak(stage, seconds) => spec["stages"][stage]["soak"] = json!(format!("{seconds}s")),
            Step::MaxConcurrent(stage, limit) => spec["stages"][stage]["maxConcurrent"] = json!(limit),
            Step::RequireApproval(stage, is_required) => spec["stages"][stage]["requireApproval"] = json!(is_required),
            Step::Approve(stage, ago) => add(&mut spec["stages"][stage]["approved"], ago),
            Step::Block(ago) => add(&mut spec["blockedReleases"], ago),
            Step::Unblock => spec["blockedReleases"] = Value::Null,
            Step::Rename(stage) => {
                spec["stages"][stage]["name"] = json!(format!("{}x", spec["stages"][stage]["name"].text()));
            }
            Step::ApplyPlan if self.plan.object().is_none() => self.plan.create(spec.clone()),
            Step::ApplyPlan => {}
            Step::DeletePlan => {
                self.plan.patch(&"metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}".value());
                self.evidence.plan_forgets();
                self.wake(POLL, |_| true);
            }
            Step::LosePlanStatus | Step::RestorePlanStatus => {
                let mut status = if matches!(step, Step::LosePlanStatus) { Value::Null } else { self.backup.clone() };
                if status.is_object() {
                    status["uid"] = json!("an earlier one");
                }
                self.plan.change(|object| object["status"] = status);
                self.evidence.plan_forgets();
                self.report.count("losses of the plan's status");
            }
            _ => unreachable!("{step:?} is not about the plan"),
        }
        self.plan.change(|object| object["spec"] = spec);
    }
}
