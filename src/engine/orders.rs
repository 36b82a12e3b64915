//! What the Freezes and the RolloutPlan say to one group.

use std::sync::Arc;

use jiff::Timestamp;
use kube::ResourceExt;

use crate::api::{NodeGroup, RolloutPlan};
use crate::model::freeze::{self, Frozen};
use crate::ports::fleet::{FleetObjects, Freshness};
use crate::ports::objects::{Key, Unreadable};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Orders {
    /// `Err` while Freezes cannot be read, which holds as one would.
    pub freeze: Option<Result<Frozen, Unreadable>>,
    pub membership: Membership,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Membership {
    /// The spec names no plan.
    #[default]
    None,
    Unreadable(Unreadable),
    Missing,
    NoStage,
    Stage(Arc<RolloutPlan>, usize),
}

impl Orders {
    pub async fn read(objects: &dyn FleetObjects, object: &NodeGroup, freshness: Freshness, now: Timestamp) -> Self {
        let (namespace, labels) = (Key::of(object).namespace, object.labels());
        let freezes = objects.freezes(freshness).await;
        let freeze = freezes.map(|all| freeze::in_force(&all, &namespace, labels, now)).transpose();
        let Some(name) = object.spec.rollout_plan() else { return Self { freeze, membership: Membership::None } };
        let membership = match objects.plan(name, freshness).await {
            Err(cause) => Membership::Unreadable(cause),
            Ok(None) => Membership::Missing,
            Ok(Some(plan)) => {
                plan.spec.stage_of(&namespace, labels).map_or(Membership::NoStage, |at| Membership::Stage(plan, at))
            }
        };
        Self { freeze, membership }
    }
}
