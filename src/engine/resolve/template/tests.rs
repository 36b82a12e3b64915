use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value as Json, json};

use super::{Surroundings, content};
use crate::model::TemplateContent;
use crate::model::ami::Family;

const WINDOWS: Family = Family::Windows { year: 2022, full: false };

fn built(data: Json) -> TemplateContent {
    let family = data["imageId"].is_null().then_some(Family::Al2023);
    let surroundings =
        Surroundings { cluster_group: Some("sg-cluster"), family, instance_types: &["p5.48xlarge".into()] };
    content(&serde_json::from_value(data).unwrap(), surroundings).unwrap()
}

fn wrapped(text: &str, family: impl Into<Option<Family>>) -> Result<String, String> {
    let data = serde_json::from_value(json!({"userData": text})).unwrap();
    let content = content(&data, Surroundings { family: family.into(), ..Surroundings::default() })
        .map_err(|problem| problem.message)?;
    Ok(String::from_utf8(STANDARD.decode(content.data["UserData"].as_str().unwrap()).unwrap()).unwrap())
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
    assert_eq!(
        [built(everything).hash, built(custom).hash],
        ["paddock:v1:efdeaf1b97a05436449ec01959367f2d", "paddock:v1:2a2771c57ba7f77e89e82a160e9e662d"]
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
fn amazon_linux_gets_a_mime_part_of_the_right_type() {
    let node_config = "---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n";
    let writes_node_config = format!("#!/bin/sh\ncat > a <<END\n{node_config}END\n");
    for (text, content_type, body) in [
        ("#!/bin/sh\nls\n", "text/x-shellscript; charset=\"us-ascii\"", "#!/bin/sh\nls\n"),
        ("\u{feff}\n#!/bin/sh\necho é", "text/x-shellscript; charset=\"utf-8\"", "#!/bin/sh\necho é"),
        ("ls", "text/x-shellscript; charset=\"us-ascii\"", "#!/bin/bash\nls"),
        ("#cloud-config\npackages: [jq]", "text/cloud-config; charset=\"us-ascii\"", "#cloud-config\npackages: [jq]"),
        (node_config, "application/node.eks.aws", node_config),
        (&writes_node_config, "text/x-shellscript; charset=\"us-ascii\"", &writes_node_config),
    ] {
        let mime = wrapped(text, Family::Al2023).unwrap();
        let boundary = mime.split('"').nth(1).unwrap();
        let head = format!("MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"{boundary}\"\n");
        assert_eq!(mime, format!("{head}\n--{boundary}\nContent-Type: {content_type}\n\n{body}\n--{boundary}--\n"));
    }
}

#[test]
fn what_needs_no_wrapping_stays_as_it_is() {
    for (text, family) in [
        ("MIME-Version: 1.0\r\ncontent-type: Multipart/Mixed;\r\n boundary=b\r\n\r\n--b--", Family::Al2),
        ("Content-Type: multipart/mixed; boundary=b\nMIME-Version: 1.0\n\n--b--", Family::Al2023),
        ("# kubelet\n[settings.kubernetes]\nmax-pods = 58\n", Family::Bottlerocket),
        ("<PowerShell>\nGet-Date\n</PowerShell>", WINDOWS),
    ] {
        assert_eq!(wrapped(text, family).unwrap(), text);
    }
    assert_eq!(wrapped("ls", None).unwrap(), "ls");
    assert_eq!(wrapped("Get-Date", WINDOWS).unwrap(), "<powershell>\nGet-Date\n</powershell>\n");
}

#[test]
fn user_data_for_another_family_is_refused() {
    for (text, family) in [
        ("#!/bin/bash\nls", Family::Bottlerocket),
        ("#!/bin/bash\nls", WINDOWS),
        ("[settings.kubernetes]\nmax-pods = 58", Family::Al2023),
        ("<powershell>ls</powershell>", Family::Al2023),
        ("apiVersion: node.eks.aws/v1alpha1", Family::Al2),
    ] {
        assert!(wrapped(text, family).unwrap_err().contains(&family.to_string()), "{text}");
    }
}

#[test]
fn the_size_limit_counts_bytes_and_the_wrapping() {
    let largest = "é".repeat(8192);
    assert!(wrapped(&largest, Family::Bottlerocket).is_ok());
    assert!(wrapped(&format!("{largest}a"), Family::Bottlerocket).unwrap_err().contains("16385"));
    assert!(wrapped(&largest, Family::Al2023).is_err());
}
