//! Fills the placeholders of `forProvider` in, in one pass, noting what each place used and what it still lacks.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::{Map, Value as Json};

use super::obstacle::{Obstacle, clipped, listed};
use super::parameters::Scope;
use super::placeholder;
use crate::api::{ForProvider, Reason};
use crate::model::Field;
use crate::model::checks::{self, Problem, Values};

pub const USER_DATA_TEMPLATE: &str = "launchTemplate.data.userDataTemplate";
/// So many gaps of one reason, and so many problems, are kept for the elements of one list or map.
const MOST_ALIKE: usize = 16;

/// A placeholder's name, and its path below `forProvider` after substitution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    pub path: Arc<str>,
    pub name: String,
}

#[derive(Debug, Default)]
pub struct Substituted {
    /// Text that could not be filled in stays as written.
    pub spec: ForProvider,
    pub uses: Vec<Use>,
    /// By path below `forProvider`.
    pub gaps: Vec<(String, Obstacle)>,
}

pub fn uses(spec: &ForProvider) -> Vec<Use> {
    substitute(spec, &Scope::new(&[], &[])).uses
}

pub fn substitute(spec: &ForProvider, scope: &Scope<'_>) -> Substituted {
    // Most specs have no placeholder, and this runs at every poll.
    if serde_json::to_string(spec).is_ok_and(|text| !text.contains("$(")) {
        return Substituted { spec: spec.clone(), ..Substituted::default() };
    }
    let mut walk = Walk { scope, uses: Vec::new(), gaps: Vec::new(), alike: Alike::default() };
    // Not `from_value`, which would put one more decoder of the whole spec into the binary.
    let decode = |json: Json| serde_path_to_error::deserialize(json).map_err(serde_path_to_error::Error::into_inner);
    let filled =
        serde_json::to_value(spec).and_then(|json| decode(walk.any("", json).unwrap_or_else(|| Map::new().into())));
    let spec = filled.unwrap_or_else(|error| {
        walk.gaps
            .push((String::new(), Obstacle::invalid(format!("an optional parameter drops a needed field: {error}"))));
        spec.clone()
    });
    Substituted { spec, uses: walk.uses, gaps: walk.gaps }
}

/// Of the member `key` of the block at `path`. What Kubernetes is asked for is known before any parameter is.
pub fn is_literal(path: &str, key: &str) -> bool {
    match (path, key) {
        ("", "subnetIdSelector" | "instanceTypeSelector") => false,
        ("subnetIdSelector", key) => !matches!(key, "matchTags" | "availabilityZones"),
        (_, "region" | "userData" | "userDataParts") => true,
        _ => ["Ref", "Refs", "Selector"].iter().any(|suffix| key.ends_with(suffix)),
    }
}

/// Without such a member its block means nothing, so the block is dropped with it.
fn is_essential(key: &str) -> bool {
    const KEYS: [&str; 13] = [
        "resourceType",
        "vCpus",
        "memoryGiB",
        "key",
        "effect",
        "deviceName",
        "nodeMonitoringCondition",
        "nodeUnhealthyReason",
        "minRepairWaitTimeMins",
        "repairAction",
        "id",
        "name",
        "ec2SshKey",
    ];
    KEYS.contains(&key)
}

struct Walk<'a> {
    scope: &'a Scope<'a>,
    uses: Vec<Use>,
    gaps: Vec<(String, Obstacle)>,
    alike: Alike,
}

/// Counts findings by their path without its indexes and keys.
#[derive(Default)]
struct Alike(HashMap<(String, bool), usize>);

impl Alike {
    fn has_room(&mut self, path: &str, is_invalid: bool) -> bool {
        let field = path.split('[').next().unwrap_or_default();
        let count = self.0.entry((field.into(), is_invalid)).or_default();
        *count += 1;
        *count <= MOST_ALIKE
    }
}

/// Each method gives `None` for what an optional parameter drops.
impl Walk<'_> {
    fn any(&mut self, path: &str, json: Json) -> Option<Json> {
        match json {
            Json::String(text) => self.text(path, text).map(Json::String),
            Json::Array(list) => self.list(path, list),
            Json::Object(entries) if matches!(path.rsplit('.').next(), Some("labels" | "tags" | "matchTags")) => {
                Some(self.map(path, entries))
            }
            Json::Object(members) => self.block(path, members),
            other => Some(other),
        }
    }

    fn note(&mut self, path: &str, text: &str) {
        let (path, names) = (Arc::<str>::from(path), placeholder::names(text).collect::<IndexSet<_>>());
        self.uses.extend(names.into_iter().map(|name| Use { path: path.clone(), name: name.into() }));
    }

    fn gap(&mut self, path: &str, obstacle: Obstacle) {
        if self.alike.has_room(path, obstacle.reason == Reason::InvalidSpec) {
            self.gaps.push((path.into(), obstacle));
        }
    }

    fn text(&mut self, path: &str, text: String) -> Option<String> {
        if !text.contains("$(") {
            return Some(text);
        }
        self.note(path, &text);
        self.scope.text(&text).unwrap_or_else(|obstacle| {
            self.gap(path, obstacle);
            Some(text)
        })
    }

    fn block(&mut self, path: &str, members: Map<String, Json>) -> Option<Json> {
        let written = members.len();
        let mut is_whole = true;
        let mut kept = Map::new();
        for (key, json) in members {
            let inner = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            match if is_literal(path, &key) { Some(json) } else { self.any(&inner, json) } {
                Some(json) => drop(kept.insert(key, json)),
                None => is_whole &= !is_essential(&key),
            }
        }
        // Whether Paddock owns a template never depends on a parameter.
        let may_be_empty = written == 0 || path == "launchTemplate.data";
        (is_whole && (may_be_empty || !kept.is_empty())).then_some(kept.into())
    }

    fn list(&mut self, path: &str, list: Vec<Json>) -> Option<Json> {
        // No taints is a wish, but no instance types or subnets is none.
        let may_be_empty = !list.iter().any(Json::is_string);
        let mut kept = Vec::new();
        for (following, element) in (0..list.len()).rev().zip(list) {
            let here = |index: usize| format!("{path}[{index}]");
            let Some((text, list)) = element.as_str().and_then(|text| Some((text, self.scope.list(text)?))) else {
                kept.extend(self.any(&here(kept.len()), element));
                continue;
            };
            let values = self.scope.spliced(list, kept.len() + following).unwrap_or_else(|obstacle| {
                self.gap(&here(kept.len()), obstacle);
                vec![text.into()]
            });
            (kept.len()..kept.len() + values.len().max(1)).for_each(|index| self.note(&here(index), text));
            kept.extend(values.into_iter().map(Json::String));
        }
        (may_be_empty || !kept.is_empty()).then_some(kept.into())
    }

    fn map(&mut self, path: &str, entries: Map<String, Json>) -> Json {
        let mut kept = Map::new();
        let mut spellings = BTreeMap::new();
        for (written, json) in entries {
            let filled = written.contains("$(").then(|| self.scope.text(&written).ok().flatten());
            let shown = filled.flatten().unwrap_or_else(|| written.clone());
            let here = format!("{path}[{}]", clipped(&shown, 256));
            let (Some(key), Some(json)) = (self.text(&here, written.clone()), self.any(&here, json)) else { continue };
            if let Some(other) = spellings.insert(key.clone(), written.clone()) {
                let [key, other, written] = [&key, &other, &written].map(|text| clipped(text, 128));
                let message = format!("the keys {other:?} and {written:?} both resolve to {key:?}; remove one");
                self.gap(path, Obstacle::invalid(message));
            }
            kept.insert(key, json);
        }
        kept.into()
    }
}

impl Substituted {
    pub fn lacks(&self, field: Field) -> bool {
        self.gaps.iter().any(|(path, _)| Field::holding(path) == Some(field))
    }

    /// Names the parameters that the value at `path` came from, as the end of a message.
    pub fn origin(&self, path: &str) -> Option<String> {
        let within = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let names_near = |path: &str| {
            let near = self.uses.iter().filter(|used| within(path, &used.path) || within(&used.path, path));
            near.map(|used| format!("$({})", used.name)).collect::<IndexSet<_>>()
        };
        let mut names = names_near(path);
        // A literal size can be wrong only because of the one beside it.
        if names.is_empty() && within("scalingConfig", path) {
            names = names_near("scalingConfig");
        }
        (!names.is_empty()).then(|| format!(" (from {})", listed(names)))
    }

    /// What admission would have refused, had the known values been written as literals.
    pub fn problems(&self) -> Vec<Problem> {
        let mut spec = self.spec.clone();
        // The checks quote what they refuse, and user data is checked where it is wrapped.
        if let Some(data) = spec.launch_template.as_mut().and_then(|template| template.data.as_mut()) {
            let whole = [&mut data.user_data, &mut data.user_data_template].into_iter().flatten();
            for text in whole.chain(data.user_data_parts.iter_mut().flatten()) {
                *text = "user data".into();
            }
        }
        let lacking: BTreeSet<_> = self.gaps.iter().filter_map(|(path, _)| Field::holding(path)).collect();
        let is_premature = |problem: &Problem| {
            Field::holding(&problem.path).is_some_and(|field| lacking.contains(&field))
                || (!self.gaps.is_empty() && problem.message.contains("$("))
        };
        let mut alike = Alike::default();
        let problems = checks::check(&spec, Values::Resolved).into_iter();
        let problems = problems.filter(|problem| !is_premature(problem) && alike.has_room(&problem.path, true));
        problems.map(|problem| Problem { message: clipped(&problem.message, 600), ..problem }).collect()
    }
}
