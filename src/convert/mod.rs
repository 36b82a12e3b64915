//! Other tools' definitions of node groups, as NodeGroups. Nothing here knows a client.

mod ack;
mod clashes;
mod cloudformation;
mod cluster_api;
mod composition;
mod crossplane;
mod described;
pub mod diff;
mod draft;
mod echoes;
mod eksctl;
mod kubernetes;
mod parameters;
mod schema;
mod terraform;
mod value;
mod wrapped;

pub use self::draft::object_name;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value as Json;

use crate::api::GROUP;
use crate::input::{self, Document, Error};
use crate::model::Field;
use value::Value;

/// What the user, or a deployed stack, adds to the files.
#[derive(Debug, Default)]
pub struct Options {
    /// Values by name: of parameters, shell variables, logical IDs, attributes and pseudo parameters.
    values: BTreeMap<String, String>,
    asked: RefCell<BTreeSet<String>>,
    /// The namespace of objects whose source has none.
    namespace: Option<String>,
    place: Place,
}

/// Where the groups are whose source does not say.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub region: Option<String>,
    pub provider_config: Option<String>,
}

impl Options {
    /// Of two values for one name, the later wins.
    pub fn new(values: impl IntoIterator<Item = (String, String)>, namespace: Option<String>) -> Self {
        Self { values: values.into_iter().collect(), asked: RefCell::default(), namespace, place: Place::default() }
    }

    pub fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    fn value(&self, name: &str) -> Option<&str> {
        let value = self.values.get(name)?;
        self.asked.borrow_mut().insert(name.to_owned());
        Some(value)
    }

    /// The value given for a name, or else the name.
    fn lookup(&self, name: &str) -> Value {
        self.value(name).map_or_else(|| Value::Ref(name.into()), Value::from)
    }

    /// False if no file so far has this name, which is then likely misspelt.
    pub fn was_used(&self, name: &str) -> bool {
        self.asked.borrow().contains(name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Paddock,
    CloudFormation,
    Eksctl,
    Crossplane,
    Composition,
    Ack,
    ClusterApi,
    Terraform,
    /// A reply of `aws eks describe-nodegroup`.
    Described,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Worth knowing; the result still matches the group.
    Note,
    /// The result needs a person before it may manage the group.
    Incomplete,
}

#[derive(Clone, Debug)]
pub struct Remark {
    pub level: Level,
    pub about: Error,
}

/// One document of output: a NodeGroup, or a Composition of any number of them.
#[derive(Debug)]
pub struct Object {
    pub manifest: Json,
    pub remarks: Vec<Remark>,
    pub groups: Vec<Group>,
}

impl Object {
    /// Marks the object as incomplete, after which it only observes.
    pub fn fall_short(&mut self, about: Error) {
        if self.is_node_group() {
            draft::observe_only(&mut self.manifest);
        }
        self.remarks.push(Remark { level: Level::Incomplete, about });
    }

    pub fn is_node_group(&self) -> bool {
        self.manifest["kind"] == "NodeGroup"
    }

    fn start(&self) -> Option<usize> {
        Some(self.groups.first()?.origin.span?.start)
    }

    pub fn shortcomings(&self) -> impl Iterator<Item = &Error> {
        self.remarks.iter().filter(|remark| remark.level == Level::Incomplete).map(|remark| &remark.about)
    }
}

/// One node group, with what its source says beyond the manifest.
#[derive(Debug)]
pub struct Group {
    pub format: Format,
    /// The source's own name for it, and its place.
    pub origin: Error,
    /// With all that the source says, where the object's has only what it establishes.
    manifest: Json,
    /// The paths below `forProvider` that the object leaves out for that reason.
    unmanaged: Vec<String>,
    /// The paths in `omitted` whose change does nothing to the group.
    harmless: Vec<String>,
    /// `clusterName` and `nodeGroupName`, with the parameters' values in place.
    names: HashMap<String, String>,
    account: Option<String>,
    /// What the keys of its ConfigMap stand for.
    unknown: HashMap<String, Value>,
    /// What was named and not carried over, by its path in the source.
    omitted: BTreeMap<String, Omitted>,
}

#[derive(Debug)]
struct Omitted {
    value: Value,
    /// The field of the live group that it ends up in, where that is known.
    affects: Option<Field>,
}

#[derive(Debug, Default)]
pub struct Conversion {
    pub objects: Vec<Object>,
    /// About no one object.
    pub remarks: Vec<Remark>,
    pub errors: Vec<Error>,
    /// For each group that Terraform manages.
    pub let_go: Vec<terraform::LetGo>,
    /// The groups that a plan of Terraform's destroys or forgets.
    leaving: Vec<terraform::Leaving>,
}

impl Conversion {
    /// What may hold a node group and gave none.
    pub fn unread(&self) -> impl Iterator<Item = &Error> {
        let remarks = self.remarks.iter().filter(|remark| remark.level == Level::Incomplete);
        remarks.map(|remark| &remark.about).chain(&self.errors)
    }

    fn remark(&mut self, level: Level, about: Error) {
        self.remarks.push(Remark { level, about });
    }
}

struct Context<'a> {
    options: &'a Options,
    /// How often each namespace and name has been given out.
    names: HashMap<(String, String), usize>,
    cluster_api: &'a cluster_api::Index,
    namespaces: &'a ack::Namespaces<'a>,
    done: Conversion,
}

/// Converts every node group in the documents, in their order. Anything else in them is passed over.
pub fn convert(documents: &[Document], options: &Options) -> Conversion {
    let (cluster_api, namespaces) = (&cluster_api::Index::new(documents, options), &ack::Namespaces::new(documents));
    // NodeGroups keep their names, wherever in the input they stand.
    let taken = documents.iter().filter(|it| (it.group(), it.kind()) == (GROUP, "NodeGroup")).map(|it| {
        let namespace = it.root.text_at("metadata.namespace").or(options.namespace.as_deref());
        ((Json::from(namespace).to_string(), it.root.text_at("metadata.name").unwrap_or_default().to_owned()), 1)
    });
    let mut context = Context { options, names: taken.collect(), cluster_api, namespaces, done: Conversion::default() };
    for document in documents {
        let first = context.done.objects.len();
        convert_document(document, &mut context);
        // Tools disagree on which of two values wins, so none is picked in silence.
        if let Some(objects @ [_, ..]) = context.done.objects.get_mut(first..) {
            for about in document.duplicate_keys() {
                // The last object that starts before the key is the one that holds it, if any does.
                let starts_before = |object: &Object| object.start() <= about.span.map(|span| span.start);
                let holder = objects.partition_point(starts_before).saturating_sub(1);
                objects[holder].fall_short(about);
            }
        }
    }
    wrapped::refuse_unrendered(input::unrendered(documents), &mut context);
    clashes::check(&mut context.done.objects);
    context.done
}

fn convert_document(document: &Document, context: &mut Context<'_>) {
    match (document.group(), document.kind()) {
        (GROUP, "NodeGroup") => context.done.objects.push(unchanged(document)),
        ("eksctl.io", "ClusterConfig") => eksctl::convert(document, context),
        ("eks.services.k8s.aws", "Nodegroup") => ack::convert(document, context),
        ("apiextensions.crossplane.io", "Composition") => composition::convert(document, context),
        ("infrastructure.cluster.x-k8s.io", "AWSManagedMachinePool") => cluster_api::convert(document, context),
        _ if crossplane::is_node_group(document) => crossplane::convert(document, context),
        _ if cloudformation::is_template(document) => cloudformation::convert(document, context),
        _ if terraform::is_terraform(document) => terraform::convert(document, context),
        _ => match described::groups(&document.root).as_slice() {
            [] => wrapped::convert(document, context),
            groups => groups.iter().for_each(|group| described::convert(document, group, context)),
        },
    }
}

fn unchanged(document: &Document) -> Object {
    let name = document.root.text_at("metadata.name").unwrap_or_default();
    let written = |field: &str| document.root.at("spec.forProvider")?.text_at(field);
    let group = Group {
        format: Format::Paddock,
        origin: document.error(document.root.span, name),
        manifest: document.root.to_json(),
        unmanaged: Vec::new(),
        harmless: Vec::new(),
        names: [("clusterName", written("clusterName")), ("nodeGroupName", written("nodeGroupName").or(Some(name)))]
            .into_iter()
            .filter_map(|(field, value)| Some((field.to_owned(), value?.to_owned())))
            .collect(),
        account: None,
        unknown: HashMap::new(),
        omitted: BTreeMap::new(),
    };
    Object { manifest: group.manifest.clone(), remarks: Vec::new(), groups: vec![group] }
}
