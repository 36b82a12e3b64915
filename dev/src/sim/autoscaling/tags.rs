//! The tags of the Auto Scaling groups that EKS makes.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::INVALID;
use crate::{
    json::Lenient,
    sim::{
        Sim,
        eks::GroupId,
        error::{Error, Result, refuse_if},
        region::{Region, page_size},
    },
};

/// Each key's value, and whether it propagates at launch.
pub(in crate::sim) type Tags = BTreeMap<String, (String, bool)>;

pub(super) fn set(region: &mut Region, request: &Value) -> Result {
    edit(region, request, |tags, tag| {
        let propagates = tag["PropagateAtLaunch"]
            .text()
            .parse()
            .map_err(|_| Error::bad(INVALID, "Incomplete tags information: PropagateAtLaunch is missing"))?;
        tags.insert(tag["Key"].text().into(), (tag["Value"].text().into(), propagates));
        refuse_if!(tags.len() > 50, "LimitExceeded", "A group may have at most 50 tags");
        Ok(())
    })
}

pub(super) fn delete(region: &mut Region, request: &Value) -> Result {
    edit(region, request, |tags, tag| {
        tags.remove(tag["Key"].text());
        Ok(())
    })
}

pub(super) fn describe(region: &Region, request: &Value) -> Result {
    let (mut names, mut keys) = (None, None);
    for filter in request["Filters"].items() {
        let name = &filter["Name"];
        refuse_if!(name != "auto-scaling-group" && name != "key", INVALID, "The simulator has no filter {name}");
        *(if name == "key" { &mut keys } else { &mut names }) = Some(filter["Values"].texts());
    }
    let mut names = names.unwrap_or_else(|| region.scaling_groups.keys().map(String::as_str).collect());
    names.sort_unstable();
    let mut found = Vec::new();
    for name in names {
        for (key, (value, propagates)) in region.scaling_groups.get(name).into_iter().flat_map(|group| &group.tags) {
            if keys.as_ref().is_some_and(|keys| !keys.contains(&key.as_str())) {
                continue;
            }
            found.push(json!({
                "ResourceId": name,
                "ResourceType": "auto-scaling-group",
                "Key": key,
                "Value": value,
                "PropagateAtLaunch": propagates,
            }));
        }
    }
    let size = page_size(&request["MaxRecords"], 1..=100, 50, INVALID)?;
    let (tags, next) = region.page(found, &request["NextToken"], size)?;
    Ok(json!({"Tags": tags, "NextToken": next}))
}

/// Applies `change` for each tag of the request, or for none.
fn edit(region: &mut Region, request: &Value, change: impl Fn(&mut Tags, &Value) -> Result<()>) -> Result {
    let tags = request["Tags"].items();
    refuse_if!(!(1..=25).contains(&tags.len()), INVALID, "A request takes 1 to 25 tags");
    let mut edited = HashMap::<&str, Tags>::new();
    for tag in tags {
        let (name, key) = (tag["ResourceId"].text(), tag["Key"].text());
        refuse_if!(tag["ResourceType"] != "auto-scaling-group", INVALID, "Invalid resource type");
        refuse_if!(
            !(1..=128).contains(&key.chars().count()) || tag["Value"].text().chars().count() > 256,
            INVALID,
            "The tag {key} failed to satisfy a length constraint"
        );
        refuse_if!(key.to_lowercase().starts_with("aws:"), INVALID, "The prefix aws: is reserved");
        let stored = region
            .scaling_groups
            .get(name)
            .ok_or_else(|| Error::bad(INVALID, format!("AutoScalingGroup name not found - {name}")))?;
        change(edited.entry(name).or_insert_with(|| stored.tags.clone()), tag)?;
    }
    for (name, tags) in edited {
        region.scaling_groups.entry(name.into()).or_default().tags = tags;
    }
    Ok(json!({}))
}

/// The tags with which EKS makes an Auto Scaling group.
pub(super) fn of_eks(group: &GroupId) -> Tags {
    let cluster = &group.cluster;
    let tags = [
        ("eks:cluster-name".into(), cluster.as_str()),
        ("eks:nodegroup-name".into(), &group.name),
        ("k8s.io/cluster-autoscaler/enabled".into(), "true"),
        (format!("k8s.io/cluster-autoscaler/{cluster}"), "owned"),
        (format!("kubernetes.io/cluster/{cluster}"), "owned"),
    ];
    tags.map(|(key, value)| (key, (value.into(), true))).into()
}

impl Sim {
    /// The tags of a node group's Auto Scaling group: the value, and whether it propagates.
    pub fn scaling_group_tags(&self, group: &str) -> BTreeMap<String, (String, bool)> {
        self.edit_scaling_group_tags(group, |tags| tags.clone())
    }

    pub fn edit_scaling_group_tags<T>(
        &self,
        group: &str,
        edit: impl FnOnce(&mut BTreeMap<String, (String, bool)>) -> T,
    ) -> T {
        self.here(|region| edit(&mut region.scaling_group(&GroupId::parse(group)).expect("a created group").tags))
    }
}
