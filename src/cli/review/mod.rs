//! What `plan` and `diff` share: one form of result, and the gate of `--fail-on`.

mod markdown;

use std::process::ExitCode;

use serde_json::{Value, json};

use super::output::{self, Tone};
use crate::risk::{self, Risk, Risks};

#[derive(clap::Args)]
pub struct Review {
    /// Exit 1 only for these effects, separated by commas [default: for any change]
    #[arg(long, value_enum, value_delimiter = ',', value_name = "EFFECTS")]
    pub fail_on: Vec<Risk>,
    /// The form of the result
    #[arg(long, short, value_enum, default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

pub type Line = Vec<(Tone, String)>;

pub fn line<const N: usize>(parts: [(Tone, &str); N]) -> Line {
    parts.map(|(tone, text)| (tone, text.to_owned())).into()
}

/// One object, and what becomes of it.
pub struct Entry {
    pub mark: (Tone, &'static str),
    pub name: String,
    /// The cluster and the group in it.
    pub external_name: Option<String>,
    pub fate: &'static str,
    pub risks: Risks,
    /// It could not be judged.
    pub has_failed: bool,
    pub details: Vec<Line>,
}

pub struct Report {
    pub command: &'static str,
    pub entries: Vec<Entry>,
    /// Holds no text of a user's.
    pub summary: String,
    /// What the result leaves out, or rests on.
    pub notes: Vec<String>,
    pub differs: bool,
    pub has_failed: bool,
}

impl Entry {
    pub fn print(&self) -> anyhow::Result<()> {
        let external_name = self.external_name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        let rest = format!("{external_name} {}", self.fate);
        output::line(&[self.mark, (Tone::Bold, &self.name), (Tone::Plain, rest.trim_end())])?;
        self.details.iter().try_for_each(|detail| {
            let parts = detail.iter().map(|(tone, text)| (*tone, text.as_str()));
            output::line(&[(Tone::Plain, "    ")].into_iter().chain(parts).collect::<Vec<_>>())
        })
    }
}

impl Report {
    fn risks(&self) -> Risks {
        self.entries.iter().flat_map(|entry| &entry.risks).copied().collect()
    }
}

impl Review {
    /// Prints the result in the chosen form, and gives the exit code.
    pub fn conclude(
        &self,
        report: &Report,
        text: impl FnOnce() -> anyhow::Result<()>,
        json: impl FnOnce() -> Value,
    ) -> anyhow::Result<ExitCode> {
        let fail_on: Risks = self.fail_on.iter().copied().collect();
        match self.output {
            Format::Text => text()?,
            Format::Markdown => output::text(&markdown::render(report, &fail_on))?,
            Format::Json => {
                let mut result = json();
                result["risks"] = json!(report.risks());
                output::json(&result)?;
            }
        }
        report.notes.iter().for_each(|note| output::labelled(Tone::Bold, "note: ", note));
        for entry in report.entries.iter().filter(|entry| !entry.risks.is_disjoint(&fail_on)) {
            let label = format!("fails on {}: ", risk::names(entry.risks.intersection(&fail_on)));
            output::labelled(Tone::Red, &label, &entry.name);
        }
        let found = if fail_on.is_empty() { report.differs } else { !report.risks().is_disjoint(&fail_on) };
        Ok(output::exit_code(report.has_failed, found))
    }
}
