//! The tags of a group's Auto Scaling group: the spec's own, the autoscaler's hints, and those that a successor inherits.

use super::compare::{Tagging, needed};
use super::facts::{Flow, Stop, answer};
use super::planner::Planner;
use super::{Question, Write};
use crate::api::{Reason, tag};
use crate::engine::diff;
use crate::model::ami::{Accelerator, Family, Hardware};
use crate::model::hints::{self, MOST_TAGS, Nodes};
use crate::model::{AsgTag, AsgTags, Config, Field, Group};
use crate::ports::cloud::ErrorKind;

impl Planner<'_> {
    /// `None` where the tags cannot be compared yet.
    pub fn asg_tagging(&mut self, group: &Group, after: &Config, old: Option<&Group>) -> Flow<Option<Vec<Tagging>>> {
        if !self.desired.knows(Field::AutoScalingGroupTags) {
            return Ok(None);
        }
        let (facts, cluster) = (self.facts, group.id.cluster());
        let read = |asg: &String| answer(facts.asg_tags.get(asg), || Question::AsgTags { asg: asg.clone() });
        let mut inherited = AsgTags::new();
        for asg in old.iter().flat_map(|old| &old.auto_scaling_groups) {
            // A role that has no use for Auto Scaling tags may not read them, and must still be able to replace a group.
            if !matches!(facts.asg_tags.get(asg), Some(Err(error)) if error.kind == ErrorKind::Denied) {
                inherited.extend(diff::others_asg_tags(read(asg)?, &self.plan.memory.applied, cluster));
            }
        }
        let (stated, mut writes) = (self.stated_asg_tags(after), Vec::new());
        let is_needed =
            !(stated.is_empty() && inherited.is_empty() && self.plan.memory.applied.auto_scaling_group_tags.is_empty());
        if !is_needed && !self.has_hints() {
            return Ok(Some(writes));
        }
        for asg in &group.auto_scaling_groups {
            // An earlier release made no call for such a group, so its role may not be allowed any.
            if !is_needed && matches!(facts.asg_tags.get(asg), Some(Err(error)) if error.kind == ErrorKind::Denied) {
                continue;
            }
            let live = read(asg)?;
            let edit_to = |planner: &Self, wanted: &AsgTags| {
                diff::asg_tags(wanted, live, &planner.plan.memory.applied, &inherited, cluster)
            };
            let mut edit = edit_to(self, &stated);
            let mut keys: Vec<String> =
                live.keys().filter(|key| !edit.remove.contains(*key) && !tag::is_aws(key)).cloned().collect();
            keys.extend(edit.set.keys().filter(|key| !live.contains_key(*key)).cloned());
            if keys.len() > MOST_TAGS {
                let way_out = hints::way_out(self.spec);
                let hold = Reason::Drifted.because(format!(
                    "the Auto Scaling group of {} would have {} tags and takes {MOST_TAGS}, so none is written: {way_out}",
                    group.id,
                    keys.len()
                ));
                if old.is_some() {
                    return Err(hold.into());
                }
                self.hold(hold);
                let kept =
                    hints::derived_keys().filter(|_| self.has_hints()).filter_map(|key| live.get_key_value(&key));
                edit =
                    edit_to(self, &kept.map(|(key, hint)| (key.clone(), hint.clone())).chain(stated.clone()).collect());
                edit.set_differences.clear();
            } else if self.has_hints() {
                // One place stays free for a drain's tag.
                let mut room = (MOST_TAGS - 1).saturating_sub(keys.iter().filter(|key| *key != tag::DRAIN).count());
                let mut wanted = stated.clone();
                for (key, hint) in self.derived_hints(group, live)? {
                    let takes = usize::from(!keys.contains(&key));
                    // Status may have lost that it is Paddock's.
                    if live.get(&key) == Some(&hint) {
                        self.plan.memory.applied.auto_scaling_group_tags.insert(key.clone());
                    }
                    if !stated.contains_key(&key) && !self.is_others_quantity(&key) && takes <= room {
                        room -= takes;
                        wanted.insert(key, hint);
                    }
                }
                edit = edit_to(self, &wanted);
            }
            writes.extend(needed([
                (Write::UntagAsg { asg: asg.clone(), keys: edit.remove }, edit.remove_differences),
                (Write::TagAsg { asg: asg.clone(), tags: edit.set }, edit.set_differences),
            ]));
        }
        Ok(Some(writes).filter(|_| !group.auto_scaling_groups.is_empty()))
    }

    pub fn has_hints(&self) -> bool {
        self.spec.autoscaler_hints == Some(true)
    }

    /// The spec's own, and the hints for the labels and taints of `config`.
    pub fn stated_asg_tags(&self, config: &Config) -> AsgTags {
        let written = &self.desired.asg_tags;
        if self.has_hints() { hints::with_stated(written, config, Some(self.at.id.cluster())) } else { written.clone() }
    }

    /// Someone else has put this quantity on one of the object's Auto Scaling groups.
    pub fn is_others_quantity(&self, key: &str) -> bool {
        hints::is_quantity(key)
            && !self.plan.memory.applied.auto_scaling_group_tags.contains(key)
            && self.facts.asg_tags.values().flatten().any(|tags| tags.contains_key(key))
    }

    /// Where a lookup fails, the quantities that are `live` stay.
    fn derived_hints(&self, group: &Group, live: &AsgTags) -> Flow<Vec<(String, AsgTag)>> {
        let config = &group.config;
        let family = config.ami_type.as_deref().and_then(Family::of).or(self.desired.ami_family);
        let nodes = Nodes {
            group: group.id.name(),
            capacity_type: config.capacity_type.as_deref(),
            family,
            ..Nodes::default()
        };
        let measured = || -> Flow<_> {
            let (disk_size, names) = self.disk_and_types(group, family)?;
            let is_neuron =
                |name: &String| Hardware::from_name(name).is_some_and(|it| it.accelerator == Some(Accelerator::Neuron));
            let mut types = Vec::new();
            if !names.is_empty() && (matches!(family, Some(Family::Windows { .. })) || names.iter().all(is_neuron)) {
                let known = answer(self.facts.instance_types.get(&names), || Question::InstanceTypes(names.clone()))?;
                types = names.iter().map(|name| known.get(name).cloned()).collect::<Option<_>>().unwrap_or_default();
            }
            Ok(Nodes { disk_size, types: &types, ..nodes }.hints())
        };
        match measured() {
            Err(Stop::Hold(_)) => {
                let mut known = AsgTags::from_iter(nodes.hints());
                let applied = &self.plan.memory.applied.auto_scaling_group_tags;
                let own = |key: &String| live.get(key).filter(|_| applied.contains(key)).cloned();
                let kept = |key: String| Some((key.clone(), known.remove(&key).or_else(|| own(&key))?));
                Ok(hints::derived_keys().filter_map(kept).collect())
            }
            hints => hints,
        }
    }

    /// The size of the disk that pods use, and the instance types, of the nodes that the group would launch now.
    fn disk_and_types(&self, group: &Group, family: Option<Family>) -> Flow<(Option<i64>, Vec<String>)> {
        let (config, desired) = (&group.config, &self.desired);
        let default = family.filter(|_| !group.has_custom_image()).map(|family| family.default_disk_size().into());
        let Some(template) = &config.launch_template else {
            return Ok((
                config.disk_size.map(i64::from).or(default),
                config.instance_types.clone().unwrap_or_default(),
            ));
        };
        let referenced =
            desired.config.launch_template.as_ref().filter(|_| desired.knows(Field::LaunchTemplateVersion));
        let is_referenced = referenced.is_some_and(|it| {
            it.is_same_template(template) && (it.version.is_none() || it.version == template.version)
        });
        let (settings, instance_type) = if is_referenced || self.is_known_to_run_data(group) {
            (desired.template_settings.clone(), desired.template_instance_type.clone())
        } else {
            let version = self.live_template(group)?;
            (version.node_settings, version.instance_type)
        };
        let size = family.and_then(|family| settings.disk_sizes.get(family.pod_device())?.parse::<i32>().ok());
        let types = instance_type.map(|name| vec![name]).or(config.instance_types.clone());
        Ok((size.map(i64::from).or(default), types.unwrap_or_default()))
    }
}
