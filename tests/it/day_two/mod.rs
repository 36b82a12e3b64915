//! What people otherwise do by hand at night: upgrades, windows, replacements and Auto Scaling group tags.

mod asg_tags;
mod budget;
mod midway;
mod policies;
pub mod replacement;
mod upgrades;
mod windows;

use crate::support::*;

fn version(w: &World, group: &str) -> String {
    w.aws.group(group)["version"].text().into()
}

/// A daily window of a minute that opens so many hours from now.
pub fn window_in(hours: i64) -> Value {
    let start = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(hours);
    json!([{"start": start.strftime("%H:%M").to_string(), "duration": "1m"}])
}
