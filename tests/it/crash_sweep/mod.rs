//! Kills the real controller around each write of an undisturbed run, or loses the write's reply, and
//! demands the same end.
//!
//! By default a seeded share runs (`PADDOCK_SWEEP_SEED`). `PADDOCK_FAULTS=all` runs every point, and
//! `PADDOCK_FAULTS=<story>` every point of one story.
//!
//! The same end means the same history of creates, rolls, resizes and deletions too. Where a story makes or changes a
//! group of Paddock's own, the object is also deleted while the controller is down, and nothing may be left in AWS.
//!
//! Four stories have pods: `blue-green`, `roll-back`, `drained-shrink` and `drained-deletion`. Their evictions and
//! writes to nodes are swept too, and status is also lost after each write. No pod may be lost, and no mark left.
//!
//! A story has up to about 90 points, and takes up to four minutes on two busy cores. One with pods has up to about
//! 300, and takes up to a quarter of an hour.

mod run;
mod stories;
mod trap;

use std::{
    env, fs,
    io::Write,
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
};

use parking_lot::Mutex;

use self::{
    run::{Run, run},
    stories::{STORIES, Story},
    trap::{Mishap, Point},
};
use crate::support::{Doc, Lenient, repository};

const WORKERS: usize = 4;
/// By default one story in so many runs.
const QUICK_SHARE: u64 = 3;
const QUICK_POINTS_PER_STORY: usize = 2;
/// How many status writes there are depends on what a poll happens to see, so a run may miss its point.
const TRIES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Survived,
    NotReached,
    Failed,
}

#[test]
fn a_crash_or_a_lost_reply_at_any_write_ends_like_an_undisturbed_run() {
    let wanted = env::var("PADDOCK_FAULTS").ok();
    let seed = env::var("PADDOCK_SWEEP_SEED").map_or(1, |seed| seed.parse().expect("a number in PADDOCK_SWEEP_SEED"));
    let is_wanted = |(index, story): &(u64, &Story)| match &wanted {
        Some(name) => name == "all" || name == story.name,
        None => (index + seed % QUICK_SHARE).is_multiple_of(QUICK_SHARE),
    };
    let stories: Vec<_> = (0..).zip(&STORIES).filter(is_wanted).map(|(_, story)| story).collect();
    assert!(!stories.is_empty(), "PADDOCK_FAULTS is `all` or one of {:?}", STORIES.map(|story| story.name));

    let undisturbed = in_parallel(&stories, |story| run(story, None));
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut cases, mut known) = (Vec::new(), 0);
    for (story, reference) in stories.iter().zip(&undisturbed) {
        let mut points = points(story, reference);
        known += points.len();
        if wanted.is_none() {
            points = quick_share(points, &mut random);
        }
        cases.extend(points.into_iter().map(|point| (*story, reference, point)));
    }
    let findings = in_parallel(&cases, |(story, reference, point)| examine(story, reference, point));

    let with = |finding| -> Vec<String> {
        let cases = cases.iter().zip(&findings).filter(|(_, it)| **it == finding);
        cases.map(|((story, _, point), _)| format!("{}: {point}", story.name)).collect()
    };
    let [survived, missed, failed] = [Finding::Survived, Finding::NotReached, Finding::Failed].map(with);
    let writes = undisturbed.iter().flat_map(|run| &run.writes);
    let (to_aws, all_writes) = (writes.clone().filter(|write| write.to_aws).count(), writes.count());
    // Written directly, since the test runner hides what a passing test prints.
    let _ = writeln!(
        std::io::stderr(),
        "crash sweep: {} stories, {to_aws} writes to AWS and {} to Kubernetes; {} of {known} points run (seed {seed}): \
         {} survived, {} failed, {} not reached {missed:?}",
        stories.len(),
        all_writes - to_aws,
        cases.len(),
        survived.len(),
        failed.len(),
        missed.len(),
    );
    assert!(failed.is_empty(), "{failed:#?}");
    assert!(missed.len() * 4 < cases.len(), "too many points were never reached: {missed:#?}");
}

#[test]
fn the_scheduled_workflow_sweeps_every_story() {
    let workflow = fs::read_to_string(repository().join(".github/workflows/faults.yaml")).unwrap().value();
    let mut stories = STORIES.map(|story| story.name);
    stories.sort_unstable();
    assert_eq!(workflow["jobs"]["crash-sweep"]["strategy"]["matrix"]["story"].sorted(), stories);
}

fn points(story: &Story, reference: &Run) -> Vec<Point> {
    let mishaps = Mishap::ALL.into_iter().filter(|mishap| match mishap {
        Mishap::KillAfterAndDelete => story.may_be_abandoned,
        // Lost status forgets which keys Paddock applied, so the other stories end differently.
        Mishap::KillAfterAndLoseStatus => story.has_pods || story.former.is_some(),
        _ => true,
    });
    mishaps
        .flat_map(|mishap| reference.writes.iter().map(move |write| Point { write: write.clone(), mishap }))
        .collect()
}

/// As many at writes to AWS as to Kubernetes, though those are far more.
fn quick_share(points: Vec<Point>, random: &mut fastrand::Rng) -> Vec<Point> {
    let (aws, kubernetes): (Vec<_>, Vec<_>) = points.into_iter().partition(|point| point.write.to_aws);
    [aws, kubernetes].into_iter().flat_map(|side| random.choose_multiple(side, QUICK_POINTS_PER_STORY / 2)).collect()
}

fn examine(story: &Story, reference: &Run, point: &Point) -> Finding {
    let attempt = || {
        let disturbed = run(story, Some(point));
        if !(disturbed.struck && point.mishap == Mishap::KillAfterAndDelete) {
            assert!(disturbed.end == reference.end, "ended as {:#}\ninstead of {:#}", disturbed.end, reference.end);
        }
        disturbed.struck
    };
    match catch_unwind(AssertUnwindSafe(|| (0..TRIES).any(|_| attempt()))) {
        Ok(true) => Finding::Survived,
        Ok(false) => Finding::NotReached,
        Err(_) => {
            eprintln!("=== that was {}: {point}\n", story.name);
            Finding::Failed
        }
    }
}

fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (queue, results) = (Mutex::new(items.iter().enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().next();
    thread::scope(|scope| {
        for _ in 0..WORKERS {
            scope.spawn(|| {
                while let Some((index, item)) = next() {
                    let result = work(item);
                    results.lock().push((index, result));
                }
            });
        }
    });
    let mut results = results.into_inner();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
