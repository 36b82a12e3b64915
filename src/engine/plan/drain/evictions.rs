//! Which pods of a batch are evicted now, and what status says of the others.

use super::pods::{self, Fate};
use super::some_of;
use crate::api::drain::Blocker;
use crate::engine::plan::Inquiry;
use crate::engine::plan::facts::Flow;
use crate::engine::plan::planner::Planner;
use crate::model::workload::{Node, Pod};
use crate::ports::workload::Eviction;

impl<'a> Planner<'a> {
    /// Of the pods that have to leave these nodes.
    pub(super) fn fates(&self, nodes: &[&'a Node]) -> Flow<Vec<(&'a Pod, Fate)>> {
        let fates = self.pods_on(nodes)?.into_iter().map(|(node, pod)| (pod, pods::fate(pod, node, self.at.time.now)));
        Ok(fates.filter(|(_, fate)| *fate != Fate::Stays).collect())
    }

    /// With `is_last_call`, critical pods wait for no other.
    pub(super) fn evictions(&self, fates: &[(&Pod, Fate)], is_last_call: bool) -> Vec<Eviction> {
        let critical_go = is_last_call || fates.iter().all(|(_, fate)| *fate == Fate::EvictLast);
        let goes = |(pod, fate): &&(&Pod, Fate)| {
            let is_due = *fate == Fate::Evict || (*fate == Fate::EvictLast && critical_go);
            // A budget may let a pod go that is not ready, whatever it allows.
            is_due && !(pod.is_ready && self.budget_objection(pod).is_some())
        };
        let eviction = |(pod, _): &(&Pod, Fate)| Eviction {
            namespace: pod.namespace.clone(),
            name: pod.name.clone(),
            uid: pod.uid.clone(),
        };
        fates.iter().filter(goes).map(eviction).collect()
    }

    /// Puts into status the pods that do not leave, and gives the words for all that are left.
    pub(super) fn name_blockers(&mut self, fates: &[(&Pod, Fate)]) -> Flow<String> {
        let (facts, refused) = (&self.facts.workload, &self.plan.memory.drain.refused);
        let refusal = |pod: &Pod| refused.iter().find(|refusal| refusal.pod == pod.to_string());
        let evictable = fates.iter().filter(|(_, fate)| matches!(fate, Fate::Evict | Fate::EvictLast));
        let namespaces = evictable.map(|(pod, _)| &pod.namespace);
        facts.require(&facts.budgets, namespaces, Inquiry::Budgets)?;
        let blocker = |(pod, fate): &(&Pod, Fate)| {
            let reason = match fate {
                Fate::Blocks(reason) => reason.clone(),
                Fate::Terminating => "it is terminating".into(),
                _ if pod.is_ready => self.budget_objection(pod).or_else(|| Some(refusal(pod)?.reason.clone()))?,
                _ => {
                    let said = refusal(pod)?.reason.clone();
                    let hint = "only unhealthyPodEvictionPolicy: AlwaysAllow lets an unready pod go then";
                    self.budget_objection(pod).map_or(said, |objection| format!("{objection}; {hint}"))
                }
            };
            Some((*fate == Fate::Terminating, Blocker { pod: pod.to_string(), reason }))
        };
        let mut blockers: Vec<(bool, Blocker)> = fates.iter().filter_map(blocker).collect();
        blockers.sort();
        let named = self.show_blockers(blockers.into_iter().map(|(_, blocker)| blocker).collect());
        let left = if fates.len() == 1 { "1 pod to leave".into() } else { format!("{} pods to leave", fates.len()) };
        Ok(if named.is_empty() { left } else { format!("{left}: {named}") })
    }

    /// By the budgets that this pass has read.
    pub(super) fn budget_objection(&self, pod: &Pod) -> Option<String> {
        pods::budget_objection(pod, self.facts.workload.budgets.get(&pod.namespace)?)
    }

    pub(super) fn show_blockers(&mut self, mut blockers: Vec<Blocker>) -> String {
        let words = some_of(blockers.iter().map(|blocker| format!("{} ({})", blocker.pod, blocker.reason)));
        blockers.truncate(Blocker::MOST);
        if let Some(status) = &mut self.plan.drain {
            status.blocked_by = blockers;
        }
        words
    }
}
