//! The Freezes and RolloutPlans that `plan` goes by: those in the files, over those in the cluster.

use std::sync::Arc;

use kube::{Client, ResourceExt};

use crate::api::{Freeze, RolloutPlan};
use crate::input::Document;
use crate::kubernetes::sources::list_fleet;
use crate::ports::fleet::Snapshot;
use crate::ports::objects::Unreadable;

/// Also gives why the cluster's Freezes are left out, if they are. `wanted` are the plans that groups name.
pub async fn as_applied(
    client: Option<&Client>,
    given: &[Document],
    wanted: &[&str],
) -> (Snapshot, Option<Unreadable>) {
    let (mut snapshot, mut freezes, mut unread) = (Snapshot::default(), Default::default(), None);
    if let Some(client) = client {
        match list_fleet::<Freeze>(client).await {
            Ok(stored) => freezes = stored,
            Err(cause) => unread = Some(cause),
        }
    }
    if let Some(client) = client.filter(|_| !wanted.is_empty()) {
        let unknown = |cause: Unreadable| wanted.iter().map(|name| ((*name).into(), Err(cause.clone()))).collect();
        snapshot.plans = list_fleet::<RolloutPlan>(client).await.unwrap_or_else(unknown);
    }
    for document in given.iter().filter(|document| document.group() == "eks.paddock.dev") {
        let object = document.root.to_json();
        match document.kind() {
            "Freeze" => {
                freezes.extend(serde_json::from_value(object).map(|it: Freeze| (it.name_any(), Ok(Arc::new(it)))))
            }
            "RolloutPlan" => {
                let Ok(plan) = serde_json::from_value::<RolloutPlan>(object) else { continue };
                // The offers are those of the stored plan, which the edit may change.
                let stored = snapshot.plans.remove(&plan.name_any()).and_then(Result::ok);
                let applied = match stored {
                    Some(stored) => RolloutPlan { spec: plan.spec, ..(*stored).clone() },
                    None => RolloutPlan { status: None, ..plan },
                };
                snapshot.plans.insert(applied.name_any(), Ok(Arc::new(applied)));
            }
            _ => {}
        }
    }
    snapshot.freezes = freezes.into_values().flatten().collect();
    (snapshot, unread)
}
