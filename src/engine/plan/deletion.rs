//! Deleting groups, and all that a deleted object leaves in AWS.

use super::facts::Flow;
use super::planner::Planner;
use super::{Step, Write};
use crate::api::node_group::ManagementPolicy;
use crate::api::{Hold, Reason, tag};
use crate::model::{Group, State};

impl Planner<'_> {
    /// The situation holds only groups that are ours.
    pub fn delete_everything(&mut self) -> Flow {
        let groups: Vec<&Group> = self.at.successor.into_iter().chain(self.at.group).collect();
        if self.wants_own_template() || groups.iter().any(|group| self.uses_own_template(group)) {
            self.remember_template();
        }
        // One at a time, since status remembers one delete.
        if let Some(group) = groups.first() {
            let why = Reason::Deleting.because(format!("EKS is deleting {}", group.id));
            if group.state() == State::Deleting {
                self.wait(why);
                return Ok(());
            }
            // With its tag back, the group is found again even if status is lost before it is gone.
            if group.tag(tag::OWNER).is_none() && self.spec.allows(ManagementPolicy::Update) {
                self.claim(group, "putting back the owner tag of");
            }
            self.delete_group(group, why);
            return Ok(());
        }
        self.await_create(self.at.id)?;
        if let Some(successor) = self.plan.successor.as_ref().and_then(|record| self.at.id.sibling(&record.name).ok()) {
            self.await_create(&successor)?;
        }

        self.delete_template(Reason::Deleting)
    }

    pub fn delete_step(group: &Group, why: Hold) -> Step {
        Step { group: group.id.clone(), write: Write::Delete { arn: group.arn.clone() }, why }
    }

    pub fn delete_group(&mut self, group: &Group, why: Hold) {
        self.offer(Self::delete_step(group, why));
    }
}
