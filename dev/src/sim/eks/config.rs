//! What an UpdateNodegroupConfig request may ask for, and what it does to a group.

use serde_json::{Value, json};

use super::{
    INVALID,
    checks::{self, same_taint},
};
use crate::{
    json::{Lenient, merge, remove},
    sim::error::{Result, refuse_if},
};

/// Each parameter of an update, and the member of the request that it shows.
pub(super) const PARAMS: [(&str, &str); 17] = [
    ("MinSize", "/scalingConfig/minSize"),
    ("MaxSize", "/scalingConfig/maxSize"),
    ("DesiredSize", "/scalingConfig/desiredSize"),
    ("LabelsToAdd", "/labels/addOrUpdateLabels"),
    ("LabelsToRemove", "/labels/removeLabels"),
    ("TaintsToAdd", "/taints/addOrUpdateTaints"),
    ("TaintsToRemove", "/taints/removeTaints"),
    ("MaxUnavailable", "/updateConfig/maxUnavailable"),
    ("MaxUnavailablePercentage", "/updateConfig/maxUnavailablePercentage"),
    ("UpdateStrategy", "/updateConfig/updateStrategy"),
    ("NodeRepairEnabled", "/nodeRepairConfig/enabled"),
    ("NodeRepairConfig", "/nodeRepairConfig"),
    ("WarmPoolEnabled", "/warmPoolConfig/enabled"),
    ("WarmPoolMinSize", "/warmPoolConfig/minSize"),
    ("WarmPoolState", "/warmPoolConfig/poolState"),
    ("WarmPoolMaxGroupPreparedCapacity", "/warmPoolConfig/maxGroupPreparedCapacity"),
    ("WarmPoolReuseOnScaleIn", "/warmPoolConfig/reuseOnScaleIn"),
];

pub(super) fn check(group: &Value, request: &Value) -> Result<()> {
    let asks = PARAMS.iter().any(|(_, member)| request.pointer(member).is_some());
    refuse_if!(!asks, INVALID, "No changes needed for the nodegroup config");
    for key in ["scalingConfig", "labels", "taints"] {
        let is_empty = |value: &Value| *value == json!({}) || *value == json!([]);
        let empty = is_empty(&request[key]) || request[key].entries().any(|(_, it)| is_empty(it));
        refuse_if!(empty, INVALID, "The {key} payload must not be empty");
    }
    checks::settings(request, group["amiType"].text())?;

    let added = &request["labels"]["addOrUpdateLabels"];
    checks::labels(added)?;
    for key in request["labels"]["removeLabels"].texts() {
        refuse_if!(!added[key].is_null(), INVALID, "Label {key} cannot be both added and removed");
    }
    let [added, removed] = taint_changes(request);
    checks::taints(added)?;
    checks::taints(removed)?;
    let both = added.iter().any(|a| removed.iter().any(|b| same_taint(a, b)));
    refuse_if!(both, INVALID, "A taint cannot be both added and removed");

    let mut result = group.clone();
    apply(&mut result, request);
    if request.get("updateConfig").is_some() {
        checks::unavailable(&result)?;
    }
    checks::taints(result["taints"].items())?;
    let [min, desired, max] = checks::sizes(&result["scalingConfig"])?;
    refuse_if!(min > desired, INVALID, "Minimum capacity {min} can't be greater than desired size {desired}");
    refuse_if!(desired > max, INVALID, "desired capacity {desired} can't be greater than max size {max}");
    Ok(())
}

fn taint_changes(request: &Value) -> [&[Value]; 2] {
    ["addOrUpdateTaints", "removeTaints"].map(|key| request["taints"][key].items())
}

pub(super) fn apply(group: &mut Value, request: &Value) {
    if let Some(scaling) = request.get("scalingConfig") {
        merge(&mut group["scalingConfig"], scaling);
    }
    if let Some(labels) = request["labels"].get("addOrUpdateLabels") {
        merge(&mut group["labels"], labels);
    }
    for key in request["labels"]["removeLabels"].texts() {
        merge(&mut group["labels"], &json!({key: null}));
    }
    let [added, removed] = taint_changes(request);
    let mut taints = group.get("taints").map_or(&[][..], Lenient::items).to_vec();
    taints.retain(|old| !added.iter().chain(removed).any(|it| same_taint(it, old)));
    taints.extend_from_slice(added);
    set_taints(group, taints);
    replace_settings(group, request);
}

/// An empty list and an empty value are both left out of replies.
pub(super) fn set_taints(group: &mut Value, mut taints: Vec<Value>) {
    for taint in taints.iter_mut().filter(|taint| taint["value"] == "") {
        remove(taint, "value");
    }
    if taints.is_empty() {
        remove(group, "taints");
    } else {
        group["taints"] = taints.into();
    }
}

/// Whether EKS merges the update and repair settings is unknown, so the harsher guess is made.
pub(super) fn replace_settings(group: &mut Value, request: &Value) {
    if let Some(config) = request.get("updateConfig") {
        group["updateConfig"] = config.clone();
    }
    if let Some(config) = request.get("nodeRepairConfig") {
        group["nodeRepairConfig"] = json!({"enabled": false});
        merge(&mut group["nodeRepairConfig"], config);
    }
    let Some(config) = request.get("warmPoolConfig") else {
        return;
    };
    let present = group.get("warmPoolConfig").cloned();
    if config["enabled"].as_bool().unwrap_or(present.is_some()) {
        let defaults = || json!({"minSize": 0, "poolState": "STOPPED", "reuseOnScaleIn": false});
        group["warmPoolConfig"] = present.unwrap_or_else(defaults);
        merge(&mut group["warmPoolConfig"], config);
    } else {
        remove(group, "warmPoolConfig");
    }
}
