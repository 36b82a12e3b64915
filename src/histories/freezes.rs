//! A Freeze as people apply it, as the controller reads it, and as the referees do.

use std::sync::Arc;

use async_trait::async_trait;
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::steps::one_of;
use crate::api::{Freeze, RolloutPlan};
use crate::ports::fleet::{FleetObjects, Freshness};
use crate::ports::objects::Unreadable;

#[derive(Clone, Copy, Debug)]
pub enum Freezing {
    /// Of all groups, or of those with this `stage` label. It begins and ends so many seconds from now.
    Apply {
        stage: Option<&'static str>,
        from: Option<i64>,
        until: Option<i64>,
    },
    /// The same of all groups, for good, which the watch misses for so many passes.
    ApplyUnseen(u8),
    /// Freezes cannot be read until `Delete`. With `true` the watch has yet to notice.
    Unreadable(bool),
    Delete,
}

impl Freezing {
    pub fn draw(rng: &mut Rng) -> Self {
        match rng.u8(..8) {
            0..4 => Self::Apply {
                stage: one_of(rng, &[None, None, None, Some("dev"), Some("prod")]),
                from: one_of(rng, &[None, None, Some(-60), Some(200)]),
                until: one_of(rng, &[None, None, Some(400), Some(5000)]),
            },
            4 => Self::ApplyUnseen(rng.u8(1..20)),
            5 => Self::Unreadable(rng.bool()),
            _ => Self::Delete,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Stored {
    stage: Option<&'static str>,
    from: Option<Timestamp>,
    until: Option<Timestamp>,
}

#[derive(Default)]
pub struct Freezes {
    stored: Option<Stored>,
    unseen_for: u8,
    watch_fails: bool,
    list_fails: bool,
    /// A write is judged by the time at which its pass began.
    pass_began: Timestamp,
}

impl Freezes {
    pub fn take(&mut self, freezing: Freezing, now: Timestamp) {
        let at = |seconds: Option<i64>| seconds.map(|seconds| now + SignedDuration::from_secs(seconds));
        match freezing {
            Freezing::Apply { stage, from, until } => {
                self.stored = Some(Stored { stage, from: at(from), until: at(until) });
            }
            Freezing::ApplyUnseen(passes) => (self.stored, self.unseen_for) = (Some(Stored::default()), passes),
            Freezing::Unreadable(is_unnoticed) => (self.list_fails, self.watch_fails) = (true, !is_unnoticed),
            Freezing::Delete => *self = Self::default(),
        }
    }

    /// Whether a group with this `stage` label may lose no node in the pass that is under way.
    pub fn hold(&self, stage: Option<&str>) -> bool {
        let is_in_force = |it: Stored| {
            (it.stage.is_none() || it.stage == stage)
                && it.from.is_none_or(|from| from <= self.pass_began)
                && it.until.is_none_or(|until| self.pass_began < until)
        };
        self.list_fails || self.stored.is_some_and(is_in_force)
    }

    pub fn holds_for_good(&self, now: Timestamp) -> bool {
        self.list_fails || self.stored.is_some_and(|it| it.stage.is_none() && it.from < Some(now) && it.until.is_none())
    }

    /// What the pass reads, with no plan.
    pub fn begin_pass(&mut self, now: Timestamp) -> View {
        let object = |Stored { stage, from, until }| {
            let selector = stage.map(|stage| json!({"matchLabels": {"stage": stage}}));
            let spec = json!({"namespaces": ["*"], "selector": selector, "from": from, "until": until});
            Arc::new(Freeze::new("freeze", serde_json::from_value(spec).unwrap()))
        };
        let read = |fails: bool, stored: Option<Stored>| match fails {
            true => Err(Unreadable("the API server does not answer".into())),
            false => Ok(stored.map(object).into_iter().collect()),
        };
        let cached = read(self.watch_fails, self.stored.filter(|_| self.unseen_for == 0));
        (self.pass_began, self.unseen_for) = (now, self.unseen_for.saturating_sub(1));
        View { freezes: [cached, read(self.list_fails, self.stored)], plan: [None, None] }
    }
}

/// Each as the watch shows it, and as the API server has it.
pub struct View {
    freezes: [Result<Vec<Arc<Freeze>>, Unreadable>; 2],
    pub plan: [Option<Arc<RolloutPlan>>; 2],
}

#[async_trait]
impl FleetObjects for View {
    async fn freezes(&self, freshness: Freshness) -> Result<Vec<Arc<Freeze>>, Unreadable> {
        self.freezes[usize::from(freshness == Freshness::Live)].clone()
    }

    async fn plan(&self, _: &str, freshness: Freshness) -> Result<Option<Arc<RolloutPlan>>, Unreadable> {
        Ok(self.plan[usize::from(freshness == Freshness::Live)].clone())
    }
}
