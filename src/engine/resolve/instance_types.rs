//! `instanceTypeSelector`: looked up afresh until the group exists, and pinned from then on.

use std::collections::BTreeSet;

use super::obstacle::{Obstacle, listed};
use super::references::{LIVE_GROUP, zones};
use super::{Draft, Live};
use crate::api::for_provider::InstanceTypeSelector;
use crate::api::resolved::{ReferenceSource, Resolved};
use crate::api::{Number, Reason};
use crate::engine::record::pins::{self, Standing};
use crate::model::ami::{Architecture, Family, Hardware};
use crate::model::shape::{Shape, Size};
use crate::model::{Config, Field, digest, number};
use crate::ports::cloud::Cloud;

pub const PATH: &str = "instanceTypes";
/// The fields that decide which types are chosen.
pub const INPUTS: [Field; 4] = [Field::InstanceTypes, Field::SubnetIds, Field::AmiType, Field::CapacityType];
/// EKS takes no more.
const MOST_TYPES: usize = 20;

/// All that decides which types are chosen, but for the catalogue.
struct Request {
    shape: Shape,
    subnets: BTreeSet<String>,
    most: usize,
}

/// Sets `config.instance_types`.
pub async fn select(draft: &mut Draft, cloud: &dyn Cloud, resolved: &mut Resolved, live: Option<Live<'_>>) {
    let Some(selector) = &draft.filled.spec.instance_type_selector else {
        resolved.instance_types = None;
        resolved.sources.remove(PATH);
        return;
    };
    if !INPUTS.into_iter().all(|field| draft.desired.knows(field)) {
        if live.is_some() {
            pins::put_off(resolved, PATH);
        }
        return draft.forget(Field::InstanceTypes);
    }
    let request = Request::new(selector, &draft.desired.config, live.map(|live| &live.group.config));
    match pinned_or_found(&request, cloud, resolved, live).await {
        Ok(types) => {
            let has_them = |live: Live<'_>| {
                live.group.config.instance_types.iter().flatten().collect::<BTreeSet<_>>() == types.iter().collect()
            };
            if live.is_none_or(has_them) {
                pins::add(resolved, PATH, &request.hash(), &types);
            }
            resolved.instance_types = Some(types.clone());
            draft.desired.config.instance_types = Some(types);
        }
        Err(obstacle) => {
            resolved.instance_types.take_if(|_| live.is_none());
            draft.give_up(Field::InstanceTypes, obstacle.at("instanceTypeSelector"));
        }
    }
}

async fn pinned_or_found(
    request: &Request,
    cloud: &dyn Cloud,
    resolved: &mut Resolved,
    live: Option<Live<'_>>,
) -> Result<Vec<String>, Obstacle> {
    let hash = request.hash();
    let standing = live.and_then(|live| match pins::standing(resolved, PATH, &hash) {
        Standing::Edited => None,
        Standing::Outstanding => resolved.instance_types.clone(),
        Standing::Pinned => live.group.config.instance_types.clone(),
        Standing::Unknown => live.newest().config.instance_types.clone(),
    });
    let is_as_recorded = |types: &Vec<String>| {
        resolved.instance_types.as_ref() == Some(types) && resolved.sources.get(PATH).is_some_and(|it| it.hash == hash)
    };
    let (types, from) = match standing.filter(|types| !types.is_empty()) {
        Some(types) if is_as_recorded(&types) => return Ok(types),
        Some(types) => (types, LIVE_GROUP),
        None => (request.look_up(cloud).await?, "EC2's instance types"),
    };
    resolved.sources.insert(PATH.into(), ReferenceSource { from: vec![from.into()], hash, pending: false });
    Ok(types)
}

/// What an image or a group's types are built for.
pub fn architecture(config: &Config) -> Option<Architecture> {
    let of_image = config.ami_type.as_deref().filter(|it| Family::of(it).is_some()).map(Hardware::of_ami_type);
    let of_types = || config.instance_types.iter().flatten().find_map(|name| Hardware::from_name(name));
    of_image.or_else(of_types).map(|hardware| hardware.architecture)
}

impl Request {
    /// What the spec leaves unset is the `live` group's, as a successor would inherit it.
    fn new(selector: &InstanceTypeSelector, wanted: &Config, live: Option<&Config>) -> Self {
        let configs = || [wanted].into_iter().chain(live);
        let whole = |value: &Option<Number>| number(value.as_ref()).map(i64::from);
        let memory_mib = match &selector.memory_gib {
            Some(Number::String(text)) => text.trim().parse::<f64>().map_or(0, |gib| (gib * 1024.0).round() as i64),
            other => whole(other).unwrap_or(0) * 1024,
        };
        let written = selector.architecture.as_deref().and_then(Architecture::parse);
        let shape = Shape {
            size: Size { vcpus: whole(&selector.v_cpus).unwrap_or(0), memory_mib },
            architecture: written.or_else(|| configs().find_map(architecture)).unwrap_or(Architecture::X86_64),
            gpus: whole(&selector.gpus).unwrap_or(0),
            is_spot: configs().find_map(|config| config.capacity_type.as_deref()) == Some("SPOT"),
            allow: selector.allow.clone().unwrap_or_default(),
            deny: selector.deny.clone().unwrap_or_default(),
        };
        let most = whole(&selector.max_matches).and_then(|most| most.try_into().ok()).unwrap_or(MOST_TYPES);
        Self { shape, subnets: configs().find_map(|config| config.subnet_ids.clone()).unwrap_or_default(), most }
    }

    /// The same for every spelling of one meaning. It is stored in status, so it must never change.
    fn hash(&self) -> String {
        let Shape { size, architecture, gpus, is_spot, allow, deny } = &self.shape;
        let patterns = [allow, deny].map(BTreeSet::from_iter);
        digest(
            &(size.vcpus, size.memory_mib, architecture.name(), gpus, is_spot, patterns, &self.subnets, self.most),
            16,
        )
    }

    async fn look_up(&self, cloud: &dyn Cloud) -> Result<Vec<String>, Obstacle> {
        if self.subnets.is_empty() {
            return Err(Obstacle::invalid("needs the group's zones: write subnetIds, or a ref or selector for them"));
        }
        let zones: BTreeSet<String> =
            zones::describe(cloud, &self.subnets).await?.into_iter().map(|it| it.zone).collect();
        let unreadable = |error| Obstacle::unreadable("the instance types", error);
        let catalogue = cloud.types_of_size(self.shape.size).await.map_err(unreadable)?;
        let fitting: Vec<String> = self.shape.choose(&catalogue).into_iter().map(|it| it.name.clone()).collect();
        let offerings = cloud.offerings(&fitting).await.map_err(unreadable)?;
        let is_offered = |name: &&String| offerings.get(*name).is_some_and(|offered| zones.is_subset(offered));
        let chosen: Vec<String> = fitting.iter().filter(is_offered).take(self.most).cloned().collect();
        let Size { vcpus, memory_mib } = self.shape.size;
        let size = format!("{vcpus} vCPUs and {} GiB", memory_mib as f64 / 1024.0);
        let message = match (&chosen[..], &fitting[..], &catalogue[..]) {
            ([_, ..], ..) => return Ok(chosen),
            (_, [_, ..], _) => format!("none of {} is offered in all of {}", listed(&fitting), listed(zones)),
            (_, _, [_, ..]) => {
                let names = listed(catalogue.iter().map(|it| &it.name).collect::<BTreeSet<_>>());
                format!("of the types with {size}, none fits the rest of the selector: {names}")
            }
            _ => format!("no type in this region has {size}"),
        };
        Err(Obstacle::new(Reason::WaitingForReference, message))
    }
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;

    use super::*;

    /// Another hash would count as an edit, and could replace a group.
    #[test]
    fn every_spelling_of_one_request_has_the_stored_hash() {
        let spellings = [
            ("{vCpus: 8, memoryGiB: 32, allow: [m*, r*]}", "{subnetIds: [a, b]}", "{}"),
            (
                "{vCpus: '8', memoryGiB: '32.0', allow: [r*, m*], deny: [], gpus: 0, maxMatches: 20}",
                "{subnetIds: [b, a]}",
                "{}",
            ),
            (
                "{vCpus: 8, memoryGiB: 32, allow: [m*, r*], architecture: x86_64}",
                "{capacityType: ON_DEMAND}",
                "{subnetIds: [a, b], capacityType: SPOT, amiType: AL2023_ARM_64_STANDARD}",
            ),
            (
                "{vCpus: 8, memoryGiB: 32, allow: [m*, r*]}",
                "{}",
                "{subnetIds: [a, b], amiType: CUSTOM, instanceTypes: [m5.large]}",
            ),
        ];
        for (selector, wanted, live) in spellings {
            let [wanted, live] = [wanted, live].map(|config| serde_json::from_value(config.value()).unwrap());
            let request = Request::new(&serde_json::from_value(selector.value()).unwrap(), &wanted, Some(&live));
            assert_eq!(request.hash(), "6d6de30f0c998bad", "{selector}");
        }
    }
}
