//! `launchTemplate.data` as EC2 takes it. Pure.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value as Json, json};

use super::canonical::{self, Repeats};
use super::user_data::{Joining, UserData};
use super::{Findings, checks, first_release};
use crate::api::launch_template::{BlockDeviceMapping, NetworkInterface, TemplateData};
use crate::model::ami::Family;
use crate::model::checks::Problem;
use crate::model::template_data::TAGGED;
use crate::model::{HASH_PREFIX, Tags, TemplateContent, digest, number};

/// Each network interface gets a copy of the template's security groups. These bound all the copies together.
const MOST_GROUP_COPIES: usize = 1024;
const MOST_GROUP_BYTES: usize = 64 * 1024;

/// The fields of `data` that are no members of EC2's, or not in that form.
const OWN_FIELDS: [&str; 11] = [
    "diskSize",
    "diskEncrypted",
    "securityGroupIdRefs",
    "securityGroupIdSelector",
    "includeClusterSecurityGroup",
    "joinCluster",
    "userData",
    "userDataParts",
    "userDataTemplate",
    "tags",
    "tagSpecifications",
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

/// EKS wants the instance type of a capacity block in the template, and no longer in the request.
pub fn takes_instance_type(data: &TemplateData) -> bool {
    let market = data.instance_market_options.as_ref().and_then(|market| market.market_type.as_deref());
    market == Some("capacity-block") && data.instance_type.is_none()
}

pub fn names_pod_disk(data: &TemplateData) -> bool {
    data.disk_size.is_some() || data.disk_encrypted.is_some()
}

/// What a template needs from outside `data`.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    pub cluster_group: Option<&'a str>,
    pub joining: Option<&'a Joining>,
    pub family: Option<Family>,
    pub instance_types: &'a [String],
}

pub struct Built {
    pub content: TemplateContent,
    pub findings: Findings,
}

/// It fails where there is no content to speak of, or none that the first release could have sent.
pub fn content(data: &TemplateData, surroundings: Surroundings<'_>) -> Result<Built, Problem> {
    if takes_instance_type(data) && surroundings.instance_types.len() != 1 {
        let message = "must name exactly one type for a capacity block: that of the reservation";
        return Err(Problem { path: "instanceTypes".into(), message: message.into() });
    }
    check_copies(data, surroundings)?;
    let mut all = members(data, surroundings);
    all.insert("blockDeviceMappings".into(), json!(disks(data, surroundings.family)?));
    all.insert("tagSpecifications".into(), tag_specifications(data));
    let mut request = canonical::block(all, Repeats::Kept);
    let (mut meaning, mut findings) = (request.clone(), Findings::default());
    let user_data = UserData::new(data, surroundings.family, surroundings.joining)?;
    if let Some(wrapped) = user_data.wrapped(&mut findings) {
        request.insert("UserData".into(), STANDARD.encode(wrapped).into());
        meaning.insert("UserData".into(), json!(user_data.meaning()));
    }
    if request.is_empty() {
        let message =
            "EC2 refuses an empty template; set something, such as metadataOptions, or leave launchTemplate out";
        return Err(Problem { path: "launchTemplate.data".into(), message: message.into() });
    }
    let content = TemplateContent {
        data: request.into(),
        hash: format!("{HASH_PREFIX}{}", digest(&meaning, 32)),
        first_hash: first_release::hash(data, surroundings),
        tags: data.tags.clone().unwrap_or_default(),
    };
    checks::check(data, &content.data, surroundings.family, &mut findings);
    Ok(Built { content, findings })
}

fn shared_groups(data: &TemplateData, surroundings: Surroundings<'_>) -> Vec<String> {
    data.security_group_ids.iter().flatten().cloned().chain(surroundings.cluster_group.map(str::to_owned)).collect()
}

fn check_copies(data: &TemplateData, surroundings: Surroundings<'_>) -> Result<(), Problem> {
    let (groups, copies) = (shared_groups(data, surroundings), data.network_interfaces.as_ref().map_or(0, Vec::len));
    if copies * groups.len() <= MOST_GROUP_COPIES
        && copies * groups.iter().map(String::len).sum::<usize>() <= MOST_GROUP_BYTES
    {
        return Ok(());
    }
    let message = format!(
        "go on each of {copies} network interfaces, which passes the limit of {MOST_GROUP_COPIES} IDs or {} KiB in all; name fewer",
        MOST_GROUP_BYTES >> 10
    );
    Err(Problem { path: "launchTemplate.data.securityGroupIds".into(), message })
}

/// Those of EC2's members that a spec writes much as they are.
pub fn members(data: &TemplateData, surroundings: Surroundings<'_>) -> Map<String, Json> {
    let Json::Object(mut all) = json!(data) else { return Map::new() };
    all.retain(|field, _| !OWN_FIELDS.contains(&field.as_str()));
    let groups = shared_groups(data, surroundings);
    let interfaces: Vec<_> =
        data.network_interfaces.iter().flatten().map(|interface| with_groups(interface, &groups)).collect();
    // EC2 takes security groups on the instance or on its interfaces, never both.
    all.insert("securityGroupIds".into(), json!(interfaces.is_empty().then_some(&groups)));
    all.insert("networkInterfaces".into(), json!(interfaces));
    if takes_instance_type(data) {
        all.insert("instanceType".into(), json!(surroundings.instance_types.first()));
    }
    all
}

fn with_groups(interface: &NetworkInterface, shared: &[String]) -> NetworkInterface {
    NetworkInterface {
        // EC2 needs a device index, and takes card 0 where none is given.
        device_index: interface.device_index.clone().or(Some(crate::api::Number::Int(0))),
        network_card_index: interface.network_card_index.clone().filter(|index| number(Some(index)) != Some(0)),
        groups: Some(interface.groups.iter().flatten().chain(shared).cloned().collect()),
        ..interface.clone()
    }
}

/// With `diskSize` and `diskEncrypted` on the device that pods use.
fn disks(data: &TemplateData, family: Option<Family>) -> Result<Vec<BlockDeviceMapping>, Problem> {
    let mut disks = data.block_device_mappings.clone().unwrap_or_default();
    if !names_pod_disk(data) {
        return Ok(disks);
    }
    let refuse = |is_size: bool, message: String| Problem {
        path: format!("launchTemplate.data.{}", if is_size { "diskSize" } else { "diskEncrypted" }),
        message,
    };
    let unknown = "needs amiFamily, which tells the disk that pods use on this image";
    let device = family.ok_or_else(|| refuse(data.disk_size.is_some(), unknown.into()))?.pod_device();
    let written = disks.iter().position(|disk| disk.device_name == device).map(|index| disks.remove(index));
    let mut disk = written.unwrap_or_else(|| BlockDeviceMapping { device_name: device.into(), ..Default::default() });
    let ebs = disk.ebs.get_or_insert_default();
    let is_size_twice = ebs.volume_size.is_some() && data.disk_size.is_some();
    if is_size_twice || (ebs.encrypted.is_some() && data.disk_encrypted.is_some()) {
        return Err(refuse(
            is_size_twice,
            format!("blockDeviceMappings sets it for {device} too: keep one of the two"),
        ));
    }
    ebs.volume_size = ebs.volume_size.take().or(data.disk_size.clone());
    ebs.encrypted = ebs.encrypted.or(data.disk_encrypted);
    disks.push(disk);
    Ok(disks)
}

fn tag_specifications(data: &TemplateData) -> Json {
    let shared = data.tags.clone().unwrap_or_default();
    let mut all: BTreeMap<&str, Tags> = TAGGED.into_iter().map(|resource| (resource, shared.clone())).collect();
    for further in data.tag_specifications.iter().flatten() {
        all.entry(&further.resource_type).or_default().extend(further.tags.clone().unwrap_or_default());
    }
    let specification = |(resource, tags): (&str, Tags)| {
        let tags: Vec<_> = tags.iter().map(|(key, value)| json!({"key": key, "value": value})).collect();
        (!tags.is_empty()).then(|| json!({"resourceType": resource, "tags": tags}))
    };
    all.into_iter().filter_map(specification).collect()
}
