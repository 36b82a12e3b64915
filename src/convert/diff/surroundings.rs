//! The other objects of one input, which its groups may read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use serde_json::Value as Json;
use serde_json::value::to_raw_value;

use crate::api::GROUP;
use crate::api::scope::LabelSelector;
use crate::convert::value::MAX_SHARED_BYTES;
use crate::input::{Document, Error, Node};
use crate::kubernetes::catalogue::{Catalogue, Scope};
use crate::model::digest;
use crate::ports::objects::{Target, TargetKind};

/// Of the targets of one selector. The rest are compared by a digest.
const MOST_SHOWN: usize = 12;

/// A namespace that is not written may be any.
type Namespace<'a> = Option<&'a str>;

struct Candidate<'a> {
    group: &'a str,
    target: Target,
}

/// What narrows a search, so that many groups beside many targets do not cost their product.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Term {
    Any,
    Name(String),
    Label(String, String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Place {
    Anywhere,
    In(Option<String>),
}

pub struct Surroundings<'a> {
    /// By group, kind and name; then by namespace, with their place in the input.
    objects: HashMap<[&'a str; 3], HashMap<Namespace<'a>, (usize, &'a Node)>>,
    /// The specs of ProviderConfigs, RolloutPlans and Freezes, by kind and name.
    pub own: BTreeMap<&'a str, BTreeMap<&'a str, Json>>,
    candidates: HashMap<(TargetKind, Place, Term), Vec<Rc<Candidate<'a>>>>,
    /// Many groups share a selector or a value, which is worked out once.
    found: RefCell<HashMap<(TargetKind, String), Option<String>>>,
    values: RefCell<HashMap<*const Node, Json>>,
    /// The objects that have a namesake with other content, and those of them that were read.
    rivals: HashMap<*const Node, Error>,
    ambiguous: RefCell<BTreeMap<String, Error>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(documents: &'a [Document], default_namespace: Namespace<'a>, catalogue: &Catalogue) -> Self {
        let (objects, own, candidates, found, values, rivals, ambiguous) = Default::default();
        let mut around = Self { objects, own, candidates, found, values, rivals, ambiguous };
        for (index, document) in documents.iter().enumerate() {
            let (group, kind, root) = (document.group(), document.kind(), &document.root);
            let Some(name) = root.text_at("metadata.name") else { continue };
            let known = catalogue.find(group, kind);
            let namespace = root.text_at("metadata.namespace").filter(|it| !it.is_empty()).or(default_namespace);
            let namespace = namespace.filter(|_| known.is_none_or(|kind| kind.scope == Scope::Namespaced));
            let earlier = around.objects.entry([group, kind, name]).or_default().insert(namespace, (index, root));
            if let Some((_, earlier)) = earlier {
                let again = || {
                    document.error(
                        root.span,
                        format!("{kind}/{name} is given again, and differs; compare one cluster's files at a time"),
                    )
                };
                let rival = around.rivals.remove(&std::ptr::from_ref(earlier));
                let rival = rival.or_else(|| (earlier.to_json() != root.to_json()).then(again));
                around.rivals.extend(rival.map(|error| (std::ptr::from_ref(root), error)));
            }
            if group == GROUP && kind != "NodeGroup" {
                around.was_read(root);
                let spec = root.get("spec").map(Node::to_json).unwrap_or_default();
                around.own.entry(kind).or_default().insert(name, spec);
            }
            let extracted = known.and_then(|kind| kind.extract((&*to_raw_value(&root.to_json()).ok()?).into()));
            if let Some((kind, target)) = extracted {
                let labels = target.labels.clone().into_iter().map(|(key, value)| Term::Label(key, value));
                let candidate = Rc::new(Candidate { group, target });
                for term in labels.chain([Term::Any, Term::Name(name.into())]) {
                    for place in [Place::Anywhere, Place::In(namespace.map(Into::into))] {
                        around.candidates.entry((kind, place, term.clone())).or_default().push(candidate.clone());
                    }
                }
            }
        }
        around
    }

    /// For a reader whose namespace is not written, the last of that name.
    pub fn object(&self, (group, kind): (&str, &str), reader: Option<&str>, name: &str) -> Option<&'a Node> {
        let all = self.objects.get(&[group, kind, name])?;
        let found = match reader {
            Some(_) => all.get(&reader).or(all.get(&None)),
            None => all.get(&None).or_else(|| all.values().max_by_key(|(index, _)| *index)),
        };
        found.map(|(_, root)| *root).inspect(|root| self.was_read(root))
    }

    fn was_read(&self, root: &Node) {
        let rival = self.rivals.get(&std::ptr::from_ref(root));
        self.ambiguous.borrow_mut().extend(rival.map(|error| (error.to_string(), error.clone())));
    }

    /// What has been read so far and could have been either of two objects.
    pub fn ambiguous(&self) -> Vec<Error> {
        self.ambiguous.borrow().values().cloned().collect()
    }

    /// A large value is given as its digest.
    pub fn value_of(&self, node: &Node) -> Json {
        let bounded = || match node.to_json() {
            large if large.to_string().len() > MAX_SHARED_BYTES => format!("Digest({})", digest(&large, 16)).into(),
            small => small,
        };
        self.values.borrow_mut().entry(node).or_insert_with(bounded).clone()
    }

    pub fn spec_of(&self, kind: &str, name: &str) -> Option<&Json> {
        self.own.get(kind)?.get(name)
    }

    pub fn provider_config(&self, name: &str) -> Option<&Json> {
        self.spec_of("ProviderConfig", name)
    }

    /// What a ref or a selector finds here: each target's value, or its name while it has none.
    pub fn targets(&self, kind: TargetKind, reader: Option<&str>, pointer: &Json) -> Option<String> {
        if pointer.get("matchTags").is_some() {
            return None;
        }
        let search = || {
            let selector: LabelSelector = serde_json::from_value(pointer.clone()).unwrap_or_default();
            let places = reader.map_or(vec![Place::Anywhere], |it| vec![Place::In(Some(it.into())), Place::In(None)]);
            let lists = |term: Term| -> Vec<_> {
                places.iter().filter_map(|place| self.candidates.get(&(kind, place.clone(), term.clone()))).collect()
            };
            let labels =
                selector.match_labels.clone().into_iter().flatten().map(|(key, value)| Term::Label(key, value));
            let terms = labels.chain([pointer["name"].as_str().map_or(Term::Any, |name| Term::Name(name.into()))]);
            let fewest = terms.map(lists).min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>())?;
            let matches = |it: &&Candidate<'_>| {
                pointer["apiGroup"].as_str().is_none_or(|group| group == it.group)
                    && selector.matches(&it.target.labels)
            };
            let show = |Candidate { target, .. }: &Candidate<'_>| {
                target.value.clone().unwrap_or_else(|| format!("{}/{}", target.kind, target.name))
            };
            let shown: BTreeSet<_> = fewest.into_iter().flatten().map(Rc::as_ref).filter(matches).map(show).collect();
            let mut words: Vec<_> = shown.iter().take(MOST_SHOWN).cloned().collect();
            words.extend((shown.len() > MOST_SHOWN).then(|| format!("and more ({})", digest(&shown, 16))));
            (!words.is_empty()).then(|| words.join(", "))
        };
        self.found.borrow_mut().entry((kind, format!("{reader:?} {pointer}"))).or_insert_with(search).clone()
    }
}
