//! What status remembers of a drain, and what it forgets when the drain, the group or status itself changes.

use jiff::Timestamp;

use super::is_restored;
use crate::api::drain::DrainMemory;
use crate::api::{NodeGroup, NodeGroupStatus};
use crate::engine::plan::Action;
use crate::model::drain_tag::DrainTag;

/// Status says that a drain has begun, or cannot say that none has.
pub fn may_be_draining(object: &NodeGroup, status: &NodeGroupStatus) -> bool {
    let memory = &status.memory;
    let is_unsure = memory.uid.is_none() || memory.drain.unread || is_restored(object, status);
    let is_storing =
        status.identity.as_ref().is_some_and(|it| memory.attempt(Action::DrainTag, &it.node_group_name).is_some());
    memory.drain.may_have_marks() || is_storing || (is_unsure && object.spec.drain.is_some())
}

impl DrainMemory {
    pub fn tag(&self) -> DrainTag {
        self.tag.as_deref().map(DrainTag::parse).unwrap_or_default()
    }

    pub fn may_have_marks(&self) -> bool {
        self.marked || self.tag().course.is_some()
    }

    /// The tag has this value now.
    pub fn take_in(&mut self, tag: &DrainTag) {
        if tag.course != self.tag().course {
            self.forget_progress();
        }
        self.cause.take_if(|_| tag.rejected.is_none());
        self.tag = Some(tag.to_string());
    }

    pub fn stop_clock(&mut self, now: Timestamp) {
        self.clock.iter_mut().for_each(|clock| _ = clock.stopped_at.get_or_insert(now));
    }

    pub fn spend_skip(&mut self) {
        self.skip.iter_mut().for_each(|skip| skip.arn = None);
        (self.skipping, self.lifting_since) = (None, None);
    }

    /// A pass is requested. That may be meant for something else than a rejected target.
    pub(super) fn honour_request(&mut self, is_for_another: bool) {
        self.retry |= self.tag().rejected.is_some() && !is_for_another;
        self.regrowths = 0;
    }

    /// The group that had the tag is gone. Its successor may have marks, unless the drain ended as it should.
    pub(super) fn forget_group(&mut self, has_successor: bool) {
        self.marked = has_successor && self.may_have_marks();
        (self.tag, self.cause, self.retry) = (None, None, false);
        self.forget_progress();
        if !has_successor {
            self.spend_skip();
        }
    }

    /// Status is lost or old. Starting each wait again can only lengthen it.
    pub(super) fn doubt(&mut self) {
        self.forget_group(true);
        self.spend_skip();
        self.roll_back.iter_mut().for_each(|request| request.arn = None);
        self.unread = true;
    }

    fn forget_progress(&mut self) {
        (self.clock, self.emptied_at, self.size) = (None, None, None);
        (self.refused, self.pods_ahead, self.regrowths) = (Vec::new(), 0, 0);
    }
}
