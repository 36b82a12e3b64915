//! The cache for what groups share. Those who ask at the same time share one call, and its failure too.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use super::gate::Caller;
use crate::ports::cloud::{Result, Urgency};

#[derive(Clone, Copy)]
pub enum Keep {
    For(Duration),
    /// Until nobody has asked for this long.
    WhileUsed(Duration),
}

pub struct Cache<K, V> {
    state: Mutex<State<K, V>>,
}

struct State<K, V> {
    slots: HashMap<K, Arc<Slot<V>>>,
    /// Stale slots are dropped when there are this many, which keeps the cost of an insertion constant.
    sweep_at: usize,
}

struct Slot<V> {
    /// The namespace whose change makes the call. A poll has none.
    hurried_by: Option<Box<str>>,
    answer: OnceCell<Answer<V>>,
}

struct Answer<V> {
    value: Result<V>,
    keep: Keep,
    since: Mutex<Instant>,
}

impl<V> Answer<V> {
    fn is_fresh(&self) -> bool {
        let (Keep::For(life) | Keep::WhileUsed(life)) = self.keep;
        self.since.lock().elapsed() < life
    }
}

impl<K, V> State<K, V> {
    fn sweep(&mut self) {
        if self.slots.len() >= self.sweep_at {
            self.slots.retain(|_, slot| slot.answer.get().map_or(Arc::strong_count(slot) > 1, Answer::is_fresh));
            self.sweep_at = self.slots.len() * 2 + 8;
        }
    }
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { state: Mutex::new(State { slots: HashMap::new(), sweep_at: 0 }) }
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    pub async fn get<F: Future<Output = Result<V>>>(
        &self,
        key: K,
        caller: Caller<'_>,
        keep: impl FnOnce(&Result<V>) -> Keep,
        fetch: impl FnOnce() -> F,
    ) -> Result<V> {
        let slot = self.slot(key, caller);
        let ask = || async {
            let value = fetch().await;
            Answer { keep: keep(&value), value, since: Mutex::new(Instant::now()) }
        };
        let answer = slot.answer.get_or_init(ask).await;
        if let Keep::WhileUsed(_) = answer.keep {
            *answer.since.lock() = Instant::now();
        }
        answer.value.clone()
    }

    /// Takes in an answer that was fetched for another cache.
    pub fn put(&self, key: K, value: V, keep: Keep) {
        let answer = Answer { value: Ok(value), keep, since: Mutex::new(Instant::now()) };
        let mut state = self.state.lock();
        state.sweep();
        state.slots.insert(key, Arc::new(Slot { hurried_by: None, answer: answer.into() }));
    }

    pub fn forget(&self, key: &K) {
        self.state.lock().slots.remove(key);
    }

    fn slot(&self, key: K, caller: Caller<'_>) -> Arc<Slot<V>> {
        let mut state = self.state.lock();
        // A change does not join a poll's call, or another namespace's: either may be far back at the rate limit.
        let hurried_by = Some(caller.namespace).filter(|_| caller.urgency == Urgency::Change);
        let joins = |slot: &Slot<V>| hurried_by.is_none() || hurried_by == slot.hurried_by.as_deref();
        let serves = |slot: &&Arc<Slot<V>>| slot.answer.get().map_or_else(|| joins(slot), Answer::is_fresh);
        if let Some(slot) = state.slots.get(&key).filter(serves) {
            return slot.clone();
        }
        state.sweep();
        let slot = Arc::new(Slot { hurried_by: hurried_by.map(Into::into), answer: OnceCell::new() });
        state.slots.insert(key, slot.clone());
        slot
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use futures::future::join_all;
    use tokio::time::sleep;

    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    /// Answers, after a second, with the number of the call.
    #[derive(Default)]
    struct Counter {
        cache: Cache<u32, u32>,
        calls: AtomicU32,
    }

    impl Counter {
        async fn ask(&self, key: u32, urgency: Urgency, keep: Keep) -> u32 {
            self.ask_for(key, Caller { urgency, namespace: "a" }, keep).await
        }

        async fn ask_for(&self, key: u32, caller: Caller<'_>, keep: Keep) -> u32 {
            let fetch = || async {
                let call = self.calls.fetch_add(1, Ordering::Relaxed) + 1;
                sleep(Duration::from_secs(1)).await;
                Ok(call)
            };
            self.cache.get(key, caller, |_| keep, fetch).await.unwrap()
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_crowd_makes_one_call_until_the_answer_is_old() {
        let counter = Counter::default();
        for expected in [1, 1, 2] {
            let answers = join_all((0..50).map(|_| counter.ask(0, Urgency::Poll, Keep::For(MINUTE)))).await;
            assert_eq!(answers, [expected; 50]);
            sleep(MINUTE * 2 / 3).await;
        }
    }

    #[tokio::test(start_paused = true)]
    async fn what_is_in_use_is_kept() {
        let counter = Counter::default();
        for (expected, pause) in [(1, 40), (1, 40), (1, 61), (2, 0)] {
            assert_eq!(counter.ask(0, Urgency::Poll, Keep::WhileUsed(MINUTE)).await, expected);
            sleep(Duration::from_secs(pause)).await;
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_change_does_not_wait_for_a_polls_call() {
        let counter = Counter::default();
        let urgencies = [Urgency::Poll, Urgency::Change, Urgency::Change, Urgency::Poll];
        assert_eq!(join_all(urgencies.map(|urgency| counter.ask(0, urgency, Keep::For(MINUTE)))).await, [1, 2, 2, 2]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_change_does_not_wait_for_the_call_of_another_namespace() {
        let counter = Counter::default();
        let ask = |namespace| counter.ask_for(0, Caller { urgency: Urgency::Change, namespace }, Keep::For(MINUTE));
        assert_eq!(join_all(["a", "a", "b"].map(ask)).await, [1, 1, 2]);
        assert_eq!(ask("c").await, 2);
    }

    #[tokio::test(start_paused = true)]
    async fn keys_that_are_never_asked_for_again_do_not_pile_up() {
        let counter = Counter::default();
        for key in 0..5000 {
            counter.ask(key, Urgency::Poll, Keep::For(MINUTE)).await;
        }
        assert!(counter.cache.state.lock().slots.len() < 150);
    }
}
