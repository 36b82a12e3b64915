//! A simulator of the parts of AWS that Paddock uses, spoken to by the real SDK.
//!
//! [`Sim`] is a cheap handle on one account and region of a shared cloud. Its methods seed and
//! edit that place as an outsider would: they are not in the call log, and they panic on misuse.
//! A node group is named `cluster:name`, or just `name` in the cluster [`CLUSTER`].
//!
//! It serves EKS, STS, EC2, SSM, CloudFormation and Auto Scaling through `AWS_ENDPOINT_URL`. `Sim::handle` serves a
//! request with no socket, on a clock that the caller may own.
//!
//! | To | Use |
//! | --- | --- |
//! | seed or edit a group or cluster | `add_group`, `patch_group`, `autoscale`, `set_issues`, `patch_cluster` |
//! | seed what a group refers to | `add_template`, `put_parameter`, `put_stack` |
//! | reach another account or region | `at("444455556666", "us-east-1")` |
//! | see or limit the nodes that run | `size`, `nodes`, `limit_nodes` |
//! | keep a transition from ending | `let hold = w.aws.hold(Phase::Roll)` |
//! | make one end badly | `fail(Failure::new(Phase::Roll, "PodEvictionFailure"))` |
//! | make calls go wrong | `inject(Fault::throttle().on("DescribeNodegroup").times(3))` |
//! | change durations, page size or quotas, or let `desiredSize` lag | `configure` |
//! | see what happened | `calls`, `writes`, `requests`, `history`, `rolls` |
//!
//! Its rules come from AWS's API models, documentation and public error reports. It has not been compared with live
//! AWS. The only signature that it verifies is that of a cluster's token. It evaluates no IAM policy, and replaces no
//! instance in a roll. Where AWS's behaviour is not known, it takes the reading that is hardest on a controller:
//!
//! - A version update moves whatever it leaves out to the newest, and rolls the nodes even if nothing changes.
//! - `updateConfig` and `nodeRepairConfig` are replaced whole.
//! - An update is refused while the cluster is not `ACTIVE`, and a delete while the group is busy.
//! - An idempotency token gives its first result for a day, even a failed update or a group since deleted.
//! - A scale-in keeps zones level, and otherwise takes instances by chance.
//! - Terminating an instance twice lowers the size twice.
//! - Subnets, labels, taints and tags come back in a new order every time.
//!
//! Change a rule only to match AWS, never to let a test pass.

mod autoscaling;
mod call;
mod cloudformation;
mod dispatch;
mod ec2;
mod eks;
mod error;
mod fault;
mod query;
mod region;
mod server;
mod settings;
mod ssm;
mod sts;
#[cfg(test)]
mod tests;
mod token;
mod wire;

use std::{collections::HashMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::json;

pub use self::{
    autoscaling::Machine,
    call::{Call, Outcome, Service},
    dispatch::Reply,
    ec2::{Template, TemplateVersion},
    eks::{Change, Event, Failure, Hold, Phase},
    fault::{Fault, FaultId},
    settings::Settings,
};
use self::{call::Log, fault::Faults, region::Region, sts::Identities};
pub use crate::background::Server;
use crate::hook::Hook;

pub const ACCOUNT: &str = "111122223333";
pub const REGION: &str = "eu-north-1";
pub const CLUSTER: &str = "prod";
pub const VERSION: &str = "1.33";
pub const VPC: &str = "vpc-main";
pub const SUBNETS: [&str; 3] = ["subnet-a", "subnet-b", "subnet-c"];
pub const ROLE: &str = "arn:aws:iam::111122223333:role/nodes";
/// Of every access key.
pub(crate) const SECRET: &str = "simulated-secret";
pub const REQUEST_ID_PREFIX: &str = "simulated-request-";

#[derive(Clone)]
pub struct Sim {
    cloud: Arc<Mutex<Cloud>>,
    hook: Arc<Hook<Call>>,
    account: String,
    region: String,
}

struct Cloud {
    clock: Box<dyn Fn() -> Timestamp + Send>,
    skipped: Duration,
    settings: Settings,
    regions: HashMap<(String, String), Region>,
    identities: Identities,
    faults: Faults,
    log: Log,
}

impl Cloud {
    fn now(&self) -> Timestamp {
        (self.clock)() + self.skipped
    }

    /// The region as it is now: whatever was due has happened.
    fn region(&mut self, account: &str, name: &str) -> &mut Region {
        let now = self.now();
        let seed = self.regions.len() as u64;
        let region =
            self.regions.entry((account.into(), name.into())).or_insert_with(|| Region::new(account, name, seed));
        region.settings = self.settings;
        region.catch_up(now);
        region
    }
}

impl Default for Sim {
    /// An empty cloud on the real clock.
    fn default() -> Self {
        Self::with_clock(Timestamp::now)
    }
}

impl Sim {
    /// An empty cloud whose time moves only by [`Sim::advance`].
    pub fn manual(start: Timestamp) -> Self {
        Self::with_clock(move || start)
    }

    pub fn with_clock(clock: impl Fn() -> Timestamp + Send + 'static) -> Self {
        let cloud = Cloud {
            clock: Box::new(clock),
            skipped: Duration::ZERO,
            settings: Settings::default(),
            regions: HashMap::new(),
            identities: Identities::default(),
            faults: Faults::default(),
            log: Log::default(),
        };
        Self {
            cloud: Arc::new(Mutex::new(cloud)),
            hook: Arc::default(),
            account: ACCOUNT.into(),
            region: REGION.into(),
        }
    }

    /// Adds [`CLUSTER`] at [`VERSION`], and [`SUBNETS`] in its VPC.
    pub fn seeded(self) -> Self {
        for subnet in SUBNETS {
            self.add_subnet(subnet, VPC, json!({}));
        }
        self.add_cluster(CLUSTER, VERSION);
        self
    }

    /// A handle on another account and region of the same cloud.
    pub fn at(&self, account: &str, region: &str) -> Self {
        Self { account: account.into(), region: region.into(), ..self.clone() }
    }

    /// A node role of this account. IAM is not simulated, so any role of the account will do.
    pub fn role(&self) -> String {
        format!("arn:{}:iam::{}:role/nodes", region::partition(&self.region), self.account)
    }

    pub fn now(&self) -> Timestamp {
        self.cloud.lock().now()
    }

    pub fn advance(&self, by: Duration) {
        self.cloud.lock().skipped += by;
    }

    /// Changes the settings of every account and region.
    pub fn configure(&self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.cloud.lock().settings);
    }

    fn here<T>(&self, work: impl FnOnce(&mut Region) -> T) -> T {
        work(self.cloud.lock().region(&self.account, &self.region))
    }

    #[track_caller]
    fn must<T>(&self, work: impl FnOnce(&mut Region) -> error::Result<T>) -> T {
        match self.here(work) {
            Ok(value) => value,
            Err(error) => panic!("the simulator refused: {}: {}", error.code, error.message),
        }
    }
}
