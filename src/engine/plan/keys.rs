//! The label, taint and tag keys that Paddock applied, which alone it may remove.

use std::collections::BTreeSet;

use super::planner::Planner;
use super::{Action, Write};
use crate::api::tag;
use crate::model::{Config, Field, Group, Tags, Taint, hints};

/// The keys of one field of a `Config`.
type Keys = fn(&Config) -> BTreeSet<String>;

const LABELS: Keys = |config| config.labels.iter().flat_map(Tags::keys).cloned().collect();
const TAINTS: Keys = |config| config.taints.iter().flatten().map(Taint::identity).collect();
const TAGS: Keys =
    |config| config.tags.iter().flat_map(Tags::keys).filter(|key| !tag::is_reserved(key)).cloned().collect();

impl Planner<'_> {
    /// What a successor inherits was someone else's, and stays so.
    pub fn remember_keys(&mut self, write: &Write) {
        let wanted = &self.desired.config;
        let asg_tags = self.own_asg_tag_keys();
        let applied = &mut self.plan.memory.applied;
        match write {
            Write::Create(_) => {
                applied.labels.extend(LABELS(wanted));
                applied.taints.extend(TAINTS(wanted));
                applied.tags.extend(TAGS(wanted));
            }
            Write::Configure(patch) => {
                applied.labels.extend(patch.set_labels.keys().cloned());
                applied.taints.extend(patch.set_taints.iter().map(Taint::identity));
            }
            Write::Tag { tags, .. } => {
                applied.tags.extend(TAGS(wanted).into_iter().filter(|key| tags.contains_key(key)))
            }
            Write::TagAsg { tags, .. } => {
                applied.auto_scaling_group_tags.extend(asg_tags.into_iter().filter(|key| tags.contains_key(key)));
            }
            _ => {}
        }
    }

    /// A key that the spec no longer holds is anyone's again as soon as no group has it.
    pub fn forget_withdrawn_keys(&mut self) {
        let groups: Vec<&Group> = self.own_groups().collect();
        let memory = &self.plan.memory;
        if self.plan.successor.is_some() && self.at.successor.is_none() {
            return;
        }
        let is_settled = |field, action| self.desired.knows(field) && !memory.is_in_flight(action);
        let configs = || groups.iter().map(|group| &group.config).chain([&self.desired.config]);
        let in_use = |field, action, keys: Keys| is_settled(field, action).then(|| configs().flat_map(keys).collect());
        // A read that lags does not show a tag that was just set, so that key stays until it has been seen.
        let before = self.at.object.status.iter().flat_map(|status| &status.at_provider);
        let seen: BTreeSet<String> = before.map(|group| &group.config).chain(configs()).flat_map(TAGS).collect();
        let lags_until =
            memory.may_lag_until(Action::Tag, self.at.time).filter(|_| !memory.applied.tags.is_subset(&seen));
        let in_use = [
            in_use(Field::Labels, Action::Configure, LABELS),
            in_use(Field::Taints, Action::Configure, TAINTS),
            in_use(Field::Tags, Action::Tag, TAGS).filter(|_| lags_until.is_none()),
            self.asg_tag_keys_in_use().filter(|_| is_settled(Field::AutoScalingGroupTags, Action::TagAsg)),
        ];
        self.wake_at(lags_until);
        let applied = &mut self.plan.memory.applied;
        let applied =
            [&mut applied.labels, &mut applied.taints, &mut applied.tags, &mut applied.auto_scaling_group_tags];
        for (applied, in_use) in applied.into_iter().zip(in_use) {
            applied.retain(|key| in_use.as_ref().is_none_or(|keys| keys.contains(key)));
        }
    }

    /// Those that the spec writes, the hints for any label or taint that it or a group has, and the derived ones.
    fn own_asg_tag_keys(&self) -> BTreeSet<String> {
        let configs = self.own_groups().map(|group| &group.config).chain([&self.desired.config]);
        let derived = hints::derived_keys().filter(|key| self.has_hints() && !self.is_others_quantity(key));
        configs.flat_map(|config| self.stated_asg_tags(config).into_keys()).chain(derived).collect()
    }

    /// `None` unless the tags of every Auto Scaling group were read.
    fn asg_tag_keys_in_use(&self) -> Option<BTreeSet<String>> {
        let mut keys = self.own_asg_tag_keys();
        for group in self.own_groups() {
            for asg in Some(&group.auto_scaling_groups).filter(|asgs| !asgs.is_empty())? {
                keys.extend(self.facts.asg_tags.get(asg)?.as_ref().ok()?.keys().cloned());
            }
        }
        Some(keys)
    }
}
