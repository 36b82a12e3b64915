//! What a node boots with: its user data, its template, its zone and its type.

mod adopting;
mod choosing;
mod hints;
mod refusals;
mod template_tags;
mod user_data;

use crate::support::*;

/// `status.warnings`, a line each.
pub fn warnings(object: &Value) -> String {
    object["status"]["warnings"].texts().join("\n")
}

/// The fields of `status.pendingChanges`, or of a plan's `changes`.
fn fields(changes: &Value) -> Vec<&str> {
    changes.items().iter().map(|change| change["field"].text()).collect()
}
