//! The Auto Scaling groups that EKS makes: their size, their instances and their tags.

mod instances;
mod tags;
mod termination;

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde_json::Value;

pub use self::instances::Machine;
use super::{
    eks::GroupId,
    error::{Error, Result},
    region::Region,
};

pub(super) type ScalingGroups = HashMap<String, ScalingGroup>;

const INVALID: &str = "ValidationError";

#[derive(Default)]
pub(super) struct ScalingGroup {
    owner: Option<GroupId>,
    pub tags: tags::Tags,
    min: i64,
    max: i64,
    desired: i64,
    zones: BTreeSet<String>,
    instances: Vec<instances::Instance>,
    /// Those that were terminated by name, and when each is no longer listed.
    terminating: Vec<(instances::Instance, Timestamp)>,
    /// EC2 has room for no more instances than this.
    room: Option<i64>,
}

pub(super) fn serve(region: &mut Region, operation: &str, request: &Value) -> Result {
    match operation {
        "DescribeAutoScalingGroups" => instances::describe(region, request),
        "TerminateInstanceInAutoScalingGroup" => termination::terminate(region, request),
        "DescribeTags" => tags::describe(region, request),
        "CreateOrUpdateTags" => tags::set(region, request),
        "DeleteTags" => tags::delete(region, request),
        other => Err(Error::unknown_operation(other)),
    }
}
