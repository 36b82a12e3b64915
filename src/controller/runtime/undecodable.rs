//! Reports on an object over which no pass can run: it is too large, is stored under another version's schema, or
//! makes the pass panic.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};
use tracing::warn;

use super::events::cut;
use super::kube_store::KubeStore;
use super::stored::{Stored, Undecodable};
use crate::api::{Hold, Reason};
use crate::controller::node_group::Next;
use crate::ports::store::Event;

/// The cause quotes the value, which may be of any length.
const LONGEST_CAUSE: usize = 500;

pub async fn report(store: &KubeStore, stored: &Stored, problem: &Undecodable) -> Next {
    stall(store, stored, Reason::InvalidSpec.because(message(problem))).await
}

/// Changes only the conditions, the summary and the observed generation, so that the group is found again afterwards.
pub async fn stall(store: &KubeStore, stored: &Stored, Hold { reason, message }: Hold) -> Next {
    let object = stored.value();
    let metadata = ObjectMeta::deserialize(&object["metadata"]).unwrap_or_default();
    let status = stalled(&object["status"], metadata.generation, reason, &message);
    if status != object["status"] {
        if let Err(error) = store.put_status_with_stored_metadata(&metadata, &status).await {
            warn!(error = error.to_string(), problem = message, "cannot write the status");
            return Next::Backoff;
        }
        let event = Event { warning: true, reason: reason.to_string(), action: "Reconcile", note: message };
        store.events.publish(&metadata, event);
    }
    // Mending a status starts no pass by itself.
    Next::Poll { within: None }
}

fn message(Undecodable { path, cause }: &Undecodable) -> String {
    let way_out = if path.starts_with("status") {
        "Correct or clear the status with kubectl edit --subresource=status"
    } else if matches!(path.as_str(), "spec" | "metadata") {
        "Make it smaller"
    } else {
        "Correct the field, or run the version of Paddock that matches the installed CRD"
    };
    let cause = cut(cause, LONGEST_CAUSE);
    format!("{path} cannot be read: {cause}. {way_out}. Until then nothing is changed or deleted in AWS.")
}

fn stalled(status: &Value, generation: Option<i64>, reason: Reason, message: &str) -> Value {
    let before = |kind: &str| status["conditions"].as_array()?.iter().find(|condition| condition["type"] == kind);
    let condition = |kind: &str, holds: &str, reason: Reason, message: &str| {
        let since = before(kind).filter(|before| before["status"] == holds).map(|before| &before["lastTransitionTime"]);
        json!({
            "type": kind,
            "status": holds,
            "reason": reason.to_string(),
            "message": message,
            "observedGeneration": generation,
            "lastTransitionTime": since.cloned().unwrap_or_else(|| json!(Time(Timestamp::now()))),
        })
    };
    let conditions = [
        before("Ready").cloned().unwrap_or_else(|| condition("Ready", "False", Reason::Pending, message)),
        condition("Synced", "False", reason, message),
        condition("Stalled", "True", reason, message),
    ];
    let mut status = status.as_object().cloned().unwrap_or_default();
    status.insert("observedGeneration".into(), json!(generation));
    status.insert("summary".into(), json!({"reason": reason.to_string(), "message": message}));
    status.insert("conditions".into(), json!(conditions));
    status.into()
}
