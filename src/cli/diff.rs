//! `paddock diff`: the node groups of two inputs, compared by meaning.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::convert::{Values, tell};
use super::output::{self, Format, Tone};
use crate::convert::diff::{self, Difference, GroupDiff, Status};
use crate::convert::{self, Level};
use crate::input;
use crate::model::Effect;

#[derive(clap::Args)]
pub struct Args {
    /// A file, a folder, or - for standard input
    old: PathBuf,
    /// The same, in any format that convert reads, or NodeGroups
    new: PathBuf,
    #[command(flatten)]
    values: Values,
    /// The form of the result
    #[arg(long, short, value_enum, default_value_t)]
    output: Format,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(args.old != args.new || args.old.as_os_str() != "-", "only one side can be standard input");
    let options = args.values.options(Vec::new());
    let inputs = [args.old, args.new].map(|path| input::read_sources(&[path]));
    let [old, new] = inputs.each_ref().map(|input| convert::convert(&input.documents, &options));
    let errors: Vec<_> = inputs.iter().flat_map(|input| &input.errors).chain(&old.errors).chain(&new.errors).collect();
    if !errors.is_empty() {
        // With part of a side missing, its groups would seem to be added or removed.
        errors.iter().for_each(output::error);
        return Ok(output::exit_code(true, false));
    }

    let groups = diff::compare(&old, &new, &options);
    let others = diff::other_resources(&inputs[0].documents, &inputs[1].documents, &options);
    let differs = groups.iter().any(|group| group.status != Status::Same);
    match args.output {
        Format::Json => output::json(&json!({"same": !differs, "groups": groups, "otherResources": others}))?,
        Format::Text => print(&groups)?,
    }
    old.remarks.iter().chain(&new.remarks).filter(|remark| remark.level == Level::Incomplete).for_each(tell);
    if !others.is_empty() {
        output::labelled(Tone::Bold, "note: ", format_args!("other resources differ: {}", others.join(", ")));
    }
    args.values.name_unused(&options);
    Ok(output::exit_code(false, differs))
}

fn print(groups: &[GroupDiff]) -> anyhow::Result<()> {
    for group in groups {
        let name = (Tone::Bold, group.name.as_str());
        match group.status {
            Status::Same => {}
            Status::Added => output::line(&[(Tone::Green, "+ "), name, (Tone::Plain, " is added")])?,
            Status::Removed => output::line(&[(Tone::Red, "- "), name, (Tone::Plain, " is removed")])?,
            Status::Changed => output::line(&[(Tone::Yellow, "~ "), name])?,
        }
        group.changes.iter().try_for_each(print_change)?;
    }
    let count = |status| groups.iter().filter(|group| group.status == status).count();
    let [same, changed, added, removed] = [Status::Same, Status::Changed, Status::Added, Status::Removed].map(count);
    output::text(&match groups.len() {
        0 => "No differences: neither side holds a node group.\n".to_owned(),
        1 if same == 1 => "No differences: the node group is the same.\n".to_owned(),
        all if same == all => format!("No differences: the {all} node groups are the same.\n"),
        _ => format!("\n{changed} changed, {added} added, {removed} removed, {same} unchanged.\n"),
    })
}

fn print_change(change: &Difference) -> anyhow::Result<()> {
    let [from, to] = [&change.from, &change.to].map(|value| match value.as_deref() {
        None => "(not set)",
        Some("") => "\"\"",
        Some(value) => value,
    });
    let effect = match change.effect {
        None => (Tone::Plain, ""),
        Some(Effect::InPlace) => (Tone::Green, "  (in place)"),
        Some(Effect::RemovesNodes) => (Tone::Yellow, "  (may remove nodes)"),
        Some(Effect::RollsNodes) => (Tone::Yellow, "  (rolls nodes)"),
        Some(Effect::Replaces) => (Tone::Red, "  (replaces the group)"),
    };
    output::line(&[(Tone::Plain, &format!("    {}: {from} -> {to}", change.field)), effect])
}
