//! The controller: a pass for one NodeGroup, and the runtime that decides when passes run.

pub mod node_group;
pub mod options;
pub mod rollout_plan;
mod runtime;

pub use options::Options;
pub use runtime::Controller;
