//! The worst that one difference can lead to.

use serde::Serialize;

use crate::model::Effect;
use crate::risk::{Risk, Risks};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    /// `None` where the change is to no field of the live group, or to one that is not known.
    pub effect: Option<Effect>,
    pub risks: Risks,
    /// For people. Empty for a change that does nothing to nodes.
    #[serde(skip)]
    pub words: &'static str,
}

impl Outcome {
    pub const NONE: Self = Self { effect: None, risks: Risks::new(), words: "" };

    pub fn of(effect: Effect) -> Self {
        let words = match effect {
            Effect::InPlace => "in place",
            Effect::RemovesNodes => "may remove nodes",
            Effect::RollsNodes => "rolls nodes",
            Effect::Replaces => "replaces the group",
        };
        Self { effect: Some(effect), risks: Risk::of(effect).into_iter().collect(), words }
    }

    pub fn may(risks: &[Risk], words: &'static str) -> Self {
        Self { effect: None, risks: risks.iter().copied().collect(), words }
    }

    /// No gate lets it through.
    pub fn unknown() -> Self {
        Self::may(&Risk::ALL, "effect not known")
    }

    /// What has been waiting is not in the files, so it may be anything.
    pub fn releases(words: &'static str) -> Self {
        Self::may(&[Risk::Roll, Risk::Remove, Risk::Replace, Risk::Delete], words)
    }

    pub fn holds(words: &'static str) -> Self {
        Self::may(&[Risk::Hold], words)
    }

    pub fn may_roll() -> Self {
        Self::may(&[Risk::Roll], "may roll nodes")
    }
}
