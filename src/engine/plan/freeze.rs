//! The gate's question whether a Freeze is in force.

use super::facts::Flow;
use super::planner::Planner;
use crate::api::{Hold, Reason};

impl Planner<'_> {
    pub fn is_frozen(&self) -> bool {
        self.at.orders.freeze.is_some()
    }

    /// What a group says while `what` is frozen, if it is.
    pub fn frozen(&mut self, what: &str) -> Option<Hold> {
        let cause = match self.at.orders.freeze.as_ref()? {
            Ok(freeze) => {
                self.goes_on_at(freeze.until);
                let reason = freeze.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
                let end = freeze.until.map_or("until it is deleted".into(), |until| format!("until {until:.0}"));
                format!("the Freeze {}{reason} is in force {end}", freeze.name)
            }
            Err(cause) => format!("a Freeze may be in force: {cause}"),
        };
        Some(Reason::Frozen.because(format!("{what} waits: {cause}")))
    }

    pub fn outside_freeze(&mut self, what: &str) -> Flow {
        self.plan.relies_on_orders = true;
        self.frozen(what).map_or(Ok(()), |hold| Err(hold.into()))
    }
}
