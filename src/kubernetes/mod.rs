//! The adapter for reading Kubernetes: the kinds that groups can refer to, and where their objects come from.

pub mod catalogue;
pub mod error;
pub mod sources;
