//! What nobody refuses, and yet may not do what its author meant.

mod rollout_plan;
mod upgrade;

pub use rollout_plan::{of_plan, of_staging};
pub use upgrade::of_group;

use super::{Fault, Stage};

fn warning(path: impl Into<String>, message: impl Into<String>, fix: &str) -> Fault {
    Fault { stage: Stage::Nobody, ..Fault::new(path, message) }.fix(fix.to_owned())
}
