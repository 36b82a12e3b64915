//! What `/metrics` shows.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

use super::cache::Cache;
use super::lease::Fence;
use super::scheduler::Scheduler;
use super::scrape::Scrape;
use super::stored::{DeletionState, Lag, Stored, Summary, Verdict};
use crate::aws::{Call, Outcome};
use crate::ports::workload::Answer;

const PASS_SECONDS: [f64; 12] = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];

type Counters<Value, const LABELS: usize> = Family<[(&'static str, Value); LABELS], Counter>;

pub struct Metrics {
    registry: Registry,
    passes: Counters<&'static str, 1>,
    pass_duration: Histogram,
    aws_calls: Counters<&'static str, 3>,
    aws_throttles: Counters<String, 2>,
    evictions: Counters<&'static str, 1>,
    panics: Counter,
    /// When each series of `aws_throttles` last had a call. A region is a user's text, so its series must not last.
    last_calls: Mutex<HashMap<[(&'static str, String); 2], Instant>>,
    forget_place: Duration,
}

/// The series that are read off the controller at each scrape, and so go when their group does.
pub struct Gauges {
    pub cache: Arc<Cache>,
    pub scheduler: Arc<Scheduler>,
    pub fence: Arc<Fence>,
}

impl Metrics {
    pub fn new(gauges: Gauges, forget_place: Duration) -> Self {
        let mut metrics = Self {
            registry: Registry::default(),
            passes: Family::default(),
            pass_duration: Histogram::new(PASS_SECONDS),
            aws_calls: Family::default(),
            aws_throttles: Family::default(),
            evictions: Family::default(),
            panics: Counter::default(),
            last_calls: Mutex::default(),
            forget_place,
        };
        // A rate needs a series from before its first increase.
        for result in ["ok", "error"] {
            drop(metrics.passes.get_or_create(&[("result", result)]));
        }
        for result in ["evicted", "refused"] {
            drop(metrics.evictions.get_or_create(&[("result", result)]));
        }
        let Self { registry, passes, pass_duration, aws_calls, aws_throttles, evictions, panics, .. } = &mut metrics;
        registry.register("paddock_build", "The version", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
        registry.register("paddock_passes", "Passes over a NodeGroup; an error is retried", passes.clone());
        registry.register("paddock_pass_duration_seconds", "How long passes take", pass_duration.clone());
        registry.register("paddock_pass_panics", "Passes that ended in a bug of Paddock's", panics.clone());
        registry.register("paddock_aws_calls", "Requests sent to AWS", aws_calls.clone());
        registry.register("paddock_aws_throttles", "Requests that AWS throttled", aws_throttles.clone());
        registry.register("paddock_evictions", "Evictions that a drain asked for", evictions.clone());
        registry.register_collector(Box::new(gauges));
        metrics
    }

    pub fn passed(&self, ok: bool, took: Duration) {
        self.passes.get_or_create(&[("result", if ok { "ok" } else { "error" })]).inc();
        self.pass_duration.observe(took.as_secs_f64());
    }

    pub fn panicked(&self) {
        self.panics.inc();
    }

    pub fn evicted(&self, answer: &Answer) {
        let result = if matches!(answer, Answer::Refused(_)) { "refused" } else { "evicted" };
        self.evictions.get_or_create(&[("result", result)]).inc();
    }

    pub fn called(&self, call: &Call) {
        let outcome = match call.outcome {
            Outcome::Ok => "ok",
            Outcome::Throttled => "throttled",
            Outcome::Error => "error",
        };
        let labels = [("service", call.service), ("operation", call.operation), ("outcome", outcome)];
        self.aws_calls.get_or_create(&labels).inc();
        if call.outcome == Outcome::Error {
            return;
        }
        // The series starts at zero with a place's first answer, so that its first throttle shows as an increase.
        let labels = [("account", call.place.account.clone()), ("region", call.place.region.clone())];
        self.aws_throttles.get_or_create(&labels).inc_by(u64::from(call.outcome == Outcome::Throttled));
        if self.last_calls.lock().insert(labels, Instant::now()).is_none() {
            self.forget_unused_places();
        }
    }

    fn forget_unused_places(&self) {
        for (labels, _) in self.last_calls.lock().extract_if(|_, at| at.elapsed() > self.forget_place) {
            self.aws_throttles.remove(&labels);
        }
    }

    /// In the OpenMetrics text format.
    pub fn render(&self) -> Result<Scrape, fmt::Error> {
        self.forget_unused_places();
        let mut text = Scrape::default();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)?;
        Ok(text)
    }
}

impl fmt::Debug for Gauges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Gauges")
    }
}

impl Collector for Gauges {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        // A standby knows the groups too, and would double each sum and alert.
        let leads = self.fence.is_open();
        let (depth, groups) = if leads { (self.scheduler.depth(), self.cache.all()) } else { (0, Vec::new()) };
        for (name, help, value) in [
            ("paddock_leader", "1 on the replica that acts.", i64::from(leads)),
            ("paddock_queue_depth", "Passes that are due and have not started.", depth as i64),
        ] {
            encoder.encode_descriptor(name, help, None, MetricType::Gauge)?.encode_gauge(&value)?;
        }

        let mut condition = |name, help, pick: fn(&Summary) -> Option<&Verdict>| {
            let series = groups.iter().filter_map(|group| {
                pick(&group.summary).map(|verdict| (&**group, ("reason", &*verdict.reason), i64::from(verdict.holds)))
            });
            per_group(&mut encoder, name, help, series)
        };
        condition("paddock_nodegroup_ready", "The Ready condition.", |summary| summary.ready.as_ref())?;
        condition("paddock_nodegroup_synced", "The Synced condition.", |summary| summary.synced.as_ref())?;
        condition("paddock_nodegroup_stalled", "Present while a person must act.", |summary| {
            summary.stalled.as_ref().filter(|stalled| stalled.holds)
        })?;
        let sizes = groups.iter().flat_map(|group| {
            let bounds = ["min", "desired", "max"].into_iter().zip(group.summary.sizes);
            bounds.filter_map(move |(bound, size)| Some((&**group, ("bound", bound), size?)))
        });
        per_group(&mut encoder, "paddock_nodegroup_size", "Nodes, as EKS last described the group.", sizes)?;
        let drains = groups.iter().flat_map(|group| {
            let figures = ["nodes", "drained", "pods"].into_iter().zip(group.summary.drain.into_iter().flatten());
            figures.map(move |(figure, value)| (&**group, ("figure", figure), i64::from(value)))
        });
        per_group(&mut encoder, "paddock_nodegroup_drain", "The figures of status.drain, while there is one.", drains)?;
        let now = Timestamp::now();
        deletions(&mut encoder, &groups, now)?;
        upgrades(&mut encoder, &groups, now)
    }
}

fn deletions(encoder: &mut DescriptorEncoder, groups: &[Arc<Stored>], now: Timestamp) -> fmt::Result {
    let series = groups.iter().filter_map(|group| {
        let deletion = group.summary.deletion?;
        let state = match deletion.state {
            DeletionState::Held => "held",
            DeletionState::Deleting => "deleting",
            DeletionState::Failed => "failed",
        };
        Some((&**group, ("state", state), (now.as_second() - deletion.since).max(0)))
    });
    per_group(encoder, "paddock_nodegroup_deleting_seconds", "How long ago the object was deleted.", series)
}

/// What each group runs, and for how long it has been behind.
fn upgrades(encoder: &mut DescriptorEncoder, groups: &[Arc<Stored>], now: Timestamp) -> fmt::Result {
    let help = "The group's cluster, stage, version and release.";
    let mut family = encoder.encode_descriptor("paddock_nodegroup_info", help, None, MetricType::Gauge)?;
    for group in groups {
        let Some(info) = &group.summary.info else { continue };
        let labels: Vec<_> = names(group).into_iter().chain(info.labels()).collect();
        family.encode_family(&labels)?.encode_gauge(&1_i64)?;
    }

    let help = "How long the group has lacked its cluster's version or the newest release.";
    let mut family = encoder.encode_descriptor("paddock_nodegroup_behind_seconds", help, None, MetricType::Gauge)?;
    for group in groups {
        let seconds = match group.summary.lag {
            Lag::Unknown => continue,
            Lag::Current => 0,
            Lag::Behind(since) => (now.as_second() - since).max(0),
        };
        family.encode_family(&names(group))?.encode_gauge(&seconds)?;
    }
    Ok(())
}

fn names(group: &Stored) -> [(&'static str, &str); 2] {
    [("namespace", &group.key.namespace), ("name", &group.key.name)]
}

fn per_group<'a>(
    encoder: &mut DescriptorEncoder,
    name: &str,
    help: &str,
    series: impl Iterator<Item = (&'a Stored, (&'static str, &'a str), i64)>,
) -> fmt::Result {
    let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
    for (group, label, value) in series {
        let [namespace, name] = names(group);
        family.encode_family(&[namespace, name, label])?.encode_gauge(&value)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;
    use serde_json::json;
    use serde_json::value::to_raw_value;

    use super::*;
    use crate::kubernetes::json::Json;
    use crate::kubernetes::rest::Object;

    #[derive(Debug)]
    struct One(Arc<Stored>);

    impl Collector for One {
        fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
            upgrades(&mut encoder, std::slice::from_ref(&self.0), "2026-12-02T00:00:00Z".parse().unwrap())
        }
    }

    fn series(status: &str) -> Vec<String> {
        let object = json!({"metadata": {"namespace": "a", "name": "web"}, "status": status.value()});
        let stored = Object::from(Json::from(&*to_raw_value(&object).unwrap())).into();
        let (mut registry, mut text) = (Registry::default(), String::new());
        registry.register_collector(Box::new(One(Arc::new(stored))));
        prometheus_client::encoding::text::encode(&mut text, &registry).unwrap();
        text.lines().filter(|line| !line.starts_with('#')).map(Into::into).collect()
    }

    #[test]
    fn a_group_is_behind_for_a_time_current_or_has_no_series() {
        for (status, expected) in [
            ("upgrade: {behindSince: 2026-12-01T00:00:00Z}", Some(86_400)),
            ("upgrade: {behindSince: 2026-12-03T00:00:00Z}", Some(0)),
            ("upgrade: {clusterVersion: '1.33'}", Some(0)),
            ("upgrade: {behindSince: soon}", None),
            ("observedGeneration: 1", None),
        ] {
            let expected =
                expected.map(|it| format!(r#"paddock_nodegroup_behind_seconds{{namespace="a",name="web"}} {it}"#));
            assert_eq!(series(status), Vec::from_iter(expected), "{status}");
        }
    }

    #[test]
    fn info_has_each_label_and_no_value_that_could_break_a_scrape() {
        let status = r#"{identity: {clusterName: Prod_1}, stage: {name: "a,\"b"}, history: [{outcome: Failed}, {outcome: Initial}],
            atProvider: {version: '1.32', releaseVersion: 1.32.5-20261101},
            upgrade: {clusterVersion: '1.33', latestRelease: 1.32.5-20261201}}"#;
        let expected = concat!(
            r#"paddock_nodegroup_info{namespace="a",name="web",cluster="Prod_1",stage="",version="1.32","#,
            r#"cluster_version="1.33",release="1.32.5-20261101",latest_release="1.32.5-20261201",outcome="Failed"} 1"#,
        );
        assert_eq!(series(status)[0], expected);
    }
}
