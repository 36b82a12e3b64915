//! `paddock run`: the controller.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Context;
use tokio::signal::unix::{SignalKind, signal};
use tracing::level_filters::LevelFilter;
use tracing::{error, info};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::output::Format;
use crate::controller::{Controller, Options};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,

    /// How log lines are written, to standard error
    #[arg(long, env = "PADDOCK_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: Format,

    /// The least severe lines that are logged; debug adds one for each pass
    ///
    /// Libraries do not log at any level.
    #[arg(long, env = "PADDOCK_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    log_level: Level,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    Error,
    Warn,
    Info,
    Debug,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    start_logging(args.log_format, args.log_level);
    match serve(&args.options).await {
        Ok(()) => Ok(ExitCode::SUCCESS),
        // Whatever reads the log expects every line to be JSON.
        Err(error) if args.log_format == Format::Json => {
            error!("{error:#}");
            Ok(ExitCode::from(2))
        }
        Err(error) => Err(error),
    }
}

async fn serve(options: &Options) -> anyhow::Result<()> {
    let mut terminate = signal(SignalKind::terminate()).context("cannot listen for SIGTERM")?;
    let mut interrupt = signal(SignalKind::interrupt()).context("cannot listen for SIGINT")?;
    let mut signalled = async || {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        info!("stopping");
    };
    let mut controller = tokio::select! {
        controller = Controller::start(options) => controller?,
        () = signalled() => return Ok(()),
    };
    tokio::select! {
        never = controller.run() => match never {},
        () = signalled() => {}
    }
    controller.stop().await;
    Ok(())
}

fn start_logging(format: Format, level: Level) {
    let level = match level {
        Level::Error => LevelFilter::ERROR,
        Level::Warn => LevelFilter::WARN,
        Level::Info => LevelFilter::INFO,
        Level::Debug => LevelFilter::DEBUG,
    };
    // Libraries never log: their lines can hold requests, replies and access keys. Their errors reach our own lines.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    let lines = match format {
        Format::Text if io::stderr().is_terminal() => lines.boxed(),
        Format::Text => lines.with_ansi(false).boxed(),
        Format::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
    };
    tracing_subscriber::registry().with(ours).with(lines).init();
    std::panic::set_hook(Box::new(|panic| error!(panic = panic.to_string(), "panicked")));
}
