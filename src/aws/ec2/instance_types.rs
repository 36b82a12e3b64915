//! Instance types, and the zones that offer them.

use std::collections::BTreeMap;
use std::sync::Arc;

use roxmltree::Node;
use serde_json::{Value, json};

use super::VALUES_PER_CALL;
use super::query::{Query, filter};
use super::transport::list;
use super::xml::Element;
use crate::aws::error::found;
use crate::aws::session::Session;
use crate::model::ami::{Accelerator, Architecture, Hardware};
use crate::model::shape::{InstanceType, Offerings, Size};
use crate::ports::cloud::Result;

const TYPES_PER_CALL: usize = 100;

pub async fn named(session: &Session, names: &[String]) -> Result<BTreeMap<String, InstanceType>> {
    let by_name = |names: &[String]| describe(session, json!({"InstanceTypes": names}));
    let mut known = Vec::new();
    for batch in names.chunks(TYPES_PER_CALL) {
        match found(by_name(batch).await)? {
            Some(types) => known.extend(types),
            None if batch.len() == 1 => {}
            // One unknown name fails the whole call.
            None => {
                for one in batch.chunks(1) {
                    known.extend(found(by_name(one).await)?.into_iter().flatten());
                }
            }
        }
    }
    Ok(known.into_iter().map(|it| (it.name.clone(), it)).collect())
}

pub async fn of_size(session: &Session, size: Size) -> Result<Arc<[InstanceType]>> {
    let filters = [("vcpu-info.default-vcpus", size.vcpus), ("memory-info.size-in-mib", size.memory_mib)];
    let filters = filters.map(|(name, value)| filter(name, [value.to_string()]));
    Ok(describe(session, json!({"Filters": filters, "MaxResults": TYPES_PER_CALL})).await?.into())
}

pub async fn offerings(session: &Session, names: &[String]) -> Result<Arc<Offerings>> {
    let mut all = Offerings::new();
    for batch in names.chunks(VALUES_PER_CALL) {
        let members = json!({"LocationType": "availability-zone", "Filters": [filter("instance-type", batch)], "MaxResults": 1000});
        let query = Query::new("DescribeInstanceTypeOfferings", members);
        let read = |offering: Node| Some((offering.string("instanceType")?, offering.string("location")?));
        for (name, zone) in list(session, &query, "instanceTypeOfferingSet", read).await? {
            all.entry(name).or_default().insert(zone);
        }
    }
    Ok(all.into())
}

async fn describe(session: &Session, members: Value) -> Result<Vec<InstanceType>> {
    let query = Query::new("DescribeInstanceTypes", members);
    let types = list(session, &query, "instanceTypeSet", |info| Some(read(info.string("instanceType")?, info))).await?;
    Ok(types.into_iter().flatten().collect())
}

/// `None` for a processor that EKS has no AMI for, such as a Mac's.
fn read(name: String, info: Node) -> Option<InstanceType> {
    let mut architectures = info.child("processorInfo")?.items("supportedArchitectures");
    let architecture = architectures.find_map(|name| Architecture::parse(name.text()?))?;
    let gpus = || info.child("gpuInfo").into_iter().flat_map(|gpus| gpus.items("gpus"));
    let neurons = || info.child("neuronInfo").into_iter().flat_map(|neuron| neuron.items("neuronDevices"));
    // Some Trainium types are described without their devices.
    let is_neuron = neurons().next().is_some() || name.starts_with("inf") || name.starts_with("trn");
    let has_another =
        ["fpgaInfo", "inferenceAcceleratorInfo", "mediaAcceleratorInfo"].iter().any(|it| info.child(it).is_some());
    let accelerator = match gpus().find_map(|gpu| gpu.string("manufacturer")) {
        Some(maker) if maker.eq_ignore_ascii_case("NVIDIA") => Some(Accelerator::Nvidia),
        _ if is_neuron => Some(Accelerator::Neuron),
        maker => (maker.is_some() || has_another).then_some(Accelerator::Other),
    };
    let number =
        |node: Node, block: &str, member: &str| node.child(block).and_then(|it| it.number(member)).unwrap_or(0);
    let count = |device: Node| device.number("count").unwrap_or(0);
    let is = |flag: &str| info.string(flag).is_some_and(|value| value == "true");
    Some(InstanceType {
        name,
        hardware: Hardware { architecture, accelerator },
        size: Size {
            vcpus: number(info, "vCpuInfo", "defaultVCpus"),
            memory_mib: number(info, "memoryInfo", "sizeInMiB"),
        },
        gpus: gpus().map(count).fold(0, i64::saturating_add),
        neuron_devices: neurons().map(count).fold(0, i64::saturating_add),
        neuron_cores: neurons()
            .map(|it| count(it).saturating_mul(number(it, "coreInfo", "count")))
            .fold(0, i64::saturating_add),
        ipv4_per_interface: number(info, "networkInfo", "ipv4AddressesPerInterface"),
        is_current: is("currentGeneration"),
        is_burstable: is("burstablePerformanceSupported"),
        is_metal: is("bareMetal"),
        has_spot: info.items("supportedUsageClasses").any(|class| class.text() == Some("spot")),
    })
}
