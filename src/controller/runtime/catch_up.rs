//! The time after a start in which the fleet, being from the API server's cache or from a standby's watch, may lack the
//! last leader's writes.
//!
//! A pass over an old copy does no harm, since its first write meets a conflict. But the rollout budget counts other
//! objects, so no new turn is given until the watch has reached the version that etcd had at the start. A group that
//! is refused one writes that to its status, and the event of that write ends the wait.

use parking_lot::Mutex;

/// The resource version that the watch has yet to reach.
#[derive(Default)]
pub struct CatchUp(Mutex<Option<u64>>);

impl CatchUp {
    /// A version that is no number is never reached, so only an exact list ends the wait for it.
    pub fn begin(&self, until: &str) {
        *self.0.lock() = Some(until.parse().unwrap_or(u64::MAX));
    }

    pub fn end(&self) {
        *self.0.lock() = None;
    }

    pub fn is_behind(&self) -> bool {
        self.0.lock().is_some()
    }

    pub fn ends_at(&self, version: &str) -> bool {
        self.0.lock().is_some_and(|until| version.parse().is_ok_and(|version: u64| version >= until))
    }
}

/// A watch that is ahead of etcd has seen what a restore has since undone.
pub fn can_reach(version: &str, newest: &str) -> bool {
    matches!((version.parse::<u64>(), newest.parse::<u64>()), (Ok(version), Ok(newest)) if version <= newest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_version_of_the_start_or_a_later_one_ends_it() {
        for (until, seen, ends) in
            [("10", "9", false), ("10", "10", true), ("10", "100", true), ("10", "x", false), ("x", "100", false)]
        {
            let catch_up = CatchUp::default();
            catch_up.begin(until);
            assert_eq!(catch_up.ends_at(seen), ends, "{until} {seen}");
        }
    }

    #[test]
    fn a_watch_cannot_go_back() {
        for (version, newest, can) in [("9", "10", true), ("10", "10", true), ("11", "10", false), ("x", "x", false)] {
            assert_eq!(can_reach(version, newest), can, "{version} {newest}");
        }
    }
}
