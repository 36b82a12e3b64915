//! The command line: one file per subcommand. `help/` has the text that `--help` adds to `-h`, in 100 columns.

mod convert;
mod crds;
mod diff;
mod groups;
mod import;
mod live;
pub mod output;
mod plan;
mod program;
mod review;
mod run;
mod schema;
mod status;
pub mod validate;
mod verbs;
mod wait;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// A Kubernetes controller for Amazon EKS managed node groups, and the tools around it.
#[derive(Parser)]
#[command(name = "paddock", version, after_long_help = include_str!("help/paddock.txt"))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the controller
    #[command(after_long_help = include_str!("help/run.txt"))]
    Run(run::Args),
    /// Print the CustomResourceDefinitions
    #[command(after_long_help = include_str!("help/crds.txt"))]
    Crds,
    /// Print a JSON Schema of Paddock's kinds, for editors and kubeconform
    #[command(after_long_help = include_str!("help/schema.txt"))]
    Schema,
    /// Check manifests offline for what the API server or the controller would refuse
    #[command(after_long_help = include_str!("help/validate.txt"))]
    Validate(validate::Args),
    /// Say what applying manifests would do in AWS, writing nothing
    #[command(after_long_help = include_str!("help/plan.txt"))]
    Plan(plan::Args),
    /// Show each group's version and release, how far it is behind, and what it waits for
    #[command(after_long_help = include_str!("help/status.txt"))]
    Status(status::Args),
    /// Wait until the spec is what runs, or a group stalls
    #[command(after_long_help = include_str!("help/wait.txt"))]
    Wait(wait::Args),
    #[command(flatten)]
    Verb(verbs::Command),
    /// Compare the node groups of two files by meaning, offline
    #[command(after_long_help = include_str!("help/diff.txt"))]
    Diff(diff::Args),
    /// Make NodeGroups from Terraform, CloudFormation, eksctl, Crossplane, ACK, Cluster API
    #[command(after_long_help = include_str!("help/convert.txt"))]
    Convert(convert::Args),
    /// Turn the live node groups of clusters into NodeGroups that adopt them unchanged
    #[command(after_long_help = include_str!("help/import.txt"))]
    Import(import::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    async fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => run::run(args).await,
            Self::Crds => crds::run(),
            Self::Schema => schema::run(),
            Self::Validate(args) => validate::run(&args),
            Self::Plan(args) => plan::run(args).await,
            Self::Status(args) => status::run(args).await,
            Self::Wait(args) => wait::run(args).await,
            Self::Verb(command) => verbs::run(command).await,
            Self::Diff(args) => diff::run(args).await,
            Self::Convert(args) => convert::run(args).await,
            Self::Import(args) => import::run(args).await,
            Self::Completions { shell } => completions(shell),
        }
    }
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    // The generator panics on a closed pipe, so it writes to memory first.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "paddock", &mut script);
    output::rendered(&String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}

pub async fn main() -> ExitCode {
    let matches = Cli::command().bin_name(program::name()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli.command.run().await.unwrap_or_else(|error| {
        output::error(program::in_advice(&format!("{error:#}")));
        ExitCode::from(2)
    })
}
