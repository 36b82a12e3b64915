//! Making a plan's writes to the group's cluster.

use super::{Next, Pass};
use crate::api::drain::Blocker;
use crate::api::{Hold, Reason};
use crate::engine::Connection;
use crate::engine::plan::drain::Work;
use crate::model::mark::{NodePatch, Role};
use crate::ports::workload::{self, Answer, Workload};

impl Pass<'_> {
    /// Gives when the next pass is due, if what happened here decides that.
    pub(super) async fn work(&mut self, cluster: &mut Connection, work: Work, holds: &mut Vec<Hold>) -> Option<Next> {
        if work.is_empty() {
            return None;
        }
        let done = match cluster.open().await {
            Ok(workload) => self.write_to(&*workload, &work).await.map_err(|error| cluster.fail(error)),
            Err(hold) => Err(hold),
        };
        done.unwrap_or_else(|hold| {
            // No pod is to be given up for time in which none could be evicted.
            self.draft.status.memory.drain.stop_clock(self.observer.time().now);
            holds.insert(0, hold);
            Some(Next::Backoff)
        })
    }

    async fn write_to(&mut self, workload: &dyn Workload, work: &Work) -> workload::Result<Option<Next>> {
        // Nodes open before others close, so that pods always have somewhere to go.
        let (opening, closing): (Vec<&NodePatch>, Vec<&NodePatch>) =
            work.patches.values().partition(|patch| matches!(patch.role, None | Some(Role::Kept)));
        if !workload.patch(&opening).await? {
            return Ok(Some(Next::Now));
        }
        // A batch is marked as given up only after its last evictions.
        let answers = workload.evict(&work.evictions).await?;
        if workload.patch(&closing).await? {
            work.notice.iter().for_each(|note| self.publish(false, Reason::Draining, "Drain", note));
            self.announced = work.notice.as_ref().map(|note| Reason::Draining.because(note));
        }

        let has_moved = answers.iter().any(|(_, answer)| !matches!(answer, Answer::Refused(_)));
        let refusal = |(pod, answer): (&workload::Eviction, Answer)| match answer {
            Answer::Refused(reason) => Some(Blocker { pod: format!("{}/{}", pod.namespace, pod.name), reason }),
            Answer::Evicted | Answer::Gone => None,
        };
        let mut refused: Vec<Blocker> = answers.into_iter().filter_map(refusal).collect();
        refused.sort();
        refused.truncate(Blocker::MOST);
        let memory = &mut self.draft.status.memory.drain;
        let is_news = !work.evictions.is_empty() && memory.refused != refused;
        if is_news {
            memory.refused = refused;
        }
        Ok(if work.patches.is_empty() { (has_moved || is_news).then_some(Next::Soon) } else { Some(Next::Now) })
    }
}
