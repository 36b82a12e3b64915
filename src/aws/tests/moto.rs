//! The EC2 and SSM clients are written by hand, so they are checked against services that others wrote, signatures included.

use std::sync::Arc;

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::provider::SharedCredentialsProvider;
use paddock_dev::harness::Moto;
use paddock_dev::sim::REGION;
use serde_json::json;

use super::{from_yaml, keys, token};
use crate::aws::http::Http;
use crate::aws::{Aws, Options};
use crate::model::ami::{Accelerator, Architecture};
use crate::model::{Tags, TemplateContent};
use crate::ports::cloud::{Access, Cloud, Connector, ErrorKind, Urgency};

async fn connect(moto: &Moto, key: &str, secret: &str) -> Arc<dyn Cloud> {
    let http = Http::default();
    let config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .http_client(http.clone())
        .endpoint_url(&moto.url)
        .credentials_provider(SharedCredentialsProvider::new(keys(key, secret)))
        .region(Region::new(REGION));
    let aws = Aws::new(Options { rate_limit: 1000.0, ..Options::default() }, config.build(), http);
    aws.connect(&Access::default(), Urgency::Change).await.unwrap()
}

#[test]
fn every_ec2_call_works_against_moto() {
    let moto = Moto::start().unwrap();
    let (vpc, [private, _]) = moto.add_network(["private", "public"]);
    moto.add_network(["private"]);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let cloud = runtime.block_on(connect(&moto, "dummy", "dummy"));

    assert_eq!(runtime.block_on(cloud.subnets(&vpc, &from_yaml("{tier: private}"))).unwrap(), [private]);
    runtime.block_on(classifies_instance_types(&*cloud));
    let id = runtime.block_on(creates_a_template(&*cloud));
    let stored = moto.query("ec2", &format!("Action=DescribeLaunchTemplateVersions&LaunchTemplateId={id}"));
    let expected =
        ["<httpTokens>required<", "<volumeSize>50<", "<encrypted>true<", ">IyEvYmluL3NoCn5+Pz8/<", ">a b+c<"];
    for element in expected {
        assert!(stored.contains(element), "{element} is not in {stored}");
    }
    runtime.block_on(versions_and_deletes_it(&*cloud, &id));

    let (key, secret) = moto.demand_signatures();
    runtime.block_on(async {
        assert_eq!(connect(&moto, &key, &secret).await.subnets(&vpc, &Tags::new()).await.unwrap().len(), 2);
        assert_eq!(cloud.template(&from_yaml("{name: nodes}")).await.unwrap_err().kind, ErrorKind::Denied);
    });
}

#[test]
fn parameters_are_read_from_moto() {
    let moto = Moto::start().unwrap();
    moto.put_parameter("/size", "String", "grön \"large\"");
    moto.put_parameter("/subnets", "StringList", "a,b");
    moto.put_parameter("/secret", "SecureString", "hunter2");
    let (key, secret) = moto.demand_signatures();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let cloud = connect(&moto, &key, &secret).await;
        let table =
            [("/size", Some("grön \"large\""), false), ("/subnets", Some("a,b"), true), ("/secret", None, false)];
        for (name, value, is_list) in table {
            let found = cloud.ssm_parameter(name).await.unwrap().unwrap();
            assert_eq!((found.value.as_deref(), found.is_list), (value, is_list));
            assert!(jiff::Timestamp::now().duration_since(found.modified_at.unwrap()).as_hours().abs() < 24);
        }
        assert_eq!(cloud.ssm_parameter("/other").await, Ok(None));
    });
}

async fn classifies_instance_types(cloud: &dyn Cloud) {
    let names = ["t3.small", "m7g.large", "g5.xlarge", "inf1.xlarge", "x99.tiny"].map(String::from);
    let known = cloud.instance_types(&names).await.unwrap();
    assert_eq!(
        known
            .iter()
            .map(|(name, it)| (name.as_str(), it.hardware.architecture, it.hardware.accelerator))
            .collect::<Vec<_>>(),
        [
            ("g5.xlarge", Architecture::X86_64, Some(Accelerator::Nvidia)),
            ("inf1.xlarge", Architecture::X86_64, Some(Accelerator::Neuron)),
            ("m7g.large", Architecture::Arm64, None),
            ("t3.small", Architecture::X86_64, None),
        ]
    );
}

async fn creates_a_template(cloud: &dyn Cloud) -> String {
    let data = json!({
        "MetadataOptions": {"HttpTokens": "required", "HttpPutResponseHopLimit": 2},
        "BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 50, "Encrypted": true}}],
        "SecurityGroupIds": ["sg-1", "sg-2"],
        "UserData": "IyEvYmluL3NoCn5+Pz8/",
        "TagSpecifications": [{"ResourceType": "instance", "Tags": [{"Key": "Name", "Value": "a b+c"}]}],
    });
    let (content, tags) =
        (TemplateContent { data, hash: "first".into(), ..Default::default() }, from_yaml("{owner: 'a/b & c'}"));
    assert_eq!(cloud.template(&from_yaml("{name: nodes}")).await, Ok(None));
    cloud.create_template("nodes", &content, &tags, &token('a')).await.unwrap();
    let again = cloud.create_template("nodes", &content, &tags, &token('b')).await;
    assert_eq!(again.unwrap_err().kind, ErrorKind::AlreadyExists);

    let template = cloud.template(&from_yaml("{name: nodes}")).await.unwrap().unwrap();
    assert_eq!((template.tags, template.default_version), (tags, 1));
    assert_eq!(template.versions[0].description.as_deref(), Some("first"));
    assert_eq!(template.versions[0].security_group_ids, ["sg-1", "sg-2"]);
    template.id
}

async fn versions_and_deletes_it(cloud: &dyn Cloud, id: &str) {
    let data = json!({"ImageId": "ami-0123", "NetworkInterfaces": [{"DeviceIndex": 0, "Groups": ["sg-3"]}]});
    cloud
        .create_template_version(
            id,
            &TemplateContent { data, hash: "second".into(), ..Default::default() },
            &token('c'),
        )
        .await
        .unwrap();
    let version = async |reference: &str| cloud.template_version(&from_yaml(reference)).await.unwrap().unwrap();
    let latest = version("{name: nodes, version: $Latest}").await;
    assert_eq!((latest.number, latest.image_id.as_deref()), (2, Some("ami-0123")));
    assert_eq!(latest.security_group_ids, ["sg-3"]);
    assert_eq!(version(&format!("{{id: {id}}}")).await.number, 1);

    cloud.set_default_template_version(id, 2).await.unwrap();
    assert_eq!(cloud.template(&from_yaml("{name: nodes}")).await.unwrap().unwrap().default_version, 2);
    cloud.delete_template_versions(id, &[1]).await.unwrap();
    assert_eq!(cloud.template(&from_yaml("{name: nodes}")).await.unwrap().unwrap().versions, [latest]);
    cloud.delete_template(id).await.unwrap();
    assert_eq!(cloud.template(&from_yaml("{name: nodes}")).await, Ok(None));
}
