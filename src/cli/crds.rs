//! `paddock crds`.

use std::process::ExitCode;

use super::output;
use crate::input::yaml;
use crate::model::crd;

pub fn run() -> anyhow::Result<ExitCode> {
    output::text(&yaml::stream(&crd::all()))?;
    Ok(ExitCode::SUCCESS)
}
