//! What the watches have seen, and who is to be woken when it changes.
//!
//! A read notes its reader under the same lock that changes take, so no wake-up is lost. The note is spent by the
//! wake-up: the pass that follows reads again.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;
use tokio::sync::OnceCell;

use super::api::Trouble;
use super::matches;
use crate::kubernetes::catalogue::Kind;
use crate::ports::objects::{Found, Key, Query, Target, TargetKind, Unreadable};

/// A namespace, empty for a cluster-scoped object, and a name.
pub type Name = (Box<str>, Box<str>);
/// An object as it was fetched, or `None` if it does not exist.
pub type Fetched = Arc<OnceCell<Option<Arc<Value>>>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Starting,
    Listed,
    Troubled(Trouble),
}

struct Seen {
    kind: TargetKind,
    target: Arc<Target>,
    /// The list that last showed it, so that a new list needs no second copy of all targets.
    list: u32,
}

#[derive(Default)]
struct Used {
    readers: HashSet<Key>,
    by_version: HashMap<String, Fetched>,
}

/// What is known of one watched kind.
#[derive(Default)]
pub struct Shelf {
    pub state: State,
    list: u32,
    targets: HashMap<Name, Seen>,
    queries: HashMap<Key, Vec<Arc<Query>>>,
    used: HashMap<Name, Used>,
}

impl Shelf {
    pub fn search(
        &mut self,
        kind: &Kind,
        reader: &Key,
        query: &Arc<Query>,
        found: &mut Found,
    ) -> Result<(), Unreadable> {
        let queries = self.queries.entry(reader.clone()).or_default();
        if !queries.contains(query) {
            queries.reserve_exact(1);
            queries.push(query.clone());
        }
        match &self.state {
            State::Starting => return Err(Unreadable(format!("{} has not been listed yet", kind.title))),
            State::Troubled(Trouble::Failing(why)) => return Err(why.clone()),
            State::Troubled(Trouble::Refused(why)) => found.unreadable.push(why.clone()),
            State::Troubled(Trouble::NotServed) => {}
            State::Listed => {
                found.searched.push(kind.title.to_string());
                let matching = self.targets.iter().filter(|(name, seen)| concerns(reader, query, name, seen));
                found.targets.extend(matching.map(|(_, seen)| seen.target.clone()));
            }
        }
        Ok(())
    }

    /// Where an object is cached. While no watch would tell of a change, that is a place of the caller's own.
    pub fn cached(&mut self, reader: &Key, name: Name, version: &str) -> Fetched {
        let used = self.used.entry(name).or_default();
        if !used.readers.contains(reader) {
            used.readers.insert(reader.clone());
        }
        match self.state {
            State::Listed => used.by_version.entry(version.to_owned()).or_default().clone(),
            _ => Fetched::default(),
        }
    }

    pub fn forget(&mut self, reader: &Key) {
        self.queries.remove(reader);
        self.used.retain(|_, used| {
            used.readers.remove(reader);
            !used.readers.is_empty()
        });
    }

    /// Takes in a change of one object, with what it now is as a target. Returns the readers to wake.
    pub fn change(&mut self, name: Name, target: Option<(TargetKind, Target)>) -> Vec<Key> {
        let mut woken: Vec<Key> = self.used.remove(&name).into_iter().flat_map(|used| used.readers).collect();
        let new = target.map(|(kind, target)| Seen { kind, target: Arc::new(target), list: self.list });
        let old = self.targets.remove(&name);
        let content = |seen: &Seen| (seen.kind, seen.target.clone());
        if self.state == State::Listed && old.as_ref().map(content) != new.as_ref().map(content) {
            let concerned = self.queries.extract_if(|reader, queries| {
                old.iter().chain(&new).any(|seen| queries.iter().any(|query| concerns(reader, query, &name, seen)))
            });
            woken.extend(concerned.map(|(reader, _)| reader));
        }
        self.targets.extend(new.map(|new| (name, new)));
        woken
    }

    pub fn begin_list(&mut self) {
        self.list = self.list.wrapping_add(1);
    }

    pub fn end_list(&mut self) -> Vec<Key> {
        let gone = self.targets.iter().filter(|(_, seen)| seen.list != self.list);
        let gone: Vec<Name> = gone.map(|(name, _)| name.clone()).collect();
        let mut woken: Vec<Key> = gone.into_iter().flat_map(|name| self.change(name, None)).collect();
        // Any fetched object may have been deleted unseen.
        woken.extend(self.used.drain().flat_map(|(_, used)| used.readers));
        woken.extend(self.enter(State::Listed));
        woken
    }

    /// A kind that was listed rides out an outage on what it has.
    pub fn trouble(&mut self, trouble: Trouble) -> Vec<Key> {
        if self.state == State::Listed && matches!(trouble, Trouble::Failing(_)) {
            return Vec::new();
        }
        self.targets = HashMap::new();
        self.enter(State::Troubled(trouble))
    }

    /// A kind that has just been installed has objects that no search may overlook.
    pub fn expect_list(&mut self) {
        if self.state == State::Troubled(Trouble::NotServed) {
            self.state = State::Starting;
        }
    }

    fn enter(&mut self, state: State) -> Vec<Key> {
        if self.state == state {
            return Vec::new();
        }
        self.state = state;
        let fetchers = self.used.drain().flat_map(|(_, used)| used.readers);
        self.queries.drain().map(|(reader, _)| reader).chain(fetchers).collect()
    }
}

fn concerns(reader: &Key, query: &Query, (namespace, _): &Name, seen: &Seen) -> bool {
    (namespace.is_empty() || **namespace == reader.namespace) && matches(query, seen.kind, &seen.target)
}
