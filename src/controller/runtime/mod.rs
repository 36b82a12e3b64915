//! All that decides when passes run: watches, the scheduler, the lease, metrics and probes.

mod cache;
mod catch_up;
mod cluster;
mod events;
mod fleet;
mod http;
mod installation;
mod kube_store;
mod lease;
mod metrics;
mod packed;
mod schedule;
mod scheduler;
mod scrape;
mod service;
mod stored;
mod undecodable;
mod waking;
mod workers;

pub use service::Controller;
