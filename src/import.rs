//! A live group as a NodeGroup that adopts it unchanged. Nothing here knows a client.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::api::tag;
use crate::convert::object_name;
use crate::model::placeholder;
use crate::model::{Config, Group, State, TemplateVersion, digest};
use crate::ports::cloud::Result;
use crate::validate;

/// The order of `forProvider` after the names.
const FIELDS: [&str; 16] = [
    "nodeRoleArn",
    "subnetIds",
    "scalingConfig",
    "instanceTypes",
    "capacityType",
    "amiType",
    "diskSize",
    "version",
    "launchTemplate",
    "remoteAccess",
    "labels",
    "taints",
    "tags",
    "updateConfig",
    "nodeRepairConfig",
    "warmPoolConfig",
];

pub struct Live {
    pub group: Group,
    /// The version of its launch template that it runs, if it has one and that still exists.
    pub template: Result<Option<TemplateVersion>>,
}

/// What every manifest of one import says.
pub struct Destination<'a> {
    pub region: &'a str,
    pub namespace: Option<&'a str>,
    pub provider_config: Option<&'a str>,
}

pub struct Imported {
    pub manifest: Value,
    pub notes: Vec<String>,
}

/// One for each of `groups`, in their order.
pub fn manifests(groups: &[Live], destination: &Destination<'_>) -> Vec<Imported> {
    let plain = |live: &Live| object_name(live.group.id.name());
    let mut uses = BTreeMap::<_, usize>::new();
    groups.iter().for_each(|live| *uses.entry(plain(live)).or_default() += 1);
    let import = |live: &Live| {
        // `Web_1` and `web-1` are two groups to EKS, and one name to Kubernetes.
        let (name, written) = (plain(live), live.group.id.name());
        let is_clear = uses[&name] == 1 || name == written;
        live.import(&if is_clear { name } else { format!("{name}-{}", digest(&written, 5)) }, destination)
    };
    groups.iter().map(import).collect()
}

/// What the groups use and do not own, as kind and ID, each with the names of its users.
pub fn dependencies(groups: &[Live]) -> BTreeMap<(&'static str, String), BTreeSet<&str>> {
    let mut found = BTreeMap::<_, BTreeSet<_>>::new();
    for Live { group, template } in groups {
        let config = &group.config;
        let role = config.node_role_arn.iter().map(|arn| ("IAM role", arn.clone()));
        let launch_template = config.launch_template.iter().map(|template| {
            let names: Vec<_> = [&template.id, &template.name].into_iter().flatten().map(String::as_str).collect();
            ("launch template", names.join(" "))
        });
        let for_ssh = config.remote_access.iter().flat_map(|access| &access.source_security_group_ids);
        let of_nodes = template.iter().flatten().flat_map(|version| &version.security_group_ids);
        let security_groups = for_ssh.chain(of_nodes).map(|id| ("security group", id.clone()));
        for resource in role.chain(launch_template).chain(security_groups) {
            found.entry(resource).or_default().insert(group.id.name());
        }
    }
    found
}

impl Live {
    fn import(&self, name: &str, destination: &Destination<'_>) -> Imported {
        let id = &self.group.id;
        let mut for_provider =
            json!({"region": destination.region, "clusterName": id.cluster(), "nodeGroupName": id.name()});
        let settings = literal(json!(self.settings()));
        FIELDS.into_iter().for_each(|field| for_provider[field] = settings[field].clone());
        let mut manifest = json!({
            "apiVersion": "eks.paddock.dev/v1alpha1",
            "kind": "NodeGroup",
            "metadata": {"name": name, "namespace": destination.namespace},
            "spec": {
                "providerConfigRef": destination.provider_config.map(|name| json!({"name": name})),
                "adoptionPolicy": "IfUnowned",
                "deletionPolicy": "Orphan",
                "forProvider": for_provider,
            },
        });
        drop_nulls(&mut manifest);
        let mut notes = self.notes();
        notes.extend(leave_out_what_is_refused(&mut manifest));
        Imported { manifest, notes }
    }

    /// What is left out is not managed, and so stays as it is.
    fn settings(&self) -> Config {
        let mut config = self.group.config.clone();
        // An autoscaler may own it.
        config.scaling_config.desired_size = None;
        config.version.take_if(|_| self.group.has_custom_image());
        config.tags.iter_mut().for_each(|tags| tags.retain(|key, _| !tag::is_reserved(key)));
        config.tags.take_if(|tags| tags.is_empty());
        if let Some(template) = &mut config.launch_template {
            template.name.take_if(|_| template.id.is_some());
            (config.disk_size, config.remote_access) = (None, None);
        }
        match &self.template {
            Ok(Some(version)) if version.instance_type.is_some() => config.instance_types = None,
            Ok(None) => config.launch_template = None,
            _ => {}
        }
        config
    }

    fn notes(&self) -> Vec<String> {
        let group = &self.group;
        let owner = group.tag(tag::OWNER).map(|owner| {
            format!("it is owned by {owner} already; only that object can take it under adoptionPolicy: IfUnowned")
        });
        let state = (group.state() != State::Active).then(|| format!("it is {}", group.status));
        let template = match &self.template {
            Ok(None) if group.config.launch_template.is_some() => {
                Some("launchTemplate is left out: the version that the group runs no longer exists".into())
            }
            Err(error) => Some(format!("its launch template's security groups are not listed: {error}")),
            Ok(_) => None,
        };
        [owner, state, template].into_iter().flatten().collect()
    }
}

/// EKS keeps some values that Paddock refuses in a spec, such as a label with which new nodes cannot join.
/// Their whole field goes, since labels and taints are exact: a list without one would remove it.
fn leave_out_what_is_refused(manifest: &mut Value) -> Vec<String> {
    let mut notes = Vec::new();
    for problem in validate::problems(manifest) {
        let path = problem.path.strip_prefix("spec.forProvider.").unwrap_or(&problem.path);
        let field = path.split(['.', '[']).next().filter(|field| FIELDS.contains(field));
        if let Some((field, fields)) = field.zip(manifest["spec"]["forProvider"].as_object_mut()) {
            fields.shift_remove(field);
            notes.push(format!("{field} is left out, and stays as it is: {path} {}", problem.message));
        } else {
            notes.push(format!("{path} {}", problem.message));
        }
    }
    notes
}

/// So that a `$(` in a live value is not taken for a placeholder.
fn literal(value: Value) -> Value {
    match value {
        Value::String(text) => placeholder::escape(&text).into(),
        Value::Array(items) => items.into_iter().map(literal).collect(),
        Value::Object(map) => map.into_iter().map(|(key, value)| (placeholder::escape(&key), literal(value))).collect(),
        other => other,
    }
}

fn drop_nulls(value: &mut Value) {
    if let Value::Object(map) = value {
        map.retain(|_, value| !value.is_null());
        map.values_mut().for_each(drop_nulls);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Field;

    #[test]
    fn every_setting_of_a_create_is_imported_or_left_out_on_purpose() {
        let sent = Field::ALL.iter().filter(|field| field.request_member().is_some());
        let sent: BTreeSet<_> = sent.filter_map(|field| field.path().split('.').next()).collect();
        assert_eq!(sent, FIELDS.into_iter().chain(["clusterName", "nodeGroupName", "releaseVersion"]).collect());
    }
}
