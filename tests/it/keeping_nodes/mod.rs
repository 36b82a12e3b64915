//! The ways in which nodes, or their settings, could be lost with nobody asking.

mod approvals;
mod capacity;
mod commits;
mod failed_groups;
mod inheritance;
mod messages;
mod moving;
mod old_status;
mod turns;

use crate::day_two::replacement::{successor, survivor};
use crate::day_two::window_in;
use crate::support::*;

const REQUEST: &str = "paddock.dev/reconcile-requested-at";
const RETIRE: &str = "paddock.dev/retire";
const WAITS: &str = "
replacementPolicy: CreateThenWait
forProvider: {instanceTypes: [m5.large], scalingConfig: {maxSize: 50}}";
const TO_ARM: &str = "forProvider: {instanceTypes: [m7g.large]}";
const UNDO: &str = "forProvider: {instanceTypes: [m5.large]}";

fn closed_window() -> Value {
    json!({"upgrade": {"windows": window_in(5)}})
}

/// A group of `size` beside its successor, whose name is given, at WaitingForApproval.
fn awaiting_approval(w: &World, size: i64) -> String {
    w.settled("workers", WAITS);
    w.aws.autoscale("workers", size);
    w.edit("workers", TO_ARM);
    w.wait_reason("workers", "WaitingForApproval");
    successor(w, "ACTIVE")
}

/// The sizes that the group's Auto Scaling group has been given, in order.
fn sizes(w: &World, group: &str) -> Vec<i64> {
    let size = |change| if let Change::Resized { to, .. } = change { Some(to) } else { None };
    w.aws.history_of(group).into_iter().filter_map(size).collect()
}

fn phase(object: &Value) -> &str {
    object["status"]["successor"]["phase"].text()
}
