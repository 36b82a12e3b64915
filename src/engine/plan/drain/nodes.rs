//! Finding a group's nodes and their pods. A node is the group's only if its Auto Scaling group has the instance.

use crate::api::{Hold, Reason};
use crate::engine::plan::facts::{Flow, answer};
use crate::engine::plan::planner::Planner;
use crate::engine::plan::{Inquiry, Question};
use crate::model::workload::{Node, Pod};
use crate::model::{Group, Instance};

impl<'a> Planner<'a> {
    /// EKS's figure cannot stand in here, so a failure holds.
    pub(super) fn instances_of(&self, groups: &[&Group]) -> Flow<Vec<&'a Instance>> {
        let mut instances = Vec::new();
        for group in groups {
            let mut is_shown = false;
            for asg in &group.auto_scaling_groups {
                let found = answer(self.facts.counts.get(asg), || Question::Count { asg: asg.clone() })?;
                instances.extend(found.iter().flat_map(|found| &found.instances));
                is_shown |= found.is_some();
            }
            if !is_shown && group.must_have_asg() {
                return Err(not_shown(group).into());
            }
        }
        Ok(instances)
    }

    /// In order of name. With no instance, the cluster is not asked.
    pub fn nodes_of(&self, groups: &[&Group]) -> Flow<Vec<&'a Node>> {
        self.nodes_on(groups, &self.instances_of(groups)?)
    }

    pub(super) fn nodes_on(&self, groups: &[&Group], instances: &[&Instance]) -> Flow<Vec<&'a Node>> {
        let facts = &self.facts.workload;
        facts.require(&facts.nodes, instances.iter().map(|instance| &instance.id), |missing| Inquiry::Nodes {
            groups: groups.iter().map(|group| group.id.name().into()).collect(),
            instances: missing.into_iter().collect(),
        })?;
        let mut nodes: Vec<&Node> = instances.iter().filter_map(|it| facts.nodes.get(&it.id)).flatten().collect();
        nodes.sort_by_key(|node| &node.name);
        Ok(nodes)
    }

    /// Each pod with its node.
    pub(super) fn pods_on(&self, nodes: &[&'a Node]) -> Flow<Vec<(&'a Node, &'a Pod)>> {
        let facts = &self.facts.workload;
        facts.require(&facts.pods, nodes.iter().map(|node| &node.name), Inquiry::Pods)?;
        let of = |node: &'a Node| self.known_pods(node).into_iter().flatten().map(move |pod| (node, pod));
        Ok(nodes.iter().flat_map(|node| of(node)).collect())
    }

    /// `None` unless this pass has read them.
    pub(super) fn known_pods(&self, node: &Node) -> Option<std::slice::Iter<'a, Pod>> {
        self.facts.workload.pods.get(&node.name).map(|pods| pods.iter())
    }
}

/// A short reply must not pass for a group with no nodes.
pub(super) fn not_shown(group: &Group) -> Hold {
    Reason::AwsError.because(format!("AWS shows no Auto Scaling group for {}, so its nodes are not known", group.id))
}
