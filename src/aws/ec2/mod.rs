//! A small client for the few calls to EC2. Its SDK crate takes longer to build than all the rest together.

mod query;
pub mod templates;
mod transport;
mod xml;

use std::collections::BTreeMap;

use roxmltree::Node;
use serde_json::json;

use self::query::Query;
use self::transport::list;
use self::xml::Element;
use super::error::found;
use super::session::Session;
use crate::model::Tags;
use crate::model::ami::{Accelerator, Architecture, Hardware};
use crate::ports::cloud::Result;

const TYPES_PER_CALL: usize = 100;

pub async fn subnets(session: &Session, vpc_id: &str, tags: &Tags) -> Result<Vec<String>> {
    let by_tag = tags.iter().map(|(key, value)| json!({"Name": format!("tag:{key}"), "Values": [exactly(value)]}));
    let filters: Vec<_> = [json!({"Name": "vpc-id", "Values": [vpc_id]})].into_iter().chain(by_tag).collect();
    let query = Query::new("DescribeSubnets", json!({"Filters": filters, "MaxResults": 1000}));
    let mut ids = list(session, &query, "subnetSet", |subnet| subnet.string("subnetId")).await?;
    ids.sort();
    ids.dedup();
    Ok(ids)
}

/// A filter's value is a pattern, unless its wildcards are escaped.
fn exactly(value: &str) -> String {
    value.replace('\\', r"\\").replace('*', r"\*").replace('?', r"\?")
}

pub async fn hardware(session: &Session, names: &[String]) -> Result<BTreeMap<String, Hardware>> {
    let mut known = BTreeMap::new();
    for batch in names.chunks(TYPES_PER_CALL) {
        match describe_types(session, batch).await? {
            Some(types) => known.extend(types),
            None if batch.len() == 1 => {}
            // One unknown name fails the whole call.
            None => {
                for one in batch.chunks(1) {
                    known.extend(describe_types(session, one).await?.into_iter().flatten());
                }
            }
        }
    }
    Ok(known)
}

async fn describe_types(session: &Session, names: &[String]) -> Result<Option<Vec<(String, Hardware)>>> {
    let query = Query::new("DescribeInstanceTypes", json!({"InstanceTypes": names}));
    let read = |info: Node| Some((info.string("instanceType")?, hardware_of(info)));
    let types = found(list(session, &query, "instanceTypeSet", read).await)?;
    Ok(types.map(|types| types.into_iter().filter_map(|(name, hardware)| Some((name, hardware?))).collect()))
}

/// `None` for a processor that EKS has no AMI for, such as a Mac's.
fn hardware_of(info: Node) -> Option<Hardware> {
    let architecture =
        info.child("processorInfo")?.items("supportedArchitectures").find_map(|name| match name.text() {
            Some("x86_64") => Some(Architecture::X86_64),
            Some("arm64") => Some(Architecture::Arm64),
            _ => None,
        })?;
    let gpu_maker =
        info.child("gpuInfo").and_then(|gpus| gpus.items("gpus").find_map(|gpu| gpu.string("manufacturer")));
    let accelerator = match gpu_maker {
        Some(maker) if maker.eq_ignore_ascii_case("NVIDIA") => Some(Accelerator::Nvidia),
        _ if is_neuron(info) => Some(Accelerator::Neuron),
        Some(_) => Some(Accelerator::Other),
        None => None,
    };
    Some(Hardware { architecture, accelerator })
}

/// Some Trainium types are described without their devices.
fn is_neuron(info: Node) -> bool {
    info.child("neuronInfo").is_some_and(|neuron| neuron.items("neuronDevices").next().is_some())
        || info.string("instanceType").is_some_and(|name| name.starts_with("inf") || name.starts_with("trn"))
}
