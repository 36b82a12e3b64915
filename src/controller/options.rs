//! The controller's settings, which are the flags of `paddock run`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::value_parser;
use jiff::SignedDuration;
use sha2::{Digest, Sha256};

use crate::ports::objects::is_name;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// Where to serve /metrics, /healthz and /readyz
    #[arg(long, env = "PADDOCK_LISTEN", value_name = "IP:PORT", default_value = "0.0.0.0:8080")]
    pub listen: SocketAddr,

    /// How often each settled group is compared with AWS, from 10ms to 24h
    ///
    /// Groups in transition are looked at sooner.
    ///
    /// Polls use at most 80% of the rate limit, or 95% while groups wait for something.
    #[arg(long, env = "PADDOCK_POLL_INTERVAL", value_name = "TIME", default_value = "1m", value_parser = poll_interval)]
    pub poll_interval: Duration,

    /// The most AWS requests a second, for each account and region
    #[arg(long, env = "PADDOCK_AWS_RATE_LIMIT", value_name = "N", default_value = "10", value_parser = rate_limit)]
    pub aws_rate_limit: f64,

    /// The most NodeGroups that are worked on at once
    ///
    /// A namespace, or an account and region, gets at most three quarters.
    #[arg(long, env = "PADDOCK_CONCURRENCY", value_name = "N", default_value = "32")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    pub concurrency: u16,

    /// The most groups of one cluster that roll their nodes at once; 0 holds every roll
    ///
    /// Each shard counts its own groups.
    #[arg(long, env = "PADDOCK_MAX_CONCURRENT_ROLLOUTS", value_name = "N", default_value = "3")]
    pub max_concurrent_rollouts: usize,

    /// Names this installation in the owner tag [default: the UID of the namespace kube-system]
    ///
    /// Set it if the management cluster may be rebuilt: the same ID finds its groups again.
    ///
    /// It has 1 to 64 ASCII letters, digits or + - = . _ : @
    #[arg(long, env = "PADDOCK_INSTALLATION_ID", value_name = "ID", value_parser = installation_id)]
    pub installation_id: Option<String>,

    /// Never lend the controller's own AWS credentials to a NodeGroup without providerConfigRef
    #[arg(long, env = "PADDOCK_REQUIRE_PROVIDER_CONFIG", value_parser = BoolishValueParser::new())]
    pub require_provider_config: bool,

    /// A file of further kinds that refs and selectors can find
    #[arg(long, env = "PADDOCK_REFERENCE_KINDS", value_name = "FILE")]
    pub reference_kinds: Option<PathBuf>,

    /// Manage only the NodeGroups of this namespace [default: all]
    #[arg(long, env = "PADDOCK_NAMESPACE", value_name = "NAME", value_parser = object_name)]
    pub namespace: Option<String>,

    /// Manage only the NodeGroups with these labels, such as shard=a [default: all]
    #[arg(long, env = "PADDOCK_WATCH_SELECTOR", value_name = "SELECTOR")]
    pub watch_selector: Option<String>,

    /// Act only while holding a Lease, so that several replicas can run
    #[arg(long, env = "PADDOCK_LEADER_ELECT", value_parser = BoolishValueParser::new())]
    pub leader_elect: bool,

    /// The Lease's name [default: paddock, with a suffix for --namespace and --watch-selector]
    #[arg(long, env = "PADDOCK_LEASE_NAME", value_name = "NAME", value_parser = object_name)]
    lease_name: Option<String>,

    /// The Lease's namespace [default: the pod's, or that of the kubeconfig's context]
    #[arg(long, env = "PADDOCK_LEASE_NAMESPACE", value_name = "NAME", value_parser = object_name)]
    pub lease_namespace: Option<String>,

    /// Divides every built-in pause, for tests and demos
    #[arg(long, env = "PADDOCK_TIME_SCALE", hide = true, default_value = "1", value_parser = value_parser!(u32).range(1..))]
    pub time_scale: u32,
}

impl Options {
    pub fn lease_name(&self) -> String {
        match (&self.lease_name, [&self.namespace, &self.watch_selector]) {
            (Some(name), _) => name.clone(),
            (None, [None, None]) => "paddock".into(),
            (None, shard) => {
                let digest = Sha256::digest(shard.map(|part| part.as_deref().unwrap_or_default()).join("/"));
                format!("paddock-{:08x}", u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]))
            }
        }
    }
}

fn poll_interval(text: &str) -> Result<Duration, &'static str> {
    let interval = text.parse::<SignedDuration>().ok().and_then(|interval| Duration::try_from(interval).ok());
    interval
        .filter(|interval| (Duration::from_millis(10)..=Duration::from_hours(24)).contains(interval))
        .ok_or("write a time from 10ms to 24h with its unit, such as 30s or 5m")
}

pub fn rate_limit(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.01..=1e6).contains(rate)).ok_or("write a number from 0.01 to 1000000")
}

/// The ID is the first part of a tag's value, in which `/` separates the parts.
pub fn installation_id(text: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "+-=._:@".contains(c);
    ((1..=64).contains(&text.len()) && text.chars().all(is_allowed))
        .then(|| text.to_owned())
        .ok_or("it goes into an AWS tag: write 1 to 64 ASCII letters, digits or + - = . _ : @, with no /")
}

pub fn object_name(text: &str) -> Result<String, &'static str> {
    is_name(text).then(|| text.to_owned()).ok_or("write one Kubernetes name, of lower-case letters, digits and dashes")
}
