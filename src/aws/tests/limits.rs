//! What each attempt passes on its way out: the rate limit, the fence and the timeout.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use paddock_dev::sim::{CLUSTER, Fault};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::{connect, from_yaml, id, simulator, usual};
use crate::aws::{Aws, Options, Outcome};
use crate::ports::cloud::{Access, Connector, ErrorKind, Urgency};

#[tokio::test(start_paused = true)]
async fn retries_count_against_the_rate_limit() {
    let (sim, cloud) = usual().await;
    sim.inject(Fault::throttle());
    let (start, workers) = (sim.now(), id("workers"));
    join_all((0..40).map(|_| cloud.group(&workers))).await;
    let calls = sim.calls();
    assert_eq!(calls.len(), 120);
    for (earlier, call) in calls.iter().enumerate() {
        let allowed = 10.0 + 10.0 * call.at.duration_since(start).as_secs_f64();
        assert!(earlier as f64 <= allowed, "{earlier} calls came before {call}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_busy_region_does_not_slow_another() {
    let sim = simulator();
    let aws = Aws::simulated(Options::default(), &sim);
    let busy = aws.connect(&Access::default(), Urgency::Poll).await.unwrap();
    let elsewhere = Access { region: Some("us-east-1".into()), ..Access::default() };
    let (start, workers) = (Instant::now(), id("workers"));
    let other = async {
        aws.connect(&elsewhere, Urgency::Poll).await.unwrap().group_names(CLUSTER).await.unwrap();
        start.elapsed()
    };
    let (_, waited) = tokio::join!(join_all((0..50).map(|_| busy.group(&workers))), other);
    assert_eq!(waited, Duration::ZERO);
    assert!(start.elapsed() >= Duration::from_secs(3));
}

#[tokio::test(start_paused = true)]
async fn a_write_that_waited_past_the_lease_is_not_sent() {
    let sim = simulator();
    let lease_ends = Instant::now() + Duration::from_millis(500);
    let options =
        Options { rate_limit: 1.0, fence: Arc::new(move || Instant::now() < lease_ends), ..Options::default() };
    let cloud = connect(options, &sim).await;
    cloud.group(&id("workers")).await.unwrap();
    assert!(Instant::now() < lease_ends);

    assert_eq!(cloud.delete_group(&id("workers")).await.unwrap_err().kind, ErrorKind::Retry);
    assert_eq!(cloud.delete_template("lt-1").await.unwrap_err().kind, ErrorKind::Retry);
    assert_eq!(cloud.untag_asg("asg", &from_yaml("[a]")).await.unwrap_err().kind, ErrorKind::Retry);
    assert!(sim.writes().is_empty());
    assert!(cloud.group(&id("workers")).await.unwrap().is_some());
}

#[tokio::test(start_paused = true)]
async fn a_hanging_call_is_given_up_after_one_timeout() {
    for (time_scale, seconds) in [(1, 20), (60, 5)] {
        let sim = simulator();
        let cloud = connect(Options { time_scale, ..Options::default() }, &sim).await;
        sim.inject(Fault::hang());
        let start = Instant::now();
        assert_eq!(cloud.group(&id("workers")).await.unwrap_err().kind, ErrorKind::Retry);
        assert_eq!((start.elapsed().as_secs(), sim.calls().len()), (seconds, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn the_observer_hears_of_each_attempt() {
    let (sim, heard) = (simulator(), Arc::new(Mutex::new(Vec::new())));
    let log = heard.clone();
    let observer = move |call: crate::aws::Call| log.lock().push((call.service, call.operation, call.outcome));
    let cloud = connect(Options { observer: Arc::new(observer), ..Options::default() }, &sim).await;
    sim.inject(Fault::throttle().times(1));
    sim.inject(Fault::unavailable().times(1));
    assert_eq!(cloud.group(&id("missing")).await, Ok(None));
    let describe = |outcome| ("eks", "DescribeNodegroup", outcome);
    let identify = ("sts", "GetCallerIdentity", Outcome::Ok);
    assert_eq!(
        *heard.lock(),
        [identify, describe(Outcome::Throttled), describe(Outcome::Error), describe(Outcome::Ok)]
    );
}
