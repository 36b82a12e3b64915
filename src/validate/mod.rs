//! Offline: what the API server and the controller would refuse. Nothing here knows a client.

mod controller;
mod fixes;
pub mod json_schema;
mod kind;
mod metadata;
mod repeats;
mod schema;
mod suggest;
mod warnings;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use self::kind::Kind;
use crate::api::GROUP;
use crate::api::NodeGroup;
use crate::api::rollout_plan::RolloutPlanSpec;
use crate::input::{self, Document, Node, Source, Span};
use crate::model::checks::Problem;

const API_VERSION: &str = "eks.paddock.dev/v1alpha1";
/// An object shows this many of its problems, and the number of the rest.
const MOST_SHOWN: usize = 100;
/// The API server reads no larger request.
const MOST_REQUEST_BYTES: usize = 3 << 20;

/// Who would refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    Admission,
    Controller,
    /// It is only a warning.
    Nobody,
}

#[derive(Clone, Debug)]
pub struct Fault {
    /// From the object's root, such as `spec.forProvider.labels[team]`.
    pub path: String,
    pub message: String,
    /// What to write, where the message does not say.
    pub fix: Option<String>,
    pub stage: Stage,
    /// The field's name is wrong, rather than its value.
    in_name: bool,
    /// The controller would not look into the object.
    is_too_large: bool,
}

impl Fault {
    fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            message: message.into(),
            fix: None,
            stage: Stage::Admission,
            in_name: false,
            is_too_large: false,
        }
    }

    /// Whether no pass would ever plan the object.
    pub fn stops_a_plan(&self) -> bool {
        self.stage == Stage::Admission || self.is_too_large
    }

    fn in_spec(problem: Problem) -> Self {
        Self::new(format!("spec.{}", problem.path).trim_end_matches('.'), problem.message)
    }

    fn fix(self, fix: impl Into<Option<String>>) -> Self {
        Self { fix: fix.into(), ..self }
    }
}

/// A fault and its place.
pub struct Finding {
    pub fault: Fault,
    /// Such as `NodeGroup/workers`.
    pub object: String,
    pub source: Arc<Source>,
    pub span: Span,
}

#[derive(Default)]
pub struct Loaded {
    /// Those that the API server would take.
    pub node_groups: Vec<NodeGroup>,
    /// Every other object, but for those of Paddock's kinds that it would not.
    pub others: Vec<Document>,
    /// How many objects were of Paddock's kinds.
    pub checked: usize,
    pub passed_over: usize,
    pub findings: Vec<Finding>,
    /// What may be meant, in objects that the API server would take.
    pub warnings: Vec<Finding>,
    /// The files that could not be read.
    pub errors: Vec<input::Error>,
    /// The folders whose files Kustomize or Helm would change.
    pub unrendered: Vec<input::Error>,
}

/// Reads files, folders and `-`, and checks the objects of Paddock's kinds among them.
pub fn load(paths: &[PathBuf]) -> Loaded {
    let input = input::read(paths);
    let mut loaded =
        Loaded { errors: input.errors, unrendered: input::unrendered(&input.documents), ..Loaded::default() };
    let (mut plans, mut admitted) = (HashMap::new(), Vec::new());
    for document in input.documents {
        loaded.warn(&document, warnings::of_force(&document));
        if !is_ours(&document) {
            loaded.passed_over += 1;
            loaded.others.push(document);
            continue;
        }
        let (faults, node_group) = examine(document.root.to_json(), Some(&document.root));
        let findings = place(&document, faults);
        if findings.iter().all(|finding| finding.fault.stage != Stage::Admission) {
            if !findings.iter().any(|finding| finding.fault.is_too_large) {
                loaded.warn(&document, warnings::of_keys(&document));
                if let Some(node_group) = &node_group {
                    loaded.warn(&document, warnings::of_annotations(node_group));
                    loaded.warn(&document, warnings::of_group(&node_group.spec));
                }
            }
            if let Some((name, plan)) = as_plan(&document) {
                loaded.warn(&document, warnings::of_plan(&plan));
                plans.insert(name, plan);
            }
            admitted.push((document, node_group));
        }
        loaded.checked += 1;
        loaded.findings.extend(findings);
    }
    for (document, fault) in repeats::check(&admitted) {
        let list = if fault.stage == Stage::Nobody { &mut loaded.warnings } else { &mut loaded.findings };
        list.push(locate(document, fault));
    }
    let config_maps = warnings::ConfigMaps::among(&loaded.others);
    for (document, group) in admitted.iter().filter_map(|(document, group)| Some((document, group.as_ref()?))) {
        let faults = config_maps.missed_by(&group.spec).into_iter().take(MOST_SHOWN);
        loaded.warnings.extend(faults.map(|fault| locate(document, fault)));
    }
    for (document, node_group) in admitted {
        let Some(group) = node_group else {
            loaded.others.push(document);
            continue;
        };
        let plan = group.spec.rollout_plan().and_then(|name| plans.get(name));
        loaded.warn(&document, plan.and_then(|plan| warnings::of_staging(&group, plan)));
        loaded.node_groups.push(group);
    }
    loaded
}

impl Loaded {
    fn warn(&mut self, document: &Document, faults: impl IntoIterator<Item = Fault>) {
        self.warnings.extend(faults.into_iter().take(MOST_SHOWN).map(|fault| locate(document, fault)));
    }
}

fn as_plan(document: &Document) -> Option<(String, RolloutPlanSpec)> {
    let spec = document.root.get("spec").filter(|_| Kind::named(document.kind()) == Some(Kind::RolloutPlan))?;
    Some((document.root.text_at("metadata.name")?.into(), serde_path_to_error::deserialize(spec.to_json()).ok()?))
}

/// What `paddock validate` would say of a manifest, with paths from its root.
pub fn problems(manifest: &Value) -> Vec<Problem> {
    let problem = |fault: Fault| Problem {
        path: fault.path,
        message: [Some(fault.message), fault.fix].into_iter().flatten().collect::<Vec<_>>().join("; "),
    };
    examine(manifest.clone(), None).0.into_iter().map(problem).collect()
}

/// Other projects have a NodeGroup and a ProviderConfig too, so only `apiVersion` tells. A slip in it must not hide an object.
fn is_ours(document: &Document) -> bool {
    let has_our_kind = Kind::named(document.kind()).is_some();
    let version = document.api_version();
    let is_slip = version.is_empty() || version.contains("paddock") || strsim::osa_distance(version, API_VERSION) <= 2;
    document.group() == GROUP || has_our_kind && is_slip
}

/// `source` is the object as it was typed, for fixes that repeat it.
fn examine(mut object: Value, source: Option<&Node>) -> (Vec<Fault>, Option<NodeGroup>) {
    let Some(kind) = object["kind"].as_str().and_then(Kind::named) else {
        return (vec![Fault::new("kind", "must be NodeGroup, ProviderConfig, RolloutPlan or Freeze")], None);
    };
    if object["apiVersion"] != API_VERSION {
        return (vec![Fault::new("apiVersion", format!("must be {API_VERSION}"))], None);
    }
    // Only the controller's writes of status count, so one that was exported with the object does no harm.
    if let Some(fields) = object.as_object_mut().filter(|_| kind != Kind::ProviderConfig) {
        fields.remove("status");
    }

    let size = object.to_string().len();
    if size > MOST_REQUEST_BYTES {
        let limit = MOST_REQUEST_BYTES >> 20;
        return (
            vec![Fault::new(
                "",
                format!("the object takes {size} bytes as JSON, and the API server reads at most {limit} MiB"),
            )],
            None,
        );
    }

    let schema::Faults { shape: mut faults, bounds } = schema::check(kind, &mut object, source);
    let is_well_formed = faults.is_empty();
    faults.extend(metadata::check(kind, &object["metadata"]));
    add_elsewhere(&mut faults, kind.broken_rules(&object, is_well_formed && bounds.is_empty()));
    add_elsewhere(&mut faults, bounds);
    if kind != Kind::NodeGroup || !is_well_formed {
        return (faults, None);
    }
    let too_large = controller::size(&object);
    match serde_path_to_error::deserialize::<_, NodeGroup>(object) {
        Ok(node_group) => {
            add_elsewhere(&mut faults, too_large.map_or_else(|| controller::check(&node_group), |fault| vec![fault]));
            (faults, Some(node_group))
        }
        Err(error) => {
            if faults.is_empty() {
                faults.push(Fault::new(error.path().to_string(), error.inner().to_string()));
            }
            (faults, None)
        }
    }
}

/// Adds the faults of fields that have none yet: one mistake gets the best message only.
fn add_elsewhere(faults: &mut Vec<Fault>, more: impl IntoIterator<Item = Fault>) {
    let known: HashSet<_> = faults.iter().map(|fault| fault.path.clone()).collect();
    faults.extend(more.into_iter().filter(|fault| !known.contains(&fault.path)));
}

fn finding(document: &Document, span: Span, fault: Fault) -> Finding {
    let name = document.root.text_at("metadata.name").unwrap_or_default();
    let object = suggest::clip(&format!("{}/{name}", document.kind()));
    Finding { fault, object, source: document.source.clone(), span }
}

fn locate(document: &Document, fault: Fault) -> Finding {
    let (key, _) = document.root.nearest(&fault.path);
    // An entry of a map may be wrong in its key as well as in its value.
    let is_in_value = !fault.in_name && !fault.path.ends_with(']');
    let value = document.root.at(&fault.path).filter(|value| is_in_value && value.as_text().is_some());
    finding(document, value.map(|value| value.span).filter(|span| span.line == key.line).unwrap_or(key), fault)
}

/// In the order of the file.
fn place(document: &Document, faults: Vec<Fault>) -> Vec<Finding> {
    let placed = faults.into_iter().map(|fault| locate(document, fault));
    let twice = document.duplicate_keys().into_iter();
    let twice = twice.map(|error| finding(document, error.span.unwrap_or_default(), Fault::new("", error.message)));
    let mut findings: Vec<_> = placed.chain(twice).collect();
    findings.sort_by_key(|finding| finding.span.start);
    let rest = findings.split_off(findings.len().min(MOST_SHOWN));
    if let Some(first) = rest.iter().find(|finding| finding.fault.stage == Stage::Admission).or(rest.first()) {
        let fault = Fault::new("", format!("this object has {} more problems, which are not shown", rest.len()));
        findings.push(finding(document, first.span, Fault { stage: first.fault.stage, ..fault }));
    }
    findings
}
