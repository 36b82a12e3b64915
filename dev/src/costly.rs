//! What a user of one namespace can apply to cost the controller most. Tests and the benchmark share these.

use serde_json::{Value, json};

use crate::sim::Fault;

/// Kubernetes takes this time, and jiff does not.
pub const LAST_SECOND: &str = "9999-12-31T23:59:59Z";

/// A merge patch that leaves [`LAST_SECOND`] in an object's `managedFields`.
pub fn late_manager(api_version: &str) -> Value {
    json!({"metadata": {"managedFields": [{
        "manager": "late", "operation": "Update", "apiVersion": api_version, "time": LAST_SECOND,
        "fieldsType": "FieldsV1", "fieldsV1": {"f:metadata": {"f:labels": {"f:late": {}}}},
    }]}})
}

/// A ConfigMap of about a megabyte, of which the key `id` takes a few bytes.
pub fn large_config_map(name: &str, labels: Value) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name, "labels": labels},
        "data": {"id": "subnet-a", "bulk": "x".repeat(1_000_000)},
    })
}

/// Part of a spec, with a label from the key `id` of each ConfigMap.
pub fn reading(config_maps: &[String]) -> Value {
    let parameter = |name| json!({"name": name, "valueFrom": {"configMapKeyRef": {"name": name, "key": "id"}}});
    let labels: Value = config_maps.iter().map(|name| (name, format!("$({name})"))).collect();
    json!({"parameters": config_maps.iter().map(parameter).collect::<Value>(), "forProvider": {"labels": labels}})
}

/// Parts of a spec, of a few kilobytes each, that splice a list of 256 values 64 times: into the subnets, and into
/// each of eight network interfaces.
pub fn splicing() -> [Value; 2] {
    let list = json!([{"name": "a", "value": vec!["x"; 256].join(","), "transforms": [{"split": ","}]}]);
    let spliced = vec!["$(a)"; 64];
    let interfaces: Value = (0..8).map(|index| json!({"deviceIndex": index, "groups": spliced})).collect();
    [
        json!({"subnetIds": spliced}),
        json!({"diskSize": null, "launchTemplate": {"data": {"networkInterfaces": interfaces}}}),
    ]
    .map(|for_provider| json!({"parameters": list, "forProvider": for_provider}))
}

/// Part of a spec that holds about so many kilobytes, in entries of 16 bytes.
pub fn bulky(kilobytes: usize) -> Value {
    let map: Value = (0..64).map(|key| (format!("{key:05}"), "00000")).collect();
    let parameter = |(index, maps): (usize, &[usize])| json!({"name": format!("p{index}"), "value": "00000", "transforms": vec![json!({"map": map}); maps.len()]});
    json!({"parameters": Vec::from_iter(0..kilobytes).chunks(32).enumerate().map(parameter).collect::<Value>()})
}

pub fn hanging_region(number: usize) -> String {
    format!("xx-hanging-{number}")
}

/// No call to a [`hanging_region`] is answered.
pub fn hang_those_regions() -> Fault {
    Fault::hang().when(|call| call.region.starts_with("xx-hanging-"))
}
