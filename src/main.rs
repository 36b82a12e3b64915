//! Paddock: a Kubernetes controller for Amazon EKS managed node groups.

mod api;
mod aws;
mod cli;
mod controller;
mod convert;
#[cfg(test)]
mod costs;
mod engine;
#[cfg(test)]
mod histories;
mod import;
mod input;
mod kubernetes;
mod model;
mod ports;
mod preview;
mod quota;
mod risk;
mod validate;
mod workload;

// Passes mostly wait. Further threads would cost memory, and CPU to hand each pass from one to another.
#[tokio::main(flavor = "current_thread")]
async fn main() -> std::process::ExitCode {
    cli::main().await
}
