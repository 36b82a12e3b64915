use clap::Parser;
use paddock_dev::{demo::Demo, harness::build_paddock};

/// Runs Paddock against a local Kubernetes API server and a simulated AWS.
#[derive(Parser)]
#[command(bin_name = "cargo demo")]
struct Options {
    /// Exit once the example is upgraded, instead of staying up until Ctrl-C
    #[arg(long)]
    once: bool,

    /// Run this `paddock` instead of building one
    #[arg(long, value_name = "PATH")]
    binary: Option<std::path::PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let Options { once, binary } = Options::parse();
    let mut out = std::io::stdout();
    let paddock = binary.map_or_else(|| build_paddock(false), Ok)?;
    let mut demo = Demo::start(&paddock, &mut out)?;
    demo.create_example()?;
    demo.upgrade_example()?;
    if once { Ok(()) } else { demo.stay_up() }
}
