//! `paddock pause` and the other verbs: each sets one annotation or field, and says what will happen.

mod effect;
mod field;
mod tools;

use std::process::ExitCode;

use anyhow::{anyhow, bail};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use self::effect::{Edit, Refusal, Verb};
use self::field::Setting;
use self::tools::{Fate, Undoing};
use super::groups::{self, Groups, Selection};
use super::output::{self, Tone};
use super::program;
use crate::api::NodeGroup;
use crate::kubernetes::error::code;
use crate::kubernetes::rest::Patch;
use crate::model::window::parse_duration;
use crate::ports::objects::Key;

/// Flux removes what managers named `kubectl*` wrote, and leaves this one alone.
const FIELD_MANAGER: &str = "paddock-cli";
/// Each status write between the read and the write costs one.
const MOST_TRIES: usize = 20;

const LIKE_PAUSE: &str = "`paddock pause --help` has the access that all verbs need, and their exit codes.";
const ORPHAN: &str = "It sets deletionPolicy: Orphan. It exits 1 if the group's delete has already been sent.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Stop all work on groups, their deletion too
    #[command(after_long_help = include_str!("../help/pause.txt"))]
    Pause(Args),
    /// Lift a pause, also one by crossplane.io/paused
    #[command(after_long_help = LIKE_PAUSE)]
    Resume(Args),
    /// Let a replacement delete its old group, or end its soak
    #[command(after_long_help = LIKE_PAUSE)]
    Approve(Args),
    /// Try again now whatever has stalled
    #[command(after_long_help = LIKE_PAUSE)]
    Retry(Args),
    /// Treat the maintenance windows as open for a while
    #[command(after_long_help = LIKE_PAUSE)]
    RollNow {
        #[command(flatten)]
        args: Args,
        /// For how long, from 1s to 365d
        #[arg(long = "for", value_name = "DURATION", default_value = "4h", value_parser = opening)]
        duration: SignedDuration,
    },
    /// Go back from a successor to the old group, until that group's delete is sent
    #[command(after_long_help = LIKE_PAUSE)]
    RollBack(Args),
    /// Skip the drain that is due, or else the next one; pods go with their nodes
    #[command(after_long_help = LIKE_PAUSE)]
    SkipDrain(Args),
    /// Keep the nodes when the object is deleted, also if it is being deleted now
    #[command(after_long_help = format!("{ORPHAN}\n\n{LIKE_PAUSE}"))]
    Orphan {
        #[command(flatten)]
        args: Args,
        /// Let a deletion of the object delete the nodes again
        #[arg(long)]
        undo: bool,
    },
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Only say what would happen
    #[arg(long)]
    dry_run: bool,
}

fn opening(text: &str) -> Result<SignedDuration, String> {
    let duration = parse_duration(text)?;
    let is_sensible = (SignedDuration::from_secs(1)..=SignedDuration::from_hours(365 * 24)).contains(&duration);
    is_sensible.then_some(duration).ok_or_else(|| "write a duration from 1s to 365d".into())
}

pub async fn run(command: Command) -> anyhow::Result<ExitCode> {
    let now = Timestamp::now();
    let (verb, args) = match command {
        Command::Pause(args) => (Verb::Pause, args),
        Command::Resume(args) => (Verb::Resume, args),
        Command::Approve(args) => (Verb::Approve, args),
        Command::Retry(args) => (Verb::Retry { at: now }, args),
        Command::RollNow { args, duration } => (Verb::RollNow { until: now.checked_add(duration)? }, args),
        Command::RollBack(args) => (Verb::RollBack, args),
        Command::SkipDrain(args) => (Verb::SkipDrain, args),
        Command::Orphan { args, undo } => (if undo { Verb::Unorphan } else { Verb::Orphan }, args),
    };
    let groups = args.selection.connect().await?;
    let is_by_name = !args.selection.names.is_empty();
    let keys = if is_by_name { groups.named() } else { groups.list(|object| Key::of(&object)).await? };
    if keys.is_empty() {
        return Err(groups.none_found());
    }
    let (mut has_failed, mut falls_short, mut has_applied) = (false, false, false);
    for key in &keys {
        match carry_out(&groups, key, verb, args.dry_run).await {
            Ok((edit, undoings)) => {
                tell(key, &edit, &undoings, args.dry_run)?;
                falls_short |= edit.is_too_late || !undoings.is_empty();
                has_applied = true;
            }
            // Of a whole fleet, only some have anything to approve or roll back.
            Err(error) if !is_by_name && error.is::<Refusal>() => {
                output::remark(program::in_advice(&format!("{key}: {error}")));
            }
            Err(error) => {
                output::error(program::in_advice(&format!("{key}: {error:#}")));
                has_failed = true;
            }
        }
    }
    Ok(output::exit_code(has_failed || !has_applied, falls_short))
}

/// The write names the version that was read, so what is said of the object held when it was written.
async fn carry_out(groups: &Groups<'_>, key: &Key, verb: Verb, dry_run: bool) -> anyhow::Result<(Edit, Vec<Undoing>)> {
    for _ in 0..MOST_TRIES {
        let object = groups.get(key).await?.ok_or_else(|| groups::missing(key))?;
        let edit = verb.on(&object)?;
        let fates: Vec<_> = edit.settings.iter().map(|setting| tools::fate(&object, setting)).collect();
        if let Some((patch, body)) = request(&object, &edit.settings, &fates).filter(|_| !dry_run) {
            let collection = groups::collection(Some(&key.namespace));
            match groups::in_time(collection.patch_as(&groups.client, &key.name, (FIELD_MANAGER, patch), &body)).await {
                Ok(Some(())) => {}
                Ok(None) => continue,
                Err(error) if code(&error) == Some(409) => continue,
                Err(error) => {
                    let failure = groups::explain(&groups.client, &error, Some(&key.namespace), "edit").await;
                    let outcome = if matches!(code(&error), Some(400..500)) { "was not" } else { "may not have been" };
                    return Err(anyhow!("it {outcome} changed: {failure}"));
                }
            }
        }
        return Ok((edit, fates.into_iter().filter_map(Fate::undoing).collect()));
    }
    bail!("it was not changed, since something else kept changing it; run the command again")
}

/// An apply makes the value ours even if kubectl has written the same one, which a merge would not.
fn request(object: &NodeGroup, settings: &[Setting], fates: &[Fate]) -> Option<(Patch, serde_json::Value)> {
    // A share in a value of Git's would keep it there after a commit has taken it out.
    if fates.iter().all(|fate| *fate == Fate::InGit) {
        return None;
    }
    let mut body =
        json!({"metadata": {"uid": object.metadata.uid, "resourceVersion": object.metadata.resource_version}});
    // An apply removes nothing of others'. And a merge is how a later run tells that Git has another value.
    if settings.iter().any(|setting| setting.value.is_none()) || fates.iter().any(Fate::overrides_git) {
        settings.iter().for_each(|setting| setting.write_into(&mut body));
        return Some((Patch::Merge, body));
    }
    // What an apply leaves out, its manager gives up.
    tools::applied_by_us(object).iter().chain(settings).for_each(|setting| setting.write_into(&mut body));
    let collection = groups::collection(None);
    (body["apiVersion"], body["kind"]) = (json!(collection.api_version()), json!(collection.kind));
    body["metadata"]["name"] = json!(object.metadata.name);
    Some((Patch::Apply, body))
}

fn tell(key: &Key, edit: &Edit, undoings: &[Undoing], dry_run: bool) -> anyhow::Result<()> {
    let label = format!("{key}{}: ", if dry_run { " (dry run)" } else { "" });
    let tone = if edit.is_too_late { Tone::Red } else { Tone::Plain };
    output::line(&[(Tone::Bold, &label), (tone, &program::in_advice(&edit.effect))])?;
    for undoing in undoings {
        output::labelled(Tone::Yellow, "warning: ", format_args!("{key}: {undoing}"));
        output::remark(format_args!("    {}", undoing.line));
    }
    Ok(())
}
