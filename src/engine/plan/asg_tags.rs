//! Tags on a group's Auto Scaling groups: the spec's own, and hints for cluster-autoscaler.

use super::differences::{Differences, MapEdit};
use super::facts::{Flow, answer};
use super::planner::Planner;
use super::{Question, Write};
use crate::model::{AsgTag, AsgTags, Config, Field, Group};

const HINT: &str = "k8s.io/cluster-autoscaler/node-template";

impl Planner<'_> {
    pub fn compare_asg_tags(&self, group: &Group, found: &mut Differences) -> Flow {
        if !self.desired.knows(Field::AutoScalingGroupTags) {
            return Ok(());
        }
        let (wanted, applied) = (self.wanted_asg_tags(&found.after), &self.plan.memory.applied.auto_scaling_group_tags);
        if wanted.is_empty() && applied.is_empty() {
            found.asg_tags_match = true;
            return Ok(());
        }
        let before = found.changes.len();
        for asg in &group.auto_scaling_groups {
            let live = answer(self.facts.asg_tags.get(asg), || Question::AsgTags { asg: asg.clone() })?;
            let mut after = live.clone();
            after.retain(|key, _| !applied.contains(key) || belongs_to_eks(key, group.id.cluster()));
            after.extend(wanted.clone());
            let edit = MapEdit::between(Field::AutoScalingGroupTags, live, &after, |tag| {
                format!("{}{}", tag.value, if tag.propagate_at_launch { " (propagated)" } else { "" })
            });
            found.add(Write::UntagAsg { asg: asg.clone(), keys: edit.remove }, edit.remove_changes);
            found.add(Write::TagAsg { asg: asg.clone(), tags: edit.set }, edit.set_changes);
        }
        found.asg_tags_match = !group.auto_scaling_groups.is_empty() && found.changes.len() == before;
        Ok(())
    }

    pub fn wanted_asg_tags(&self, config: &Config) -> AsgTags {
        let mut tags = self.desired.asg_tags.clone();
        if self.spec.autoscaler_hints == Some(true) {
            let labels =
                config.labels.iter().flatten().map(|(key, value)| (format!("{HINT}/label/{key}"), value.clone()));
            // A key has one tag. Taints are in order of effect, which puts the strictest first.
            let taints = config.taints.iter().flatten().map(|taint| {
                (format!("{HINT}/taint/{}", taint.key), format!("{}:{}", taint.value, taint.kubernetes_effect()))
            });
            for (key, value) in labels.chain(taints) {
                tags.entry(key).or_insert(AsgTag { value, propagate_at_launch: false });
            }
        }
        tags
    }
}

fn belongs_to_eks(key: &str, cluster: &str) -> bool {
    key.starts_with("eks:")
        || key.strip_prefix("k8s.io/cluster-autoscaler/").is_some_and(|rest| rest == "enabled" || rest == cluster)
        || key.strip_prefix("kubernetes.io/cluster/") == Some(cluster)
}
