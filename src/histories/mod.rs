//! Random histories of one or two NodeGroups: the real pass and the real SDK against the simulator, on a clock that leaps.
//!
//! `referee` and `nodes` judge each write as it happens, and `ending` what is left once the trouble stops. None shares any
//! logic with the planner, or believes its status. `PADDOCK_FAULTS=all` runs thousands; `PADDOCK_SEEDS=17` or `100..200` runs those.

mod actors;
mod ending;
mod kubernetes;
mod ledger;
mod nodes;
mod referee;
mod regressions;
mod steps;
mod wish;
mod world;

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;

use steps::Step;
use world::World;

const QUICK: Range<u64> = 0..30;
const ALL: Range<u64> = 0..2000;

type Counts = BTreeMap<&'static str, usize>;

#[derive(Default)]
struct Report {
    violation: Option<String>,
    trace: Vec<String>,
    counts: Counts,
}

/// On a thread of its own: unoptimised, a pass inside a step inside an ending outgrows a test's stack.
fn play(history: &[Step]) -> Report {
    let thread = std::thread::Builder::new().stack_size(16 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, || play_here(history)).unwrap().join().unwrap())
}

fn play_here(history: &[Step]) -> Report {
    // The jitter of retries is part of a history.
    fastrand::seed(0);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let mut world = runtime.block_on(async { World::new() });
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
fn shrink(mut history: Vec<Step>, violation: &str) -> Vec<Step> {
    for length in [8, 4, 2, 1, 1] {
        let mut start = 0;
        while start + length <= history.len() {
            let shorter = [&history[..start], &history[start + length..]].concat();
            if play(&shorter).violation.as_deref() == Some(violation) {
                history = shorter;
            } else {
                start += length;
            }
        }
    }
    history
}

fn describe(history: &[Step]) -> Option<String> {
    let Report { violation, trace, .. } = play(history);
    Some(format!("{}\n{history:?}\n{}", violation?, trace.join("\n")))
}

fn seeds() -> Range<u64> {
    let number = |text: &str| text.parse::<u64>().expect("PADDOCK_SEEDS is a number, or a range such as 100..200");
    match std::env::var("PADDOCK_SEEDS") {
        Ok(text) => {
            text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(a, b)| number(a)..number(b))
        }
        Err(_) if std::env::var("PADDOCK_FAULTS").is_ok_and(|share| share == "all") => ALL,
        Err(_) => QUICK,
    }
}

#[test]
fn every_history_ends_as_the_spec_says_and_harms_nothing_on_the_way() {
    let (seeds, totals, failed) = (Mutex::new(seeds()), Mutex::new(Counts::new()), Mutex::new(BTreeMap::new()));
    let next_seed = || seeds.lock().next();
    let work = || {
        while let Some(seed) = next_seed() {
            let report = play(&steps::history(seed));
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
        let shrunk = describe(&shrink(steps::history(seeds[0]), violation)).unwrap_or_default();
        println!("\nSeeds {seeds:?} fail. PADDOCK_SEEDS={}, shrunk: {shrunk}", seeds[0]);
    }
    assert!(by_violation.is_empty(), "{by_violation:?}");
}
