//! Waiting for things to happen, and making sure that nothing more does.

use std::{fmt::Write, time::Instant};

use jiff::Timestamp;

use super::{
    Lenient, POLL_INTERVAL, Value, World, condition, is_current, is_synced, is_true, json, message, poll, reason,
};

impl World {
    /// Waits until `ask` has an answer. It gives up at once if the controller has ended by itself.
    #[track_caller]
    pub fn wait<T>(&self, what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
        let failure = || self.started_controller()?.exit_status()?.code().filter(|code| *code != 0);
        match poll(|| ask().map(Ok).or_else(|| failure().map(Err))) {
            Some(Ok(answer)) => answer,
            Some(Err(code)) => panic!("the controller exited with {code} while waiting for {what}"),
            None => panic!("gave up waiting for {what}"),
        }
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        self.wait(what, || holds().then_some(()));
    }

    /// Waits until the object passes `test`, and returns it.
    #[track_caller]
    pub fn wait_for(&self, object: &str, test: impl Fn(&Value) -> bool) -> Value {
        self.wait(object, || self.find(object).filter(&test))
    }

    /// Ready and Synced, for the present generation.
    #[track_caller]
    pub fn wait_synced(&self, name: &str) -> Value {
        self.wait(&format!("{name} to be Ready and Synced"), || self.find(name).filter(is_synced))
    }

    /// The condition is True, for the present generation.
    #[track_caller]
    pub fn wait_condition(&self, name: &str, kind: &str) -> Value {
        let test = |group: &Value| is_current(group) && is_true(group, kind);
        self.wait(&format!("{name} to be {kind}"), || self.find(name).filter(test))
    }

    /// Synced or Ready has this reason, for the present generation.
    #[track_caller]
    pub fn wait_reason(&self, name: &str, reason: &str) -> Value {
        let has = |group: &Value| ["Synced", "Ready"].iter().any(|kind| condition(group, kind)["reason"] == reason);
        self.wait(&format!("{name} to say {reason}"), || self.find(name).filter(|it| is_current(it) && has(it)))
    }

    /// Synced has this reason, and these words in its message.
    #[track_caller]
    pub fn wait_says(&self, name: &str, wanted: &str, words: &str) -> Value {
        let says = |it: &Value| is_current(it) && reason(it) == wanted && message(it).contains(words);
        self.wait(&format!("{name} to say {wanted}: {words}"), || self.find(name).filter(says))
    }

    #[track_caller]
    pub fn wait_gone(&self, object: &str) {
        self.wait_until(&format!("{object} to be gone"), || self.find(object).is_none());
    }

    /// The first Event about the object with this reason.
    #[track_caller]
    pub fn wait_event(&self, name: &str, reason: &str) -> Value {
        self.wait(&format!("an Event {reason}"), || self.events(name).into_iter().find(|it| it["reason"] == reason))
    }

    /// Waits until the call log holds this many calls of the operation.
    #[track_caller]
    pub fn wait_calls(&self, operation: &str, count: usize) {
        self.wait_until(&format!("{count} of {operation}"), || self.aws.count(operation) >= count);
    }

    /// Waits until each group that status shows as observed has been described this many more times.
    /// Where none is, there is nothing to count, and the time of so many polls passes instead.
    #[track_caller]
    pub fn wait_polls(&self, polls: usize) {
        let described = |target: &str| {
            self.aws.calls_where(|call| call.operation == "DescribeNodegroup" && call.target == target).len()
        };
        let groups = self.kube.list("NodeGroup").unwrap();
        let goals: Vec<_> = (groups.iter())
            .filter(|it| it["status"]["atProvider"].is_object() && condition(it, "Synced")["reason"] != "Paused")
            .map(|it| it["status"]["externalName"].text())
            .map(|target| (target, described(target) + polls))
            .collect();
        let start = Instant::now();
        self.wait_until(&format!("{polls} polls"), || {
            goals.iter().all(|(target, goal)| described(target) >= *goal)
                && (!goals.is_empty() || start.elapsed() >= POLL_INTERVAL * polls as u32)
        });
    }

    #[track_caller]
    pub fn assert_quiet(&self) {
        self.assert_quiet_for(4);
    }

    /// Nothing is written to AWS from now on, nor to Kubernetes once the pass under way has ended.
    #[track_caller]
    pub fn assert_quiet_for(&self, polls: usize) {
        let versions = || -> Vec<Value> {
            let groups = self.kube.list("NodeGroup").unwrap();
            groups.iter().map(|it| it["metadata"]["resourceVersion"].clone()).collect()
        };
        let aws_writes = self.aws.writes().len();
        self.wait_polls(2);
        // Some groups hear of a new release or control plane only after ten polls, and say so then.
        // And the record of a drain tag's write is dropped once AWS can no longer lag behind it.
        let newest = || -> Vec<Value> {
            let groups = self.kube.list("NodeGroup").unwrap();
            let news = |status: &Value| {
                let mut attempts = status["memory"]["attempts"].as_object().into_iter().flatten();
                let has_tag_write = attempts.any(|(key, _)| key.starts_with("drainTag/"));
                json!([status["upgrade"]["clusterVersion"], status["upgrade"]["latestRelease"], has_tag_write])
            };
            groups.iter().map(|it| news(&it["status"])).collect()
        };
        let mut tries = 0..3;
        let ((earlier_writes, versions_before, since), (kube_writes, versions_after)) = loop {
            let (known, start) = (newest(), (self.proxy.writes().len(), versions(), Timestamp::now()));
            self.wait_polls(polls);
            // The last pass is still under way, so what is judged is taken before the news is looked for.
            let end = (self.proxy.writes(), versions());
            if newest() == known || tries.next().is_none() {
                break (start, end);
            }
        };
        if let Some(write) = self.aws.writes().get(aws_writes) {
            panic!("not quiet: {write}");
        }
        // Events are sent in the background, so one from before may arrive late.
        let is_late_event = |body: &Value| body["eventTime"].text().parse().is_ok_and(|at: Timestamp| at < since);
        if let Some(write) = kube_writes.iter().skip(earlier_writes).find(|it| !is_late_event(&it.body)) {
            panic!("not quiet: {write}");
        }
        assert_eq!(versions_after, versions_before, "not quiet: a NodeGroup was written");
    }

    /// What a failed test prints.
    pub(super) fn report(&self) -> String {
        let mut report = String::new();
        for group in self.kube.list("NodeGroup").unwrap_or_default().iter().take(4) {
            let metadata = &group["metadata"];
            let _ = writeln!(report, "--- {} at generation {}", metadata["name"], metadata["generation"]);
            for (key, value) in group["status"].entries() {
                let _ = writeln!(report, "{key}: {value}");
            }
        }
        for plan in self.kube.list("RolloutPlan").unwrap_or_default() {
            let _ = writeln!(report, "--- the plan {}\n{}", plan["metadata"]["name"], plan["status"]);
        }
        for (title, calls) in [("writes", self.aws.writes()), ("calls", self.aws.calls())] {
            let _ = writeln!(report, "--- the last AWS {title}");
            for call in &calls[calls.len().saturating_sub(8)..] {
                let _ = writeln!(report, "{call}");
            }
        }
        report += &self.cluster_report();
        if let Some(controller) = self.started_controller() {
            let _ = writeln!(report, "--- the controller's log\n{}", controller.log_tail(20));
        }
        report
    }
}
