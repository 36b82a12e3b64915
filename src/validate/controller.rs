//! What the API server cannot see, and the controller would stall on.

use serde_json::Value;

use super::{Fault, Stage};
use crate::api::{ForProvider, NodeGroup, annotation};
use crate::engine::resolve;
use crate::model::checks::limits;
use crate::model::release::version_of;
use crate::model::window::Windows;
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

fn release(spec: &ForProvider) -> Option<Fault> {
    let [version, release] =
        [&spec.version, &spec.release_version].map(|it| it.as_deref().filter(|it| !it.contains("$(")));
    let (version, release) = version.zip(release)?;
    let minor = version_of(release).filter(|minor| *minor != version)?;
    let fault =
        Fault::new("spec.forProvider.releaseVersion", format!("{release:?} is for {minor}, and version is {version}"));
    Some(fault.fix(format!("write a release of {version}, or leave one of the two out")))
}
