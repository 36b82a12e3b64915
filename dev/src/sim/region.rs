//! Everything that one account has in one region, and what its services share.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde_json::Value;

use super::{
    Settings,
    autoscaling::ScalingGroups,
    cloudformation::CloudFormation,
    ec2::Ec2,
    eks::{Eks, GroupId},
    error::{Error, Result},
    ssm::Parameter,
};

#[derive(Default)]
pub(super) struct Region {
    pub account: String,
    pub name: String,
    pub now: Timestamp,
    pub settings: Settings,
    /// Seeded, so that the same calls give the same IDs and orders.
    pub random: fastrand::Rng,
    /// Set when the call being served was answered from its idempotency token.
    pub replayed: bool,
    pub eks: Eks,
    pub ec2: Ec2,
    pub scaling_groups: ScalingGroups,
    /// Groups that an autoscaler has resized, and when EKS will show it.
    pub unreported_sizes: Vec<(Timestamp, GroupId)>,
    pub parameters: HashMap<String, Parameter>,
    /// The newest that EKS has, by AMI type and version, where that is not the first.
    pub releases: HashMap<(String, String), String>,
    /// Those that SSM has announced and EKS refuses.
    pub unknown_releases: HashSet<String>,
    pub cloudformation: CloudFormation,
}

impl Region {
    pub fn new(account: &str, name: &str, seed: u64) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self { account: account.into(), name: name.into(), random, ..Self::default() }
    }

    pub fn arn(&self, service: &str, resource: &str) -> String {
        let Self { name, account, .. } = self;
        format!("arn:{}:{service}:{name}:{account}:{resource}", partition(name))
    }

    pub fn hex(&mut self, digits: usize) -> String {
        (0..digits).map(|_| self.random.digit(16)).collect()
    }

    pub fn uuid(&mut self) -> String {
        [8, 4, 4, 4, 12].map(|digits| self.hex(digits)).join("-")
    }

    /// One page of `items`, and the token of the next or null.
    pub fn page(&self, items: Vec<Value>, token: &Value, limit: usize) -> Result<(Value, Value)> {
        let start = match token.as_str() {
            None => 0,
            Some(token) => (token.strip_prefix("from/").and_then(|n| n.strip_suffix('=')))
                .and_then(|n| n.parse().ok())
                .ok_or_else(|| Error::bad("InvalidNextToken", "The token is not valid."))?,
        };
        let size = limit.min(self.settings.page_size);
        // Real tokens are Base64, so this one needs escaping too.
        let next = (start + size < items.len()).then(|| format!("from/{}=", start + size));
        Ok((items.into_iter().skip(start).take(size).collect(), next.into()))
    }
}

/// The page size that a request asks for, or `default`.
pub(super) fn page_size(
    asked: &Value,
    allowed: std::ops::RangeInclusive<usize>,
    default: usize,
    code: &str,
) -> Result<usize> {
    let Some(asked) = asked.as_str() else {
        return Ok(default);
    };
    (asked.parse().ok().filter(|size| allowed.contains(size)))
        .ok_or_else(|| Error::bad(code, format!("The page size {asked} is not in {allowed:?}")))
}

pub(super) fn partition(region: &str) -> &'static str {
    match region {
        _ if region.starts_with("cn-") => "aws-cn",
        _ if region.starts_with("us-gov-") => "aws-us-gov",
        _ => "aws",
    }
}

pub(super) fn epoch_seconds(time: Timestamp) -> Value {
    (time.as_millisecond() as f64 / 1000.0).into()
}

pub(super) fn iso_time(time: Timestamp) -> String {
    format!("{time:.3}")
}
