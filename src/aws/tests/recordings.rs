//! Replies of real AWS, as boto3 recorded them, put back on the wire. They lie in the corpus beside the checkout.

use std::sync::Arc;

use paddock_dev::json::Lenient;
use paddock_dev::sim::Fault;
use serde_json::{Value, json};

use super::usual;
use crate::model::{ExternalId, State, TemplateRef};
use crate::ports::cloud::Cloud;

/// A cloud that answers the file's operation with it, and the recorded data. `None` without the corpus.
async fn replaying(file: &str) -> Option<(Arc<dyn Cloud>, Value)> {
    let text = std::fs::read_to_string(paddock_dev::corpus(&format!("recordings/{file}.json"))?).unwrap();
    let recording: Value = serde_json::from_str(&text).unwrap();
    let (status, data) = (recording["status_code"].as_u64().unwrap() as u16, &recording["data"]);
    let operation = file.rsplit(['-', '_']).nth(1).unwrap();
    let fault = match status {
        200 => Fault::reply(on_the_wire(data, operation.contains("LaunchTemplate"))),
        _ => Fault::error(status, data["Error"]["Code"].text(), data["Error"]["Message"].text()),
    };
    let (sim, cloud) = usual().await;
    sim.inject(fault.on(operation));
    Some((cloud, data.clone()))
}

/// Undoes boto3's parsing: its times, and its names for EC2's elements.
fn on_the_wire(data: &Value, is_ec2: bool) -> Value {
    let name = |key: &str| match key {
        "LaunchTemplateVersions" => "launchTemplateVersionSet".into(),
        "SecurityGroupIds" => "securityGroupIdSet".into(),
        _ if is_ec2 => key[..1].to_lowercase() + &key[1..],
        _ => key.to_owned(),
    };
    match data {
        Value::Object(_) if data["__class__"] == "datetime" => {
            let [year, month, day, hour, minute, second, micros] =
                ["year", "month", "day", "hour", "minute", "second", "microsecond"]
                    .map(|part| &data[part])
                    .map(|it| it.as_i64().unwrap());
            let text = format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{micros:06}Z");
            let seconds = text.parse::<jiff::Timestamp>().unwrap().as_millisecond() as f64 / 1e3;
            if is_ec2 { text.into() } else { seconds.into() }
        }
        Value::Object(members) => {
            let members = members.iter().filter(|(key, _)| *key != "ResponseMetadata");
            members.map(|(key, member)| (name(key), on_the_wire(member, is_ec2))).collect()
        }
        Value::Array(items) => items.iter().map(|item| on_the_wire(item, is_ec2)).collect(),
        other => other.clone(),
    }
}

fn example() -> ExternalId {
    ExternalId::new("example", "deleted-example").unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_group_is_read_through_its_deletion() {
    for (number, state) in [(1, State::Active), (2, State::Active), (3, State::Deleting)] {
        let Some((cloud, data)) = replaying(&format!("eks_nodegroup_delete-DescribeNodegroup_{number}")).await else {
            return;
        };
        let (group, recorded) = (cloud.group(&example()).await.unwrap().unwrap(), &data["nodegroup"]);
        assert_eq!((group.state(), group.arn.as_str()), (state, recorded["nodegroupArn"].text()));
        assert_eq!(group.auto_scaling_groups, [recorded["resources"]["autoScalingGroups"][0]["name"].text()]);
        assert_eq!(group.created_at.unwrap().strftime("%F").to_string(), "2021-06-09");
        let same = [
            "version",
            "releaseVersion",
            "capacityType",
            "scalingConfig",
            "instanceTypes",
            "amiType",
            "diskSize",
            "tags",
        ];
        let mut expected: Value = same.into_iter().map(|key| (key, recorded[key].clone())).collect();
        (expected["subnetIds"], expected["nodeRoleArn"]) = (recorded["subnets"].clone(), recorded["nodeRole"].clone());
        assert_eq!(group.config, serde_json::from_value(expected).unwrap());
    }
    let Some((cloud, _)) = replaying("eks_nodegroup_delete-DeleteNodegroup_1").await else { return };
    cloud.delete_group(&example()).await.unwrap();
    let Some((cloud, _)) = replaying("eks_delete_with_both-DescribeNodegroup_1").await else { return };
    assert_eq!(cloud.group(&super::id("workers")).await.unwrap(), None);
}

#[tokio::test(start_paused = true)]
async fn a_cluster_from_before_service_cidrs_is_read() {
    let Some((cloud, data)) = replaying("eks_delete_with_both-DescribeCluster_1").await else { return };
    let (cluster, recorded) = (cloud.cluster("test_f2").await.unwrap().unwrap(), &data["cluster"]);
    let network = &recorded["resourcesVpcConfig"];
    assert_eq!(
        json!([
            cluster.status,
            cluster.version,
            cluster.endpoint,
            cluster.vpc_id,
            cluster.security_group_id,
            cluster.service_cidr
        ]),
        json!(["DELETING", "1.15", recorded["endpoint"], network["vpcId"], network["clusterSecurityGroupId"], null]),
    );
}

#[tokio::test(start_paused = true)]
async fn a_template_version_is_read_and_a_missing_template_is_none() {
    let latest = TemplateRef { id: None, name: Some("test".into()), version: Some("$Latest".into()) };
    let Some((cloud, data)) = replaying("launch_template_query-DescribeLaunchTemplateVersions_1").await else { return };
    let (version, recorded) =
        (cloud.template_version(&latest).await.unwrap().unwrap(), &data["LaunchTemplateVersions"][0]);
    let content = &recorded["LaunchTemplateData"];
    assert_eq!(
        json!([
            version.template_id,
            version.number,
            version.image_id,
            version.instance_type,
            version.security_group_ids
        ]),
        json!([recorded["LaunchTemplateId"], 4, content["ImageId"], "t1.micro", content["SecurityGroupIds"]]),
    );
    let Some((cloud, _)) = replaying("launch_template_id_not_found-DescribeLaunchTemplateVersions_1").await else {
        return;
    };
    assert_eq!(cloud.template_version(&latest).await.unwrap(), None);
}
