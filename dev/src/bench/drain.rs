//! A large drain: the memory that it adds, and its time beside that of `kubectl drain`.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Bench, process,
    report::{let_run, progress},
    rig::{Rig, passes},
};
use crate::{
    harness::{
        PATIENCE, Scratch, clean_command, tool,
        workload::{GROUP_LABEL, WorkloadCluster, WorkloadPlane},
    },
    json::Lenient,
    sim::{CLUSTER, ROLE, SUBNETS},
};

const NODES: usize = 100;
const APPS: usize = 100;
const REPLICAS: usize = 20;
const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub fn run(bench: &Bench) -> Result<()> {
    let (rig, report) = (Rig::with_accounts(bench, 1)?, &bench.report);
    let cluster = WorkloadCluster::attach(Arc::new(WorkloadPlane::start()?), &rig.aws)?;
    let controller = rig.controller(POLL_INTERVAL, bench.options.aws_rate_limit)?;
    rig.create(&node_group())?;
    rig.wait_synced(&controller, 1)?;
    cluster.wait_for_nodes();
    for app in progress("Starting pods", APPS).wrap_iter(0..APPS).map(|app| format!("app-{app}")) {
        cluster.apply(WorkloadCluster::deployment(&app, REPLICAS, ""));
        cluster.wait_ready(&app, REPLICAS)?;
    }

    let (before, _) = (passes(&controller)?, rig.take_arrivals());
    let_run("Polling a settled group", POLL_INTERVAL * 10);
    let calls = rig.take_arrivals().len() as f64 / (passes(&controller)? - before);
    report.add("A settled group with drain: AWS calls a poll", calls, "calls", 1.0);
    report.add("A settled group with drain: requests to its cluster", cluster.proxy.requests().len() as f64, "", 0.0);

    // Both tools get the API server itself.
    cluster.bypass_proxy();
    let peak = process::peak_mib(controller.id())?;
    rig.kube.patch("workers", &json!({"spec": {"forProvider": {"instanceTypes": ["m7i.large"]}}}))?;
    let (began, ended) = (wait_call(&rig, "CreateOrUpdateTags")?, wait_call(&rig, "DeleteNodegroup")?);
    let added = process::peak_mib(controller.id())? - peak;
    rig.wait_synced(&controller, 1)?;
    ensure!(cluster.lost_pods().is_empty(), "Paddock lost pods");

    let successor = rig.aws.group(&rig.aws.groups().remove(0))["nodegroupName"].text().to_owned();
    rig.aws.add_group("others", json!({"scalingConfig": {"minSize": NODES, "desiredSize": NODES, "maxSize": NODES}}));
    cluster.wait_for_nodes();
    let kubectl = kubectl_drain(&cluster, &successor)?.as_secs_f64().floor();
    let what = format!("Draining {NODES} nodes with {} pods", APPS * REPLICAS);
    report.add(format!("{what}: more memory, peak"), added, "MiB", 10.0);
    report.add(format!("{what}: kubectl drain"), kubectl, "s", None);
    report.add(format!("{what}: Paddock, until all are ready again"), (ended - began).as_secs_f64(), "s", kubectl);
    Ok(())
}

fn node_group() -> Value {
    let sizes = json!({"minSize": NODES, "maxSize": NODES});
    let group = json!({"clusterName": CLUSTER, "nodeRoleArn": ROLE, "subnetIds": SUBNETS, "scalingConfig": sizes});
    json!({
        "apiVersion": "eks.paddock.dev/v1alpha1",
        "kind": "NodeGroup",
        "metadata": {"name": "workers"},
        "spec": {"drain": {"batch": "100%"}, "replacementPolicy": "CreateBeforeDelete", "forProvider": group},
    })
}

/// Calls before it are dropped.
fn wait_call(rig: &Rig, operation: &str) -> Result<Instant> {
    let (_bar, started) = (progress(&format!("Waiting for {operation}"), 1), Instant::now());
    loop {
        if let Some(call) = rig.take_arrivals().iter().find(|call| call.operation == operation) {
            return Ok(call.at);
        }
        ensure!(started.elapsed() < PATIENCE * 20, "AWS got no {operation}");
        thread::sleep(Duration::from_millis(100));
    }
}

fn kubectl_drain(cluster: &WorkloadCluster, group: &str) -> Result<Duration> {
    let (_bar, home) = (progress("Waiting for kubectl drain", 1), Scratch::new()?);
    let mut command = clean_command(tool("kubectl")?, home.path());
    command.env("KUBECONFIG", cluster.plane.control.admin_kubeconfig("default")?);
    let started = Instant::now();
    let output =
        command.args(["drain", "--selector", &format!("{GROUP_LABEL}={group}")]).output().context("running kubectl")?;
    ensure!(output.status.success(), "kubectl drain failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(started.elapsed())
}
