//! What a fleet costs to make, to keep and to find again after a restart.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::{
    Bench,
    manifests::GROUPS_PER_CLUSTER,
    process,
    report::let_run,
    rig::{Arrival, Rig, UNLIMITED, passes, synced_groups},
    takeover,
};

/// The poll interval is shortened to give this rate, so that a few rounds do not take long.
const POLLS_A_SECOND: f64 = 200.0;
const ROUNDS: u32 = 2;
/// While a fleet is created. Otherwise a longer run would hold more polls for each group, and its CPU would not compare.
const NO_POLLS: Duration = Duration::from_hours(1);

pub struct Costs {
    creation: Duration,
    creation_cpu: Duration,
    passes_for_a_group: f64,
    start: Duration,
    round_cpu: Duration,
    peak_mib: f64,
}

pub fn poll_interval(groups: usize) -> Duration {
    Duration::from_secs_f64((groups as f64 / POLLS_A_SECOND).max(5.0))
}

pub fn settle(bench: &Bench, groups: usize) -> Result<(Rig<'_>, Costs)> {
    let add = |what: &str, value, unit, goal| bench.report.add(format!("{groups} groups: {what}"), value, unit, goal);
    let rig = Rig::start(bench)?;
    let first = rig.controller(NO_POLLS, UNLIMITED)?;
    let started = Instant::now();
    rig.add_groups(0..groups)?;
    rig.wait_synced(&first, groups)?;
    let (creation, creation_cpu) = (started.elapsed(), process::cpu(first.id())?);
    let passes_for_a_group = passes(&first)? / groups as f64;
    let_run("Letting the last Events arrive", Duration::from_secs(2));
    let creation_peak = process::peak_mib(first.id())?;
    add("time to create them, with no rate limit", creation.as_secs_f64(), "s", None);
    add("CPU until then", creation_cpu.as_secs_f64(), "s", None);
    add("passes until then, for a group", passes_for_a_group, "", None);
    add("memory while they are created, peak", creation_peak, "MiB", memory_goal(groups));

    let writes = rig.kubernetes_writes()?;
    first.terminate()?;
    let (interval, started) = (poll_interval(groups), Instant::now());
    let controller = rig.controller(interval, UNLIMITED)?;
    let start = started.elapsed();
    add("time from a restart to ready", start.as_secs_f64(), "s", None);
    let_run("The first round of polls", interval);

    let passes_before = passes(&controller)?;
    rig.take_arrivals();
    let cpu_before = process::cpu(controller.id())?;
    let_run("Settled polls", interval * ROUNDS);
    let cpu = process::cpu(controller.id())? - cpu_before;
    let calls = rig.take_arrivals();
    let polls = passes(&controller)? - passes_before;
    ensure!(synced_groups(&controller)?.len() == groups, "the fleet did not stay in sync");

    let peak_mib = process::peak_mib(controller.id())?;
    add("memory after a restart and polls, peak", peak_mib, "MiB", memory_goal(groups));
    add("of that, not the binary's own pages", process::heap_mib(controller.id())?, "MiB", None);
    add("Kubernetes writes over the restart and polls", rig.kubernetes_writes()? - writes, "", Some(0.0));
    add("CPU for a settled poll", cpu.as_secs_f64() * 1000.0 / polls, "ms", Some(1.0));

    // Rounded, since passes under way at either end of the count have their call on one side only.
    let rounded = |ratio: f64| (ratio * 100.0).round() / 100.0;
    let own = calls.iter().filter(|call| call.target.contains(':')).count();
    let cluster_rounds = (groups.div_ceil(GROUPS_PER_CLUSTER) * ROUNDS as usize) as f64;
    add("polls of a group in an interval", rounded(polls / (groups as f64 * f64::from(ROUNDS))), "", None);
    add("AWS calls about a group, for a poll", rounded(own as f64 / polls), "", Some(1.0));
    add("shared lookups, for a cluster and interval", (calls.len() - own) as f64 / cluster_rounds, "", None);
    add("busiest second of polls, against the mean", burstiness(&calls, interval * ROUNDS), "x", None);

    let peak_mib = peak_mib.max(creation_peak);
    Ok((rig, Costs { creation, creation_cpu, passes_for_a_group, start, round_cpu: cpu / ROUNDS, peak_mib }))
}

fn memory_goal(groups: usize) -> Option<f64> {
    [(1000, 30.0), (10_000, 70.0)].into_iter().find(|(size, _)| *size == groups).map(|(_, goal)| goal)
}

fn burstiness(calls: &[Arrival], over: Duration) -> f64 {
    let in_second_from = |(index, first): (usize, &Arrival)| {
        calls[index..].partition_point(|call| call.at < first.at + Duration::from_secs(1))
    };
    let busiest = calls.iter().enumerate().map(in_second_from).max().unwrap_or(0);
    busiest as f64 / (calls.len() as f64 / over.as_secs_f64())
}

pub fn tenfold(bench: &Bench, small: &Costs) -> Result<()> {
    let groups = bench.groups() * 10;
    let (rig, large) = settle(bench, groups)?;
    let cpu = |costs: &Costs| costs.creation_cpu.as_secs_f64() / costs.passes_for_a_group;
    for (what, ratio) in [
        ("time to create them", large.creation.div_duration_f64(small.creation)),
        ("CPU to create them, for as many passes each", cpu(&large) / cpu(small)),
        ("time from a restart to ready", large.start.div_duration_f64(small.start)),
        ("CPU for a round of polls", large.round_cpu.div_duration_f64(small.round_cpu)),
        ("memory, peak", large.peak_mib / small.peak_mib),
    ] {
        bench.report.add(format!("Ten times the groups: {what}"), ratio, "x", 11.0);
    }
    let passes = large.passes_for_a_group / small.passes_for_a_group;
    bench.report.add("Ten times the groups: passes to create each", passes, "x", 1.1);
    takeover::run(&rig, groups)
}

/// Two controllers take over the settled fleet, each with its own Lease.
pub fn shard(rig: &Rig) -> Result<()> {
    let (groups, report) = (rig.bench.groups(), &rig.bench.report);
    let (interval, writes) = (poll_interval(groups), rig.kubernetes_writes()?);
    let start = |selector| rig.launch(interval, UNLIMITED, &["--leader-elect", "--watch-selector", selector]);
    let shards = [start("shard=a")?, start("shard=b")?];
    shards.iter().try_for_each(|shard| shard.wait_until_ready())?;
    rig.take_arrivals();
    let_run("Two shards polling", interval * ROUNDS);

    let described = rig.take_arrivals().into_iter().filter(|call| call.operation == "DescribeNodegroup");
    let polled: HashSet<_> = described.map(|call| call.target).collect();
    let held = [synced_groups(&shards[0])?, synced_groups(&shards[1])?];
    let astray = held[0].intersection(&held[1]).count() + groups.saturating_sub(polled.len());
    report.add("Two shards: groups held by both, or polled by neither", astray as f64, "", 0.0);
    report.add("Two shards: Kubernetes writes", rig.kubernetes_writes()? - writes, "", 0.0);
    for (shard, held) in shards.iter().zip(held) {
        let peak = process::peak_mib(shard.id())?;
        report.add(format!("Two shards: memory of one with {} groups, peak", held.len()), peak, "MiB", None);
    }
    Ok(())
}
