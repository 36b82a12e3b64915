//! A small client for the few calls to EC2.

pub mod instance_types;
pub(super) mod query;
pub mod subnets;
pub mod templates;
mod transport;
pub(super) mod xml;

/// The most values that the filters of one call may have.
const VALUES_PER_CALL: usize = 200;
