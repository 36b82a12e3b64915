//! What may hold a node group and was not read, so that the two sides cannot be compared.

use super::Side;
use super::surroundings::OWN_GROUP;
use crate::convert::{Level, cloudformation, terraform};
use crate::input::{Document, Error};

pub fn find(side: &Side<'_>) -> Vec<Error> {
    let remarks = side.conversion.remarks.iter().filter(|remark| remark.level == Level::Incomplete);
    let found: Vec<_> = remarks.map(|remark| &remark.about).chain(&side.conversion.errors).cloned().collect();
    if found.is_empty() { Vec::from_iter(unknown_format(side)) } else { found }
}

fn is_recognised(document: &Document) -> bool {
    let has_template_section =
        ["AWSTemplateFormatVersion", "Description"].iter().any(|it| document.root.get(it).is_some());
    has_template_section
        || cloudformation::is_template(document)
        || terraform::is_terraform(document)
        || document.group() == OWN_GROUP
}

/// A side of which nothing was read, and which is not just other Kubernetes objects.
fn unknown_format(side: &Side<'_>) -> Option<Error> {
    if side.groups().next().is_some() || side.documents.iter().any(is_recognised) {
        return None;
    }
    let stands_for_others = |document: &&Document| {
        let is_source = matches!(document.kind(), "Kustomization" | "HelmRelease" | "Application" | "ApplicationSet");
        is_source || document.api_version().is_empty() || document.kind().is_empty()
    };
    let document = side.documents.iter().find(stands_for_others)?;
    let message = "this is in no format that diff reads, and may stand for node groups; render it first";
    Some(document.error(document.root.span, message))
}
