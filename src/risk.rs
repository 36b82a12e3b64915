//! What `plan` and `diff` warn a reviewer of, and `--fail-on` names.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::model::Effect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    /// Nodes are rolled
    Roll,
    /// A smaller size removes nodes
    Remove,
    /// A new group takes a group's place
    Replace,
    /// A group is deleted
    Delete,
    /// Something that is asked for will not be done as things stand
    Hold,
}

pub type Risks = BTreeSet<Risk>;

impl Risk {
    pub const ALL: [Self; 5] = [Self::Roll, Self::Remove, Self::Replace, Self::Delete, Self::Hold];

    pub fn of(effect: Effect) -> Option<Self> {
        match effect {
            Effect::InPlace => None,
            Effect::RemovesNodes => Some(Self::Remove),
            Effect::RollsNodes => Some(Self::Roll),
            Effect::Replaces => Some(Self::Replace),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Roll => "roll",
            Self::Remove => "remove",
            Self::Replace => "replace",
            Self::Delete => "delete",
            Self::Hold => "hold",
        }
    }

    /// Greater for what is harder to undo.
    pub fn severity(self) -> u8 {
        match self {
            Self::Hold => 0,
            Self::Roll => 1,
            Self::Remove => 2,
            Self::Replace => 3,
            Self::Delete => 4,
        }
    }
}

/// Such as `roll, delete`.
pub fn names<'a>(risks: impl IntoIterator<Item = &'a Risk>) -> String {
    risks.into_iter().map(|risk| risk.name()).collect::<Vec<_>>().join(", ")
}
