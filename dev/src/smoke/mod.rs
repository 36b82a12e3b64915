//! `cargo smoke`: the real controller on real node groups, and the same questions put to AWS and to the simulator.

mod answer;
mod aws;
mod clean_up;
mod group;
mod lifecycle;
mod nodes;
mod notice;
mod options;
mod questions;
mod report;
mod run_id;
mod session;
mod signals;
mod simulator;
mod target;
mod template;
mod text;

use std::io::{Write, stdout};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use self::{
    aws::{Aws, Service},
    clean_up::CleanUp,
    report::Report,
    run_id::RunId,
    session::Session,
    signals::Signals,
    target::{Inputs, Target},
    text::say,
};
pub use self::{options::Options, simulator::prepare_simulator};
use crate::json::Lenient;

/// Gives the exit code.
pub fn run(options: &Options) -> u8 {
    let signals = Signals::default();
    let outcome = match (options.aws, &options.clean_up) {
        (true, Some(run)) => remove_earlier_run(options, run, &signals).map(|()| 0),
        (true, None) => on_aws(options, &signals).map(show),
        (false, _) => on_simulator(options, &signals).map(show),
    };
    outcome.unwrap_or_else(|error| {
        say(format!("error: {error:#}"));
        if signals.is_interrupted() { 130 } else { 2 }
    })
}

fn show(report: Report) -> u8 {
    // Standard output may be a file, and this has to be seen.
    report.left.iter().for_each(say);
    if let Err(error) = stdout().write_all(report.text().as_bytes()) {
        say(format!("error: the report could not be written: {error}"));
        return 2;
    }
    report.exit_code()
}

fn on_simulator(options: &Options, signals: &Signals) -> Result<Report> {
    say("Without --aws a simulator stands in for AWS, with a cluster, a role and subnets of its own.");
    let run = RunId::random();
    notice::announce(&run, "the simulator", &options.instance_type);
    Session::start(options, run, signals)?.against_simulator()
}

fn on_aws(options: &Options, signals: &Signals) -> Result<Report> {
    ensure!(!options.subnets.is_empty(), "--aws needs --subnets");
    let inputs = Inputs {
        cluster: options.cluster.clone().context("--aws needs --cluster")?,
        role: options.node_role.clone().context("--aws needs --node-role")?,
        subnets: options.subnets.clone(),
        instance_type: options.instance_type.clone(),
        older_release: options.older_release.clone(),
    };
    let aws = Aws::of_user(options.region.clone(), options.time_scale, signals.clone())?;
    let caller = aws.query(Service::Sts, "GetCallerIdentity", &json!({}))??;
    let target = Target::find(aws, RunId::random(), inputs)?;
    target.check_access()?;
    if !options.role_is_unshared {
        target.check_for_other_nodes()?;
    }

    let Target { aws, inputs, run, .. } = &target;
    let clean_up = CleanUp { aws, cluster: &inputs.cluster, run };
    let taken = clean_up.list().context("the clean-up would not be able to find what the run creates")?.lines();
    ensure!(taken.is_empty(), "an earlier run had the same ID, so try again");
    let place = format!("the cluster {} of account {} in {}", inputs.cluster, caller["Account"].text(), aws.region);
    notice::announce(run, &place, &inputs.instance_type);
    say(format!("If this process is killed: {}", clean_up.command()));
    notice::confirm(options.yes)?;
    Session::start(options, run.clone(), signals)?.against_aws(&target)
}

fn remove_earlier_run(options: &Options, run: &RunId, signals: &Signals) -> Result<()> {
    let aws = Aws::of_user(options.region.clone(), options.time_scale, signals.clone())?;
    let cluster = options.cluster.as_deref().context("--clean-up needs --cluster")?;
    let clean_up = CleanUp { aws: &aws, cluster, run };
    let found = clean_up.list()?.lines();
    if found.is_empty() {
        say(format!("Run {run} has nothing in the cluster {cluster} in {}.", aws.region));
        return Ok(());
    }
    say(format!("This will remove:\n{}", found.join("\n")));
    notice::confirm(options.yes)?;
    signals.catch()?;
    if let Err(left) = clean_up.remove_all() {
        bail!(left.join("\n"));
    }
    say(format!("Run {run} has no template left in {}, and no group in the cluster {cluster}.", aws.region));
    Ok(())
}
