//! What the stories stand on. `use crate::support::*;` brings it all.
//!
//! ```ignore
//! let w = World::start();
//! w.create("workers", "forProvider: {labels: {team: data}}");
//! w.wait_synced("workers");
//! assert_eq!(w.aws.written(), ["CreateNodegroup"]);
//! w.assert_quiet();
//! ```
//!
//! Wherever a document is taken, it is YAML text or a JSON value. A bare name is a NodeGroup;
//! other objects are `ConfigMap/sizes` or `ec2.aws.upbound.io/v1beta1/Subnet/a`.
//!
//! A world's controller polls every 200 ms, and a minute of its built-in pauses passes in a second. Its AWS, `w.aws`,
//! has dummy credentials and the subnets `subnet-a`, `subnet-b` and `subnet-c`.
//!
//! | To | Use |
//! | --- | --- |
//! | change a flag | `World::setup().flag("--poll-interval", "1s").start()` |
//! | get an API server of your own | `World::setup().private_plane().start()` |
//! | serve every namespace, for plans | `World::setup().cluster_wide().start()`, and change no CRD there |
//! | act as a user | `create`, `apply`, `edit`, `annotate`, `delete`, `wipe_status`, `kubectl`, `paddock`, `command` |
//! | apply and prune as Flux or Argo CD does | `w.repository(Tool::Flux).sync(&[node_group("workers", "")])` |
//! | wait | `wait_synced`, `wait_reason`, `wait_for`, `wait_gone`, `wait_event`, `wait_polls` |
//! | show that nothing more is written | `assert_quiet` |
//! | kill or restart the controller | `w.controller().kill()`, `w.run()` |
//! | get between it and Kubernetes | `w.proxy`: `requests`, `cut`, `freeze`, `freeze_watches`, `answer_404`, `hook` |
//!
//! Every read of a NodeGroup checks that its conditions agree with each other. A failed test prints the statuses, the
//! last AWS calls and the end of the controller's log.

mod cli;
mod cluster;
mod gitops;
mod metrics;
mod objects;
mod pool;
mod waiting;
mod world;

pub use paddock_dev::{
    Moment, Verdict, corpus,
    harness::{ControlPlane, Controller, Kube, Proxy, Scratch, poll, workload::*},
    json::{Doc, Lenient, merge},
    repository,
    sim::{ACCOUNT, CLUSTER, Call, Change, Failure, Fault, Outcome, Phase, REGION, ROLE, SUBNETS, Sim, VPC},
    status::*,
};
pub use serde_json::{Value, json};

pub use self::{cli::*, cluster::*, gitops::*, metrics::*, objects::*, world::*};
