//! What the commands that read AWS have in common.

use std::sync::Arc;

use futures::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};

use crate::aws::{Aws, Options};
use crate::controller::options::rate_limit;

const AT_ONCE: usize = 16;

#[derive(clap::Args)]
pub struct Reading {
    /// The most AWS requests a second, for each account and region
    #[arg(long, env = "PADDOCK_AWS_RATE_LIMIT", value_name = "N", default_value = "10", value_parser = rate_limit)]
    aws_rate_limit: f64,
}

impl Reading {
    /// No write can leave it.
    pub async fn aws(&self) -> anyhow::Result<Aws> {
        Aws::load(Options { rate_limit: self.aws_rate_limit, fence: Arc::new(|| false), ..Options::default() }).await
    }
}

/// Works on several items at once, and keeps their order. A terminal's stderr shows a progress bar.
pub async fn each<'a, T, F: Future>(doing: &'static str, items: &'a [T], work: impl Fn(&'a T) -> F) -> Vec<F::Output> {
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}");
    let bar = ProgressBar::new(items.len() as u64).with_message(doing);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let results = futures::stream::iter(items).map(work).buffered(AT_ONCE).inspect(|_| bar.inc(1)).collect().await;
    bar.finish_and_clear();
    results
}
