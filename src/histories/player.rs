//! Plays histories of either family, and shrinks those that fail.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::io::Write;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;

type Counts = BTreeMap<&'static str, usize>;

pub trait Playable {
    type Step: Copy + Debug + Sync;

    fn new() -> Self;
    async fn take(&mut self, step: Self::Step);
    /// The trouble stops, and what is left is judged.
    async fn end(&mut self);
    fn report(&self) -> Report;
}

#[derive(Default)]
pub struct Report {
    violation: Option<String>,
    trace: Vec<String>,
    counts: Counts,
}

impl Report {
    pub fn count(&mut self, what: &'static str) {
        *self.counts.entry(what).or_default() += 1;
    }

    pub fn counted(&self, what: &str) -> usize {
        self.counts.get(what).copied().unwrap_or(0)
    }

    /// The trace ends at the first violation.
    pub fn note(&mut self, time: impl Display, line: impl Display) {
        if self.violation.is_none() {
            self.trace.push(format!("{time} {line}"));
        }
    }

    pub fn uphold(&mut self, ruling: Result<(), String>) {
        if let Err(violation) = ruling {
            self.violation.get_or_insert(violation);
        }
    }

    pub fn has_failed(&self) -> bool {
        self.violation.is_some()
    }
}

/// On a thread of its own: unoptimised, a pass inside a step inside an ending outgrows a test's stack.
fn play<W: Playable>(history: &[W::Step]) -> Report {
    let thread = std::thread::Builder::new().stack_size(16 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, || play_here::<W>(history)).unwrap().join().unwrap())
}

fn play_here<W: Playable>(history: &[W::Step]) -> Report {
    // The jitter of retries is part of a history.
    fastrand::seed(0);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let mut world = runtime.block_on(async { W::new() });
    let played = catch_unwind(AssertUnwindSafe(|| {
        runtime.block_on(async {
            for step in history {
                world.take(*step).await;
            }
            world.end().await;
        });
    }));
    let mut report = world.report();
    if played.is_err() {
        report.violation.get_or_insert("a panic".into());
    }
    report
}

/// Leaves out ever smaller runs of steps for as long as the history still fails in this way.
fn shrink<W: Playable>(mut history: Vec<W::Step>, violation: &str) -> Vec<W::Step> {
    for length in [32, 16, 8, 4, 2, 1, 1] {
        let mut start = 0;
        while start + length <= history.len() {
            let shorter = [&history[..start], &history[start + length..]].concat();
            if play::<W>(&shorter).violation.as_deref() == Some(violation) {
                history = shorter;
            } else {
                start += length;
            }
        }
    }
    history
}

pub fn describe<W: Playable>(history: &[W::Step]) -> Option<String> {
    let Report { violation, trace, .. } = play::<W>(history);
    Some(format!("{}\n{history:?}\n{}", violation?, trace.join("\n")))
}

fn seeds(quick: Range<u64>, all: Range<u64>) -> Range<u64> {
    let number = |text: &str| text.parse::<u64>().expect("PADDOCK_SEEDS is a number, or a range such as 100..200");
    match std::env::var("PADDOCK_SEEDS") {
        Ok(text) => {
            text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(a, b)| number(a)..number(b))
        }
        Err(_) if std::env::var("PADDOCK_FAULTS").is_ok_and(|share| share == "all") => all,
        Err(_) => quick,
    }
}

/// Plays the seeds that the environment chooses, and fails with one shrunk history for each kind of violation.
pub fn play_seeds<W: Playable>(quick: Range<u64>, all: Range<u64>, history: fn(u64) -> Vec<W::Step>) {
    let (seeds, totals, failed) =
        (Mutex::new(seeds(quick, all)), Mutex::new(Counts::new()), Mutex::new(BTreeMap::new()));
    let next_seed = || seeds.lock().next();
    let work = || {
        while let Some(seed) = next_seed() {
            let report = play::<W>(&history(seed));
            failed.lock().extend(report.violation.map(|violation| (seed, violation)));
            for (what, count) in report.counts.into_iter().chain([("histories", 1)]) {
                *totals.lock().entry(what).or_default() += count;
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });

    let counts: Vec<_> = totals.lock().iter().map(|(what, count)| format!("{what}: {count}")).collect();
    // Written directly, since the test runner hides what a passing test prints.
    _ = writeln!(std::io::stderr(), "{}", counts.join(", "));
    let mut by_violation: BTreeMap<String, Vec<u64>> = BTreeMap::new();
    for (seed, violation) in failed.into_inner() {
        by_violation.entry(violation).or_default().push(seed);
    }
    for (violation, seeds) in &by_violation {
        _ = writeln!(std::io::stderr(), "shrinking the first of {seeds:?}: {violation}");
        let shrunk = describe::<W>(&shrink::<W>(history(seeds[0]), violation)).unwrap_or_default();
        println!("\nSeeds {seeds:?} fail. PADDOCK_SEEDS={}, shrunk: {shrunk}", seeds[0]);
    }
    assert!(by_violation.is_empty(), "{by_violation:?}");
}
