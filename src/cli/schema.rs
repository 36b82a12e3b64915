//! `paddock schema`.

use std::process::ExitCode;

use super::output;
use crate::validate::json_schema;

pub fn run() -> anyhow::Result<ExitCode> {
    output::json(&json_schema::of_all_kinds())?;
    Ok(ExitCode::SUCCESS)
}
