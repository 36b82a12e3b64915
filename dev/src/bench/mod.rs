//! `cargo bench-fleet`: the release binary against a real API server and the simulator.
//!
//! Memory and CPU are the controller's process alone, as Linux's `/proc` shows it.

mod creation;
mod drain;
mod files;
mod fleet;
mod footprint;
mod latency;
mod manifests;
mod plan;
mod process;
mod report;
mod rig;
mod takeover;
mod tenant;
mod trouble;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ValueEnum, value_parser};

use self::report::Report;
use crate::harness::build_paddock;

/// Measures Paddock's memory, CPU, AWS calls and delays against its goals.
#[derive(clap::Parser)]
#[command(bin_name = "cargo bench-fleet")]
pub struct Options {
    /// The size of the fleet, 25 groups to a cluster
    #[arg(long, default_value_t = 1000, value_parser = value_parser!(u32).range(50..))]
    groups: u32,
    /// The AWS accounts that the clusters are spread over
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    accounts: u32,
    /// How long the simulated AWS takes to answer, in milliseconds
    #[arg(long, default_value_t = 0, value_name = "MS")]
    aws_latency: u64,
    /// The controller's --aws-rate-limit, in the parts where it is meant to bind
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    aws_rate_limit: u32,
    /// Run only these parts, separated by commas
    #[arg(long, value_delimiter = ',', value_name = "PARTS")]
    only: Vec<Part>,
    /// Also write the results to this file, as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Measure this binary instead of building one
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// Memory with no groups, and beside many unrelated objects
    Footprint,
    /// A settled fleet: memory, calls, writes, CPU, a restart, and two shards
    Fleet,
    /// From a change in Kubernetes to the call to AWS, in a settled fleet
    Latency,
    /// Creating a fifth of the fleet at the rate limit
    Creation,
    /// One account while another hangs or throttles
    Isolation,
    /// The fleet beside a namespace that costs as much as it can
    Tenant,
    /// Memory over time while some groups fail for ever
    Failing,
    /// Ten times the fleet, and how soon a restart or a failover acts in it
    Tenfold,
    /// Ten times the fleet under one RolloutPlan, and paddock status beside kubectl get
    Plan,
    /// Draining 100 nodes with 2,000 pods, beside kubectl drain
    Drain,
    /// convert and validate, on a file and on one ten times its size
    Files,
}

struct Bench {
    options: Options,
    binary: PathBuf,
    report: Report,
}

impl Bench {
    fn groups(&self) -> usize {
        self.options.groups as usize
    }

    fn wants(&self, part: Part) -> bool {
        self.options.only.is_empty() || self.options.only.contains(&part)
    }

    fn measure(&self) -> Result<()> {
        if self.wants(Part::Footprint) {
            footprint::run(self)?;
        }
        if [Part::Fleet, Part::Latency, Part::Tenfold].into_iter().any(|part| self.wants(part)) {
            let (rig, costs) = fleet::settle(self, self.groups())?;
            if self.wants(Part::Fleet) {
                fleet::shard(&rig)?;
            }
            if self.wants(Part::Latency) {
                latency::run(&rig)?;
            }
            drop(rig);
            if self.wants(Part::Tenfold) {
                fleet::tenfold(self, &costs)?;
            }
        }
        type Run = fn(&Bench) -> Result<()>;
        let others: [(Part, Run); 7] = [
            (Part::Creation, creation::run),
            (Part::Isolation, trouble::isolation),
            (Part::Tenant, tenant::run),
            (Part::Failing, trouble::failing),
            (Part::Plan, plan::run),
            (Part::Drain, drain::run),
            (Part::Files, files::run),
        ];
        others.into_iter().filter(|(part, _)| self.wants(*part)).try_for_each(|(_, run)| run(self))
    }
}

pub fn run(options: Options) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the benchmark reads /proc, and so needs Linux");
    let binary = match &options.binary {
        Some(path) => path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?,
        None => build_paddock(true)?,
    };
    let bench = Bench { options, binary, report: Report::default() };
    // What was measured before a failure is still shown.
    let outcome = bench.measure();
    print!("{}", bench.report.table());
    if let Some(path) = &bench.options.json {
        let json = format!("{:#}\n", bench.report.json(&bench.options));
        std::fs::write(path, json).with_context(|| format!("cannot write {}", path.display()))?;
    }
    outcome
}
