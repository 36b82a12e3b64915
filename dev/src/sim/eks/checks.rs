//! What creating and updating both demand of labels, taints and settings.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::INVALID;
use crate::{
    json::Lenient,
    sim::error::{Result, refuse_if},
};

const EFFECTS: [&str; 3] = ["NO_SCHEDULE", "NO_EXECUTE", "PREFER_NO_SCHEDULE"];
const RESERVED_PREFIXES: [&str; 3] = ["kubernetes.io/", "k8s.io/", "eks.amazonaws.com/"];
pub(super) const ANY_COUNT: RangeInclusive<i64> = 1..=i64::MAX;

/// The member, if it is present, is a number in the range.
pub(super) fn in_range(block: &Value, key: &str, range: RangeInclusive<i64>) -> Result<()> {
    let value = &block[key];
    let fits = value.is_null() || value.as_i64().is_some_and(|it| range.contains(&it));
    refuse_if!(!fits, INVALID, "The value {value} of {key} is out of range");
    Ok(())
}

/// The member, if it is present, is one of the values.
pub(super) fn one_of(block: &Value, key: &str, allowed: &[&str]) -> Result<()> {
    let value = &block[key];
    let known = value.is_null() || allowed.contains(&value.text());
    refuse_if!(!known, INVALID, "Invalid {key}: {value}, must be one of [{}]", allowed.join(", "));
    Ok(())
}

fn is_kubernetes_name(text: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(plain)
        && text.ends_with(plain)
        && text.chars().all(|c| plain(c) || "-_.".contains(c))
}

fn is_kubernetes_key(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').unwrap_or(("none", key));
    let is_domain =
        prefix.split('.').all(is_kubernetes_name) && !prefix.contains(|c: char| c == '_' || c.is_ascii_uppercase());
    key.len() <= 63 && is_domain && is_kubernetes_name(name)
}

pub(super) fn labels(labels: &Value) -> Result<()> {
    for (key, value) in labels.entries() {
        refuse_if!(
            RESERVED_PREFIXES.iter().any(|prefix| key.starts_with(prefix)),
            INVALID,
            "Label cannot start with reserved prefixes [{}]",
            RESERVED_PREFIXES.join(", ")
        );
        let valid = is_kubernetes_key(key) && is_kubernetes_name(value.text());
        refuse_if!(!valid, INVALID, "Label {key}={} is not a valid Kubernetes label", value.text());
    }
    Ok(())
}

pub(super) fn same_taint(a: &Value, b: &Value) -> bool {
    a["key"] == b["key"] && a["effect"] == b["effect"]
}

pub(super) fn taints(taints: &[Value]) -> Result<()> {
    refuse_if!(taints.len() > 50, INVALID, "A node group may have at most 50 taints");
    for (index, taint) in taints.iter().enumerate() {
        let [key, value, effect] = ["key", "value", "effect"].map(|it| taint[it].text());
        refuse_if!(
            !EFFECTS.contains(&effect),
            INVALID,
            "Invalid taint effect: {effect}, must be one of these [{}]",
            EFFECTS.join(", ")
        );
        let valid = is_kubernetes_key(key) && (value.is_empty() || is_kubernetes_name(value));
        refuse_if!(!valid, INVALID, "Taint {key}={value} is not a valid Kubernetes taint");
        let repeated = taints[..index].iter().any(|it| same_taint(it, taint));
        refuse_if!(repeated, INVALID, "Duplicate taint {key} with effect {effect}");
    }
    Ok(())
}

/// The minimum, desired and maximum size.
pub(super) fn sizes(scaling: &Value) -> Result<[i64; 3]> {
    in_range(scaling, "minSize", 0..=i64::MAX)?;
    in_range(scaling, "desiredSize", 0..=i64::MAX)?;
    in_range(scaling, "maxSize", ANY_COUNT)?;
    let sizes = ["minSize", "desiredSize", "maxSize"].map(|key| scaling[key].as_i64());
    refuse_if!(sizes.contains(&None), INVALID, "Specify all or none of minSize, maxSize and desiredSize");
    refuse_if!(sizes[2] > Some(450), "ResourceLimitExceededException", "A node group may have at most 450 nodes");
    Ok(sizes.map(Option::unwrap_or_default))
}

/// The update, repair and warm pool settings of a request.
pub(super) fn settings(request: &Value, ami_type: &str) -> Result<()> {
    for key in ["updateConfig", "nodeRepairConfig", "warmPoolConfig"] {
        let empty = request[key].is_object() && request[key].keys().is_empty();
        refuse_if!(empty, INVALID, "{key} must not be empty");
    }
    update_config(&request["updateConfig"])?;
    node_repair(&request["nodeRepairConfig"])?;
    warm_pool(&request["warmPoolConfig"], ami_type)
}

pub(super) fn unavailable(group: &Value) -> Result<()> {
    let (unavailable, most) = (group["updateConfig"]["maxUnavailable"].as_i64(), &group["scalingConfig"]["maxSize"]);
    refuse_if!(unavailable > most.as_i64(), INVALID, "maxUnavailable cannot be greater than the maxSize of {most}");
    Ok(())
}

/// China's regions refuse the block even where it turns repairs off.
pub(super) fn in_region(request: &Value, region: &str) -> Result<()> {
    let is_refused = region.starts_with("cn-") && !request["nodeRepairConfig"].is_null();
    refuse_if!(is_refused, INVALID, "nodeRepairConfig is not supported in this region");
    Ok(())
}

fn update_config(config: &Value) -> Result<()> {
    refuse_if!(
        config.is_object() && config["maxUnavailable"].is_null() == config["maxUnavailablePercentage"].is_null(),
        INVALID,
        "Either provide max-unavailable or max-unavailable-percentage in the request."
    );
    in_range(config, "maxUnavailable", 1..=100)?;
    in_range(config, "maxUnavailablePercentage", 1..=100)?;
    one_of(config, "updateStrategy", &["DEFAULT", "MINIMAL"])
}

fn node_repair(config: &Value) -> Result<()> {
    for limit in ["maxUnhealthyNodeThreshold", "maxParallelNodesRepaired"] {
        let (count, percentage) = (format!("{limit}Count"), format!("{limit}Percentage"));
        let both = !config[&count].is_null() && !config[&percentage].is_null();
        refuse_if!(both, INVALID, "Provide only one of {count} and {percentage}");
        in_range(config, &count, ANY_COUNT)?;
        in_range(config, &percentage, 1..=100)?;
    }
    for rule in config["nodeRepairConfigOverrides"].items() {
        for key in ["nodeMonitoringCondition", "nodeUnhealthyReason", "minRepairWaitTimeMins", "repairAction"] {
            refuse_if!(rule[key].is_null(), INVALID, "A node repair override needs {key}");
        }
        in_range(rule, "minRepairWaitTimeMins", ANY_COUNT)?;
        one_of(rule, "repairAction", &["Replace", "Reboot", "NoAction"])?;
    }
    Ok(())
}

fn warm_pool(config: &Value, ami_type: &str) -> Result<()> {
    in_range(config, "minSize", 0..=i64::MAX)?;
    in_range(config, "maxGroupPreparedCapacity", -1..=i64::MAX)?;
    one_of(config, "poolState", &["STOPPED", "RUNNING", "HIBERNATED"])?;
    let custom = config["enabled"] == true && ami_type == "CUSTOM";
    refuse_if!(custom, INVALID, "Warm pools are not supported with custom AMIs");
    refuse_if!(
        ami_type.starts_with("BOTTLEROCKET")
            && (config["poolState"] == "HIBERNATED" || config["reuseOnScaleIn"] == true),
        INVALID,
        "Bottlerocket supports neither hibernation nor reuse on scale-in"
    );
    Ok(())
}
