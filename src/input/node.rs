//! The tree that a document is read into.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use super::scalar;

/// A place in a file. `line` and `column` count from 1; `start..end` are bytes of `Source::text`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub line: usize,
    pub column: usize,
    pub start: usize,
    pub end: usize,
}

/// A value with its tag and place. Cloning is cheap, and an alias shares its anchor's content.
#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    /// As written: `!Ref`, `!!str`.
    pub tag: Option<Arc<str>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// `text` is as written, less quotes and escapes: `1.30` stays `1.30`. `plain` means unquoted.
    Scalar {
        text: Arc<str>,
        plain: bool,
    },
    List(Arc<[Node]>),
    Map(Arc<Map>),
}

/// Entries in the order written, with merge keys (`<<`) applied.
#[derive(Debug, Default)]
pub struct Map {
    pub(super) entries: IndexMap<Arc<str>, Entry>,
    pub(super) duplicates: Vec<Duplicate>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// The key's text; a tagged key reads `!Sub text`.
    pub name: Arc<str>,
    pub key: Node,
    pub value: Node,
}

#[derive(Debug)]
pub(super) struct Duplicate {
    pub key: Arc<str>,
    pub first: Span,
    pub second: Span,
}

impl Node {
    /// True for `null`, `~` and a value left out.
    pub fn is_null(&self) -> bool {
        matches!(&self.content, Content::Scalar { text, plain: true } if scalar::is_null(text))
            && matches!(self.tag.as_deref(), None | Some("!!null"))
    }

    /// The text of any scalar but null, whatever its type.
    pub fn as_text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { text, .. } if !self.is_null() => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.content {
            Content::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn is_map(&self) -> bool {
        self.as_map().is_some()
    }

    fn as_map(&self) -> Option<&Map> {
        match &self.content {
            Content::Map(map) => Some(map),
            _ => None,
        }
    }

    /// A list's items; none for anything else.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    /// A map's entries; none for anything else.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.as_map().into_iter().flat_map(|map| map.entries.values())
    }

    /// A list's items, or a map's values.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.entries().map(|entry| &entry.value))
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.as_map()?.entries.get(key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The value at a field path: `spec.taints[0].key`, or `labels[example.com/team]` for a key with dots.
    pub fn at(&self, path: &str) -> Option<&Node> {
        segments(path).try_fold(self, |node, segment| node.child(segment).map(|(_, value)| value))
    }

    /// The items of the list at a field path; none for anything else.
    pub fn items_at(&self, path: &str) -> &[Node] {
        self.at(path).map(Node::items).unwrap_or_default()
    }

    pub fn text_at(&self, path: &str) -> Option<&str> {
        self.at(path)?.as_text()
    }

    /// Follows a field path as far as it exists, for pointing at a field or at where it is missing.
    /// Returns the span of the last key found (of the item, in a list) and its value.
    pub fn nearest(&self, path: &str) -> (Span, &Node) {
        let mut found = (self.span, self);
        for segment in segments(path) {
            let Some(child) = found.1.child(segment) else { break };
            found = child;
        }
        found
    }

    fn child(&self, segment: &str) -> Option<(Span, &Node)> {
        match self.as_list() {
            Some(items) => items.get(segment.parse::<usize>().ok()?).map(|item| (item.span, item)),
            None => self.entry(segment).map(|entry| (entry.key.span, &entry.value)),
        }
    }

    /// The value that kubectl would send: `yes` is true, `010` is 8, `1.30` is 1.3, and custom tags are dropped.
    pub fn to_json(&self) -> Value {
        match &self.content {
            Content::Scalar { text, plain } => match self.tag.as_deref() {
                None if *plain => scalar::resolve(text),
                Some("!!null" | "!!bool" | "!!int" | "!!float") => scalar::resolve(text),
                _ => Value::from(&**text),
            },
            Content::List(items) => items.iter().map(Node::to_json).collect(),
            Content::Map(_) => self.entries().map(|entry| (entry.json_key(), entry.value.to_json())).collect(),
        }
    }

    pub(super) fn duplicates(&self) -> Vec<&Duplicate> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            found.extend(node.as_map().into_iter().flat_map(|map| &map.duplicates));
            pending.extend(node.children());
        }
        let mut seen = HashSet::new();
        found.retain(|duplicate| seen.insert(duplicate.second));
        found.sort_by_key(|duplicate| duplicate.second.start);
        found
    }
}

impl Entry {
    /// The key that kubectl would send: `on` becomes `true`.
    pub fn json_key(&self) -> String {
        match self.key.to_json() {
            key @ (Value::Bool(_) | Value::Number(_)) => key.to_string(),
            _ => self.name.to_string(),
        }
    }
}

/// The keys and indexes of a field path.
pub fn segments(mut path: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        path = path.trim_start_matches('.');
        let (segment, rest) = match path.strip_prefix('[') {
            Some(inside) => inside.split_once(']').unwrap_or((inside, "")),
            None if path.is_empty() => return None,
            None => path.split_at_checked(path.find(['.', '[']).unwrap_or(path.len()))?,
        };
        path = rest;
        Some(segment)
    })
}
