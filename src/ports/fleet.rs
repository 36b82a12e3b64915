//! The port for reading the cluster-scoped objects that order and hold rolls.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;

use super::objects::Unreadable;
use crate::api::{Freeze, RolloutPlan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// As a watch last showed it.
    Cached,
    /// As the API server has it now.
    Live,
}

#[async_trait]
pub trait FleetObjects: Send + Sync {
    async fn freezes(&self, freshness: Freshness) -> Result<Vec<Arc<Freeze>>, Unreadable>;
    async fn plan(&self, name: &str, freshness: Freshness) -> Result<Option<Arc<RolloutPlan>>, Unreadable>;
}

/// The objects as they were at one moment.
#[derive(Default)]
pub struct Snapshot {
    pub freezes: Vec<Arc<Freeze>>,
    pub plans: BTreeMap<String, Result<Arc<RolloutPlan>, Unreadable>>,
}

#[async_trait]
impl FleetObjects for Snapshot {
    async fn freezes(&self, _: Freshness) -> Result<Vec<Arc<Freeze>>, Unreadable> {
        Ok(self.freezes.clone())
    }

    async fn plan(&self, name: &str, _: Freshness) -> Result<Option<Arc<RolloutPlan>>, Unreadable> {
        self.plans.get(name).cloned().transpose()
    }
}
