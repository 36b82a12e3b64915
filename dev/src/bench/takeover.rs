//! How long an edit waits for a controller that starts, or takes over, in a settled fleet. Every other edit is a roll,
//! which must also wait until the rolls under way are counted.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    manifests::{self, GROUPS_PER_CLUSTER},
    process,
    report::{percentile, progress},
    rig::{DEFAULT_POLL_INTERVAL, Rig},
};
use crate::{
    harness::{Controller, poll},
    sim::REGION,
};

const SAMPLES: usize = 4;
const NEXT_VERSION: &str = "1.34";
const GOAL_SECONDS: f64 = 5.0;

pub fn run(rig: &Rig, groups: usize) -> Result<()> {
    let start = || rig.launch(DEFAULT_POLL_INTERVAL, rig.bench.options.aws_rate_limit, &["--leader-elect"]);
    let mut edits = Edits { rig, groups, made: 0 };
    let (mut restarts, mut handovers, mut crashes, mut expiries) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut standby_mib: f64 = 0.0;
    for round in progress("Restarts and failovers", SAMPLES).wrap_iter(0..SAMPLES) {
        let rolls = round % 2 == 1;
        let edit = edits.make(rolls)?;
        let (started, first) = (Instant::now(), start()?);
        restarts.push(edits.arrival(&edit)? - started);

        let second = standing_by(start()?)?;
        standby_mib = standby_mib.max(process::peak_mib(second.id())?);
        let stopped = Instant::now();
        first.terminate()?;
        let edit = edits.make(rolls)?;
        handovers.push(edits.arrival(&edit)? - stopped);

        let third = standing_by(start()?)?;
        let killed = Instant::now();
        second.kill();
        let edit = edits.make(rolls)?;
        ensure!(poll(|| third.log().contains("leading").then_some(())).is_some(), "the standby did not take over");
        let (led, arrived) = (Instant::now(), edits.arrival(&edit)?);
        crashes.push(arrived.saturating_duration_since(led));
        expiries.push(arrived - killed);
        rig.wait_synced(&third, groups)?;
        third.terminate()?;
    }
    for (from, mut samples, goal) in [
        ("from a start", restarts, Some(GOAL_SECONDS)),
        ("from SIGTERM to the leader", handovers, Some(GOAL_SECONDS)),
        ("from a standby taking a killed leader's Lease", crashes, Some(GOAL_SECONDS)),
        ("from that kill", expiries, None),
    ] {
        let measure = format!("{groups} groups: a waiting edit to AWS, {from}, worst of {SAMPLES}");
        rig.bench.report.add(measure, percentile(&mut samples, 100) / 1000.0, "s", goal);
    }
    rig.bench.report.add(format!("{groups} groups: memory of a standby, peak"), standby_mib, "MiB", None);
    Ok(())
}

fn standing_by(controller: Controller) -> Result<Controller> {
    controller.wait_until_ready()?;
    Ok(controller)
}

struct Edits<'a> {
    rig: &'a Rig<'a>,
    groups: usize,
    made: usize,
}

/// The call that it must lead to, and the group's index.
type Edit = (&'static str, usize);

impl Edits<'_> {
    /// Each is to another group and, where the fleet has enough of them, in another cluster.
    fn make(&mut self, rolls: bool) -> Result<Edit> {
        self.made += 1;
        let clusters = self.groups / GROUPS_PER_CLUSTER;
        let (rig, index) = (self.rig, self.made % clusters * GROUPS_PER_CLUSTER + self.made);
        rig.take_arrivals();
        if !rolls {
            return rig.edit(index).map(|()| ("UpdateNodegroupConfig", index));
        }
        let version = json!({"version": NEXT_VERSION});
        rig.aws.at(&rig.account_of(index), REGION).patch_cluster(&manifests::cluster_name(index), version.clone());
        rig.kube.patch(&manifests::group_name(index), &json!({"spec": {"forProvider": version}}))?;
        Ok(("UpdateNodegroupVersion", index))
    }

    fn arrival(&self, (operation, index): &Edit) -> Result<Instant> {
        self.rig.arrival(operation, *index, 0)
    }
}
