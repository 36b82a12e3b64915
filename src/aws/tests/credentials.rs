//! Getting into an account, and staying in.

use std::time::Duration;

use aws_config::{BehaviorVersion, SdkConfig};
use futures::future::join_all;
use paddock_dev::sim::{Fault, REGION, Sim};
use tokio::time::sleep;

use super::{Simulated, id, simulator};
use crate::api::provider_config::AssumeRole;
use crate::aws::http::Http;
use crate::aws::{Aws, Options};
use crate::ports::cloud::{Access, Connector, ErrorKind, Result, Urgency};

const ROLE: &str = "arn:aws:iam::444455556666:role/paddock";

fn with_role() -> (Sim, Aws) {
    let sim = simulator();
    sim.allow_assume_role(ROLE, Some("shibboleth"));
    let aws = Aws::simulated(Options::default(), &sim);
    (sim, aws)
}

/// What a pass does. Gives the account that it reached.
async fn pass(aws: &Aws, external_id: &str) -> Result<String> {
    let role = AssumeRole { role_arn: ROLE.into(), external_id: Some(external_id.into()) };
    let cloud =
        aws.connect(&Access { region: None, assume_role: Some(role), ..Access::default() }, Urgency::Poll).await?;
    cloud.group(&id("workers")).await?;
    Ok(cloud.account_region().account.clone())
}

#[tokio::test(start_paused = true)]
async fn a_role_is_assumed_once_and_renewed_before_it_ends() {
    let (sim, aws) = with_role();
    for _ in 0..70 {
        for account in join_all((0..3).map(|_| pass(&aws, "shibboleth"))).await {
            assert_eq!(account.unwrap(), "444455556666");
        }
        sleep(Duration::from_secs(60)).await;
    }
    let counts = ["AssumeRole", "GetCallerIdentity", "DescribeNodegroup"].map(|operation| sim.count(operation));
    assert_eq!(counts, [2, 1, 210]);
}

#[tokio::test(start_paused = true)]
async fn a_session_that_ends_early_is_replaced_once() {
    let (sim, aws) = with_role();
    pass(&aws, "shibboleth").await.unwrap();
    sim.expire_sessions();
    assert!(join_all((0..5).map(|_| pass(&aws, "shibboleth"))).await.iter().all(Result::is_ok));
    assert_eq!(sim.count("AssumeRole"), 2);
}

#[tokio::test(start_paused = true)]
async fn a_failed_renewal_matters_only_once_the_session_has_ended() {
    let (sim, aws) = with_role();
    pass(&aws, "shibboleth").await.unwrap();
    sim.inject(Fault::unavailable().on("sts"));
    sleep(Duration::from_secs(57 * 60)).await;
    pass(&aws, "shibboleth").await.unwrap();
    assert!(sim.count("AssumeRole") > 1);

    sleep(Duration::from_secs(4 * 60)).await;
    assert_eq!(pass(&aws, "shibboleth").await.unwrap_err().operation, "AssumeRole");
    sim.clear_faults();
    sleep(Duration::from_secs(5)).await;
    pass(&aws, "shibboleth").await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_wrong_external_id_does_not_borrow_the_session_of_a_right_one() {
    let (sim, aws) = with_role();
    pass(&aws, "shibboleth").await.unwrap();
    for _ in 0..10 {
        let error = pass(&aws, "sibboleth").await.unwrap_err();
        assert!(error.kind == ErrorKind::Denied && error.message.contains("trust policy"), "{error}");
    }
    assert_eq!((sim.count("AssumeRole"), sim.count("DescribeNodegroup")), (2, 1));
}

#[tokio::test(start_paused = true)]
async fn only_a_plain_region_name_is_used() {
    let sim = simulator();
    let aws = Aws::simulated(Options::default(), &sim);
    let connect = async |region: &str| {
        let access = Access { region: Some(region.into()), ..Access::default() };
        aws.connect(&access, Urgency::Poll).await.err().map(|error| error.kind)
    };
    let long = format!("eu-{}-1", "x".repeat(60));
    for region in ["", "eu", "eu-1", "EU-NORTH-1", "eu-north-1a", "eu-north-1 ", "a.example/eu-north-1", "e--1", &long]
    {
        assert_eq!(connect(region).await, Some(ErrorKind::Rejected), "{region:?}");
    }
    assert!(sim.calls().is_empty());
    for region in ["eu-north-1", "us-gov-west-1", "cn-northwest-1", "eusc-de-east-1"] {
        assert_eq!(connect(region).await, None, "{region}");
    }
}

#[tokio::test(start_paused = true)]
async fn what_is_missing_is_named_with_the_way_out() {
    let http = Http::through(Simulated(simulator()));
    let config = SdkConfig::builder().behavior_version(BehaviorVersion::latest()).http_client(http.clone());
    let aws = Aws::new(Options::default(), config.build(), http);
    for (region, way_out) in [(None, "AWS_REGION"), (Some(REGION.into()), "Pod Identity")] {
        let error = aws.connect(&Access { region, ..Access::default() }, Urgency::Poll).await.err().unwrap();
        assert!(error.message.contains(way_out), "{error}");
    }
}
