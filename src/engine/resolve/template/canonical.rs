//! Between a spec's spelling of a template and EC2's, with one spelling for each meaning.

use serde_json::{Map, Value as Json};

use crate::model::template_data::field_name;

/// The members that are numbers in EC2, and may be text in a spec.
const NUMBERS: [&str; 20] = [
    "httpPutResponseHopLimit",
    "volumeSize",
    "iops",
    "throughput",
    "volumeInitializationRate",
    "ebsCardIndex",
    "partitionNumber",
    "deviceIndex",
    "networkCardIndex",
    "secondaryPrivateIpAddressCount",
    "privateIpAddressCount",
    "ipv4PrefixCount",
    "ipv6AddressCount",
    "ipv6PrefixCount",
    "enaQueueCount",
    "tcpEstablishedTimeout",
    "udpStreamTimeout",
    "udpTimeout",
    "coreCount",
    "threadsPerCore",
];
/// A reply has text for these too.
const BOOLEANS: [&str; 13] = [
    "ebsOptimized",
    "encrypted",
    "deleteOnTermination",
    "associateCarrierIpAddress",
    "associatePublicIpAddress",
    "primaryIpv6",
    "enaSrdEnabled",
    "enaSrdUdpEnabled",
    "enabled",
    "disableApiTermination",
    "disableApiStop",
    "enableResourceNameDnsARecord",
    "enableResourceNameDnsAAAARecord",
];

/// What becomes of a block that a list holds twice. Two interfaces are not one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    Kept,
    Dropped,
}

/// Members get EC2's capital and are sorted; what is empty is left out.
pub fn block(members: Map<String, Json>, repeats: Repeats) -> Map<String, Json> {
    let member = |(mut key, json): (String, Json)| {
        let json = value(&key, json, repeats)?;
        key.get_mut(..1)?.make_ascii_uppercase();
        Some((key, json))
    };
    let mut members: Map<_, _> = members.into_iter().filter_map(member).collect();
    members.sort_keys();
    members
}

fn value(key: &str, json: Json, repeats: Repeats) -> Option<Json> {
    match json {
        Json::Null => None,
        Json::String(text) if text.is_empty() && !NUMBERS.contains(&key) && !matches!(key, "value" | "noDevice") => {
            None
        }
        Json::String(text) => Some(typed(key, text)),
        Json::Object(members) => Some(block(members, repeats)).filter(|members| !members.is_empty()).map(Json::Object),
        Json::Array(list) => {
            let mut list: Vec<_> = list.into_iter().filter_map(|element| value(key, element, repeats)).collect();
            // Interfaces go by their position, so that the primary one comes first.
            list.sort_by_cached_key(|it| (it["NetworkCardIndex"].as_i64(), it["DeviceIndex"].as_i64(), it.to_string()));
            list.dedup_by(|a, b| a == b && (!a.is_object() || repeats == Repeats::Dropped));
            (!list.is_empty()).then_some(list.into())
        }
        other => Some(other),
    }
}

fn typed(key: &str, text: String) -> Json {
    let number = text.trim().parse::<i64>().ok().filter(|_| NUMBERS.contains(&key));
    let boolean = text.parse::<bool>().ok().filter(|_| BOOLEANS.contains(&key));
    number.map(Json::from).or(boolean.map(Json::from)).unwrap_or_else(|| text.into())
}

/// A version's content with the names and the types of a spec.
pub fn as_written(key: &str, json: Json) -> Json {
    match json {
        Json::String(text) => typed(key, text),
        Json::Array(list) => list.into_iter().map(|element| as_written(key, element)).collect(),
        Json::Object(members) => {
            let member = |(name, json): (String, Json)| (field_name(&name), as_written(&field_name(&name), json));
            Json::Object(members.into_iter().map(member).collect())
        }
        other => other,
    }
}
