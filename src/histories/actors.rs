//! Carries out the steps of a history. One that makes no sense just then does nothing.

use std::time::Duration;

use paddock_dev::json::{Doc, Lenient, merge};
use paddock_dev::sim::{CLUSTER, Failure, Fault, Phase};
use serde_json::{Value, json};

use super::ledger::Ledger;
use super::steps::{Meddling, Step};
use super::wish::{NAMES, OWNER_TAG, THEIRS, arn, name};
use super::world::{State, World, apply};
use crate::api::annotation;
use crate::controller::node_group::Next;

const NO_ROOM: &str = "AsgInstanceLaunchFailures";
const SOMEONE_ELSE: &str = "elsewhere/platform/workers";

impl World {
    pub async fn carry_out(&mut self, step: Step) {
        self.state.lock().note(format_args!("{step:?}"));
        match step {
            Step::Run(passes, pause) => {
                for _ in 0..passes {
                    let mut goes_on = false;
                    for _ in 0..self.objects() {
                        goes_on |= self.pass().await == Next::Now;
                        self.state.lock().switch();
                    }
                    if !goes_on {
                        tokio::time::advance(Duration::from_secs(pause)).await;
                    }
                }
            }
            Step::Wait(seconds) => tokio::time::advance(Duration::from_secs(seconds)).await,
            Step::Restart => self.controller = None,
            _ => {
                let state = &mut *self.state.lock();
                state.take(step);
                for _ in 0..2 {
                    state.review();
                    state.switch();
                }
            }
        }
    }
}

impl State {
    fn take(&mut self, step: Step) {
        let sim = self.sim.clone();
        match step {
            Step::Switch => {
                self.other.get_or_insert_with(|| (apply(NAMES[1][0]), Ledger::default()));
                self.switch();
            }
            Step::Edit(patch) => {
                let mut spec = self.kubernetes.latest()["spec"].clone();
                self.ledger.earlier_specs.push(spec.clone());
                merge(&mut spec, &patch.replace(NAMES[0][1], self.names()[1]).value());
                self.edit(spec);
            }
            Step::Undo => {
                if let Some(spec) = self.ledger.earlier_specs.pop() {
                    self.edit(spec);
                }
            }
            Step::Values(patch) => merge(&mut self.values, &patch.value()),
            Step::Pause(paused) => self.annotate(annotation::PAUSED[0], json!(paused.to_string())),
            Step::Retire => self.approve(),
            Step::Request => {
                self.ledger.requested.extend(self.groups().iter().map(|group| arn(group).to_owned()));
                self.annotate(annotation::RECONCILE_REQUESTED_AT, json!(sim.now()));
            }
            Step::Delete => self.kubernetes.patch(&json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}})),
            Step::Restore | Step::LoseStatus | Step::RestoreStatus
                if self.is_renaming() && self.kubernetes.object().is_some() => {}
            Step::Restore => self.restore(),
            Step::LoseStatus => {
                self.kubernetes.patch(&json!({"status": null}));
                self.count("losses of status");
                self.forget();
            }
            Step::BackUpStatus => {
                let status = self.kubernetes.latest()["status"].clone();
                self.ledger.backup = Some(status).filter(Value::is_object);
            }
            Step::RestoreStatus => self.restore_status(),
            Step::Meddle(meddling, newest) => {
                let ours = self.ours();
                if let Some(group) = if newest { ours.last() } else { ours.first() } {
                    self.meddle(meddling, group);
                }
            }
            Step::Freeze(freezing) => self.freezes.take(freezing, sim.now()),
            Step::Squat(owned) => {
                let tags = if owned { json!({OWNER_TAG: SOMEONE_ELSE}) } else { json!({"foreign": "x"}) };
                sim.add_group(self.wish().name(), json!({"tags": tags}));
                self.ledger.has_forgotten = true;
            }
            Step::SquatFailed => {
                let name = self.wish().name().to_owned();
                sim.fail(Failure::new(Phase::Create, NO_ROOM).group(&name).leaving_nodes(4));
                sim.add_group(&name, "scalingConfig: {minSize: 1, maxSize: 8, desiredSize: 6}");
                (self.ledger.has_forgotten, self.eks_failed) = (true, true);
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
                self.eks_failed = true;
            }
            Step::FailLeaving(nodes) => {
                sim.fail(Failure::new(Phase::Create, NO_ROOM).leaving_nodes(nodes));
                self.eks_failed = true;
            }
            Step::SizeLags(lags) => sim.configure(|it| it.size_lags = Duration::from_secs(if lags { 100 } else { 0 })),
            Step::Deny(operation) => _ = sim.inject(Fault::deny().on(operation)),
            Step::Allow => sim.clear_faults(),
            Step::Trap(skip, mishap) => self.mishaps.wire.trap = Some((skip, mishap)),
            Step::Throttle(times) => _ = sim.inject(Fault::throttle().times(times)),
            Step::StaleGroup(reads) => self.mishaps.stale_groups = reads,
            Step::StaleObject(age) => self.mishaps.stale_object = age,
            Step::Run(..) | Step::Wait(_) | Step::Restart => unreachable!("the world takes these"),
        }
    }

    fn annotate(&mut self, key: &str, value: Value) {
        self.kubernetes.patch(&json!({"metadata": {"annotations": {key: value}}}));
    }

    fn edit(&mut self, spec: Value) {
        let changes = |field: &str| spec["forProvider"][field] != self.wish().spec["forProvider"][field];
        let writes_old_version = changes("version") || changes("releaseVersion");
        let downgrades = writes_old_version
            && spec["forProvider"]["version"] == "1.32"
            && self.sim.cluster(CLUSTER)["version"] != "1.32";
        let strands = changes("nodeGroupName") && !self.ours().iter().all(|group| self.is_recorded(group));
        if downgrades || strands {
            return;
        }
        let asked = |state: &Self| (state.wish().bound("desiredSize"), state.wish().enforces_size());
        let before = asked(self);
        self.kubernetes.change(|object| object["spec"] = spec);
        if asked(self) != before {
            self.ledger.size_written_at = self.sim.now();
        }
    }

    /// By the old group's name or, where the annotation has that value already, by its ARN.
    fn approve(&mut self) {
        let Some(old) = self.ours().into_iter().next() else { return };
        let is_written = self.kubernetes.latest()["metadata"]["annotations"][annotation::RETIRE] == name(&old);
        self.annotate(annotation::RETIRE, json!(if is_written { arn(&old) } else { name(&old) }));
        self.ledger.approved = Some(arn(&old).into());
    }

    fn restore_status(&mut self) {
        let Some(mut status) = self.ledger.backup.clone() else { return };
        // A backup tool makes the object anew, with another UID and no generation that has been observed.
        (status["observedGeneration"], status["memory"]["uid"]) = (json!(0), json!("an earlier one"));
        let recorded = [&status["identity"]["arn"], &status["successor"]["atProvider"]["arn"]];
        self.forget();
        self.ledger.stripped.extend(recorded.into_iter().filter_map(|arn| Some(arn.as_str()?.to_owned())));
        self.kubernetes.change(|object| object["status"] = status);
        self.count("restores of an old status");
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
        let (sim, name, arn) = (self.sim.clone(), name(group), arn(group).to_owned());
        if !matches!(meddling, Meddling::Autoscale(_) | Meddling::Limit(_)) {
            self.mishaps.meddled_at = sim.now();
        }
        self.count("outside changes");
        let is_running = matches!(group["status"].text(), "ACTIVE" | "DEGRADED" | "UPDATING");
        match meddling {
            Meddling::Autoscale(size) if is_running => sim.autoscale(name, size),
            Meddling::Limit(room) if is_running => sim.limit_nodes(name, Some(room)),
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
                self.ledger.has_forgotten = true;
            }
            _ => {}
        }
    }
}
