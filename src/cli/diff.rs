//! `paddock diff`: the node groups of two inputs, compared by meaning.

use std::path::PathBuf;
use std::process::ExitCode;

use jiff::Timestamp;
use serde_json::json;

use super::convert::Values;
use super::output::{self, Tone};
use super::review::{Entry, Line, Report, Review, line};
use crate::convert;
use crate::convert::diff::{self, Comparison, Difference, GroupDiff, ObjectDiff, Side, Status};
use crate::input;
use crate::kubernetes::catalogue::Catalogue;
use crate::risk::{Risk, Risks};

#[derive(clap::Args)]
pub struct Args {
    /// A file, a folder, or - for standard input
    old: PathBuf,
    /// The same, in any format that convert reads, or NodeGroups
    new: PathBuf,
    #[command(flatten)]
    values: Values,
    /// The controller's flag of this name
    #[arg(long, env = "PADDOCK_REFERENCE_KINDS", value_name = "FILE")]
    reference_kinds: Option<PathBuf>,
    #[command(flatten)]
    review: Review,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(args.old != args.new || args.old.as_os_str() != "-", "only one side can be standard input");
    let catalogue = Catalogue::load(args.reference_kinds.as_deref())?;
    let options = args.values.options(Vec::new());
    let inputs = [args.old, args.new].map(|path| input::read_sources(&[path]));
    let unparsed: Vec<_> = inputs.iter().flat_map(|input| input.errors.clone()).collect();
    let conversions = inputs.each_ref().map(|input| convert::convert(&input.documents, &options));
    let sides = [0, 1].map(|at| Side { documents: &inputs[at].documents, conversion: &conversions[at] });
    let comparison = match diff::compare_inputs(&sides, &options, &catalogue, Timestamp::now()) {
        Ok(comparison) if unparsed.is_empty() => comparison,
        other => {
            unparsed.iter().chain(other.err().iter().flatten()).for_each(output::error);
            anyhow::bail!("cannot compare, since part of the input was not read");
        }
    };
    let report = report(&comparison);
    let text = || {
        report.entries.iter().try_for_each(Entry::print)?;
        output::text(&format!("{}{}\n", if report.entries.is_empty() { "" } else { "\n" }, report.summary))
    };
    let code = args.review.conclude(&report, text, || json!(comparison))?;
    args.values.name_unused(&options);
    Ok(code)
}

fn report(comparison: &Comparison) -> Report {
    let Comparison { same, groups, objects, other_resources } = comparison;
    let statuses = || groups.iter().map(|group| group.status).chain(objects.iter().map(|object| object.status));
    let [unchanged, changed, added, removed] = [Status::Same, Status::Changed, Status::Added, Status::Removed]
        .map(|status| statuses().filter(|it| *it == status).count());
    let summary = match unchanged {
        _ if !same => format!("{changed} changed, {added} added, {removed} removed, {unchanged} unchanged."),
        0 => "No differences: neither side holds a node group.".to_owned(),
        1 => "No differences: the node group is the same.".to_owned(),
        all => format!("No differences: the {all} node groups are the same."),
    };
    let shown = groups.iter().filter(|group| group.status != Status::Same || !group.risks.is_empty());
    let others = format!("other resources differ: {}", other_resources.join(", "));
    Report {
        command: "diff",
        entries: shown.map(of_group).chain(objects.iter().map(of_object)).collect(),
        summary,
        notes: Vec::from_iter((!other_resources.is_empty()).then_some(others)),
        differs: !same,
        has_failed: false,
    }
}

fn of_group(group: &GroupDiff) -> Entry {
    let namespace = group.namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
    let mut entry = entry(format!("{namespace}{}", group.name), group.status, &group.changes, &group.risks);
    entry.external_name = group.cluster.as_ref().map(|cluster| {
        let name = group.node_group_name.as_ref().map(|name| format!(":{name}")).unwrap_or_default();
        let region = group.region.as_ref().map(|region| format!(" in {region}")).unwrap_or_default();
        format!("{cluster}{name}{region}")
    });
    entry.details.extend(group.notes.iter().map(|note| line([(tone(&group.risks), note)])));
    entry
}

fn of_object(object: &ObjectDiff) -> Entry {
    let mut entry = entry(format!("{}/{}", object.kind, object.name), object.status, &object.changes, &object.risks);
    entry.details.extend((!object.words.is_empty()).then(|| line([(tone(&object.risks), object.words)])));
    entry
}

fn entry(name: String, status: Status, changes: &[Difference], risks: &Risks) -> Entry {
    let (mark, fate) = match status {
        Status::Same => ((Tone::Yellow, "? "), "may change"),
        Status::Added => ((Tone::Green, "+ "), "is added"),
        Status::Removed => ((Tone::Red, "- "), "is removed"),
        Status::Changed => ((Tone::Yellow, "~ "), ""),
    };
    let details = changes.iter().map(change).collect();
    Entry { mark, name, external_name: None, fate, risks: risks.clone(), has_failed: false, details }
}

fn change(change: &Difference) -> Line {
    let [from, to] = [&change.from, &change.to].map(|value| match value.as_deref() {
        None => "(not set)",
        Some("") => "\"\"",
        Some(value) => value,
    });
    let words = change.outcome.words;
    let effect = if words.is_empty() { String::new() } else { format!("  ({words})") };
    let (first, second) = (format!("{}: {from}", change.field), format!(" -> {to}"));
    line([(Tone::Plain, &first), (Tone::Plain, &second), (tone(&change.outcome.risks), &effect)])
}

fn tone(risks: &Risks) -> Tone {
    match risks.contains(&Risk::Replace) || risks.contains(&Risk::Delete) {
        true => Tone::Red,
        false if risks.is_empty() => Tone::Green,
        false => Tone::Yellow,
    }
}
