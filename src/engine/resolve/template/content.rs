//! `launchTemplate.data` as EC2 takes it, with one spelling for each meaning. Pure.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value as Json, json};

use super::user_data::UserData;
use crate::api::Number;
use crate::api::launch_template::{NetworkInterface, TemplateData};
use crate::model::ami::Family;
use crate::model::checks::Problem;
use crate::model::{HASH_PREFIX, TemplateContent, digest};

/// Each network interface gets a copy of the template's security groups. These bound all the copies together.
const MOST_GROUP_COPIES: usize = 1024;
const MOST_GROUP_BYTES: usize = 64 * 1024;

/// The members that are numbers in EC2, and may be text in a spec.
const NUMBERS: [&str; 7] = [
    "httpPutResponseHopLimit",
    "volumeSize",
    "iops",
    "throughput",
    "partitionNumber",
    "deviceIndex",
    "networkCardIndex",
];

pub fn interface_groups(data: &TemplateData) -> BTreeSet<String> {
    data.network_interfaces.iter().flatten().flat_map(|interface| interface.groups.iter().flatten().cloned()).collect()
}

/// EKS adds the cluster's security group only to a template that names none.
pub fn needs_cluster_group(data: &TemplateData) -> bool {
    let names_some =
        data.security_group_ids.as_ref().is_some_and(|ids| !ids.is_empty()) || !interface_groups(data).is_empty();
    names_some && data.include_cluster_security_group != Some(false)
}

/// The path below `forProvider` and the text of the user data, if there is any.
pub fn user_data(data: &TemplateData) -> Option<(&'static str, &str)> {
    let plain = data.user_data.as_deref().map(|text| ("launchTemplate.data.userData", text));
    let filled =
        data.user_data_template.as_deref().map(|text| (crate::engine::resolve::substitute::USER_DATA_TEMPLATE, text));
    plain.or(filled).filter(|(_, text)| !text.trim().is_empty())
}

/// EKS wants the instance type of a capacity block in the template, and no longer in the request.
pub fn holds_instance_type(data: &TemplateData) -> bool {
    data.instance_market_options.as_ref().is_some_and(|market| market.market_type.as_deref() == Some("capacity-block"))
}

/// What a template needs from outside `data`.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    pub cluster_group: Option<&'a str>,
    pub family: Option<Family>,
    pub instance_types: &'a [String],
}

pub fn content(data: &TemplateData, surroundings: Surroundings<'_>) -> Result<TemplateContent, Problem> {
    let Surroundings { cluster_group, family, instance_types } = surroundings;
    let instance_type = match instance_types {
        _ if !holds_instance_type(data) => None,
        [only] => Some(only),
        _ => {
            let message = "must name exactly one type for a capacity block: that of the reservation";
            return Err(Problem { path: "instanceTypes".into(), message: message.into() });
        }
    };
    let groups: Vec<String> =
        data.security_group_ids.iter().flatten().cloned().chain(cluster_group.map(str::to_owned)).collect();
    let copies = data.network_interfaces.as_ref().map_or(0, Vec::len);
    if copies * groups.len() > MOST_GROUP_COPIES
        || copies * groups.iter().map(String::len).sum::<usize>() > MOST_GROUP_BYTES
    {
        let message = format!(
            "go on each of {copies} network interfaces, which passes the limit of {MOST_GROUP_COPIES} IDs or {} KiB in all; name fewer",
            MOST_GROUP_BYTES >> 10
        );
        return Err(Problem { path: "launchTemplate.data.securityGroupIds".into(), message });
    }
    let interfaces: Vec<_> =
        data.network_interfaces.iter().flatten().map(|interface| with_groups(interface, &groups)).collect();
    let tags: Vec<_> = data.tags.iter().flatten().map(|(key, value)| json!({"key": key, "value": value})).collect();
    let tagged = ["instance", "volume"].map(|resource| json!({"resourceType": resource, "tags": tags}));
    let mut request = canonical_block(json!({
        "blockDeviceMappings": data.block_device_mappings,
        "capacityReservationSpecification": data.capacity_reservation_specification,
        "imageId": data.image_id,
        "instanceMarketOptions": data.instance_market_options,
        "instanceType": instance_type,
        "keyName": data.key_name,
        "metadataOptions": data.metadata_options,
        "monitoring": data.monitoring,
        "placement": data.placement,
        // EC2 takes security groups on the instance or on its interfaces, never both.
        "securityGroupIds": interfaces.is_empty().then_some(&groups),
        "networkInterfaces": interfaces,
        "tagSpecifications": (!tags.is_empty()).then_some(tagged),
    }));
    let mut meaning = request.clone();
    if let Some((path, text)) = user_data(data) {
        let refused = |message| Problem { path: path.into(), message };
        let user_data = UserData::new(text, family).map_err(refused)?;
        request.insert("UserData".into(), STANDARD.encode(user_data.wrapped().map_err(refused)?).into());
        meaning.insert("UserData".into(), json!(user_data));
    }
    if request.is_empty() {
        let message =
            "EC2 refuses an empty template; set something, such as metadataOptions, or leave launchTemplate out";
        return Err(Problem { path: "launchTemplate.data".into(), message: message.into() });
    }
    Ok(TemplateContent { data: request.into(), hash: format!("{HASH_PREFIX}{}", digest(&meaning, 32)) })
}

fn with_groups(interface: &NetworkInterface, shared: &[String]) -> NetworkInterface {
    let is_zero = |number: &Number| match number {
        Number::Int(number) => *number == 0,
        Number::String(text) => text.trim().parse() == Ok(0),
    };
    NetworkInterface {
        // EC2 needs a device index, and takes card 0 where none is given.
        device_index: interface.device_index.clone().or(Some(Number::Int(0))),
        network_card_index: interface.network_card_index.clone().filter(|index| !is_zero(index)),
        groups: Some(interface.groups.iter().flatten().chain(shared).cloned().collect()),
        ..interface.clone()
    }
}

/// Members get EC2's capital and are sorted; what is empty is left out.
fn canonical_block(block: Json) -> Map<String, Json> {
    let Json::Object(members) = block else { return Map::new() };
    let member = |(mut key, json): (String, Json)| {
        let json = canonical(&key, json)?;
        key.get_mut(..1)?.make_ascii_uppercase();
        Some((key, json))
    };
    let mut members: Map<_, _> = members.into_iter().filter_map(member).collect();
    members.sort_keys();
    members
}

fn canonical(key: &str, json: Json) -> Option<Json> {
    match json {
        Json::Null => None,
        Json::String(text) if NUMBERS.contains(&key) => {
            Some(text.trim().parse::<i64>().map_or(text.clone().into(), Json::from))
        }
        Json::String(text) if text.is_empty() && key != "value" => None,
        Json::Object(_) => Some(canonical_block(json)).filter(|members| !members.is_empty()).map(Json::Object),
        Json::Array(list) => {
            let mut list: Vec<_> = list.into_iter().filter_map(|element| canonical(key, element)).collect();
            // Interfaces go by their position, so that the primary one comes first.
            list.sort_by_cached_key(|it| (it["NetworkCardIndex"].as_i64(), it["DeviceIndex"].as_i64(), it.to_string()));
            list.dedup();
            (!list.is_empty()).then_some(list.into())
        }
        other => Some(other),
    }
}
