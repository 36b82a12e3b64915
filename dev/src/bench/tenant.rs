//! What one namespace that does its worst costs the controller, and the fleet in another.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Bench,
    manifests::{self, GROUPS_PER_CLUSTER},
    process,
    report::{percentile, progress},
    rig::{Rig, UNLIMITED},
};
use crate::{
    costly,
    harness::{Controller, Kube, poll},
    json::merge,
    status::is_current,
};

const POLL_INTERVAL: Duration = Duration::from_secs(60);
const EDITS: usize = 20;
const MEMORY_GOAL: f64 = 64.0;

/// The namespace shares the fleet's account and region, and so its rate limit.
struct Tenant<'a> {
    rig: &'a Rig<'a>,
    kube: Kube,
    /// The names of its groups.
    groups: Vec<String>,
}

impl Tenant<'_> {
    fn create(&self, object: &Value, kind: &str) -> Result<()> {
        self.kube.request("POST", &self.kube.collection(kind)?, Some(object))?;
        Ok(())
    }

    fn add(&mut self, count: usize, patch: impl Fn(usize) -> Value) -> Result<()> {
        for number in 0..count {
            let index = self.rig.bench.groups().next_multiple_of(GROUPS_PER_CLUSTER) + self.groups.len();
            if index.is_multiple_of(GROUPS_PER_CLUSTER) {
                self.rig.add_clusters(index..index + 1);
            }
            let mut group = self.rig.group(index);
            merge(&mut group, &patch(number));
            self.create(&group, "NodeGroup")?;
            self.groups.push(manifests::group_name(index));
        }
        Ok(())
    }

    fn move_in(&mut self) -> Result<()> {
        let names: Vec<_> = (0..50).map(|number| format!("large-{number}")).collect();
        for name in progress("Applying large ConfigMaps", names.len()).wrap_iter(names.iter()) {
            self.create(&costly::large_config_map(name, json!({"paddock.dev/kind": "subnet"})), "ConfigMap")?;
        }
        // The API server sends each of these bytes as six.
        self.kube.patch("ConfigMap/large-0", &json!({"data": {"bulk": "<".repeat(1_000_000)}}))?;
        self.add(4, |number| json!({"spec": costly::reading(&names[number * 12..][..12])}))?;
        self.kube.patch(&self.groups[0], &costly::late_manager("eks.paddock.dev/v1alpha1"))?;
        self.kube.patch("ConfigMap/large-1", &costly::late_manager("v1"))?;
        self.add(8, |number| json!({"spec": costly::splicing()[number % 2]}))?;
        self.add(8, |number| json!({"spec": costly::bulky([120, 1000][number % 2])}))?;
        self.add(50, |_| json!({"metadata": {"annotations": {"bulk": "x".repeat(250_000)}}}))?;
        let elsewhere =
            json!({"apiVersion": "v1%2Fnamespaces%2Fdefault", "kind": "ConfigMap", "name": "a", "fieldPath": "data.a"});
        self.add(1, |_| json!({"spec": {"parameters": [{"name": "a", "valueFrom": {"objectFieldRef": elsewhere}}]}}))?;
        self.add(30, |_| json!({"spec": {"forProvider": {"tags": {"note": "\u{1b}[31m"}}}}))?;

        // The regions come last: once they hold the namespace's workers, little else of it runs.
        for name in progress("Waiting for the tenant's groups", self.groups.len()).wrap_iter(self.groups.iter()) {
            poll(|| self.kube.get(name).ok()?.filter(is_current)).with_context(|| format!("{name} got no status"))?;
        }
        Ok(())
    }

    fn hang(&mut self) -> Result<()> {
        self.rig.aws.inject(costly::hang_those_regions());
        self.add(64, |number| json!({"spec": {"forProvider": {"region": costly::hanging_region(number)}}}))
    }

    /// Asks for a pass over each group in turn, and changes a large ConfigMap now and then.
    fn churn(&self, is_done: &AtomicBool) -> Result<()> {
        for (step, name) in self.groups.iter().cycle().enumerate().take_while(|_| !is_done.load(Ordering::Relaxed)) {
            let stamp = fastrand::u64(..).to_string();
            self.kube.patch(name, &json!({"metadata": {"annotations": {"churn": stamp}}}))?;
            if step % 20 == 0 {
                self.kube.patch(&format!("ConfigMap/large-{}", step / 20 % 4), &json!({"data": {"churn": stamp}}))?;
            }
            thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    /// Edits groups of the fleet from `first` on, while the tenant churns.
    fn measure(&self, controller: &Controller, what: &str, first: usize) -> Result<()> {
        let (is_done, mut probes) = (AtomicBool::new(false), Vec::new());
        let mut sample = |index| {
            for _ in 0..20 {
                let started = Instant::now();
                ensure!(controller.http_get("/healthz")?.0 == 200, "/healthz failed");
                probes.push(started.elapsed());
                thread::sleep(Duration::from_millis(75));
            }
            self.rig.time_edit(index)
        };
        let mut edits = thread::scope(|scope| {
            let churn = scope.spawn(|| self.churn(&is_done));
            let edits: Result<Vec<_>> =
                progress(what, EDITS).wrap_iter(first..first + EDITS).map(&mut sample).collect();
            is_done.store(true, Ordering::Relaxed);
            churn.join().expect("the churn panicked").and(edits)
        })?;
        let report = &self.rig.bench.report;
        report.add(format!("{what}: edit to AWS, worst of {EDITS}"), percentile(&mut edits, 100), "ms", 1000.0);
        report.add(format!("{what}: /healthz, worst"), percentile(&mut probes, 100), "ms", 1000.0);
        report.add(format!("{what}: peak memory"), process::peak_mib(controller.id())?, "MiB", MEMORY_GOAL);
        report.add(format!("{what}: heap at the end"), process::heap_mib(controller.id())?, "MiB", None);
        Ok(())
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    let (rig, limit) = (Rig::with_accounts(bench, 1)?, bench.options.aws_rate_limit);
    let mut controller = rig.controller(POLL_INTERVAL, UNLIMITED)?;
    rig.add_groups(0..bench.groups())?;
    rig.wait_synced(&controller, bench.groups())?;
    let mut tenant = Tenant { rig: &rig, kube: rig.kube.create_namespace("tenant")?, groups: Vec::new() };
    tenant.move_in()?;
    bench.report.add("A costly tenant moves in: peak memory", process::peak_mib(controller.id())?, "MiB", MEMORY_GOAL);

    let restart = |controller: &mut Controller| {
        ensure!(controller.terminate()?.success(), "the controller did not stop cleanly");
        let started = Instant::now();
        *controller = rig.controller(POLL_INTERVAL, limit)?;
        Ok(started.elapsed())
    };
    restart(&mut controller)?;
    tenant.measure(&controller, "It floods the rate limit", 0)?;
    tenant.hang()?;
    let took = restart(&mut controller)?;
    bench.report.add("Its regions hang too: from a start to ready", took.as_secs_f64(), "s", None);
    tenant.measure(&controller, "Its regions hang too", EDITS)
}
