//! Fields that are maps: tags on the group and on its Auto Scaling groups, and the edit from one map to another.

use std::collections::{BTreeMap, BTreeSet};

use super::Difference;
use crate::api::memory::Applied;
use crate::api::tag;
use crate::model::{AsgTag, AsgTags, Desired, Field, Group, Tags};

/// How one map becomes another.
pub struct MapEdit<V> {
    pub set: BTreeMap<String, V>,
    pub remove: BTreeSet<String>,
    pub set_differences: Vec<Difference>,
    pub remove_differences: Vec<Difference>,
}

impl<V: Clone + PartialEq> MapEdit<V> {
    pub(super) fn between(
        field: Field,
        from: &BTreeMap<String, V>,
        to: &BTreeMap<String, V>,
        show: impl Fn(&V) -> String,
    ) -> Self {
        let differing = to.iter().filter(|(key, value)| from.get(*key) != Some(value));
        let set: BTreeMap<_, _> = differing.map(|(key, value)| (key.clone(), value.clone())).collect();
        let remove: BTreeSet<_> = from.keys().filter(|key| !to.contains_key(*key)).cloned().collect();
        let entry = |key: &String| Difference {
            key: Some(key.clone()),
            ..Difference::new(field, from.get(key).map(&show), to.get(key).map(&show))
        };
        Self {
            set_differences: set.keys().map(entry).collect(),
            remove_differences: remove.iter().map(entry).collect(),
            set,
            remove,
        }
    }

    pub fn differences(&self) -> Vec<Difference> {
        [&self.set_differences[..], &self.remove_differences].concat()
    }
}

/// The edit to a group's tags, and the tags that it then has. Others' tags stay, and it gets those `inherited` that it lacks.
pub fn tags(desired: &Desired, group: &Group, applied: &Applied, inherited: &Tags) -> (MapEdit<String>, Tags) {
    let live = group.config.tags.clone().unwrap_or_default();
    let mut after = inherited.clone();
    after.extend(live.clone());
    if desired.knows(Field::Tags) {
        after.retain(|key, _| !applied.tags.contains(key));
        after.extend(desired.config.tags.clone().unwrap_or_default());
    }
    (MapEdit::between(Field::Tags, &live, &after, String::clone), after)
}

/// The tags that neither Paddock nor AWS put on a group.
pub fn others_tags(group: &Group, applied: &Applied) -> Tags {
    let mut tags = group.config.tags.clone().unwrap_or_default();
    tags.retain(|key, _| !tag::is_reserved(key) && !applied.tags.contains(key));
    tags
}

/// As `tags`, for one Auto Scaling group.
pub fn asg_tags(
    wanted: &AsgTags,
    live: &AsgTags,
    applied: &Applied,
    inherited: &AsgTags,
    cluster: &str,
) -> MapEdit<AsgTag> {
    let mut after = inherited.clone();
    after.extend(live.clone());
    after.retain(|key, _| !applied.auto_scaling_group_tags.contains(key) || belongs_to_eks(key, cluster));
    after.extend(wanted.clone());
    MapEdit::between(Field::AutoScalingGroupTags, live, &after, |tag| {
        format!("{}{}", tag.value, if tag.propagate_at_launch { " (propagated)" } else { "" })
    })
}

pub fn others_asg_tags(live: &AsgTags, applied: &Applied, cluster: &str) -> AsgTags {
    let mut tags = live.clone();
    tags.retain(|key, _| {
        let is_paddocks = key == tag::DRAIN || applied.auto_scaling_group_tags.contains(key);
        !tag::is_reserved(key) && !belongs_to_eks(key, cluster) && !is_paddocks
    });
    tags
}

fn belongs_to_eks(key: &str, cluster: &str) -> bool {
    key.starts_with("eks:")
        || key.strip_prefix("k8s.io/cluster-autoscaler/").is_some_and(|rest| rest == "enabled" || rest == cluster)
        || key.strip_prefix("kubernetes.io/cluster/") == Some(cluster)
}
