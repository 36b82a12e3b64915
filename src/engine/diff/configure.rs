//! Differences that one UpdateNodegroupConfig removes: sizes, labels, taints and settings.

use std::collections::{BTreeMap, BTreeSet};

use super::{Comparer, Difference, MapEdit, Resize};
use crate::api::memory::Applied;
use crate::model::{Blocks, Config, ConfigPatch, Effect, Field, Group, Taint};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Configure {
    pub patch: ConfigPatch,
    pub differences: Vec<Difference>,
    /// The spec's `desiredSize`, if the patch carries it.
    pub written_size: Option<i32>,
}

impl Configure {
    pub fn shrinks(&self) -> bool {
        self.differences.iter().any(|difference| difference.effect == Effect::RemovesNodes)
    }

    /// A new value counts too, since a toleration may name the old one.
    pub fn evicts(&self) -> bool {
        self.patch.set_taints.iter().any(Taint::evicts)
    }
}

impl Comparer<'_> {
    /// The update, and the group's settings once it is made. With `keeps_taints` it leaves them as they are.
    pub fn configure(
        &self,
        group: &Group,
        applied: &Applied,
        resize: Resize,
        keeps_taints: bool,
    ) -> (Configure, Config) {
        let (wanted, mut after) = (&self.desired.config, group.config.clone());
        after.scaling_config = resize.scaling.over(after.scaling_config);
        let mut patch = ConfigPatch { scaling: resize.scaling, ..ConfigPatch::default() };
        let mut differences = resize.differences;

        if self.desired.knows(Field::Labels) {
            let live = after.labels.take().unwrap_or_default();
            let labels = exact_or_withdrawn(wanted.labels.clone(), &live, &applied.labels);
            let edit = MapEdit::between(Field::Labels, &live, &labels, String::clone);
            differences.extend(edit.differences());
            (patch.set_labels, patch.remove_labels, after.labels) = (edit.set, edit.remove, Some(labels));
        }
        if self.desired.knows(Field::Taints) && !keeps_taints {
            let keyed = |taints: BTreeSet<Taint>| taints.into_iter().map(|taint| (taint.identity(), taint)).collect();
            let live: BTreeMap<String, Taint> = after.taints.take().map(keyed).unwrap_or_default();
            let taints = exact_or_withdrawn(wanted.taints.clone().map(keyed), &live, &applied.taints);
            let edit = MapEdit::between(Field::Taints, &live, &taints, Taint::to_string);
            differences.extend(edit.differences());
            patch.set_taints = edit.set.into_values().collect();
            patch.remove_taints = edit.remove.iter().filter_map(|identity| live.get(identity)).cloned().collect();
            after.taints = Some(taints.into_values().collect());
        }
        let (blocks, changes) = Blocks::between(wanted, &mut after);
        patch.blocks = blocks;
        differences.extend(changes.into_iter().map(|(field, from, to)| Difference::new(field, from, to)));
        (Configure { patch, differences, written_size: resize.written }, after)
    }
}

/// A written field is exact. One that is taken out takes with it only what Paddock applied.
fn exact_or_withdrawn<V: Clone>(
    written: Option<BTreeMap<String, V>>,
    live: &BTreeMap<String, V>,
    applied: &BTreeSet<String>,
) -> BTreeMap<String, V> {
    written.unwrap_or_else(|| {
        let mut others = live.clone();
        others.retain(|key, _| !applied.contains(key));
        others
    })
}
