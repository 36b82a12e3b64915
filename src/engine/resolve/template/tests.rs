use paddock_dev::json::Doc;
use serde_json::{Value as Json, json};

use super::content::Built;
use super::{Surroundings, as_data, content};
use crate::model::ami::Family;
use crate::model::checks::Problem;
use crate::model::template_data::{settings, tags_of};
use crate::model::{StoredData, TemplateContent, TemplateVersion};

fn built(data: Json) -> TemplateContent {
    let family = data["imageId"].is_null().then_some(Family::Al2023);
    let surroundings = Surroundings {
        cluster_group: Some("sg-cluster"),
        family,
        joining: None,
        instance_types: &["p5.48xlarge".into()],
    };
    content(&serde_json::from_value(data).unwrap(), surroundings).unwrap().content
}

/// Each fault and warning, by the field that it names.
fn findings(data: &str, family: &str) -> String {
    let surroundings = Surroundings { family: Family::parse(family), ..Surroundings::default() };
    let field =
        |mark: &str, problem: &Problem| format!("{mark}{}", problem.path.trim_start_matches("launchTemplate.data."));
    match content(&serde_json::from_value(data.value()).unwrap(), surroundings) {
        Ok(Built { findings, .. }) => findings
            .faults
            .iter()
            .map(|it| field("!", it))
            .chain(findings.warnings.iter().map(|it| field("?", it)))
            .collect(),
        Err(problem) => field("!", &problem),
    }
}

/// If this fails, upgrading Paddock would roll every group that has a template of its own. Never update the hashes.
#[test]
fn the_hash_of_a_meaning_never_changes() {
    let everything = json!({
        "metadataOptions": {"httpTokens": "required", "httpPutResponseHopLimit": 2, "httpEndpoint": "enabled", "httpProtocolIpv6": "disabled", "instanceMetadataTags": "enabled"},
        "blockDeviceMappings": [
            {"deviceName": "/dev/xvdb", "ebs": {"snapshotId": "snap-1", "iops": 4000, "throughput": 200, "kmsKeyId": "alias/a"}},
            {"deviceName": "/dev/xvda", "ebs": {"volumeSize": 80, "volumeType": "gp3", "encrypted": true, "deleteOnTermination": false}},
        ],
        "securityGroupIds": ["sg-2", "sg-1"],
        "keyName": "ops",
        "userData": "#!/bin/bash\necho é\n",
        "monitoring": {"enabled": true},
        "placement": {"groupName": "a", "groupId": "pg-1", "partitionNumber": 1, "tenancy": "dedicated"},
        "capacityReservationSpecification": {"capacityReservationPreference": "open", "capacityReservationTarget": {"capacityReservationId": "cr-1", "capacityReservationResourceGroupArn": "arn"}},
        "instanceMarketOptions": {"marketType": "capacity-block"},
        "networkInterfaces": [
            {"networkCardIndex": 1, "deviceIndex": 1, "interfaceType": "efa-only", "groups": ["sg-3"]},
            {"associatePublicIpAddress": false, "deleteOnTermination": true, "description": "primary"},
        ],
        "tags": {"b": "", "a": "1"},
    });
    let custom = json!({"imageId": "ami-1", "securityGroupIds": ["sg-1"], "userData": "x"});
    let [everything, custom] = [everything, custom].map(built);
    assert_eq!(
        [everything.first_hash, custom.first_hash],
        ["paddock:v1:efdeaf1b97a05436449ec01959367f2d", "paddock:v1:2a2771c57ba7f77e89e82a160e9e662d"]
    );
    let parts = built(json!({"userDataParts": ["a", "b"], "diskSize": 9}));
    assert_eq!(
        [everything.hash, custom.hash, parts.hash],
        [
            "paddock:v2:fff7498127a969b1b38ca6b6bf0c4c61",
            "paddock:v2:4db79a139ac97d3ff9b31e50fa93663d",
            "paddock:v2:37253ed125f7d97a24dc1f92fac8488c"
        ]
    );
}

#[test]
fn two_spellings_of_one_meaning_are_one_content() {
    let disk = |name: &str, size: Json| json!({"deviceName": name, "ebs": {"volumeSize": size}});
    let one = json!({"blockDeviceMappings": [disk("a", json!(1)), disk("b", json!(2))], "securityGroupIds": ["sg-1", "sg-2"], "userData": "x"});
    let other = json!({
        "blockDeviceMappings": [disk("b", json!("2")), disk("a", json!(1))],
        "securityGroupIds": ["sg-2", "sg-cluster", "sg-1", "sg-2"],
        "userDataTemplate": "x",
        "includeClusterSecurityGroup": true,
        "metadataOptions": {},
        "networkInterfaces": [],
        "tags": {},
    });
    assert_eq!(built(one), built(other));
}

#[test]
fn the_pods_disk_is_that_of_the_family() {
    for (family, device) in
        [("AL2", "xvda"), ("AL2023", "xvda"), ("Bottlerocket", "xvdb"), ("WindowsServer2022Core", "sda1")]
    {
        let data = serde_json::from_value("{diskSize: '200', diskEncrypted: true}".value()).unwrap();
        let built = content(&data, Surroundings { family: Family::parse(family), ..Surroundings::default() }).unwrap();
        let disk = json!({"DeviceName": format!("/dev/{device}"), "Ebs": {"Encrypted": true, "VolumeSize": 200}});
        assert_eq!(built.content.data, json!({"BlockDeviceMappings": [disk]}));
    }
}

#[test]
fn equal_interfaces_stay_several_and_tags_reach_every_resource() {
    let content = built(json!({"networkInterfaces": vec![json!({"interfaceType": "efa"}); 4], "tags": {"a": "b"}}));
    assert_eq!(content.data["NetworkInterfaces"].as_array().unwrap().len(), 4);
    for resource in ["instance", "volume", "network-interface"] {
        assert_eq!(tags_of(&content.data, resource), content.tags);
    }
}

#[test]
fn what_would_not_launch_is_a_fault_and_what_may_not_be_meant_is_a_warning() {
    let tags = |count: usize| format!("tags: {{{}}}", Vec::from_iter((0..count).map(|n| format!("k{n}: v"))).join(","));
    let on_root = "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 200}}]";
    let table = [
        ("networkInterfaces: [{interfaceType: efa}, {interfaceType: efa}]", "AL2023", "!networkInterfaces"),
        (
            "networkInterfaces: [{}, {deviceIndex: 1}, {deviceIndex: '1', description: b}]",
            "AL2023",
            "!networkInterfaces",
        ),
        ("networkInterfaces: [{}, {deviceIndex: 1, networkCardIndex: 1}, {deviceIndex: 1}]", "AL2023", ""),
        ("networkInterfaces: [{deviceIndex: 1}]", "AL2023", "!networkInterfaces"),
        ("networkInterfaces: [{interfaceType: efa-only}]", "AL2023", "!networkInterfaces"),
        ("networkInterfaces: [{associatePublicIpAddress: true}, {deviceIndex: 1}]", "AL2023", "!networkInterfaces"),
        ("metadataOptions: {instanceMetadataTags: enabled}", "AL2023", "!metadataOptions.instanceMetadataTags"),
        ("metadataOptions: {instanceMetadataTags: disabled}", "AL2023", ""),
        (&tags(45), "AL2023", ""),
        (&tags(46), "AL2023", "!tags"),
        (on_root, "AL2023", ""),
        (on_root, "Bottlerocket", "?blockDeviceMappings"),
        (on_root, "WindowsServer2022Core", "?blockDeviceMappings"),
        (&format!("{{diskSize: 100, {on_root}}}"), "Bottlerocket", ""),
        (&format!("{{diskSize: 100, {on_root}}}"), "AL2023", "!diskSize"),
        ("{diskSize: 100, imageId: ami-1}", "", "!diskSize"),
    ];
    for (data, family, expected) in table {
        assert_eq!(findings(data, family), expected, "{data} on {family}");
    }
}

#[test]
fn a_version_is_written_as_data_that_means_the_same_or_not_at_all() {
    let tagged = "TagSpecifications: [{ResourceType: instance, Tags: [{Key: a, Value: ''}, {Key: Name, Value: web}]}]";
    let table = [
        ("{Monitoring: {Enabled: 'true'}, SecurityGroupIds: [sg-2, sg-1], KeyName: '123', UserData: ''}", Ok(())),
        (
            "BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {VolumeSize: '80'}}, {DeviceName: b, NoDevice: ''}]",
            Ok(()),
        ),
        ("NetworkInterfaces: [{DeviceIndex: '0', NetworkCardIndex: '0', Groups: [sg-1]}]", Ok(())),
        (tagged, Ok(())),
        ("{ImageId: ami-1, UserData: IyEvYmluL3NoDQpscw==}", Ok(())),
        // Paddock would wrap that script.
        ("{UserData: IyEvYmluL3NoDQpscw==}", Err("userData")),
        ("{ImageId: ami-1, UserData: H4sIAAAAAAAA/w==}", Err("userData")),
        ("{KeyName: a, InstanceRequirements: {VCpuCount: {Min: '2'}}}", Err("instanceRequirements.vCpuCount.min")),
        ("{KeyName: a, SecurityGroups: [named]}", Err("securityGroups")),
        ("{KeyName: a, Invented: {Since: 'true'}}", Err("invented.since")),
    ];
    for (stored, expected) in table {
        let version = TemplateVersion { data: StoredData::new(&stored.value()), ..TemplateVersion::default() };
        let again = as_data(&version, Some("AL2023_x86_64_STANDARD")).map(|data| {
            let family = data.image_id.is_none().then_some(Family::Al2023);
            settings(&content(&data, Surroundings { family, ..Surroundings::default() }).unwrap().content.data)
        });
        assert_eq!(again, expected.map(|()| settings(&stored.value())).map_err(String::from), "{stored}");
    }
}
