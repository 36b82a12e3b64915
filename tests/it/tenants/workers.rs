//! One namespace cannot take every worker, or leave series behind.

use paddock_dev::costly::{hang_those_regions, hanging_region};

use super::{assert_served, two_tenants};
use crate::support::*;

#[test]
fn a_namespace_whose_regions_hang_leaves_workers_for_the_others() {
    // At the real pace, at which a call that hangs holds its worker for 20 seconds.
    let (w, other) = two_tenants(World::setup().flag("--time-scale", "1").flag("--concurrency", "8"));
    w.settled("workers", "");
    w.aws.inject(hang_those_regions());
    for index in 0..64 {
        let spec = json!({"forProvider": {"region": hanging_region(index)}});
        other.apply(&node_group(&format!("hanging-{index}"), spec)).unwrap();
    }
    let hanging = || w.aws.calls_where(|call| call.region != REGION).len();
    w.wait_until("the calls to hang", || hanging() >= 6);
    assert_served(&w, "workers", "meanwhile");
}

#[test]
fn a_region_has_a_series_only_while_it_answers_and_is_in_use() {
    let w = World::start();
    let has_series = |region: &str| w.controller().http_get("/metrics").unwrap().1.contains(region);
    w.aws.inject(Fault::hang_up().when(|call| call.region == "xx-silent-1"));
    w.settled("workers", "");
    for (region, reason) in [("xx-silent-1", "AwsError"), ("xx-empty-1", "WaitingForCluster")] {
        w.create(region, json!({"forProvider": {"region": region}}));
        w.wait_reason(region, reason);
    }
    assert!(!has_series("region=\"xx-silent-1\"") && has_series("region=\"xx-empty-1\""));
    w.delete("xx-empty-1");
    w.wait_until("the series to go", || !has_series("xx-empty-1"));
    assert!(has_series(REGION));
}
