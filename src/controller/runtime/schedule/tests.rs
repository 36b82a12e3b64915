//! The schedule in made-up time, with passes that end at once or never.

use super::*;

const POLL: Next = Next::Poll { within: None };

struct Rig {
    schedule: Schedule,
    origin: Instant,
    now: Instant,
}

#[derive(Debug)]
struct Ran {
    name: String,
    urgency: Urgency,
    at: f64,
}

fn key(name: impl ToString) -> Arc<Key> {
    let name = name.to_string();
    let (namespace, name) = name.split_once('/').unwrap_or(("n", &name));
    Arc::new(Key { namespace: namespace.into(), name: name.into() })
}

fn place(account: &str) -> AccountRegion {
    AccountRegion { partition: "aws".into(), account: account.into(), region: "r".into() }
}

impl Rig {
    /// Polls every minute, 10 calls a second, 32 workers.
    fn new() -> Self {
        let now = Instant::now();
        let pauses = Pauses { poll_interval: Duration::from_secs(60), time_scale: 1 };
        Self { schedule: Schedule::new(pauses, 10.0, 32, now, fastrand::Rng::with_seed(1)), origin: now, now }
    }

    fn add(&mut self, name: impl ToString, account: &str, start: Start) {
        self.schedule.add(&key(name), Lane::from(&place(account)), start, self.now);
    }

    fn with(count: usize, start: Start) -> Self {
        let mut rig = Self::new();
        (0..count).for_each(|name| rig.add(name, "a", start));
        rig
    }

    /// Runs for this many seconds. `pass` gives an object's number of calls and its result, or `None` to hang.
    fn run(&mut self, seconds: u64, mut pass: impl FnMut(&str) -> Option<(u32, Next)>) -> Vec<Ran> {
        let end = self.now + Duration::from_secs(seconds);
        let mut ran = Vec::new();
        loop {
            match self.schedule.step(self.now) {
                Step::Run(key, urgency) => {
                    ran.push(Ran { name: key.name.clone(), urgency, at: (self.now - self.origin).as_secs_f64() });
                    if let Some((calls, next)) = pass(&key.name) {
                        (0..calls).for_each(|_| self.schedule.called(&place("a"), self.now));
                        self.schedule.finished(&key, &Outcome { next, place: None }, self.now);
                    }
                }
                Step::Wait(Some(at)) if at < end => self.now = at,
                Step::Wait(_) => {
                    self.now = end;
                    return ran;
                }
            }
        }
    }
}

fn gaps(ran: &[Ran]) -> Vec<f64> {
    ran.windows(2).map(|pair| pair[1].at - pair[0].at).collect()
}

#[test]
fn groups_made_together_are_polled_once_an_interval_and_apart() {
    let mut rig = Rig::with(120, Start::Changed);
    rig.run(120, |_| Some((1, POLL)));
    let ran = rig.run(600, |_| Some((1, POLL)));
    assert!((1195..=1205).contains(&ran.len()), "{}", ran.len());
    assert!(ran.windows(41).all(|polls| polls[40].at - polls[0].at > 10.0));
}

#[test]
fn polls_stretch_to_four_fifths_of_the_rate_limit_by_the_calls_they_make() {
    for calls in [1, 3] {
        let mut rig = Rig::with(2000, Start::Settled);
        let ran = rig.run(1000, |_| Some((calls, POLL)));
        assert!((7900..=8005).contains(&(ran.len() * calls as usize)), "{}", ran.len());
        assert_eq!(ran.iter().map(|ran| &ran.name).collect::<BTreeSet<_>>().len(), 2000);
    }
}

#[test]
fn transitions_are_followed_at_nearly_the_whole_rate_limit() {
    let ran = Rig::with(2000, Start::Unsettled).run(100, |_| Some((1, Next::Idle)));
    assert!((945..=955).contains(&ran.len()), "{}", ran.len());
}

#[test]
fn polls_go_on_as_soon_as_changes_stop_filling_the_limit() {
    let mut rig = Rig::new();
    for _ in 0..600 {
        rig.schedule.called(&place("a"), rig.now);
        rig.now += Duration::from_millis(100);
    }
    rig.add(0, "a", Start::Unsettled);
    assert!(rig.run(10, |_| None)[0].at < 60.1);
}

#[test]
fn passes_that_call_nothing_use_none_of_the_limit() {
    assert_eq!(Rig::with(2000, Start::Unsettled).run(1, |_| Some((0, Next::Idle))).len(), 2000);
}

#[test]
fn a_change_goes_ahead_of_a_backlog_and_its_transition_is_followed_closely() {
    let mut rig = Rig::with(2000, Start::Settled);
    rig.run(100, |_| Some((1, POLL)));
    assert!(rig.schedule.depth() > 1000);
    rig.schedule.wake(&key(7));
    let mut ran = rig.run(60, |name| Some((1, if name == "7" { Next::Soon } else { POLL })));
    assert_eq!((ran[0].name.as_str(), ran[0].urgency, ran[0].at), ("7", Urgency::Change, 100.0));
    ran.retain(|ran| ran.name == "7");
    assert!(ran.len() > 10 && gaps(&ran).iter().all(|gap| (3.0..5.5).contains(gap)), "{ran:?}");
}

#[test]
fn transitions_do_not_starve_polls() {
    let mut rig = Rig::with(1000, Start::Unsettled);
    rig.add("settled", "a", Start::Settled);
    let ran = rig.run(600, |name| Some((1, if name == "settled" { POLL } else { Next::Soon })));
    assert_eq!(ran.iter().filter(|ran| ran.name == "settled").count(), 10);
}

#[test]
fn accounts_that_hang_leave_workers_for_the_others() {
    let mut rig = Rig::new();
    (0..500).for_each(|name| rig.add(name, &format!("hanging-{}", name % 5), Start::Changed));
    assert!(rig.run(10, |_| None).len() < 32);
    rig.add("healthy", "a", Start::Unsettled);
    assert_eq!(rig.run(1, |_| Some((1, Next::Idle)))[0].name, "healthy");
}

#[test]
fn polls_that_hang_leave_a_worker_for_a_change_in_their_account() {
    let mut rig = Rig::with(500, Start::Settled);
    rig.run(100, |_| None);
    rig.add("edited", "a", Start::Changed);
    assert_eq!(rig.run(1, |_| None)[0].name, "edited");
}

#[test]
fn a_namespace_that_hangs_leaves_workers_for_another_however_it_spreads_over_accounts() {
    for accounts in [1, 2, 5, 64] {
        for (start, victims_account) in [Start::Changed, Start::Unsettled].into_iter().zip(["0", "own"]) {
            let mut rig = Rig::new();
            (0..64).for_each(|name| rig.add(format!("hanging/{name}"), &(name % accounts).to_string(), Start::Changed));
            assert!(rig.run(10, |_| None).len() <= 24);
            for account in ["0", victims_account] {
                rig.add("other/healthy", account, start);
                assert_eq!(rig.run(1, |_| Some((1, Next::Idle)))[0].name, "healthy");
            }
        }
    }
}

#[test]
fn namespaces_take_turns_at_a_lanes_rate_limit() {
    let mut rig = Rig::with(1000, Start::Unsettled);
    rig.add("other/followed", "a", Start::Unsettled);
    let mut ran = rig.run(60, |_| Some((1, Next::Soon)));
    assert!(ran.len() > 400);
    ran.retain(|ran| ran.name == "followed");
    assert!(ran.len() > 10 && ran[0].at < 0.5 && gaps(&ran).iter().all(|gap| *gap < 5.5), "{ran:?}");
}

#[test]
fn one_namespaces_changes_do_not_stop_anothers_polls() {
    let mut rig = Rig::with(20, Start::Changed);
    rig.run(1, |_| None);
    (0..100).for_each(|_| rig.schedule.called(&place("a"), rig.now));
    (0..3).for_each(|name| rig.add(format!("other/{name}"), "a", Start::Unsettled));
    rig.add("own", "a", Start::Unsettled);
    assert_eq!(rig.run(1, |_| None).iter().map(|ran| &ran.name).collect::<Vec<_>>(), ["0"]);
}

#[test]
fn changes_during_a_pass_make_one_more_pass_after_it() {
    let mut rig = Rig::with(1, Start::Changed);
    assert_eq!(rig.run(1, |_| None).len(), 1);
    rig.schedule.wake(&key(0));
    rig.schedule.remove(&key(0));
    rig.add(0, "a", Start::Changed);
    assert!(rig.run(1, |_| None).is_empty());
    rig.schedule.finished(&key(0), &Outcome { next: Next::Gone, place: None }, rig.now);
    assert_eq!(rig.run(100, |_| Some((1, Next::Idle))).len(), 1);
}

#[test]
fn a_removed_object_leaves_nothing_behind() {
    let mut rig = Rig::with(3, Start::Changed);
    rig.run(1, |name| (name != "0").then_some((1, POLL)));
    rig.schedule.wake(&key(1));
    (0..3).for_each(|name| rig.schedule.remove(&key(name)));
    rig.schedule.finished(&key(0), &Outcome { next: POLL, place: None }, rig.now);
    assert!(rig.run(100, |_| None).is_empty());
    let Schedule { slots, timers, lanes, held, free_workers, .. } = rig.schedule;
    assert_eq!((slots.len(), timers.len(), lanes.len(), held.len(), free_workers), (0, 0, 0, 0, 32));
}

#[test]
fn backoff_grows_to_a_minute_and_starts_again_after_a_success() {
    let mut results = [vec![Next::Backoff; 9], vec![Next::Soon, Next::Backoff, Next::Idle]].concat().into_iter();
    let ran = Rig::with(1, Start::Changed).run(1000, |_| Some((1, results.next()?)));
    let longest = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 60.0, 60.0, 60.0, 5.0, 1.0];
    assert_eq!(gaps(&ran).len(), longest.len());
    assert!(gaps(&ran).iter().zip(longest).all(|(gap, most)| (most * 0.75..most).contains(gap)), "{ran:?}");
}

#[test]
fn an_appointment_is_kept_though_polls_are_far_behind() {
    let mut rig = Rig::with(5000, Start::Settled);
    rig.add("window", "a", Start::Changed);
    let mut waits = [200.0].into_iter();
    let ran = rig.run(202, |name| {
        let within = (name == "window").then(|| waits.next().map_or(Duration::MAX, Duration::from_secs_f64));
        Some((1, Next::Poll { within }))
    });
    let ran: Vec<_> = ran.into_iter().filter(|ran| ran.name == "window").collect();
    assert!(ran.len() >= 3 && gaps(&ran).iter().all(|gap| *gap < 91.0), "{ran:?}");

    let within = Some(Duration::from_secs(3));
    assert_eq!(gaps(&Rig::with(1, Start::Changed).run(4, |_| Some((1, Next::Poll { within })))), [3.0]);
}

#[test]
fn a_pass_that_always_asks_for_another_is_slowed_down() {
    let ran = Rig::with(1, Start::Changed).run(600, |_| Some((0, Next::Now)));
    assert_eq!(ran[6].at, 0.0);
    assert!(ran.len() < 30, "{}", ran.len());
}
