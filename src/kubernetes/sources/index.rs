//! What the watches have seen, and who is to be woken when it changes.
//!
//! A read notes its reader under the same lock that changes take, so no wake-up is lost. The note is spent by the
//! wake-up: the pass that follows reads again. A note that a pass did not renew goes when the pass ends.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::api::Trouble;
use super::fetched::Fetched;
use super::matches;
use crate::kubernetes::catalogue::{Kind, Scope};
use crate::ports::objects::{Found, Key, Query, Target, TargetKind, Unreadable};

/// A namespace, empty for a cluster-scoped object, and a name.
pub type Name = (Box<str>, Box<str>);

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
    by_version: HashMap<String, Arc<Fetched>>,
}

/// What one reader has asked for, each with whether its latest pass did.
struct Notes<T>(Vec<(T, bool)>);

impl<T: PartialEq> Notes<T> {
    fn renew(&mut self, wanted: T) {
        match self.0.iter_mut().find(|(noted, _)| *noted == wanted) {
            Some((_, is_renewed)) => *is_renewed = true,
            None => {
                self.0.reserve_exact(1);
                self.0.push((wanted, true));
            }
        }
    }

    /// Takes out those that were not renewed since this was last called.
    fn sweep(&mut self) -> Vec<T> {
        self.0.extract_if(.., |(_, is_renewed)| !std::mem::take(is_renewed)).map(|(noted, _)| noted).collect()
    }
}

fn notes_of<'a, T>(all: &'a mut HashMap<Key, Notes<T>>, reader: &Key) -> &'a mut Notes<T> {
    all.entry(reader.clone()).or_insert_with(|| Notes(Vec::new()))
}

/// What is known of one watched kind.
#[derive(Default)]
pub struct Shelf {
    pub state: State,
    list: u32,
    /// In order, so that a search passes over other namespaces without looking at them.
    targets: BTreeMap<Name, Seen>,
    queries: HashMap<Key, Notes<Arc<Query>>>,
    fetches: HashMap<Key, Notes<Name>>,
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
        notes_of(&mut self.queries, reader).renew(query.clone());
        match &self.state {
            State::Starting => return Err(Unreadable(format!("{} has not been listed yet", kind.title))),
            State::Troubled(Trouble::Failing(why)) => return Err(why.clone()),
            State::Troubled(Trouble::Refused(why)) => found.unreadable.push(why.clone()),
            State::Troubled(Trouble::NotServed) => {}
            State::Listed => {
                found.searched.push(kind.title.to_string());
                let namespace = if kind.scope == Scope::Namespaced { reader.namespace.as_str() } else { "" };
                let first: Name = (namespace.into(), query.name.as_deref().unwrap_or_default().into());
                let near = self
                    .targets
                    .range(&first..)
                    .take_while(|((within, name), _)| *within == first.0 && (query.name.is_none() || *name == first.1));
                let matching = near.filter(|(_, seen)| matches(query, seen.kind, &seen.target));
                found.targets.extend(matching.map(|(_, seen)| seen.target.clone()));
            }
        }
        Ok(())
    }

    /// Where an object is cached. While no watch would tell of a change, that is a place of the caller's own.
    pub fn cached(&mut self, reader: &Key, name: Name, version: &str) -> Arc<Fetched> {
        notes_of(&mut self.fetches, reader).renew(name.clone());
        let used = self.used.entry(name).or_default();
        if !used.readers.contains(reader) {
            used.readers.insert(reader.clone());
        }
        match self.state {
            State::Listed => {
                // A version that gave nothing may be made up, and is not kept.
                used.by_version.retain(|_, fetched| Arc::strong_count(fetched) > 1 || !fetched.is_empty());
                used.by_version.entry(version.to_owned()).or_default().clone()
            }
            _ => Arc::default(),
        }
    }

    pub fn forget(&mut self, reader: &Key) {
        self.queries.remove(reader);
        let names = self.fetches.remove(reader).into_iter().flat_map(|notes| notes.0);
        names.for_each(|(name, _)| self.release(reader, &name));
    }

    pub fn sweep(&mut self, reader: &Key) {
        if let Some(queries) = self.queries.get_mut(reader) {
            queries.sweep();
        }
        let names = self.fetches.get_mut(reader).map(Notes::sweep).unwrap_or_default();
        names.iter().for_each(|name| self.release(reader, name));
    }

    fn release(&mut self, reader: &Key, name: &Name) {
        let Some(used) = self.used.get_mut(name) else { return };
        used.readers.remove(reader);
        if used.readers.is_empty() {
            self.used.remove(name);
        }
    }

    /// Takes in a change of one object, with what it now is as a target. Returns the readers to wake.
    pub fn change(&mut self, name: Name, target: Option<(TargetKind, Target)>) -> Vec<Key> {
        let mut woken: Vec<Key> = self.used.remove(&name).into_iter().flat_map(|used| used.readers).collect();
        let new = target.map(|(kind, target)| Seen { kind, target: Arc::new(target), list: self.list });
        let old = self.targets.remove(&name);
        let content = |seen: &Seen| (seen.kind, seen.target.clone());
        if self.state == State::Listed && old.as_ref().map(content) != new.as_ref().map(content) {
            let concerned = self.queries.extract_if(|reader, queries| {
                old.iter()
                    .chain(&new)
                    .any(|seen| queries.0.iter().any(|(query, _)| concerns(reader, query, &name, seen)))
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
        self.targets.clear();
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
