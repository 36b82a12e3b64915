//! What the planner may ask for, and the answers so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::api::Hold;
use crate::model::{AsgTags, Cluster, Count, SsmParameter, Template, TemplateRef, TemplateVersion, Update};
use crate::ports::cloud;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    Cluster,
    /// The group's past updates.
    History,
    OwnTemplate,
    /// The template version that the group runs, where that is someone else's.
    OldTemplate(TemplateRef),
    Release {
        parameter: String,
    },
    AsgTags {
        asg: String,
    },
    Count {
        asg: String,
    },
    /// Whether a turn is free. Asking does not take it.
    Turn(TurnRequest),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TurnRequest {
    /// Nobody wrote the change, so another group's failed roll bars it.
    pub by_policy: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Turn {
    Granted,
    Queued(String),
    /// Another group's roll has failed.
    Barred(String),
}

#[derive(Debug, Default)]
pub struct Facts {
    pub cluster: Option<cloud::Result<Option<Arc<Cluster>>>>,
    pub history: Option<cloud::Result<Vec<Update>>>,
    pub own_template: Option<cloud::Result<Option<Template>>>,
    pub old_template: Option<cloud::Result<Option<TemplateVersion>>>,
    pub releases: BTreeMap<String, cloud::Result<Option<SsmParameter>>>,
    pub asg_tags: BTreeMap<String, cloud::Result<AsgTags>>,
    pub counts: BTreeMap<String, cloud::Result<Option<Count>>>,
    pub turn: Option<Turn>,
}

/// Why a part of planning went no further.
#[derive(Debug)]
pub enum Stop {
    Ask(Question),
    Hold(Hold),
}

impl From<Hold> for Stop {
    fn from(hold: Hold) -> Self {
        Self::Hold(hold)
    }
}

pub type Flow<T = ()> = Result<T, Stop>;

/// What was answered, even if that is a failure.
pub fn reply<T>(known: Option<&T>, question: impl FnOnce() -> Question) -> Flow<&T> {
    known.ok_or_else(|| Stop::Ask(question()))
}

/// A failure holds up whoever asked.
pub fn answer<T>(known: Option<&cloud::Result<T>>, question: impl FnOnce() -> Question) -> Flow<&T> {
    reply(known, question)?.as_ref().map_err(|error| Stop::Hold(error.clone().into()))
}
