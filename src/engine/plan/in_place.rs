//! Differences that go away without touching a node: tags, labels, taints and settings.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Write;
use super::differences::{Differences, MapEdit, change};
use super::facts::Flow;
use super::ownership::only_observes;
use super::planner::Planner;
use crate::api::tag;
use crate::model::{Change, ConfigPatch, Field, Group, NodeRepair, Tags, Taint, UpdateConfig, WarmPool};

impl Planner<'_> {
    pub fn in_place_differences(&mut self, group: &Group) -> Flow<Differences> {
        let mut found = Differences { after: group.config.clone(), ..Differences::default() };
        self.compare_tags(group, &mut found);

        let (mut patch, mut changes) = (ConfigPatch::default(), Vec::new());
        if let Some((scaling, sizes)) = self.part(|planner| planner.resize(group))? {
            found.after.scaling_config = scaling.over(group.config.scaling_config);
            (patch.scaling, changes) = (scaling, sizes);
        }
        changes.extend(self.compare_labels(&mut found, &mut patch));
        changes.extend(self.compare_taints(&mut found, &mut patch));
        changes.extend(self.compare_settings(&mut found, &mut patch));
        found.add(Write::Configure(Box::new(patch)), changes);

        self.part(|planner| planner.compare_asg_tags(group, &mut found))?;
        Ok(found)
    }

    fn compare_tags(&self, group: &Group, found: &mut Differences) {
        let live = group.config.tags.clone().unwrap_or_default();
        let mut after = live.clone();
        if self.desired.knows(Field::Tags) {
            after.retain(|key, _| !self.plan.memory.applied.tags.contains(key));
            after.extend(self.desired.config.tags.clone().unwrap_or_default());
        }
        let edit = MapEdit::between(Field::Tags, &live, &after, String::clone);
        let arn = || group.arn.clone();
        if !only_observes(self.spec) && group.tag(tag::OWNER) != Some(self.at.owner) {
            let field = format!("tags[{}]", tag::OWNER);
            let claim = Change { field, ..change(Field::Tags, group.tag(tag::OWNER), Some(self.at.owner)) };
            found.add(Write::Tag { arn: arn(), tags: self.owner_tags() }, vec![claim]);
        }
        // Removals go first, to make room below the limit of 50.
        found.add(Write::Untag { arn: arn(), keys: edit.remove }, edit.remove_changes);
        found.add(Write::Tag { arn: arn(), tags: edit.set }, edit.set_changes);
        found.after.tags = Some(after);
    }

    fn compare_labels(&self, found: &mut Differences, patch: &mut ConfigPatch) -> Vec<Change> {
        if !self.desired.knows(Field::Labels) {
            return Vec::new();
        }
        let live: Tags = found.after.labels.take().unwrap_or_default();
        let after = exact_or_withdrawn(self.desired.config.labels.clone(), &live, &self.plan.memory.applied.labels);
        let edit = MapEdit::between(Field::Labels, &live, &after, String::clone);
        (patch.set_labels, patch.remove_labels, found.after.labels) = (edit.set, edit.remove, Some(after));
        [edit.set_changes, edit.remove_changes].concat()
    }

    fn compare_taints(&self, found: &mut Differences, patch: &mut ConfigPatch) -> Vec<Change> {
        if !self.desired.knows(Field::Taints) {
            return Vec::new();
        }
        let keyed = |taints: BTreeSet<Taint>| taints.into_iter().map(|taint| (taint.identity(), taint)).collect();
        let live: BTreeMap<String, Taint> = found.after.taints.take().map(keyed).unwrap_or_default();
        let after =
            exact_or_withdrawn(self.desired.config.taints.clone().map(keyed), &live, &self.plan.memory.applied.taints);
        let edit = MapEdit::between(Field::Taints, &live, &after, Taint::to_string);
        patch.set_taints = edit.set.into_values().collect();
        patch.remove_taints = edit.remove.iter().filter_map(|identity| live.get(identity)).cloned().collect();
        found.after.taints = Some(after.into_values().collect());
        [edit.set_changes, edit.remove_changes].concat()
    }

    /// Each block is sent whole, since EKS does not say whether it merges or replaces one.
    fn compare_settings(&self, found: &mut Differences, patch: &mut ConfigPatch) -> Vec<Change> {
        let (wanted, after) = (&self.desired.config, &mut found.after);
        let mut changes = Vec::new();
        let update = wanted.update_config.as_ref().map(|block| block.over(after.update_config.as_ref()));
        patch.update_config =
            self.block(Field::UpdateConfig, update, &mut after.update_config, UpdateConfig::normalised, &mut changes);
        let repair = wanted.node_repair_config.as_ref().map(|block| block.over(after.node_repair_config.as_ref()));
        let is_off = |repair: &NodeRepair| repair.enabled != Some(true);
        let stays_off = repair
            .as_ref()
            .is_some_and(|repair| *repair == NodeRepair { enabled: Some(false), ..NodeRepair::default() })
            && after.node_repair_config.as_ref().is_none_or(is_off);
        let repair = repair.filter(|_| !stays_off);
        patch.node_repair = self.block(
            Field::NodeRepairConfig,
            repair,
            &mut after.node_repair_config,
            NodeRepair::normalised,
            &mut changes,
        );
        let pool = wanted.warm_pool_config.as_ref().map(|block| block.over(after.warm_pool_config.as_ref()));
        patch.warm_pool =
            self.block(Field::WarmPoolConfig, pool, &mut after.warm_pool_config, WarmPool::normalised, &mut changes);
        changes
    }

    /// The block to send, if it means something else than the `live` one, which it then replaces.
    fn block<T: Clone + Default + PartialEq + Serialize>(
        &self,
        field: Field,
        wanted: Option<T>,
        live: &mut Option<T>,
        meaning: fn(&T) -> T,
        changes: &mut Vec<Change>,
    ) -> Option<T> {
        let wanted = wanted.filter(|_| self.desired.knows(field))?;
        if meaning(&wanted) == meaning(&live.clone().unwrap_or_default()) {
            return None;
        }
        let show = |block: &T| serde_json::to_string(block).ok();
        changes.push(change(field, live.as_ref().and_then(show), show(&wanted)));
        *live = Some(wanted.clone());
        Some(wanted)
    }
}

/// A written field is exact. One that is taken out takes with it only what Paddock applied.
fn exact_or_withdrawn<V: Clone>(
    written: Option<BTreeMap<String, V>>,
    live: &BTreeMap<String, V>,
    applied: &BTreeSet<String>,
) -> BTreeMap<String, V> {
    written.unwrap_or_else(|| {
        live.iter()
            .filter(|(key, _)| !applied.contains(*key))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    })
}
