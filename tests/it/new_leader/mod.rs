//! A new leader acts at once, on a view that may lack what the last one wrote. The rollout budget must still hold.

mod restarting;
mod taking_over;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

const ROLL: &str = "forProvider: {version: '1.34'}";
const BOTH: &[&str] = &["first", "second"];

/// `first` and `second` are settled, and only one of them may roll at a time.
fn two_groups(flags: &[(&str, &str)]) -> World {
    let setup = World::setup().flag("--max-concurrent-rollouts", "1");
    let w = flags.iter().fold(setup, |setup, (name, value)| setup.flag(name, value)).start();
    for name in BOTH {
        w.settled(name, "");
    }
    w
}

fn shut_out_of(proxy: &Proxy, names: &'static [&str]) {
    proxy.hook(|moment, request| match moment == Moment::Before && names.iter().any(|name| request.is_about(name)) {
        true => Verdict::HangUp,
        false => Verdict::Proceed,
    });
}

fn assert_second_waits_for_first(w: &World) {
    w.wait_says("second", "WaitingForTurn", "/first");
    assert_eq!([w.aws.rolls("first"), w.aws.rolls("second")], [1, 0]);
}

fn assert_each_rolls_once(w: &World) {
    for name in BOTH {
        w.wait_synced(name);
        assert_eq!(w.aws.rolls(name), 1);
    }
}

/// Each read of `first` in AWS waits until it is let through, which keeps its pass from ending.
#[derive(Default)]
struct HeldReads {
    arrived: AtomicUsize,
    allowed: AtomicUsize,
}

impl HeldReads {
    fn of_first(w: &World) -> Arc<Self> {
        let reads = Arc::new(Self::default());
        let held = reads.clone();
        w.aws.hook(move |moment, call| {
            if moment == Moment::Before && call.operation == "DescribeNodegroup" && call.target == "prod:first" {
                let number = held.arrived.fetch_add(1, Ordering::Relaxed);
                poll(|| (number < held.allowed.load(Ordering::Relaxed)).then_some(()));
            }
            Verdict::Proceed
        });
        reads
    }

    fn wait_for(&self, w: &World, count: usize) {
        w.wait_until("a read of first", || self.arrived.load(Ordering::Relaxed) >= count);
    }

    fn allow(&self, count: usize) {
        self.allowed.store(count, Ordering::Relaxed);
    }

    fn allow_all(&self) {
        self.allow(usize::MAX);
    }
}
