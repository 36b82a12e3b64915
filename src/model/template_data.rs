//! A launch template's content as a flat list of settings, by which two are compared and their differences named.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::Tags;

pub const USER_DATA: &str = "userData";
/// The resources that `data.tags` go on.
pub const TAGGED: [&str; 3] = ["instance", "volume", "network-interface"];

/// By a path such as `blockDeviceMappings[/dev/xvda].ebs.volumeSize`.
pub type Settings = BTreeMap<String, String>;

/// The same for a request and for EC2's account of it, whatever the order of their lists.
pub fn settings(data: &Value) -> Settings {
    let mut all = Settings::new();
    collect("", data, &mut all);
    all.retain(|path, _| path != USER_DATA || user_data(data).is_some());
    all
}

/// `None` where it is absent or blank.
pub fn user_data(data: &Value) -> Option<Vec<u8>> {
    let encoded = data["UserData"].as_str()?;
    Some(STANDARD.decode(encoded).unwrap_or_else(|_| encoded.into())).filter(|bytes| !bytes.trim_ascii().is_empty())
}

pub fn tags_of(data: &Value, resource_type: &str) -> Tags {
    let specifications = items(&data["TagSpecifications"]).iter().filter(|it| it["ResourceType"] == resource_type);
    let entry = |tag: &Value| Some((tag["Key"].as_str()?.into(), tag["Value"].as_str().unwrap_or_default().into()));
    specifications.flat_map(|it| items(&it["Tags"])).filter_map(entry).collect()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// An interface's network card and device index.
pub fn position(interface: &Value) -> [String; 2] {
    ["NetworkCardIndex", "DeviceIndex"].map(|index| scalar(&interface[index]).unwrap_or_else(|| "0".into()))
}

/// A member's name as a spec spells it.
pub fn field_name(member: &str) -> String {
    let mut name = member.to_owned();
    name.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    name
}

fn collect(path: &str, value: &Value, all: &mut Settings) {
    match value {
        Value::Object(members) => {
            let is_in_path = |name: &str| matches!(name, "DeviceIndex" | "NetworkCardIndex" | "ResourceType");
            for (name, member) in members.iter().filter(|(name, _)| !is_in_path(name)) {
                collect(format!("{path}.{}", field_name(name)).trim_start_matches('.'), member, all);
            }
        }
        Value::Array(list) if list.iter().any(Value::is_object) => collect_each(path, list, all),
        Value::Array(list) => {
            let values: BTreeSet<_> = list.iter().filter_map(scalar).collect();
            collect(path, &Vec::from_iter(values).join(",").into(), all);
        }
        _ => {
            let text = scalar(value).filter(|text| !text.is_empty() || path.ends_with(".noDevice"));
            all.extend(text.map(|text| (path.into(), text)));
        }
    }
}

/// Each element goes by what identifies it.
fn collect_each(path: &str, list: &[Value], all: &mut Settings) {
    let mut seen = BTreeMap::<String, usize>::new();
    for element in list {
        let is_interface = path.ends_with("Interfaces");
        let named = ["Key", "DeviceName", "ResourceType"].into_iter().find_map(|member| scalar(&element[member]));
        let first = || element.as_object().and_then(|members| members.values().find_map(scalar)).unwrap_or_default();
        let name = if is_interface { position(element).join("/") } else { named.unwrap_or_else(first) };
        let count = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        let path = if count == 1 { format!("{path}[{name}]") } else { format!("{path}[{name} #{count}]") };
        if element.get("Key").is_some() {
            all.insert(path, scalar(&element["Value"]).unwrap_or_default());
            continue;
        }
        if is_interface {
            // An interface with no settings is still an interface.
            all.insert(format!("{path}.deviceIndex"), position(element)[1].clone());
        }
        collect(&path, element, all);
    }
}

/// A setting that differs: its path, its old value and its new one.
pub type Edit = (String, Option<String>, Option<String>);

/// User data is told by its size alone, and a tag that changes on every tagged resource is told once.
pub fn edits(from: &Value, to: &Value) -> Vec<Edit> {
    let (old, new) = (settings(from), settings(to));
    let paths: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let pair = |path: &str| (old.get(path).cloned(), new.get(path).cloned());
    let tag_path = |resource: &str, rest: &str| format!("tagSpecifications[{resource}].{rest}");
    let edit = |path: &String| {
        let (before, after) = pair(path);
        if path == USER_DATA {
            let size = |data, words: &str| user_data(data).map(|bytes| format!("{words} of {} bytes", bytes.len()));
            return (path.clone(), size(from, "a text"), size(to, "a new text"));
        }
        let tag = TAGGED.iter().find_map(|resource| path.strip_prefix(&tag_path(resource, "")));
        let is_shared = |rest: &&str| TAGGED.iter().all(|resource| pair(&tag_path(resource, rest)) == pair(path));
        (tag.filter(is_shared).unwrap_or(path).to_owned(), before, after)
    };
    let differing = paths.into_iter().filter(|path| old.get(*path) != new.get(*path));
    differing.map(edit).collect::<BTreeSet<_>>().into_iter().collect()
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;

    use super::*;

    #[test]
    fn only_a_change_of_meaning_is_an_edit_and_it_is_named() {
        let tagged = |value: &str| {
            let each = TAGGED.map(|it| format!("{{ResourceType: {it}, Tags: [{{Key: team, Value: {value}}}]}}"));
            format!("TagSpecifications: [{}]", each.join(", "))
        };
        let table = [
            ("Monitoring: {Enabled: true}", "Monitoring: {Enabled: 'true'}", ""),
            ("SecurityGroupIds: [a, b]", "{SecurityGroupIds: [b, a], KeyName: '', UserData: Cg==, Placement: {}}", ""),
            ("NetworkInterfaces: [{DeviceIndex: 0}]", "NetworkInterfaces: [{NetworkCardIndex: '0'}]", ""),
            ("SecurityGroupIds: [a]", "SecurityGroupIds: [b, a]", "securityGroupIds a a,b"),
            (
                "KeyName: a",
                "{KeyName: a, NetworkInterfaces: [{DeviceIndex: 1}]}",
                "networkInterfaces[0/1].deviceIndex - 1",
            ),
            ("NetworkInterfaces: [{}]", "NetworkInterfaces: [{}, {}]", "networkInterfaces[0/0 #2].deviceIndex - 0"),
            (
                "BlockDeviceMappings: [{DeviceName: a}, {DeviceName: b, Ebs: {VolumeSize: '1'}}]",
                "BlockDeviceMappings: [{DeviceName: b, Ebs: {VolumeSize: 2}}, {DeviceName: a, NoDevice: ''}]",
                "blockDeviceMappings[a].noDevice - ; blockDeviceMappings[b].ebs.volumeSize 1 2",
            ),
            (&tagged("a"), &tagged("b"), "tags[team] a b"),
            ("UserData: c2VjcmV0", "UserData: c2VjcmV1", "userData a text of 6 bytes a new text of 6 bytes"),
        ];
        for (from, to, expected) in table {
            let words =
                |(path, from, to): Edit| format!("{path} {} {}", from.unwrap_or("-".into()), to.unwrap_or("-".into()));
            let found: Vec<_> = edits(&from.value(), &to.value()).into_iter().map(words).collect();
            assert_eq!(found.join("; "), expected, "{from} to {to}");
        }
    }
}
