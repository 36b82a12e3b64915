//! A control plane, a simulated AWS and a fleet in them, with the means to watch a controller work on it.

use std::{
    collections::HashSet,
    ops::Range,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    Bench,
    manifests::{self, GROUPS_PER_CLUSTER},
    report::progress,
};
use crate::{
    Moment, Verdict,
    harness::{ControlPlane, Controller, Kube, Launch, PATIENCE},
    json::Lenient,
    sim::{REGION, Server, Sim, VERSION},
};

/// A rate limit that never binds.
pub const UNLIMITED: u32 = 100_000;
pub const DEFAULT_POLL_INTERVAL: Duration = Duration::from_secs(60);
const APPLIERS: usize = 4;

/// An AWS call as it arrived.
pub struct Arrival {
    pub at: Instant,
    pub account: String,
    pub operation: String,
    pub target: String,
}

pub struct Rig<'a> {
    pub bench: &'a Bench,
    pub aws: Sim,
    pub kube: Kube,
    accounts: usize,
    arrivals: Arc<Mutex<Vec<Arrival>>>,
    server: Server,
    plane: ControlPlane,
}

impl<'a> Rig<'a> {
    pub fn start(bench: &'a Bench) -> Result<Self> {
        Self::with_accounts(bench, bench.options.accounts as usize)
    }

    pub fn with_accounts(bench: &'a Bench, accounts: usize) -> Result<Self> {
        let (plane, aws) = (ControlPlane::start()?, Sim::default());
        aws.configure(|settings| {
            settings.keep_log = false;
            settings.latency = Duration::from_millis(bench.options.aws_latency);
        });
        for (number, account) in (0..accounts).map(manifests::account).enumerate() {
            aws.at(&account, REGION).seeded();
            if number > 0 {
                aws.allow_assume_role(&manifests::assumed_role(&account), None);
                plane.admin().apply(&manifests::provider_config(&account))?;
            }
        }
        let arrivals = Arc::<Mutex<Vec<Arrival>>>::default();
        let log = arrivals.clone();
        aws.hook(move |moment, call| {
            if moment == Moment::Before {
                let [account, operation, target] = [&call.account, &call.operation, &call.target].map(String::clone);
                log.lock().push(Arrival { at: Instant::now(), account, operation, target });
            }
            Verdict::Proceed
        });
        Ok(Self { bench, server: aws.serve()?, aws, kube: plane.admin(), accounts, arrivals, plane })
    }

    pub fn kubeconfig(&self) -> Result<PathBuf> {
        self.plane.admin_kubeconfig("default")
    }

    /// Starts a controller, with its defaults but for these, and does not wait for it.
    pub fn launch(&self, poll_interval: Duration, rate_limit: u32, flags: &[&str]) -> Result<Controller> {
        let mut env = self.aws.environment(&self.server);
        env.push(("KUBECONFIG".into(), self.kubeconfig()?.display().to_string()));
        let mut args = vec!["run".into(), format!("--aws-rate-limit={rate_limit}")];
        args.push(format!("--poll-interval={}ms", poll_interval.as_millis()));
        args.extend(flags.iter().map(|flag| (*flag).to_owned()));
        Launch { binary: self.bench.binary.clone(), args, env }.start()
    }

    /// Waits until it is ready, and notices that at once.
    pub fn controller(&self, poll_interval: Duration, rate_limit: u32) -> Result<Controller> {
        let controller = self.launch(poll_interval, rate_limit, &[])?;
        let started = Instant::now();
        while !matches!(controller.http_get("/readyz"), Ok((200, _))) {
            let is_hopeless = controller.exit_status().is_some() || started.elapsed() > PATIENCE;
            ensure!(!is_hopeless, "the controller did not become ready:\n{}", controller.log_tail(20));
            thread::sleep(Duration::from_millis(5));
        }
        Ok(controller)
    }

    pub fn account_of(&self, index: usize) -> String {
        manifests::account(index / GROUPS_PER_CLUSTER % self.accounts)
    }

    pub fn group(&self, index: usize) -> Value {
        manifests::node_group(index, &self.account_of(index))
    }

    /// The range starts at a cluster's first group.
    pub fn add_clusters(&self, groups: Range<usize>) {
        for index in groups.step_by(GROUPS_PER_CLUSTER) {
            self.aws.at(&self.account_of(index), REGION).add_cluster(&manifests::cluster_name(index), VERSION);
        }
    }

    pub fn add_groups(&self, groups: Range<usize>) -> Result<()> {
        self.add_clusters(groups.clone());
        self.create_all("NodeGroups", groups, |index| self.group(index))
    }

    pub fn create(&self, object: &Value) -> Result<()> {
        let kind = format!("{}/{}", object["apiVersion"].text(), object["kind"].text());
        self.kube.request("POST", &self.kube.collection(&kind)?, Some(object))?;
        Ok(())
    }

    pub fn create_all(&self, what: &str, range: Range<usize>, make: impl Fn(usize) -> Value + Sync) -> Result<()> {
        let bar = progress(&format!("Applying {} {what}", range.len()), range.len());
        let next = AtomicUsize::new(range.start);
        let apply = || {
            let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let mut ours = indexes.take_while(|index| *index < range.end).inspect(|_| bar.inc(1));
            ours.try_for_each(|index| self.create(&make(index)))
        };
        thread::scope(|scope| {
            let appliers: Vec<_> = (0..APPLIERS).map(|_| scope.spawn(apply)).collect();
            appliers.into_iter().try_for_each(|applier| applier.join().expect("an applier panicked"))
        })
    }

    /// Reads the controller's metrics until it has this many groups in sync, so scrapes count towards its memory.
    pub fn wait_synced(&self, controller: &Controller, groups: usize) -> Result<()> {
        let bar = progress(&format!("Waiting for {groups} groups to settle"), groups);
        let (mut most, mut moved_at) = (0, Instant::now());
        loop {
            let synced = synced_groups(controller)?.len();
            if synced >= groups {
                return Ok(());
            }
            if synced > most {
                (most, moved_at) = (synced, Instant::now());
            }
            let is_stuck = moved_at.elapsed() > PATIENCE * 10;
            ensure!(!is_stuck, "only {synced} of {groups} groups settled:\n{}", controller.log_tail(20));
            bar.set_position(synced as u64);
            thread::sleep(Duration::from_millis(groups.max(250) as u64 / 2));
        }
    }

    /// The calls since this was last asked.
    pub fn take_arrivals(&self) -> Vec<Arrival> {
        std::mem::take(&mut self.arrivals.lock())
    }

    /// How long it takes from the start of `change` until AWS gets this call for this group.
    pub fn time_to_call(&self, operation: &str, index: usize, change: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let (started, seen) = (Instant::now(), self.arrivals.lock().len());
        change()?;
        Ok(self.arrival(operation, index, seen)? - started)
    }

    /// When AWS gets this call for this group. The first `seen` calls do not count.
    pub fn arrival(&self, operation: &str, index: usize, seen: usize) -> Result<Instant> {
        let (target, started) = (manifests::external_id(index), Instant::now());
        while started.elapsed() < PATIENCE {
            let is_it = |call: &&Arrival| call.operation == operation && call.target == target;
            if let Some(call) = self.arrivals.lock()[seen..].iter().find(is_it) {
                return Ok(call.at);
            }
            thread::sleep(Duration::from_millis(10));
        }
        bail!("AWS got no {operation} for {target}")
    }

    /// Gives a label of the group's nodes a new value.
    pub fn edit(&self, index: usize) -> Result<()> {
        let patch = json!({"spec": {"forProvider": {"labels": {"edit": fastrand::u64(..).to_string()}}}});
        self.kube.patch(&manifests::group_name(index), &patch)?;
        Ok(())
    }

    pub fn time_edit(&self, index: usize) -> Result<Duration> {
        self.time_to_call("UpdateNodegroupConfig", index, || self.edit(index))
    }

    /// The requests to write one of Paddock's kinds or an Event so far, by the API server's own count.
    pub fn kubernetes_writes(&self) -> Result<f64> {
        let metrics = self.kube.request("GET", "/metrics", None)?;
        let has = |line: &str, label: &str, values: &[&str]| {
            values.iter().any(|value| line.contains(&format!(",{label}=\"{value}\"")))
        };
        let writes = metrics["message"].text().lines().filter(|line| {
            line.starts_with("apiserver_request_total{")
                && has(line, "resource", &["nodegroups", "rolloutplans", "freezes", "events"])
                && has(line, "verb", &["POST", "PUT", "PATCH", "APPLY", "DELETE"])
        });
        let total: f64 = writes.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok()).sum();
        ensure!(total > 0.0, "the API server's metrics show no write at all");
        Ok(total)
    }
}

pub fn synced_groups(controller: &Controller) -> Result<HashSet<String>> {
    let (_, metrics) = controller.http_get("/metrics").with_context(|| controller.log_tail(20))?;
    let synced = metrics.lines().filter(|line| line.starts_with("paddock_nodegroup_synced{") && line.ends_with(" 1"));
    Ok(synced.filter_map(|line| line.split(",name=\"").nth(1)?.split('"').next()).map(str::to_owned).collect())
}

pub fn passes(controller: &Controller) -> Result<f64> {
    let (_, metrics) = controller.http_get("/metrics")?;
    let count = metrics.lines().find_map(|line| line.strip_prefix("paddock_pass_duration_seconds_count "));
    Ok(count.context("the metrics have no count of passes")?.parse()?)
}
