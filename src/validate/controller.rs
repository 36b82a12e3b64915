//! What the API server cannot see, and the controller would stall on.

use jiff::Timestamp;
use serde_json::Value;

use super::suggest::clip;
use super::{Fault, Stage};
use crate::api::{ForProvider, NodeGroup, annotation};
use crate::engine::resolve;
use crate::model::checks::limits;
use crate::model::release::version_of;
use crate::model::window::{Windows, parse_duration};
use crate::model::{AsgTag, Config, ExternalId, halves, hints};

pub fn check(object: &NodeGroup) -> Vec<Fault> {
    let offline = resolve::offline(&object.spec);
    let hints = hints::overflow(
        &object.spec,
        &Config::from_spec(&offline.for_provider),
        &AsgTag::from_spec(&offline.for_provider),
    );
    let hints = hints.map(Fault::in_spec);
    let faults = offline.problems.into_iter().map(Fault::in_spec);
    let faults = faults
        .chain(hints)
        .chain(name(object, &offline.for_provider))
        .chain(windows(object))
        .chain(roll_now(object))
        .chain(release(&offline.for_provider));
    faults.map(|fault| Fault { stage: Stage::Controller, ..fault }).collect()
}

/// The controller does not look into an object that is too large.
pub fn size(object: &Value) -> Option<Fault> {
    let managed = limits::stored_size(&object["metadata"]["managedFields"]);
    let size_of =
        |part: &str| limits::stored_size(&object[part]).saturating_sub(if part == "spec" { 0 } else { managed });
    let (part, message) = limits::excess(size_of)?;
    Some(
        Fault { stage: Stage::Controller, is_too_large: true, ..Fault::new(part, message) }
            .fix("make it smaller".to_owned()),
    )
}

/// A half that is not known yet is taken to be right.
fn name(object: &NodeGroup, spec: &ForProvider) -> Option<Fault> {
    let is_valid = |name: &&str| ExternalId::new(name, "any").is_ok();
    let external_name = object.annotation(annotation::EXTERNAL_NAME).filter(|text| !text.is_empty());
    let annotated_cluster = external_name.and_then(|text| halves(text).0);
    let cluster = spec.cluster_name.as_deref().filter(is_valid).or(annotated_cluster).unwrap_or("any");
    // The rules have checked a written name.
    let written = object.spec.for_provider.node_group_name.as_ref().map(|_| "any");
    let own_name = object.metadata.name.as_deref().unwrap_or("any");
    let message = ExternalId::wanted(cluster, written, external_name, own_name).err()?;
    let annotation = external_name.map(|_| format!("metadata.annotations[{}]", annotation::EXTERNAL_NAME));
    Some(Fault::new(annotation.unwrap_or_else(|| "metadata.name".into()), message))
}

fn windows(object: &NodeGroup) -> Option<Fault> {
    let error = Windows::parse(object.spec.upgrade.as_ref()?.windows.as_deref()?).err()?;
    let (path, message) = error.split_once(": ").unwrap_or(("upgrade.windows", &error));
    Some(Fault::new(format!("spec.{path}"), message))
}

/// An empty value is how a template leaves it unset.
fn roll_now(object: &NodeGroup) -> Option<Fault> {
    let key = annotation::ROLL_NOW_UNTIL;
    let text = object.annotation(key).filter(|text| !text.is_empty() && text.parse::<Timestamp>().is_err())?;
    let what = if parse_duration(text).is_ok() { "a length of time" } else { "no time with an offset" };
    let fault =
        Fault::new(format!("metadata.annotations[{key}]"), format!("{:?} is {what}, and opens no window", clip(text)));
    Some(fault.fix("write the time until which nodes may roll, such as 2026-01-03T04:00:00Z".to_owned()))
}

fn release(spec: &ForProvider) -> Option<Fault> {
    let [version, release] =
        [&spec.version, &spec.release_version].map(|it| it.as_deref().filter(|it| !it.contains("$(")));
    let (version, release) = version.zip(release)?;
    let minor = version_of(release).filter(|minor| *minor != version)?;
    let fault =
        Fault::new("spec.forProvider.releaseVersion", format!("{release:?} is for {minor}, and version is {version}"));
    Some(fault.fix(format!("write a release of {version}, or leave one of the two out")))
}
