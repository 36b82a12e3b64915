//! A large fleet under one RolloutPlan: what it costs at rest, and how fast `paddock status` shows it.

use std::{
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    Bench,
    fleet::poll_interval,
    manifests::GROUPS_PER_CLUSTER,
    process,
    report::let_run,
    rig::{Rig, UNLIMITED, passes},
};
use crate::harness::{Scratch, tool};

const STAGES: [&str; 3] = ["dev", "staging", "prod"];
const ROUNDS: u32 = 2;
const LISTINGS: usize = 3;

fn plan() -> Value {
    let stage = |name| json!({"name": name, "namespaces": ["*"], "selector": {"matchLabels": {"stage": name}}, "maxConcurrent": 10});
    let spec = json!({"stages": STAGES.map(stage)});
    json!({"apiVersion": "eks.paddock.dev/v1alpha1", "kind": "RolloutPlan", "metadata": {"name": "fleet"}, "spec": spec})
}

/// A tenth of the clusters are in each of the first two stages.
fn member(rig: &Rig, index: usize) -> Value {
    let mut group = rig.group(index);
    group["metadata"]["labels"]["stage"] = STAGES[(index / GROUPS_PER_CLUSTER % 10).min(2)].into();
    group["spec"]["upgrade"] = json!({"version": "FollowCluster", "release": "Latest", "rolloutPlan": "fleet"});
    group
}

pub fn run(bench: &Bench) -> Result<()> {
    let groups = bench.groups() * 10;
    let add = |what: &str, value, unit, goal| {
        bench.report.add(format!("{groups} groups in a plan: {what}"), value, unit, goal)
    };
    let (rig, interval) = (Rig::start(bench)?, poll_interval(groups));
    let controller = rig.controller(interval, UNLIMITED)?;
    rig.kube.apply(&plan())?;
    rig.add_clusters(0..groups);
    rig.create_all("NodeGroups", 0..groups, |index| member(&rig, index))?;
    rig.wait_synced(&controller, groups)?;
    let_run("Letting the last proof arrive", interval);

    let (writes, passes_before) = (rig.kubernetes_writes()?, passes(&controller)?);
    rig.take_arrivals();
    let_run("Settled polls", interval * ROUNDS);
    let (calls, polls) = (rig.take_arrivals().len(), passes(&controller)? - passes_before);
    add("AWS calls for a poll, shared lookups included", calls as f64 / polls, "", Some(1.05));
    add("Kubernetes writes at rest", rig.kubernetes_writes()? - writes, "", Some(0.0));
    let goal = (groups == 10_000).then_some(80.0);
    add("memory from their creation on, peak", process::peak_mib(controller.id())?, "MiB", goal);
    controller.terminate()?;

    let kubectl = tool("kubectl")?;
    let mut times = [Duration::MAX; 2];
    for _ in 0..LISTINGS {
        times[0] = times[0].min(time(&rig, Command::new(&kubectl).args(["get", "nodegroups", "-A"]), groups)?);
        times[1] = times[1].min(time(&rig, Command::new(&bench.binary).args(["status", "-A"]), groups)?);
    }
    add("kubectl get nodegroups -A", times[0].as_secs_f64(), "s", None);
    add("paddock status -A", times[1].as_secs_f64(), "s", Some(times[0].as_secs_f64()));
    Ok(())
}

fn time(rig: &Rig, command: &mut Command, groups: usize) -> Result<Duration> {
    let home = Scratch::new()?;
    command.env_clear().env("KUBECONFIG", rig.kubeconfig()?).env("HOME", home.path()).stderr(Stdio::null());
    let started = Instant::now();
    let output = command.output()?;
    let took = started.elapsed();
    let lines = output.stdout.iter().filter(|byte| **byte == b'\n').count();
    ensure!(
        output.status.success() && lines > groups,
        "{command:?} printed {lines} lines and ended with {}",
        output.status
    );
    Ok(took)
}
