//! Creating many groups when the rate limit binds.

use std::time::Instant;

use anyhow::Result;

use super::{
    Bench,
    manifests::GROUPS_PER_CLUSTER,
    rig::{DEFAULT_POLL_INTERVAL, Rig},
};

/// To find that no group has its name or tag, to create it, and to see it ACTIVE.
const CALLS_A_GROUP_NEEDS: usize = 3;
/// To see that it is ACTIVE.
const CALLS_A_CLUSTER_NEEDS: usize = 1;

pub fn run(bench: &Bench) -> Result<()> {
    let groups = bench.groups() / 5;
    let add = |what: &str, value, unit, goal| {
        bench.report.add(format!("Creating {groups} groups at the rate limit: {what}"), value, unit, goal);
    };
    let rig = Rig::start(bench)?;
    let controller = rig.controller(DEFAULT_POLL_INTERVAL, bench.options.aws_rate_limit)?;
    let started = Instant::now();
    rig.add_groups(0..groups)?;
    rig.wait_synced(&controller, groups)?;
    let (took, calls) = (started.elapsed().as_secs_f64(), rig.take_arrivals());

    // The first account has the most groups, and so sets the floor.
    let busiest = (0..groups).filter(|index| rig.account_of(*index) == rig.account_of(0)).count();
    let needed = busiest * CALLS_A_GROUP_NEEDS + busiest.div_ceil(GROUPS_PER_CLUSTER) * CALLS_A_CLUSTER_NEEDS;
    let floor = needed as f64 / f64::from(bench.options.aws_rate_limit);
    add("time until all are in sync", took, "s", None);
    add("calls for a group", calls.len() as f64 / groups as f64, "", None);
    add(&format!("against the floor of {floor:.1} s"), took / floor, "x", Some(1.1));
    Ok(())
}
