//! Carries out the steps of a history. One that makes no sense just then does nothing.

use std::time::Duration;

use paddock_dev::json::{Doc, Lenient, merge};
use paddock_dev::sim::{CLUSTER, Failure, Fault};
use serde_json::{Value, json};

use super::steps::{Meddling, Step};
use super::wish::{OWNER_TAG, THEIRS, name};
use super::world::{State, World};
use crate::api::annotation;
use crate::controller::node_group::Next;

const SOMEONE_ELSE: &str = "elsewhere/platform/workers";

impl World {
    pub async fn take(&mut self, step: Step) {
        self.state.lock().note(format_args!("{step:?}"));
        match step {
            Step::Run(passes, pause) => {
                for _ in 0..passes {
                    if self.pass().await != Next::Now {
                        tokio::time::advance(Duration::from_secs(pause)).await;
                    }
                }
            }
            Step::Wait(seconds) => tokio::time::advance(Duration::from_secs(seconds)).await,
            Step::Restart => self.controller = None,
            _ => self.state.lock().take(step),
        }
    }
}

impl State {
    fn take(&mut self, step: Step) {
        let sim = self.sim.clone();
        match step {
            Step::Edit(patch) => self.edit(&patch.value()),
            Step::Values(patch) => merge(&mut self.values, &patch.value()),
            Step::Pause(paused) => self.annotate(annotation::PAUSED[0], json!(paused.to_string())),
            Step::Retire => self.annotate(annotation::RETIRE, json!(self.ours().first().map(name))),
            Step::Request => self.annotate(annotation::RECONCILE_REQUESTED_AT, json!(sim.now())),
            Step::Delete => self.kubernetes.patch(&json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}})),
            Step::Restore | Step::LoseStatus if self.is_renaming() && self.kubernetes.object().is_some() => {}
            Step::Restore => self.restore(),
            Step::LoseStatus => {
                self.kubernetes.patch(&json!({"status": null}));
                self.count("losses of status");
                self.forget();
            }
            Step::Meddle(meddling, newest) => {
                let ours = self.ours();
                if let Some(group) = if newest { ours.last() } else { ours.first() } {
                    self.meddle(meddling, group);
                }
            }
            Step::Squat(owned) => {
                let tags = if owned { json!({OWNER_TAG: SOMEONE_ELSE}) } else { json!({"foreign": "x"}) };
                sim.add_group(self.wish().name(), json!({"tags": tags}));
                self.ledger.remembers = false;
            }
            Step::UpgradeCluster => sim.patch_cluster(CLUSTER, "version: '1.33'"),
            Step::ClusterBusy(busy) => {
                sim.patch_cluster(CLUSTER, json!({"status": if busy { "UPDATING" } else { "ACTIVE" }}))
            }
            Step::NewTemplateVersion => _ = sim.add_template_version(THEIRS, "KeyName: later"),
            Step::NewRelease => {
                for version in ["1.32", "1.33"] {
                    sim.recommend("AL2023_x86_64_STANDARD", version, &format!("{version}.9-20991231"), Duration::ZERO);
                }
            }
            Step::NewSubnet => self.subnets = vec!["subnet-b", "subnet-c"],
            Step::RefuseBusyDeletes(refuse) => sim.configure(|settings| settings.refuse_busy_delete = refuse),
            Step::Fail(phase, code, times) => {
                sim.fail(Failure::new(phase, code).times(times));
                self.ledger.eks_failed = true;
            }
            Step::Trap(skip, mishap) => self.mishaps.trap = Some((skip, mishap)),
            Step::Throttle(times) => _ = sim.inject(Fault::throttle().times(times)),
            Step::StaleGroup(reads) => self.mishaps.stale_groups = reads,
            Step::StaleObject(age) => self.mishaps.stale_object = age,
            Step::Run(..) | Step::Wait(_) | Step::Restart => unreachable!("the world takes these"),
        }
    }

    fn annotate(&mut self, key: &str, value: Value) {
        self.kubernetes.patch(&json!({"metadata": {"annotations": {key: value}}}));
    }

    fn edit(&mut self, patch: &Value) {
        let fields = &patch["forProvider"];
        let downgrades = fields["version"] == "1.32" && self.sim.cluster(CLUSTER)["version"] != "1.32";
        let strands = fields.get("nodeGroupName").is_some() && !self.ours().iter().all(|group| self.is_recorded(group));
        if downgrades || strands {
            return;
        }
        let asked = |state: &Self| (state.wish().bound("desiredSize"), state.wish().enforces_size());
        let before = asked(self);
        self.kubernetes.patch(&json!({"spec": patch}));
        self.ledger.size_is_due |= asked(self) != before;
    }

    /// Groups are looked for by name, so one that is still to be renamed cannot be found without status.
    fn is_renaming(&self) -> bool {
        !self.ours().iter().all(|group| self.wish().names(group))
    }

    /// An object that is gone comes back under the name of any group that it left.
    pub fn restore(&mut self) {
        let mut spec = self.kubernetes.latest()["spec"].clone();
        self.forget();
        if let Some(left) = self.ours().last().filter(|_| self.is_renaming()) {
            spec["forProvider"]["nodeGroupName"] = json!(name(left).split('-').next());
        }
        self.kubernetes.create(spec);
        self.count("losses of status");
    }

    fn is_recorded(&self, group: &Value) -> bool {
        let status = &self.kubernetes.object().unwrap_or(&Value::Null)["status"];
        [&status["identity"]["arn"], &status["successor"]["atProvider"]["arn"]].contains(&&group["nodegroupArn"])
    }

    fn meddle(&mut self, meddling: Meddling, group: &Value) {
        let (sim, name, arn) = (self.sim.clone(), name(group), group["nodegroupArn"].text().to_owned());
        if !matches!(meddling, Meddling::Autoscale(_)) {
            self.mishaps.meddled_at = sim.now();
        }
        self.count("outside changes");
        let is_running = matches!(group["status"].text(), "ACTIVE" | "DEGRADED" | "UPDATING");
        match meddling {
            Meddling::Autoscale(size) if is_running => sim.autoscale(name, size),
            Meddling::Drift if is_running => {
                sim.patch_group(
                    name,
                    "{labels: {team: null, foreign: x}, tags: {team: null, foreign: x}, taints: null}",
                );
                sim.edit_scaling_group_tags(name, |tags| {
                    tags.remove("team");
                    tags.insert("foreign".into(), ("x".into(), false));
                });
            }
            Meddling::Configure => _ = sim.start_config_update(name, "updateConfig: {maxUnavailable: 3}"),
            Meddling::Roll => _ = sim.start_roll(name, json!({"version": group["version"]})),
            Meddling::Degrade(degraded) if is_running => {
                sim.set_issues(name, if degraded { &["AsgInstanceLaunchFailures"] } else { &[] });
            }
            Meddling::Remove => _ = sim.start_delete(name),
            // A group with neither the tag nor a record is nobody's.
            Meddling::StripOwner if self.is_recorded(group) => {
                sim.patch_group(name, json!({"tags": {OWNER_TAG: null}}));
                self.ledger.stripped.insert(arn);
            }
            Meddling::Steal if self.is_recorded(group) => {
                sim.patch_group(name, json!({"tags": {OWNER_TAG: SOMEONE_ELSE}}));
                self.ledger.stolen.insert(arn);
                self.ledger.untraceable.insert(group["launchTemplate"]["id"].text().into());
                self.ledger.remembers = false;
            }
            _ => {}
        }
    }
}
