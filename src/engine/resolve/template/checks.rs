//! What is wrong with a template as a whole, beyond its user data.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::Findings;
use crate::api::launch_template::TemplateData;
use crate::model::ami::{Family, POD_DEVICES};
use crate::model::checks::Problem;
use crate::model::template_data::{items, position, tags_of};

/// EC2 allows 50, and EKS gives each instance five.
const MOST_INSTANCE_TAGS: usize = 45;

fn problem(field: &str, message: impl Into<String>) -> Problem {
    Problem { path: format!("launchTemplate.data.{field}"), message: message.into() }
}

/// `request` is what `data` comes to.
pub fn check(data: &TemplateData, request: &Json, family: Option<Family>, findings: &mut Findings) {
    findings.faults.extend(interfaces(request).into_iter().chain(tags(data, request)));
    if request["MetadataOptions"]["InstanceMetadataTags"] == "enabled" {
        let message = "EKS refuses or drops `enabled`, since its own tags hold a slash: leave it out";
        findings.faults.push(problem("metadataOptions.instanceMetadataTags", message));
    }
    if data.join_cluster == Some(true) && !matches!(family, Some(Family::Al2023 | Family::Bottlerocket)) {
        let message = "is for AL2023 and Bottlerocket: leave it out, and have the user data join the node";
        findings.faults.push(problem("joinCluster", message));
    }
    findings.warnings.extend(family.and_then(|family| missed_disk(request, family)));
}

fn interfaces(request: &Json) -> Option<Problem> {
    let interfaces = items(&request["NetworkInterfaces"]);
    let mut taken = BTreeSet::new();
    let mut all = interfaces.iter().chain(items(&request["SecondaryInterfaces"])).map(position);
    let primary = interfaces.iter().find(|interface| position(interface) == ["0", "0"]);
    let message = if let Some([card, device]) = all.find(|position| !taken.insert(position.clone())) {
        format!(
            "two are at deviceIndex {device} of network card {card}, where 0 is the default of both: give each its own; \
             further EFA interfaces usually have deviceIndex 1 on networkCardIndex 1, 2 and so on"
        )
    } else if !interfaces.is_empty() && primary.is_none() {
        "none is the primary one, at deviceIndex 0 of network card 0: add it".into()
    } else if primary.is_some_and(|primary| primary["InterfaceType"] == "efa-only") {
        "the primary one needs an IP address, so it cannot be efa-only: write efa or interface".into()
    } else if interfaces.len() > 1 && interfaces.iter().any(|it| it["AssociatePublicIpAddress"] == true) {
        "EC2 gives no public address to an instance with several: leave associatePublicIpAddress out".into()
    } else {
        return None;
    };
    Some(problem("networkInterfaces", message))
}

fn tags(data: &TemplateData, request: &Json) -> Option<Problem> {
    let count = tags_of(request, "instance").len();
    if count > MOST_INSTANCE_TAGS {
        return Some(problem(
            "tags",
            format!("an instance has room for {MOST_INSTANCE_TAGS} beside EKS's, and these are {count}"),
        ));
    }
    let is_templates = data.tag_specifications.iter().flatten().any(|it| it.resource_type == "launch-template");
    is_templates.then(|| problem("tagSpecifications", "the template itself takes its tags from data.tags"))
}

/// A setting is on the device that pods use in another family, and not on this one's.
fn missed_disk(request: &Json, family: Family) -> Option<Problem> {
    let disks = items(&request["BlockDeviceMappings"]);
    let has = |device: &str, member: &str| {
        disks
            .iter()
            .any(|disk| disk["DeviceName"] == device && !matches!(disk["Ebs"][member], Json::Null | Json::Bool(false)))
    };
    // On Amazon Linux a second disk is just that.
    let mut others = POD_DEVICES.into_iter().filter(|device| *device != "/dev/xvdb");
    let own = family.pod_device();
    others.find_map(|other| {
        let missed = [("VolumeSize", "diskSize"), ("Encrypted", "diskEncrypted")];
        let missed = missed.into_iter().filter(|(member, _)| has(other, member) && !has(own, member));
        let fields = missed.map(|(_, field)| format!("data.{field}")).reduce(|a, b| format!("{a} and {b}"))?;
        Some(problem(
            "blockDeviceMappings",
            format!("on {family} pods use {own}, and not {other}: set {fields} for that disk"),
        ))
    })
}
