//! The zones of subnets, which only EC2 knows.

use std::collections::BTreeSet;

use crate::api::Reason;
use crate::engine::resolve::obstacle::{Obstacle, listed};
use crate::model::Subnet;
use crate::ports::cloud::Cloud;

/// All of them, or an obstacle: one that was passed over would be missing from the group for good.
pub async fn describe(cloud: &dyn Cloud, ids: &BTreeSet<String>) -> Result<Vec<Subnet>, Obstacle> {
    let subnets =
        cloud.describe_subnets(ids).await.map_err(|error| Obstacle::unreadable("the subnets' zones", error))?;
    let found: BTreeSet<&String> = subnets.iter().map(|subnet| &subnet.id).collect();
    let missing: Vec<&String> = ids.iter().filter(|id| !found.contains(id)).collect();
    match missing.is_empty() {
        true => Ok(subnets),
        false => Err(Obstacle::new(Reason::WaitingForReference, format!("EC2 has no {}", listed(missing)))),
    }
}

/// Those of the subnets that lie in `zones`, each of which must have one.
pub async fn narrow(cloud: &dyn Cloud, ids: &BTreeSet<String>, zones: &[String]) -> Result<BTreeSet<String>, Obstacle> {
    let subnets = describe(cloud, ids).await?;
    let lies_in = |subnet: &Subnet, zone: &String| subnet.zone == *zone || subnet.zone_id == *zone;
    let empty: Vec<&String> = zones.iter().filter(|zone| !subnets.iter().any(|it| lies_in(it, zone))).collect();
    if !empty.is_empty() {
        let found: BTreeSet<_> = subnets.iter().map(|it| format!("{} ({})", it.zone, it.zone_id)).collect();
        let message = format!("no subnet that matches is in {}; they are in {}", listed(empty), listed(found));
        return Err(Obstacle::new(Reason::WaitingForReference, message));
    }
    Ok(subnets.into_iter().filter(|it| zones.iter().any(|zone| lies_in(it, zone))).map(|it| it.id).collect())
}
