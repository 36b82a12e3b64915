//! An amount, such as of bytes or of connections, that each namespace has for itself.
//!
//! Nothing fails when a namespace has used up its share. These are the shares, some of which need no `Quota`:
//!
//! - Workers: three quarters of those that other namespaces leave free. Further passes wait.
//! - AWS calls: changes of namespaces that have used less go first.
//! - NodeGroups in memory: 8 KiB for each, and 8 MiB more. The rest is read again at each pass.
//! - What parameters read: 4 MiB. The rest is read again at each pass.
//! - Passes over objects of more than 16 KiB: 256 KiB at once. Further passes wait.
//! - A drain: 64 MiB of nodes and pods in one pass. Beyond that the drain waits, and says so.
//! - Unsent Events: 384. Further ones are only logged.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Given back when it is dropped.
pub type Share = OwnedSemaphorePermit;

pub struct Quota {
    each: u32,
    in_use: Mutex<HashMap<Box<str>, Weak<Semaphore>>>,
}

impl Quota {
    pub fn new(each: u32) -> Self {
        Self { each, in_use: Mutex::default() }
    }

    /// `None` if the namespace has not that much left.
    pub fn try_take(&self, namespace: &str, amount: usize) -> Option<Share> {
        self.of(namespace).try_acquire_many_owned(amount.try_into().ok()?).ok()
    }

    /// Waits its turn within the namespace. More than the whole quota counts as all of it.
    pub async fn take(&self, namespace: &str, amount: usize) -> Share {
        let amount = u32::try_from(amount).unwrap_or(u32::MAX).min(self.each);
        self.of(namespace).acquire_many_owned(amount).await.expect("no semaphore here is ever closed")
    }

    fn of(&self, namespace: &str) -> Arc<Semaphore> {
        let mut in_use = self.in_use.lock();
        in_use.get(namespace).and_then(Weak::upgrade).unwrap_or_else(|| {
            if in_use.len() == in_use.capacity() {
                in_use.retain(|_, left| left.strong_count() > 0);
            }
            let left = Arc::new(Semaphore::new(self.each as usize));
            in_use.insert(namespace.into(), Arc::downgrade(&left));
            left
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namespace_uses_up_only_its_own_and_gets_it_back() {
        let quota = Quota::new(10);
        let held = quota.try_take("a", 8);
        assert!(held.is_some() && quota.try_take("a", 3).is_none() && quota.try_take("b", 10).is_some());
        drop(held);
        assert!(quota.try_take("a", 10).is_some());
    }

    #[test]
    fn namespaces_that_hold_nothing_do_not_pile_up() {
        let quota = Quota::new(1);
        (0..1000).for_each(|number| drop(quota.try_take(&number.to_string(), 1)));
        assert!(quota.in_use.lock().len() < 10);
    }
}
