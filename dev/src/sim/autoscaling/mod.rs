//! The Auto Scaling groups that EKS makes: their size, their instances and their tags.

mod instances;
mod tags;

use std::collections::HashMap;

use serde_json::Value;

use super::{
    error::{Error, Result},
    region::Region,
};

pub(super) type ScalingGroups = HashMap<String, ScalingGroup>;

const INVALID: &str = "ValidationError";

#[derive(Default)]
pub(super) struct ScalingGroup {
    pub tags: tags::Tags,
    min: i64,
    max: i64,
    desired: i64,
    instances: Vec<instances::Instance>,
    /// EC2 has room for no more instances than this.
    room: Option<i64>,
}

pub(super) fn serve(region: &mut Region, operation: &str, request: &Value) -> Result {
    match operation {
        "DescribeAutoScalingGroups" => instances::describe(region, request),
        "DescribeTags" => tags::describe(region, request),
        "CreateOrUpdateTags" => tags::set(region, request),
        "DeleteTags" => tags::delete(region, request),
        other => Err(Error::unknown_operation(other)),
    }
}
