//! What is shown of one NodeGroup. Only that is decoded, and a value that cannot be read costs only its own cell.

use jiff::civil::Date;
use serde::Serialize;

use crate::api::Reason;
use crate::kubernetes::json::Json;
use crate::kubernetes::rest::Object;
use crate::model::release;

/// Times are kept as status has them.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub namespace: String,
    pub name: String,
    pub cluster: Option<String>,
    pub plan: Option<String>,
    pub stage: Option<String>,
    pub version: Option<String>,
    pub cluster_version: Option<String>,
    pub release: Option<String>,
    pub release_date: Option<Date>,
    pub latest_release: Option<String>,
    /// `None` until the controller has compared the group.
    pub behind: Option<bool>,
    pub behind_since: Option<String>,
    pub reason: Option<String>,
    pub message: Option<String>,
    pub next_at: Option<String>,
    pub synced: bool,
    pub stalled: bool,
    pub degraded: bool,
    /// Status describes an earlier generation, or none.
    pub stale: bool,
}

impl From<Object<'_>> for Row {
    fn from(Object { namespace, name, metadata, status, .. }: Object<'_>) -> Self {
        let [observed, identity, live, upgrade, stage, summary, window, drain, conditions] = status.members([
            "observedGeneration",
            "identity",
            "atProvider",
            "upgrade",
            "stage",
            "summary",
            "nextWindow",
            "drain",
            "conditions",
        ]);
        let [version, release] = live.members(["version", "releaseVersion"]).map(Json::text);
        let [cluster_version, latest_release, behind_since, next_at] =
            upgrade.members(["clusterVersion", "latestRelease", "behindSince", "nextAt"]).map(Json::text);
        let [plan, stage] = stage.members(["plan", "name"]).map(Json::text);
        let [reason, message] = summary.members(["reason", "message"]).map(Json::text);
        let mut row = Self {
            namespace,
            name,
            cluster: identity.get("clusterName").text(),
            plan,
            stage,
            version,
            cluster_version,
            release_date: release.as_deref().and_then(release::build_date),
            release,
            latest_release,
            behind: upgrade.is_map().then_some(behind_since.is_some()),
            behind_since,
            reason,
            message,
            next_at: next_at.or_else(|| window.text()).or_else(|| drain.get("soakUntil").text()),
            stale: observed != metadata.get("generation"),
            ..Self::default()
        };
        conditions.each(|_, condition| {
            let [kind, status, reason] = condition.members(["type", "status", "reason"]);
            match kind.text().as_deref() {
                Some("Synced") => row.synced = status.is_text("True"),
                Some("Stalled") => row.stalled = status.is_text("True"),
                Some("Ready") => row.degraded = reason.is_text(&Reason::Degraded.to_string()),
                _ => {}
            }
        });
        row
    }
}
