//! The command line.

use std::path::PathBuf;

use super::run_id::RunId;

/// Takes small node groups through their life with the real controller, and shows where AWS differs from the simulator.
///
/// Progress goes to standard error, and the report to standard output. The exit code is 0 if nothing differs, 1 if
/// something does, 2 if a part failed or something is left, and 130 after Ctrl-C.
#[derive(clap::Parser)]
#[command(bin_name = "cargo smoke")]
pub struct Options {
    /// Use AWS, with the credentials of your environment or profile. Without it a simulator stands in
    #[arg(long, requires = "cluster")]
    pub aws: bool,

    /// The EKS cluster that the groups join
    #[arg(long, value_name = "NAME")]
    pub cluster: Option<String>,

    /// The role of the nodes
    #[arg(long, value_name = "ARN")]
    pub node_role: Option<String>,

    /// No node outside a managed group, such as Karpenter's, has that role. Needed if the cluster has such nodes
    #[arg(long)]
    pub role_is_unshared: bool,

    /// The subnets of the nodes; one is enough
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    pub subnets: Vec<String>,

    /// The cluster's region [default: that of your environment or profile]
    #[arg(long, value_name = "NAME")]
    pub region: Option<String>,

    /// A burstable x86 type
    #[arg(long, value_name = "TYPE", default_value = "t3.small")]
    pub instance_type: String,

    /// A release of AL2023 for the cluster's version that is not the newest. One question needs it
    #[arg(long, value_name = "RELEASE")]
    pub older_release: Option<String>,

    /// Do not ask before creating or removing anything
    #[arg(long)]
    pub yes: bool,

    /// Only remove what this earlier run left
    #[arg(long, value_name = "RUN", requires = "aws")]
    pub clean_up: Option<RunId>,

    /// Run this `paddock` instead of building one
    #[arg(long, value_name = "PATH")]
    pub binary: Option<PathBuf>,

    /// Divides every pause under --aws, for tests
    #[arg(long, hide = true, default_value = "1", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub time_scale: u32,
}
