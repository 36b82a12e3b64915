//! Replacing a group: make a successor, see it healthy, and only then delete the old one.

use super::Action;
use super::attempt::describe;
use super::differences::{Differences, doubted_default, summary};
use super::facts::Flow;
use super::planner::Planner;

use crate::api::node_group::ReplacementPolicy;
use crate::api::status::{RolloutState, Successor};
use crate::api::{Hold, Reason, annotation, tag};
use crate::model::{Change, Group, State};

impl Planner<'_> {
    /// Whether these immutable changes lead to a successor.
    pub fn replaces(&self, immutable: &[Change]) -> bool {
        let policy = self.spec.replacement_policy.unwrap_or_default();
        !immutable.is_empty() && policy != ReplacementPolicy::Block && self.at.moves.is_empty() && self.may_remake()
    }

    /// Why they do not.
    pub fn blocked(&self, immutable: &[Change]) -> Hold {
        let way_out = if !self.at.moves.is_empty() {
            "a group never moves: undo the edit, and use a new NodeGroup for the new place"
        } else if self.spec.replacement_policy.unwrap_or_default() == ReplacementPolicy::Block {
            "undo the edit, or set replacementPolicy to CreateBeforeDelete or CreateThenWait"
        } else {
            "replacing the group needs Create, Update and Delete in managementPolicies"
        };
        Reason::ImmutableField.because(format!("EKS cannot change {}; {way_out}", summary(immutable)))
    }

    pub fn replace(&mut self, old: &Group, found: &Differences, old_is_busy: bool) -> Flow {
        let Some(successor) = self.at.successor else { return self.make_successor(old, found, old_is_busy) };
        let immutable = found.immutable();
        let id = &successor.id;
        let is_in_transition = matches!(successor.state(), State::Creating | State::Deleting);
        self.plan.rollout = is_in_transition.then_some(RolloutState::Rolling);
        if successor.state() == State::Deleting {
            self.wait(Reason::Replacing.because(format!("EKS is deleting the successor {id}")));
            return Ok(());
        }
        if successor.tag(tag::OWNER).is_none() {
            self.claim(successor, "putting back the owner tag of");
            return Ok(());
        }
        let unwanted = Reason::Replacing.because(format!("deleting {id}, a successor that is no longer wanted"));
        // Once its delete was sent it may be going though it reads ACTIVE, so the old group must not go on its account.
        if self.plan.memory.attempt(Action::Delete, id.name()).is_some() && self.may_remake() {
            self.delete_group(successor, unwanted);
            return Ok(());
        }
        let record = self.plan.successor.clone().unwrap_or_default();
        if !record.retiring {
            // With a value missing, neither a revert nor a second edit can be told from the first edit.
            if !self.desired.unknown.is_empty() {
                return Ok(());
            }
            let name_fits = [Some(id.name()), record.base_name.as_deref()].contains(&Some(self.at.wanted_name));
            let fits = name_fits
                && self.immutable_differences(successor).is_empty()
                && successor.state() != State::DeleteFailed;
            if self.may_remake() && (immutable.is_empty() || !fits) {
                match self.desired.provisional.first() {
                    Some(field) => self.hold(doubted_default(*field)),
                    None => self.delete_group(successor, unwanted),
                }
                return Ok(());
            }
            if !self.replaces(&immutable) {
                let mut hold = self.blocked(&immutable);
                hold.message += &format!("; the successor {id} stays until then");
                return Err(hold.into());
            }
        }
        match successor.state() {
            State::CreateFailed => self.create_failed(successor, false),
            State::Creating => {
                self.wait(Reason::Replacing.because(format!("EKS is creating {id} to replace {}", old.id)));
                Ok(())
            }
            _ => self.retire(old, successor, old_is_busy),
        }
    }

    fn make_successor(&mut self, old: &Group, found: &Differences, old_is_busy: bool) -> Flow {
        let immutable = found.immutable();
        let id = self.successor_id(old, found)?;
        // A record with no group is a create that may yet take effect, and there is one successor at a time.
        if let Some(earlier) = self.plan.successor.clone() {
            self.plan.rollout = Some(RolloutState::Rolling);
            if earlier.name != id.name() || !self.replaces(&immutable) {
                return old.id.sibling(&earlier.name).map_or(Ok(()), |earlier| self.await_create(&earlier));
            }
        }
        if old_is_busy || !self.is_free() || !self.desired.unknown.is_empty() || !self.at.holds.is_empty() {
            self.keep_place();
            return Ok(());
        }
        let what = format!("replacing {} to change {}", old.id, summary(&immutable));
        let config = self.successor_config(old, found)?;
        self.plan.creates = Some(config.clone());
        self.inside_window(&what)?;
        let why = Reason::Replacing.because(format!("EKS is creating {id} to replace {}", old.id));
        let custom_image = self.successor_has_custom_image(old);
        let Some(step) = self.create_step(&id, config, custom_image, why)? else { return Ok(()) };
        if self.admits(&step) {
            self.take_turn(&what, false)?;
            self.offer_create(step);
            let base_name = Some(self.at.wanted_name.to_owned()).filter(|base| base != id.name());
            self.plan.successor = Some(Successor { name: id.name().into(), base_name, ..Successor::default() });
        }
        Ok(())
    }

    fn retire(&mut self, old: &Group, successor: &Group, old_is_busy: bool) -> Flow {
        let (old_id, id) = (&old.id, &successor.id);
        let found = self.in_place_differences(successor)?;
        let is_busy = self.change_in_place(successor, &found)?;
        let is_sound = successor.state() == State::Active && successor.issues.is_empty();
        if !is_sound && !is_busy {
            let message =
                format!("{old_id} stays until its successor {id} is healthy: {}", describe(&successor.issues));
            return Err(Reason::Replacing.because(message).into());
        }
        if is_busy || old_is_busy || !found.asg_tags_match || !found.cheap.is_empty() || !self.is_free() {
            self.wait(
                Reason::Replacing.because(format!("{old_id} stays until its successor {id} is at rest and tagged")),
            );
            self.keep_place();
            return Ok(());
        }
        let is_retiring = self.plan.successor.as_ref().is_some_and(|record| record.retiring);
        let is_approved = self.at.object.annotation(annotation::RETIRE) == Some(old_id.name());
        if self.spec.replacement_policy == Some(ReplacementPolicy::CreateThenWait) && !is_approved && !is_retiring {
            return Err(Reason::WaitingForApproval
                .because(format!(
                    "{id} is ready to replace {old_id}: drain the old nodes, then set the annotation {}={}",
                    annotation::RETIRE,
                    old_id.name()
                ))
                .into());
        }
        if !self.may_remake() {
            return Err(Reason::Drifted
                .because(format!("{old_id} is replaced, but managementPolicies forbids deleting it"))
                .into());
        }
        let what = format!("deleting {old_id}, which {id} replaces");
        let step = Self::delete_step(old, Reason::Replacing.because(&what));
        if self.admits(&step) {
            self.take_turn(&format!("{what},"), false)?;
            self.offer(step);
            self.plan.successor.iter_mut().for_each(|record| record.retiring = true);
        }
        Ok(())
    }
}
