//! How long a change takes to reach AWS in a settled fleet. Each time runs from just before the request to the API server.

use std::{thread, time::Duration};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    manifests::{self, GROUPS_PER_CLUSTER, SUBNET_VERSION},
    report::{let_run, percentile, progress},
    rig::{DEFAULT_POLL_INTERVAL, Rig, UNLIMITED},
};
use crate::{
    harness::poll,
    json::{Lenient, merge},
    sim::SUBNETS,
};

const SAMPLES: usize = 200;
const EDITS: usize = 20;
const RESTARTS: usize = 5;
/// Between samples, so that one does not queue behind the rest of the last.
const PAUSE: Duration = Duration::from_millis(50);

pub fn run(rig: &Rig) -> Result<()> {
    edits(rig)?;
    rig.kube.install_crds(&[manifests::subnet_crd()])?;
    let controller = rig.controller(DEFAULT_POLL_INTERVAL, UNLIMITED)?;
    let first = rig.bench.groups().next_multiple_of(GROUPS_PER_CLUSTER);
    rig.add_clusters(first..first + 2 * SAMPLES);

    sample(rig, "Apply to CreateNodegroup", first, 100.0, |index| {
        rig.time_to_call("CreateNodegroup", index, || Ok(rig.kube.apply(&rig.group(index)).map(drop)?))
    })?;
    sample(rig, "Target ready to CreateNodegroup", first + SAMPLES, 250.0, |index| {
        let name = format!("for-{index}");
        let subnet = |is_ready| manifests::subnet(&name, SUBNETS[0], is_ready);
        rig.create(&subnet(false))?;
        let mut group = rig.group(index);
        merge(&mut group["spec"]["forProvider"], &json!({"subnetIds": null, "subnetIdRefs": [{"name": name}]}));
        rig.create(&group)?;
        let waits = || {
            let group = rig.kube.get(&manifests::group_name(index)).ok()??;
            group["status"]["conditions"].items().iter().any(|it| it["reason"] == "WaitingForReference").then_some(())
        };
        ensure!(poll(waits).is_some(), "a group did not wait for its subnet:\n{}", controller.log_tail(20));
        thread::sleep(PAUSE);
        let (path, ready) = (format!("{SUBNET_VERSION}/Subnet/{name}"), json!({"status": subnet(true)["status"]}));
        rig.time_to_call("CreateNodegroup", index, || Ok(rig.kube.patch(&path, &ready).map(drop)?))
    })
}

fn sample(rig: &Rig, what: &str, first: usize, goal: f64, time: impl Fn(usize) -> Result<Duration>) -> Result<()> {
    let indexes = progress(what, SAMPLES).wrap_iter(first..first + SAMPLES).inspect(|_| thread::sleep(PAUSE));
    let mut samples = indexes.map(time).collect::<Result<Vec<_>>>()?;
    rig.bench.report.add(format!("{what}, median of {SAMPLES}"), percentile(&mut samples, 50), "ms", None);
    rig.bench.report.add(format!("{what}, p99"), percentile(&mut samples, 99), "ms", goal);
    Ok(())
}

fn edits(rig: &Rig) -> Result<()> {
    let (report, options) = (&rig.bench.report, &rig.bench.options);
    // Short enough for polls to want twice the rate limit in every account.
    let wanted = f64::from(options.groups) / f64::from(options.accounts * options.aws_rate_limit * 2);
    let start = || rig.controller(Duration::from_secs_f64(wanted.clamp(0.01, 60.0)), options.aws_rate_limit);

    let mut controller = start()?;
    let_run("Polls filling the rate limit", Duration::from_secs(5));
    rig.take_arrivals();
    let period = Duration::from_secs(10);
    let_run("Counting them", period);
    let calls = rig.take_arrivals().iter().filter(|call| call.account == manifests::account(0)).count();
    let share = 100.0 * calls as f64 / period.as_secs_f64() / f64::from(options.aws_rate_limit);
    report.add("Polls that want twice the rate limit use", share, "%", None);

    let indexes = progress("Edits among those polls", EDITS).wrap_iter(0..EDITS);
    let paced = indexes.inspect(|_| thread::sleep(Duration::from_secs(1)));
    let mut samples = paced.map(|index| rig.time_edit(index)).collect::<Result<Vec<_>>>()?;
    report.add(format!("Edit to AWS among those polls, worst of {EDITS}"), percentile(&mut samples, 100), "ms", 1000.0);

    let (mut after, mut during) = (Vec::new(), Vec::new());
    for round in progress("Edits around a restart", RESTARTS).wrap_iter(0..RESTARTS) {
        let index = EDITS + 2 * round;
        rig.wait_synced(&controller, rig.bench.groups())?;
        controller.terminate()?;
        controller = start()?;
        after.push(rig.time_edit(index)?);

        controller.terminate()?;
        during.push(rig.time_to_call("UpdateNodegroupConfig", index + 1, || {
            rig.edit(index + 1)?;
            controller = start()?;
            Ok(())
        })?);
    }
    let worst = |what: &str| format!("{what}, worst of {RESTARTS}");
    report.add(worst("Edit to AWS, as a restarted controller turns ready"), percentile(&mut after, 100), "ms", 1000.0);
    report.add(worst("Edit to AWS, with a whole start in between"), percentile(&mut during, 100), "ms", None);
    rig.wait_synced(&controller, rig.bench.groups())
}
