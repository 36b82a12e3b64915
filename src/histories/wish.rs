//! What a spec asks for, and how a group in the simulator differs from it.

use paddock_dev::json::{Doc, Lenient};
use paddock_dev::sim::{CLUSTER, Sim};
use serde_json::{Value, json};

pub const OWNER_TAG: &str = "paddock.dev/owner";
/// Of each object: its name, and the `nodeGroupName` that an edit may give it.
pub const NAMES: [[&str; 2]; 2] = [["workers", "pool"], ["batch", "heap"]];
/// The launch template that is someone else's.
pub const THEIRS: &str = "theirs";
/// The only keys that edits put in labels, taints and tags.
pub const KEYS: [&str; 2] = ["team", "tier"];

pub struct Wish<'a> {
    pub object: &'a Value,
    pub spec: &'a Value,
    /// `forProvider` with parameters filled in. A value that is not known is null.
    fields: Value,
    sim: &'a Sim,
}

fn filled(value: &Value, values: &Value) -> Value {
    match value {
        Value::String(text) if text == "$(type)" => values["type"].clone(),
        Value::String(text) if text == "$(max)" => values["max"].as_str().map_or(Value::Null, Doc::value),
        Value::Array(items) => items.iter().map(|item| filled(item, values)).collect(),
        Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), filled(value, values))).collect(),
        other => other.clone(),
    }
}

pub fn name(group: &Value) -> &str {
    group["nodegroupName"].text()
}

pub fn arn(group: &Value) -> &str {
    group["nodegroupArn"].text()
}

pub fn is_going(group: &Value) -> bool {
    group["status"].text().starts_with("DELET")
}

pub fn has_failed(group: &Value) -> bool {
    group["status"] == "CREATE_FAILED"
}

impl<'a> Wish<'a> {
    pub fn new(object: &'a Value, values: &Value, sim: &'a Sim) -> Self {
        Self { object, spec: &object["spec"], fields: filled(&object["spec"]["forProvider"], values), sim }
    }

    pub fn allows(&self, policy: &str) -> bool {
        self.spec["managementPolicies"].is_null() || self.spec["managementPolicies"].texts().contains(&policy)
    }

    pub fn is_deleted(&self) -> bool {
        !self.object["metadata"]["deletionTimestamp"].is_null()
    }

    pub fn takes_its_group_along(&self) -> bool {
        self.spec["deletionPolicy"] != "Orphan" && self.allows("Delete")
    }

    pub fn may_remake(&self) -> bool {
        ["Create", "Update", "Delete"].iter().all(|policy| self.allows(policy))
    }

    pub fn replaces(&self) -> bool {
        self.may_remake() && self.spec["replacementPolicy"].text().starts_with("Create")
    }

    pub fn name(&self) -> &str {
        self.fields["nodeGroupName"].as_str().unwrap_or(self.object["metadata"]["name"].text())
    }

    pub fn owner(&self) -> String {
        format!("test/platform/{}", self.object["metadata"]["name"].text())
    }

    /// The only window that edits write is from three to four. A request may be repeated for a moment after it.
    pub fn window_is_open(&self) -> bool {
        let minute = self.sim.now().as_second() / 60 % (24 * 60);
        self.spec["upgrade"]["windows"].is_null() || (180..242).contains(&minute)
    }

    /// `size`, moved inside the bounds.
    pub fn bounded(&self, size: i64) -> i64 {
        size.max(self.bound("minSize").unwrap_or(0)).min(self.bound("maxSize").unwrap_or(i64::MAX))
    }

    /// The selector is the other one, which matches `subnet-c` alone.
    pub fn selects_one_subnet(&self) -> bool {
        self.fields["subnetIdSelector"]["matchLabels"]["zone"] == "c"
    }

    /// The spec's sizes are meant for another type of instance.
    pub fn wants_other_nodes(&self, group: &Value) -> bool {
        let types = &self.fields["instanceTypes"];
        !types.items().iter().all(Value::is_null) && types.sorted() != group["instanceTypes"].sorted()
    }

    pub fn has_edited_its_subnets(&self) -> bool {
        self.selects_one_subnet() || !self.fields["subnetIds"].is_null()
    }

    /// Whether the group was made under another selector. It may be replaced, or keep its subnets after lost status.
    pub fn selects_other_subnets(&self, group: &Value) -> bool {
        let subnets = group["subnets"].texts();
        let is_selected =
            if self.selects_one_subnet() { subnets == ["subnet-c"] } else { !subnets.contains(&"subnet-c") };
        self.fields["subnetIds"].is_null() && !is_selected
    }

    /// All that decides what a roll goes to.
    pub fn roll_target(&self) -> Value {
        json!([
            self.version(),
            self.release(),
            self.fields["launchTemplate"],
            self.sim.template(THEIRS).latest_version()
        ])
    }

    pub fn names(&self, group: &Value) -> bool {
        name(group).split('-').next() == Some(self.name())
    }

    pub fn bound(&self, key: &str) -> Option<i64> {
        self.fields["scalingConfig"][key].as_i64()
    }

    pub fn enforces_size(&self) -> bool {
        self.spec["desiredSizePolicy"] != "OnChange"
    }

    pub fn version(&self) -> Option<Value> {
        let follows = self.spec["upgrade"]["version"] == "FollowCluster";
        let written = Some(self.fields["version"].clone()).filter(|version| !version.is_null());
        written.or_else(|| follows.then(|| self.sim.cluster(CLUSTER)["version"].clone()))
    }

    pub fn release(&self) -> Option<&str> {
        self.fields["releaseVersion"].as_str()
    }

    /// Whether only a new group can be what the spec asks for.
    pub fn needs_another(&self, group: &Value) -> bool {
        let differs = |field: &str, member: &str| {
            let wanted = self.fields[field].items();
            !wanted.iter().all(Value::is_null) && self.fields[field].sorted() != group[member].sorted()
        };
        let (template, used) = (&self.fields["launchTemplate"], group["launchTemplate"]["name"].as_str());
        let uses_ours = used.is_some_and(|name| name != THEIRS);
        !self.names(group)
            || differs("instanceTypes", "instanceTypes")
            || differs("subnetIds", "subnets")
            || self.fields["capacityType"].as_str().is_some_and(|wanted| group["capacityType"] != wanted)
            || self.fields["diskSize"].as_i64().is_some_and(|wanted| group["diskSize"] != wanted)
            || template["data"].is_object() != uses_ours
            || (template["name"] == THEIRS && used != Some(THEIRS))
    }

    pub fn needs_a_roll(&self, group: &Value) -> bool {
        self.version().is_some_and(|version| group["version"] != version)
            || self.release().is_some_and(|release| group["releaseVersion"] != release)
            || self.wants_another_version_of(&group["launchTemplate"])
    }

    /// `used` has a name and a version number.
    pub fn wants_another_version_of(&self, used: &Value) -> bool {
        let wanted = &self.fields["launchTemplate"];
        let Some(template) = self.sim.templates().into_iter().find(|it| used["name"] == it.name) else { return false };
        let number: u64 = used["version"].text().parse().unwrap();
        match (wanted["version"].as_str(), template.name == THEIRS) {
            (Some("$Latest"), true) => number != template.latest_version(),
            (Some(version), true) => used["version"] != version,
            (_, true) => false,
            (_, false) => wanted["data"]["metadataOptions"]["httpPutResponseHopLimit"].as_i64().is_some_and(|hops| {
                template.versions.get(&number).is_none_or(|version| {
                    version.data["MetadataOptions"]["HttpPutResponseHopLimit"].text().parse() != Ok(hops)
                        || version.data["BlockDeviceMapping"].is_null()
                            != wanted["data"]["blockDeviceMappings"].is_null()
                })
            }),
        }
    }

    /// The differences that a change in place would remove. With `remembers`, keys that were withdrawn count.
    pub fn drift(&self, group: &Value, remembers: bool) -> Vec<&'static str> {
        let map = |list: &Value, key: fn(&Value) -> String| -> Value {
            list.items().iter().map(|item| (key(item), item["value"].clone())).collect()
        };
        let taints = |list| map(list, |taint| format!("{}:{}", taint["key"].text(), taint["effect"].text()));
        let wanted_asg_tags = map(&self.fields["autoScalingGroupTags"], |tag| tag["key"].text().into());
        let asg_tags = self.sim.scaling_group_tags(name(group)).into_iter();
        let asg_tags: Value = asg_tags.map(|(key, (value, _))| (key, json!(value))).collect();

        let matches = |wanted: &Value, live: &Value, exact: bool| {
            let is_ours = |key: &str| remembers && KEYS.iter().any(|ours| key.starts_with(ours));
            wanted.entries().all(|(key, value)| live[key] == *value)
                && live.entries().all(|(key, _)| !wanted[key].is_null() || !(exact || is_ours(key)))
        };
        let is_written = |field: &str| !self.fields[field].is_null();
        let holds = |key: &str| self.bound(key).is_none_or(|wanted| group["scalingConfig"][key] == wanted);
        let checks = [
            ("labels", matches(&self.fields["labels"], &group["labels"], is_written("labels"))),
            ("taints", matches(&taints(&self.fields["taints"]), &taints(&group["taints"]), is_written("taints"))),
            ("tags", matches(&self.fields["tags"], &group["tags"], false)),
            ("autoScalingGroupTags", matches(&wanted_asg_tags, &asg_tags, false)),
            ("updateConfig", matches(&self.fields["updateConfig"], &group["updateConfig"], false)),
            ("the bounds", holds("minSize") && holds("maxSize")),
            (
                "the enforced size",
                !self.enforces_size()
                    || self.bound("desiredSize").is_none_or(|it| self.sim.size(name(group)) == Some(it)),
            ),
            ("the owner tag", group["tags"][OWNER_TAG] == self.owner()),
        ];
        checks.into_iter().filter(|(_, is_right)| !is_right).map(|(field, _)| field).collect()
    }
}
