//! `launchTemplate.data` and the hand-written EC2 client, held against EC2's API model as botocore ships it.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use paddock_dev::harness::python_with;
use serde_json::{Value, json};

use crate::api::launch_template::TemplateData;
use crate::aws::ec2::query::location;
use crate::aws::ec2::xml::member_name;
use crate::engine::resolve::as_data;
use crate::model::template_data::{field_name, settings};
use crate::model::{StoredData, TemplateVersion};

const BOTOCORE: &str = "botocore==1.45.9";

const FORBIDDEN: &str = "EKS forbids it in a launch template";
const ONE_INSTANCE: &str = "it can serve one instance only";

/// What `launchTemplate.data` does not offer, and why.
const LEFT_OUT: &[(&str, &str)] = &[
    ("IamInstanceProfile", FORBIDDEN),
    ("HibernationOptions", FORBIDDEN),
    ("InstanceInitiatedShutdownBehavior", FORBIDDEN),
    ("InstanceMarketOptions.SpotOptions", FORBIDDEN),
    ("NetworkInterfaces.SubnetId", FORBIDDEN),
    ("InstanceRequirements", "EKS gives the Auto Scaling group a list of types; instanceTypeSelector makes one"),
    ("SecurityGroups", "names serve only in a default VPC; securityGroupIds takes their IDs"),
    ("Operator", "it is for AWS's own services"),
    ("ElasticGpuSpecifications", "AWS has ended Elastic Graphics"),
    ("ElasticInferenceAccelerators", "AWS has ended Elastic Inference"),
    ("NetworkInterfaces.NetworkInterfaceId", ONE_INSTANCE),
    ("NetworkInterfaces.PrivateIpAddress", ONE_INSTANCE),
    ("NetworkInterfaces.PrivateIpAddresses", ONE_INSTANCE),
    ("NetworkInterfaces.Ipv6Addresses", ONE_INSTANCE),
    ("NetworkInterfaces.Ipv4Prefixes", ONE_INSTANCE),
    ("NetworkInterfaces.Ipv6Prefixes", ONE_INSTANCE),
    ("SecondaryInterfaces.PrivateIpAddresses", ONE_INSTANCE),
    ("SecondaryInterfaces.Ipv6Addresses", ONE_INSTANCE),
];

fn shapes() -> Value {
    const DUMP: &str = "import botocore.loaders, json
print(json.dumps(botocore.loaders.Loader().load_service_model('ec2', 'service-2')['shapes']))";
    let python = python_with(&[BOTOCORE]).unwrap().join("python");
    serde_json::from_slice(&Command::new(python).args(["-I", "-c", DUMP]).env_clear().output().unwrap().stdout).unwrap()
}

/// Each member below the shape `name`, by its path, with its entry in the model.
fn members<'a>(shapes: &'a Value, name: &str, path: &str, all: &mut BTreeMap<String, &'a Value>) {
    let shape = &shapes[name];
    if let Some(item) = shape["member"]["shape"].as_str() {
        return members(shapes, item, path, all);
    }
    for (member, entry) in shape["members"].as_object().into_iter().flatten() {
        let (path, name) = (format!("{path}.{member}"), entry["shape"].as_str().unwrap());
        all.insert(path[1..].into(), entry);
        members(shapes, name, &path, all);
    }
}

/// A value for every member below the shape `name` that is not left out. A reply has text for each.
fn sample(shapes: &Value, name: &str, path: &str) -> Value {
    let shape = &shapes[name];
    match shape["type"].as_str().unwrap() {
        "list" => json!([sample(shapes, shape["member"]["shape"].as_str().unwrap(), path)]),
        "structure" => {
            let member = |(member, entry): (&String, &Value)| {
                let path = format!("{path}.{member}");
                let is_offered = LEFT_OUT.iter().all(|(left, _)| *left != &path[1..]);
                is_offered.then(|| (member.clone(), sample(shapes, entry["shape"].as_str().unwrap(), &path)))
            };
            Value::Object(shape["members"].as_object().unwrap().iter().filter_map(member).collect())
        }
        "boolean" => "true".into(),
        "integer" | "long" => "7".into(),
        _ if path == ".UserData" => "bHM=".into(),
        _ => shape["enum"].get(0).cloned().unwrap_or("text".into()),
    }
}

#[test]
fn each_member_is_offered_or_left_out_for_a_reason_and_is_sent_and_read_by_ec2s_names() {
    let shapes = shapes();
    let [request, reply] = ["RequestLaunchTemplateData", "ResponseLaunchTemplateData"].map(|name| {
        let mut all = BTreeMap::new();
        members(&shapes, name, "", &mut all);
        all
    });
    let schema = json!(
        schemars::generate::SchemaSettings::default()
            .with(|it| it.inline_subschemas = true)
            .into_generator()
            .into_root_schema_for::<TemplateData>()
    );
    let is_offered = |path: &str| {
        let field = |block: &'_ Value, member: &str| {
            block.get("items").unwrap_or(block)["properties"][field_name(member)].clone()
        };
        // A spec has a map for a list of tags.
        !path
            .trim_end_matches(".Key")
            .trim_end_matches(".Value")
            .split('.')
            .fold(schema.clone(), |block, it| field(&block, it))
            .is_null()
    };
    let is_outermost = |path: &&String| path.rsplit_once('.').is_none_or(|(block, _)| is_offered(block));
    let missing: BTreeSet<&str> =
        request.keys().filter(|path| !is_offered(path)).filter(is_outermost).map(String::as_str).collect();
    assert_eq!(missing, LEFT_OUT.iter().map(|(path, _)| *path).collect());

    let mut misnamed = Vec::new();
    for (path, entry) in request.iter().filter(|(path, _)| is_offered(path)) {
        let member = path.rsplit('.').next().unwrap();
        let sent_as = entry["queryName"].as_str().or(entry["locationName"].as_str()).unwrap_or(member);
        let read_as = reply.get(path).and_then(|entry| entry["locationName"].as_str());
        if field_name(location(member)) != field_name(sent_as) || read_as.map(member_name).as_deref() != Some(member) {
            misnamed.push(format!("{path} is sent as {sent_as} and read as {read_as:?}"));
        }
    }
    assert_eq!(misnamed, [""; 0]);

    // A version with all of them comes back whole from `data`. EC2 takes security groups in one place only.
    for other_place in ["SecurityGroupIds", "NetworkInterfaces"] {
        let mut all = sample(&shapes, "RequestLaunchTemplateData", "");
        all.as_object_mut().unwrap().remove(other_place);
        assert!(settings(&all).len() > 60);
        let version = TemplateVersion { data: StoredData::new(&all), ..TemplateVersion::default() };
        assert_eq!(as_data(&version, None).err(), None);
    }
}
