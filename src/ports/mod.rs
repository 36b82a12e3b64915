//! The traits through which the engine and the controller reach the world.

pub mod clock;
pub mod cloud;
pub mod fleet;
pub mod objects;
pub mod owners;
pub mod store;
pub mod workload;
