//! A NodeGroup in the making. Fields are taken out of the source one by one, and what is left in the end is named.

mod identity;
mod lower;
mod unmanaged;

pub use self::identity::OWN_PROVIDER_CONFIG;
pub use self::unmanaged::rests_on_a_default;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;

use serde_json::{Value as Json, json};

use super::parameters::{self, Parameters};
use super::schema::{Renames, Schema};
use super::value::{Field, Value};
use super::{Context, Format, Group, Level, Object, Omitted, Place, Remark};
use crate::input::{Document, Span};
use crate::model;

const MAX_OBJECT_NAME: usize = 200;

pub struct Draft<'a> {
    pub manifest: Json,
    pub renames: Renames,
    /// Where the group starts in its file.
    pub span: Span,
    pub format: Format,
    document: &'a Document,
    id: String,
    source: Value,
    parameters: Parameters,
    remarks: Vec<Remark>,
    omitted: BTreeMap<String, Omitted>,
    may_create: bool,
    defaults: Place,
    harmless: Vec<String>,
    names: HashMap<String, String>,
    account: Option<String>,
    /// Why the source does not establish a path below `forProvider`.
    doubts: BTreeMap<String, String>,
    /// `None` once nothing more is withheld.
    unmanaged: Option<Vec<unmanaged::Unmanaged>>,
}

impl<'a> Draft<'a> {
    /// `group.key` is the source's name for the group, and `group.value` its fields.
    pub fn new(document: &'a Document, format: Format, group: Field) -> Self {
        Self {
            manifest: json!({
                "apiVersion": "eks.paddock.dev/v1alpha1",
                "kind": "NodeGroup",
                "spec": {"deletionPolicy": "Orphan", "adoptionPolicy": "IfUnowned", "forProvider": {}},
            }),
            renames: &[],
            span: group.span,
            document,
            format,
            id: group.key.to_string(),
            source: group.value,
            parameters: Parameters::default(),
            remarks: Vec::new(),
            omitted: BTreeMap::new(),
            may_create: true,
            defaults: Place::default(),
            harmless: Vec::new(),
            names: HashMap::new(),
            account: None,
            doubts: BTreeMap::new(),
            unmanaged: Some(Vec::new()),
        }
    }

    /// Names the object as near to `wanted` as Kubernetes and the other objects allow. Call it before any `carry`.
    pub fn name_object(&mut self, wanted: &str, context: &mut Context<'_>) {
        if let (Json::Null, Some(namespace)) = (&self.manifest["metadata"]["namespace"], &context.options.namespace) {
            self.set("metadata.namespace", namespace.as_str());
        }
        self.defaults = context.options.place.clone();
        let namespace = self.manifest["metadata"]["namespace"].to_string();
        let mut name = object_name(wanted);
        loop {
            let uses = context.names.entry((namespace.clone(), name.clone())).or_default();
            *uses += 1;
            if *uses == 1 {
                break;
            }
            name = format!("{name}-{uses}");
        }
        self.parameters.config_map = parameters::config_map(&name);
        self.set("metadata.name", name);
    }

    /// Looks at a field of the source, and leaves it there.
    pub fn peek(&self, path: &str) -> Value {
        self.source.at(path)
    }

    /// Removes a field from the source: the caller now answers for it.
    pub fn take(&mut self, path: &str) -> Option<Field> {
        let found = self.source.field(path)?.clone();
        self.source = without(&self.source, path);
        Some(Field { key: path.into(), ..found })
    }

    /// Moves a field of the source to a path of the manifest.
    pub fn carry(&mut self, from: &str, to: &str) {
        if let Some(field) = self.take(from) {
            self.put(to, &field);
        }
    }

    /// Moves all that is left of the source into one block of the manifest.
    pub fn carry_rest(&mut self, to: &str) {
        let value = std::mem::take(&mut self.source);
        self.put(to, &Field { key: "".into(), value, span: self.span });
    }

    /// Writes a value at a path of the manifest, in the shape needed there. `field.key` is its path in the source.
    pub fn put(&mut self, to: &str, field: &Field) {
        if let Some(value) = Schema::root().at(to).and_then(|schema| self.lower(field, to, schema)) {
            self.set(to, value);
        }
    }

    /// Like [`Self::put`], for a value that no one field of the source holds.
    pub fn derive(&mut self, to: &str, value: Value) {
        let key = to.rsplit('.').next().unwrap_or(to).into();
        self.put(to, &Field { key, value, span: self.span });
    }

    pub fn set(&mut self, path: &str, value: impl Into<Json>) {
        merge(path.split('.').fold(&mut self.manifest, |parent, name| &mut parent[name]), value.into());
    }

    pub fn unset(&mut self, path: &str) -> Option<Json> {
        let (parent, name) = path.rsplit_once('.')?;
        let parent = parent.split('.').try_fold(&mut self.manifest, |parent, name| parent.get_mut(name))?;
        parent.as_object_mut()?.shift_remove(name)
    }

    /// Leaves out a field that the manifest can do without, and says why.
    pub fn omit(&mut self, path: &str, affects: Option<model::Field>, why: &str) {
        if let Some(field) = self.take(path) {
            self.leave_out(Level::Note, &field, affects, why);
        }
    }

    pub fn leave_out(&mut self, level: Level, field: &Field, affects: Option<model::Field>, why: &str) {
        self.remark(level, field.span, format_args!("{} is not carried over: {why}", field.key));
        self.remember(&field.key.to_string(), &field.value, affects);
    }

    /// Keeps, for `diff`, something that decides the group and is not in the manifest.
    pub fn remember(&mut self, path: &str, value: &Value, affects: Option<model::Field>) {
        self.omitted.insert(path.to_owned(), Omitted { value: value.settle(), affects });
    }

    /// Like [`Self::remember`], for what has no effect unless `affects` names one.
    pub fn remember_harmless(&mut self, path: &str, value: &Value, affects: Option<model::Field>) {
        self.remember(path, value, affects);
        self.harmless.extend(affects.is_none().then(|| path.to_owned()));
    }

    pub fn remark(&mut self, level: Level, span: Span, message: impl Display) {
        self.remarks.push(Remark { level, about: self.document.error(span, format!("{}: {message}", self.id)) });
    }

    /// The group's name or cluster rests on something that the file does not prove.
    pub fn doubt_identity(&mut self, why: &str) {
        if std::mem::replace(&mut self.may_create, false) {
            let outcome = "managementPolicies leaves out Create, so that a wrong name cannot make a second group";
            self.remark(Level::Note, self.span, format_args!("{why}; {outcome}"));
        }
    }

    /// For a source that never sends its desired size again.
    pub fn leave_size_alone(&mut self) {
        self.set("spec.desiredSizePolicy", "OnChange");
    }

    pub fn finish(mut self) -> Object {
        self.name_leftovers("", &self.source.clone());
        self.name_unmanaged();
        self.settle_place();
        self.declare_parameters();
        let mut manifest = self.manifest.clone();
        if self.remarks.iter().any(|remark| remark.level == Level::Incomplete) {
            observe_only(&mut manifest);
        } else if !self.may_create {
            let written = &mut manifest["spec"]["managementPolicies"];
            let allowed = |policy: &&str| written.as_array().is_none_or(|list| list.iter().any(|item| item == policy));
            *written = ["Observe", "Update", "Delete"].into_iter().filter(allowed).collect::<Vec<_>>().into();
        }
        Schema::root().tidy(&mut manifest);
        self.remarks.sort_by_key(|remark| remark.about.span.map(|span| span.start));
        let remarks = std::mem::take(&mut self.remarks);

        let unmanaged = self.write_unmanaged();
        self.declare_parameters();
        let group = Group {
            format: self.format,
            origin: self.document.error(self.span, self.id),
            manifest: self.manifest,
            unmanaged,
            harmless: self.harmless,
            names: self.names,
            account: self.account,
            unknown: self.parameters.unknown,
            omitted: self.omitted,
        };
        Object { manifest, remarks, groups: vec![group] }
    }

    fn declare_parameters(&mut self) {
        if !self.parameters.declared.is_empty() {
            self.set("spec.parameters", self.parameters.declared.clone());
        }
    }

    fn name_leftovers(&mut self, parent: &str, value: &Value) {
        for field in value.fields() {
            let path = format!("{parent}{}", field.key);
            match &field.value {
                Value::Map(_) if parent.is_empty() => self.name_leftovers(&format!("{path}."), &field.value),
                Value::Map(fields) if fields.is_empty() => {}
                _ => self.leave_out(Level::Incomplete, &Field { key: path.into(), ..field.clone() }, None, NO_FIELD),
            }
        }
    }
}

const NO_FIELD: &str = "a NodeGroup has no such field";

/// What is incomplete may be applied, to see how it compares, and can then change nothing.
pub fn observe_only(manifest: &mut Json) {
    if let Some(spec) = manifest.get_mut("spec").and_then(Json::as_object_mut) {
        spec.shift_insert(0, "managementPolicies".to_owned(), json!(["Observe"]));
    }
}

fn without(value: &Value, path: &str) -> Value {
    let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
    Value::map(value.fields().iter().map(|field| match field.key.as_text() {
        Some(key) if key == name => {
            Field { value: rest.map(|rest| without(&field.value, rest)).unwrap_or_default(), ..field.clone() }
        }
        _ => field.clone(),
    }))
}

fn merge(into: &mut Json, value: Json) {
    match (into, value) {
        (Json::Object(into), Json::Object(fields)) => {
            fields.into_iter().for_each(|(name, value)| merge(into.entry(name).or_insert(Json::Null), value));
        }
        (into, value) => *into = value,
    }
}

/// The nearest name that Kubernetes takes.
pub fn object_name(wanted: &str) -> String {
    let wanted: String = wanted.chars().take(MAX_OBJECT_NAME).collect::<String>().to_ascii_lowercase();
    let label = |label: &str| {
        let words = label.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter(|word| !word.is_empty());
        let joined = words.fold(String::new(), |so_far, word| {
            let touches = so_far.ends_with('-') || word.starts_with('-');
            so_far + if touches { "" } else { "-" } + word
        });
        Some(joined.trim_matches('-').to_owned()).filter(|label| !label.is_empty())
    };
    let labels: Vec<_> = wanted.split('.').filter_map(label).collect();
    if labels.is_empty() { "node-group".to_owned() } else { labels.join(".") }
}
