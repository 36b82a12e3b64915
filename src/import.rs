//! A live group as a NodeGroup that adopts it unchanged. Nothing here knows a client.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::api::tag;
use crate::convert::object_name;
use crate::engine::resolve;
use crate::model::checks::Problem;
use crate::model::placeholder;
use crate::model::{Config, ExternalId, Field, Group, State, TemplateVersion, digest};
use crate::ports::cloud::Result;
use crate::validate;

/// The order of `forProvider` after the names. Any other field follows.
const ORDER: [&str; 11] = [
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
];

pub struct Live {
    pub group: Group,
    /// The version of its launch template that it runs, if it has one and that still exists.
    pub template: Result<Option<TemplateVersion>>,
}

/// What tells the groups of one import apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Group,
    ClusterAndGroup,
}

impl Naming {
    /// The group, in a remark.
    pub fn label(self, id: &ExternalId) -> String {
        match self {
            Self::Group => id.name().to_owned(),
            Self::ClusterAndGroup => id.to_string(),
        }
    }
}

/// What every manifest of one import says.
pub struct Destination<'a> {
    pub naming: Naming,
    pub region: &'a str,
    pub namespace: Option<&'a str>,
    pub provider_config: Option<&'a str>,
    /// Where launch templates are to be adopted: the groups that use each, by its ID.
    pub template_users: Option<&'a TemplateUsers>,
}

pub type TemplateUsers = BTreeMap<String, BTreeSet<ExternalId>>;

pub struct Imported {
    pub manifest: Value,
    pub notes: Vec<String>,
}

/// One for each of `groups`, in their order.
pub fn manifests(groups: &[Live], destination: &Destination<'_>) -> Vec<Imported> {
    let ids: Vec<_> = groups.iter().map(|live| &live.group.id).collect();
    let names = match destination.naming {
        Naming::Group => names_within_cluster(&ids),
        Naming::ClusterAndGroup => ids.into_iter().map(name_across_clusters).collect(),
    };
    groups.iter().zip(names).map(|(live, name)| live.import(&name, destination)).collect()
}

fn names_within_cluster(ids: &[&ExternalId]) -> Vec<String> {
    let mut uses = BTreeMap::<_, usize>::new();
    ids.iter().for_each(|id| *uses.entry(object_name(id.name())).or_default() += 1);
    let name = |id: &&ExternalId| {
        // `Web_1` and `web-1` are two groups to EKS, and one name to Kubernetes.
        let (name, written) = (object_name(id.name()), id.name());
        if uses[&name] == 1 || name == written { name } else { format!("{name}-{}", digest(&written, 5)) }
    };
    ids.iter().map(name).collect()
}

/// It follows from the ID alone, so no other group changes it. EKS's names hold no dot, so no other group has it.
fn name_across_clusters(id: &ExternalId) -> String {
    let written = format!("{}.{}", id.cluster(), id.name());
    let name = object_name(&written);
    if name == written { name } else { format!("{name}.{}", digest(&written, 8)) }
}

/// What the groups use and do not own, as kind and ID, each with its users.
pub fn dependencies(groups: &[Live]) -> BTreeMap<(&'static str, String), BTreeSet<&ExternalId>> {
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
            found.entry(resource).or_default().insert(&group.id);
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
        let rest = settings.as_object().into_iter().flat_map(|all| all.keys().map(String::as_str));
        ORDER.into_iter().chain(rest).for_each(|field| for_provider[field] = settings[field].clone());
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
        if let (Some(users), Ok(Some(version))) = (destination.template_users, &self.template) {
            match self.with_own_template(&manifest, version, users, destination.naming) {
                Ok(owning) => manifest = owning,
                Err(cause) => notes.push(format!("the launch template is only referred to, since {cause}")),
            }
        }
        Imported { manifest, notes }
    }

    /// The manifest with `version` as its `launchTemplate.data`, or why that would mean something else.
    fn with_own_template(
        &self,
        manifest: &Value,
        version: &TemplateVersion,
        users: &TemplateUsers,
        naming: Naming,
    ) -> std::result::Result<Value, String> {
        let mut others = users.get(&version.template_id).into_iter().flatten();
        if let Some(other) = others.find(|id| **id != self.group.id) {
            return Err(format!("{} uses it too", naming.label(other)));
        }
        let data = resolve::as_data(version, self.group.config.ami_type.as_deref());
        let data = data.map_err(|settings| format!("launchTemplate.data cannot say its {settings}"))?;
        let mut written = literal(json!(data));
        // No placeholder is filled in there.
        written["userData"] = json!(data.user_data);
        drop_nulls(&mut written);
        let mut owning = manifest.clone();
        owning["spec"]["forProvider"]["launchTemplate"] = json!({"id": version.template_id, "data": written});
        let known = validate::problems(manifest);
        match validate::problems(&owning).into_iter().find(|problem| !known.contains(problem)) {
            Some(Problem { path, message }) => Err(format!("Paddock would refuse its content: {path}: {message}")),
            None => Ok(owning),
        }
    }

    /// What is left out is not managed, and so stays as it is.
    fn settings(&self) -> Config {
        let mut config = self.group.config.clone();
        // An autoscaler may own it.
        config.scaling_config.desired_size = None;
        // It would pin the release for good.
        config.release_version = None;
        config.version.take_if(|_| self.group.has_custom_image());
        config.tags.iter_mut().for_each(|tags| tags.retain(|key, _| !tag::is_reserved(key)));
        config.tags.take_if(|tags| tags.is_empty());
        if let Some(template) = &mut config.launch_template {
            *template = template.at_version(template.version.clone());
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
        let field = path.split(['.', '[']).next().filter(|field| is_a_setting(field));
        if let Some((field, fields)) = field.zip(manifest["spec"]["forProvider"].as_object_mut()) {
            fields.shift_remove(field);
            notes.push(format!("{field} is left out, and stays as it is: {path} {}", problem.message));
        } else {
            notes.push(format!("{path} {}", problem.message));
        }
    }
    notes
}

/// As opposed to one of the names, without which the manifest would mean another group.
fn is_a_setting(member: &str) -> bool {
    let names = [Field::Region, Field::ClusterName, Field::NodeGroupName];
    Field::ALL.iter().any(|field| !names.contains(field) && field.path().split('.').next() == Some(member))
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
    use crate::engine::diff::Comparer;
    use crate::model::Desired;

    #[test]
    fn across_clusters_each_group_has_a_name_of_its_own_that_kubernetes_takes() {
        let name = |cluster: &str, group: &str| name_across_clusters(&ExternalId::new(cluster, group).unwrap());
        assert_eq!([name("prod", "workers"), name("Prod", "web_1")], ["prod.workers", "prod.web-1.375eac02"]);

        let longest = "A".repeat(63);
        let words = ["a", "A", "a-", "a_", "b", "a-b", "a_b", "a--b", "b-a", "a-b-a", &longest];
        let names: BTreeSet<_> = words.iter().flat_map(|cluster| words.map(|group| name(cluster, group))).collect();
        assert_eq!(names.len(), words.len().pow(2));
        for name in names.into_iter().chain([name(&"A".repeat(100), &longest)]) {
            let spec = json!({"forProvider": {"clusterName": "a", "nodeGroupName": "a"}});
            let manifest = json!({"apiVersion": "eks.paddock.dev/v1alpha1", "kind": "NodeGroup", "metadata": {"name": name}, "spec": spec});
            assert_eq!(validate::problems(&manifest), []);
        }
    }

    #[test]
    fn the_controllers_comparer_finds_no_difference_in_an_import_and_finds_any_edit() {
        let config = json!({
            "nodeRoleArn": "arn:aws:iam::111122223333:role/nodes", "subnetIds": ["subnet-a"], "diskSize": 40,
            "version": "1.33", "releaseVersion": "1.33.0-20250704", "labels": {"a": "b"}, "tags": {"aws:a": "b", "c": "d"},
            "scalingConfig": {"minSize": 1, "maxSize": 3, "desiredSize": 2}, "taints": [{"key": "k", "effect": "NO_EXECUTE"}],
            "updateConfig": {"updateStrategy": "MINIMAL"}, "warmPoolConfig": {"enabled": true},
        });
        let group = Group {
            id: ExternalId::new("prod", "workers").unwrap(),
            arn: String::new(),
            status: "ACTIVE".into(),
            created_at: None,
            config: serde_json::from_value(config).unwrap(),
            issues: Vec::new(),
            auto_scaling_groups: Vec::new(),
            remote_access_security_group: None,
        };
        let destination = Destination {
            naming: Naming::Group,
            region: "eu-north-1",
            namespace: None,
            provider_config: None,
            template_users: None,
        };
        let live = Live { group, template: Ok(None) };
        let mut written = live.import("workers", &destination).manifest["spec"]["forProvider"].take();
        let differing = |written: &Value| {
            let config = Config::from_spec(&serde_json::from_value(written.clone()).unwrap());
            Comparer { desired: &Desired { config, ..Desired::default() }, template_name: "" }
                .differing_fields(&live.group)
        };
        assert_eq!(differing(&written), BTreeSet::new());
        assert!(written["warmPoolConfig"].is_object() && written["releaseVersion"].is_null(), "{written}");
        written["diskSize"] = json!(41);
        assert_eq!(differing(&written), [Field::DiskSize].into());
    }
}
