//! What the planner may ask for, and the answers so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::api::Hold;
use crate::model::{AsgTags, Cluster, SsmParameter, Template, Update};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    Cluster,
    /// The group's past updates.
    History,
    Template {
        name: String,
    },
    Release {
        parameter: String,
    },
    AsgTags {
        asg: String,
    },
    /// Asked only when a yes leads straight to the write, since a yes takes the turn.
    Turn {
        by_policy: bool,
    },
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
    pub cluster: Option<Result<Option<Arc<Cluster>>, Hold>>,
    pub history: Option<Result<Vec<Update>, Hold>>,
    pub template: Option<Result<Option<Template>, Hold>>,
    pub releases: BTreeMap<String, Result<Option<SsmParameter>, Hold>>,
    pub asg_tags: BTreeMap<String, Result<AsgTags, Hold>>,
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

pub fn answer<T>(known: Option<&Result<T, Hold>>, question: impl FnOnce() -> Question) -> Flow<&T> {
    known.ok_or_else(|| Stop::Ask(question()))?.as_ref().map_err(|hold| hold.clone().into())
}
