//! Values with which an annotation does nothing. An empty one, or "false", is taken to mean just that.

use super::warning;
use crate::api::NodeGroup;
use crate::api::annotation::{ALLOW_DELETION, EXTERNAL_NAME, PAUSED, RETIRE, ROLL_BACK, SKIP_DRAIN};
use crate::model::{ExternalId, halves};
use crate::validate::Fault;
use crate::validate::suggest::clip;

const SWITCHES: [&str; 3] = [PAUSED[0], PAUSED[1], ALLOW_DELETION];
/// Each with the group that it names.
const NAMING: [(&str, &str); 3] =
    [(RETIRE, "the old group"), (ROLL_BACK, "the successor"), (SKIP_DRAIN, "the group that is not to be drained")];

pub fn of_annotations(object: &NodeGroup) -> Vec<Fault> {
    let value = |key: &str| object.annotation(key).filter(|value| !matches!(*value, "" | "false"));
    let warn = |key: &str, value: &str, cause: &str, fix: &str| {
        warning(format!("metadata.annotations[{key}]"), format!("{:?} does nothing: {cause}", clip(value)), fix)
    };
    let spec = &object.spec.for_provider;
    let [cluster, name] =
        [&spec.cluster_name, &spec.node_group_name].map(|name| name.as_deref().filter(|name| !name.contains("$(")));

    let switches = SWITCHES.into_iter().filter_map(|key| {
        let value = value(key).filter(|value| *value != "true")?;
        Some(warn(key, value, r#"only "true" counts"#, r#"write "true", or leave the annotation out"#))
    });
    let naming = NAMING.into_iter().filter_map(|(key, group)| {
        let value = value(key)?;
        Some(warn(key, value, misnaming(value, cluster)?, &format!("write the name in EKS of {group}, or its ARN")))
    });
    let overruled = value(EXTERNAL_NAME).filter(|value| name.is_some_and(|name| name != halves(value).1));
    let overruled = overruled.map(|value| {
        warn(EXTERNAL_NAME, value, "forProvider.nodeGroupName names another group, and wins", "keep one of the two")
    });
    switches.chain(naming).chain(overruled).collect()
}

/// Why no group of the cluster answers to `value`. Which groups exist is not known offline.
fn misnaming(value: &str, cluster: Option<&str>) -> Option<&'static str> {
    let is_name = |name: &str| ExternalId::new("any", name).is_ok();
    if value.starts_with("arn:") {
        let path = value.split_once(":nodegroup/").map_or("", |(_, path)| path);
        return match path.split('/').collect::<Vec<_>>()[..] {
            [of, ..] if !of.is_empty() && cluster.is_some_and(|cluster| cluster != of) => {
                Some("it is of another cluster")
            }
            [_, name, id] if is_name(name) && is_name(id) => None,
            _ => Some("it is not the whole ARN of a node group"),
        };
    }
    if ["true", "yes"].iter().any(|word| value.eq_ignore_ascii_case(word)) {
        return Some("the annotation names a group, and is no switch");
    }
    match halves(value) {
        (Some(_), name) if is_name(name) => Some("it must be the name alone, without its cluster"),
        _ => (!is_name(value)).then_some("no node group can have this name"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_warned_of_only_where_the_controller_would_pass_it_over() {
        let arn = |path: &str| format!("arn:aws:eks:eu-north-1:111122223333:{path}");
        for (key, value, cause) in [
            (PAUSED[0], "true", None),
            (PAUSED[0], "false", None),
            (PAUSED[0], "True", Some("only")),
            (PAUSED[1], "yes", Some("only")),
            (ALLOW_DELETION, "workers", Some("only")),
            (RETIRE, "", None),
            (RETIRE, "an-earlier-name", None),
            (RETIRE, &arn("nodegroup/prod/workers/0a-1b"), None),
            (RETIRE, &arn("nodegroup/prod/workers"), Some("whole ARN")),
            (RETIRE, &arn("cluster/prod"), Some("whole ARN")),
            (RETIRE, &arn("nodegroup/dev/workers/0a-1b"), Some("another cluster")),
            (RETIRE, "prod:workers", Some("without its cluster")),
            (ROLL_BACK, "true", Some("no switch")),
            (SKIP_DRAIN, "workers\n", Some("no node group")),
            (SKIP_DRAIN, "$(name)", Some("no node group")),
            (EXTERNAL_NAME, "prod:workers", None),
            (EXTERNAL_NAME, "prod:others", Some("wins")),
        ] {
            let spec = json!({"forProvider": {"clusterName": "prod", "nodeGroupName": "workers"}});
            let object = json!({"metadata": {"annotations": {key: value}}, "spec": spec});
            let found = of_annotations(&serde_json::from_value(object).unwrap());
            assert_eq!(found.len(), usize::from(cause.is_some()), "{key}: {value}");
            assert!(found.iter().zip(cause).all(|(found, cause)| found.message.contains(cause)), "{found:?}");
        }
    }
}
