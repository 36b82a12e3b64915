//! `paddock validate`: what admission and the controller would refuse, found offline.

use std::path::PathBuf;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde_json::{Value, json};

use super::output::{self, Format, escape};
use crate::validate::{self, Finding, Loaded, Stage};

/// A snippet shows at most this many characters before, within and after its mark: a line of JSON can be a whole file.
const SNIPPET_REACH: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the result
    #[arg(long, short, value_enum, default_value_t)]
    output: Format,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let loaded = validate::load(&args.paths);
    // In a pipeline, that is what a failed `helm template` or `kustomize build` leaves.
    anyhow::ensure!(loaded.checked + loaded.passed_over + loaded.errors.len() > 0, "the input holds no document");
    match args.output {
        Format::Json => output::json(&as_json(&loaded))?,
        Format::Text => {
            loaded.warnings.iter().chain(&loaded.findings).try_for_each(|finding| output::rendered(&render(finding)))?
        }
    }
    loaded.errors.iter().for_each(output::error);
    if args.output == Format::Text {
        output::remark(summary(&loaded));
    }
    Ok(output::exit_code(!loaded.errors.is_empty(), !loaded.findings.is_empty()))
}

fn summary(loaded: &Loaded) -> String {
    let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let mut summary =
        format!("{} checked, {}", count(loaded.checked, "object"), count(loaded.findings.len(), "problem"));
    if !loaded.warnings.is_empty() {
        summary += &format!(", {}", count(loaded.warnings.len(), "warning"));
    }
    if loaded.passed_over > 0 {
        summary += &format!("; {} of other kinds passed over", count(loaded.passed_over, "document"));
    }
    if !loaded.errors.is_empty() {
        summary += &format!("; {} could not be read", count(loaded.errors.len(), "file"));
    }
    summary
}

fn as_json(loaded: &Loaded) -> Value {
    let described = |Finding { fault, object, source, span }: &Finding| {
        json!({
            "file": source.name, "line": span.line, "column": span.column, "object": object,
            "field": fault.path, "message": fault.message, "fix": fault.fix,
        })
    };
    let problems = loaded.findings.iter().map(|finding| {
        let mut problem = described(finding);
        problem["refusedBy"] = json!(finding.fault.stage);
        problem
    });
    let errors = loaded.errors.iter().map(|error| {
        let (line, column) = error.span.map(|span| (span.line, span.column)).unzip();
        json!({"file": error.file, "line": line, "column": column, "message": error.message})
    });
    json!({
        "valid": loaded.findings.is_empty() && loaded.errors.is_empty(),
        "checked": loaded.checked,
        "passedOver": loaded.passed_over,
        "problems": problems.collect::<Value>(),
        "warnings": loaded.warnings.iter().map(described).collect::<Value>(),
        "errors": errors.collect::<Value>(),
    })
}

/// The message, the line that it is about and the fix, with colour codes.
pub fn render(Finding { fault, source, span, .. }: &Finding) -> String {
    let field = if fault.path.is_empty() { String::new() } else { format!("{}: ", fault.path) };
    let title = format!("{}:{}:{}: {field}{}", source.name, span.line, span.column, fault.message);
    let [before, marked, after] =
        excerpt(&source.text, span.start, span.end).map(|part| escape(&part.replace('\t', " ")));
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    let snippet = Snippet::source([before, marked, after].concat()).line_start(span.line).annotation(mark);
    let level = if fault.stage == Stage::Nobody { Level::WARNING } else { Level::ERROR };
    let mut report = level.primary_title(escape(&title)).element(snippet);
    if let Some(fix) = &fault.fix {
        report = report.element(Level::HELP.message(escape(fix)));
    }
    if fault.stage == Stage::Controller {
        report =
            report.element(Level::NOTE.message("the API server would take this, and the controller then refuse it"));
    }
    Renderer::styled().render(&[report]) + "\n\n"
}

/// The parts of one line before, within and after `start..end`.
fn excerpt(text: &str, start: usize, end: usize) -> [String; 3] {
    fn reach(letters: impl Iterator<Item = char>) -> String {
        letters.take_while(|letter| *letter != '\n').take(SNIPPET_REACH).collect()
    }
    let part = |from: usize, to: usize| text.get(from..to).unwrap_or_default().chars();
    let marked = reach(part(start, end));
    let after = reach(part(start + marked.len(), text.len()));
    [reach(part(0, start).rev()).chars().rev().collect(), marked, after]
}
