//! Parameter Store, with the parameters in which AWS recommends a release.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    Sim,
    error::{Error, Result},
    region::{Region, epoch_seconds},
};
use crate::json::Lenient;

pub(super) struct Parameter {
    kind: String,
    value: String,
    modified: Timestamp,
}

/// What is recommended until a test says otherwise was published on 4 July 2025.
const FIRST_PUBLISHED: Timestamp = Timestamp::constant(1_751_587_200, 0);
const FIRST_BOTTLEROCKET: &str = "1.42.0-5ed15786";

/// Each Linux AMI type, and the part of its release parameter's name that follows the version.
pub(super) const LINUX_AMI_TYPES: [(&str, &str); 16] = [
    ("AL2_x86_64", "/amazon-linux-2"),
    ("AL2_x86_64_GPU", "/amazon-linux-2-gpu"),
    ("AL2_ARM_64", "/amazon-linux-2-arm64"),
    ("AL2023_x86_64_STANDARD", "/amazon-linux-2023/x86_64/standard"),
    ("AL2023_x86_64_NVIDIA", "/amazon-linux-2023/x86_64/nvidia"),
    ("AL2023_x86_64_NEURON", "/amazon-linux-2023/x86_64/neuron"),
    ("AL2023_ARM_64_STANDARD", "/amazon-linux-2023/arm64/standard"),
    ("AL2023_ARM_64_NVIDIA", "/amazon-linux-2023/arm64/nvidia"),
    ("BOTTLEROCKET_x86_64", "/x86_64"),
    ("BOTTLEROCKET_x86_64_FIPS", "-fips/x86_64"),
    ("BOTTLEROCKET_x86_64_NVIDIA", "-nvidia/x86_64"),
    ("BOTTLEROCKET_x86_64_NVIDIA_FIPS", "-nvidia-fips/x86_64"),
    ("BOTTLEROCKET_ARM_64", "/arm64"),
    ("BOTTLEROCKET_ARM_64_FIPS", "-fips/arm64"),
    ("BOTTLEROCKET_ARM_64_NVIDIA", "-nvidia/arm64"),
    ("BOTTLEROCKET_ARM_64_NVIDIA_FIPS", "-nvidia-fips/arm64"),
];

pub(super) const WINDOWS_AMI_TYPES: [(&str, &str); 6] = [
    ("WINDOWS_CORE_2019_x86_64", "2019-English-Core"),
    ("WINDOWS_FULL_2019_x86_64", "2019-English-Full"),
    ("WINDOWS_CORE_2022_x86_64", "2022-English-Core"),
    ("WINDOWS_FULL_2022_x86_64", "2022-English-Full"),
    ("WINDOWS_CORE_2025_x86_64", "2025-English-Core"),
    ("WINDOWS_FULL_2025_x86_64", "2025-English-Full"),
];

fn release_parameter(ami_type: &str, version: &str) -> Option<String> {
    if let Some((_, edition)) = WINDOWS_AMI_TYPES.iter().find(|(name, _)| *name == ami_type) {
        return Some(format!("/aws/service/ami-windows-latest/Windows_Server-{edition}-EKS_Optimized-{version}"));
    }
    let (_, flavour) = LINUX_AMI_TYPES.iter().find(|(name, _)| *name == ami_type)?;
    Some(if ami_type.starts_with("BOTTLEROCKET") {
        format!("/aws/service/bottlerocket/aws-k8s-{version}{flavour}/latest/image_version")
    } else {
        format!("/aws/service/eks/optimized-ami/{version}{flavour}/recommended/release_version")
    })
}

fn first_release(ami_type: &str, version: &str) -> String {
    match ami_type {
        _ if ami_type.starts_with("BOTTLEROCKET") => FIRST_BOTTLEROCKET.into(),
        _ if ami_type.starts_with("WINDOWS") => format!("{version}-2025.07.04"),
        _ => format!("{version}.0-20250704"),
    }
}

/// What the parameter of an AMI type holds for a release.
fn published(ami_type: &str, release: &str) -> String {
    match ami_type.starts_with("WINDOWS") {
        true => {
            json!({"schema_version": "2", "image_id": "ami-0123456789abcdef0", "release_version": release}).to_string()
        }
        false => release.into(),
    }
}

fn built_in(name: &str) -> Option<Parameter> {
    let version = name.split(['/', '-']).find(|part| part.starts_with("1."))?;
    let (ami_type, _) = LINUX_AMI_TYPES
        .iter()
        .chain(&WINDOWS_AMI_TYPES)
        .filter(|(ami_type, _)| !ami_type.starts_with("AL2_") || version <= "1.32")
        .find(|(ami_type, _)| release_parameter(ami_type, version).as_deref() == Some(name))?;
    let value = published(ami_type, &first_release(ami_type, version));
    Some(Parameter { kind: "String".into(), value, modified: FIRST_PUBLISHED })
}

impl Region {
    /// The release that EKS picks when a request names none.
    pub fn latest_release(&self, ami_type: &str, version: &str) -> String {
        let known = self.releases.get(&(ami_type.into(), version.into()));
        known.cloned().unwrap_or_else(|| first_release(ami_type, version))
    }
}

pub(super) fn serve(region: &mut Region, operation: &str, request: &Value) -> Result {
    if operation != "GetParameter" {
        return Err(Error::unknown_operation(operation));
    }
    let name = request["Name"].text();
    let built_in = built_in(name);
    let parameter =
        (region.parameters.get(name).or(built_in.as_ref())).ok_or_else(|| Error::bad("ParameterNotFound", ""))?;
    let sealed = parameter.kind == "SecureString" && request["WithDecryption"] != true;
    Ok(json!({"Parameter": {
        "Name": name,
        "ARN": region.arn("ssm", &format!("parameter/{}", name.trim_start_matches('/'))),
        "Type": parameter.kind,
        "Value": if sealed { "AQICAHhzaW11bGF0ZWQgY2lwaGVydGV4dA==" } else { &parameter.value },
        "Version": 1,
        "DataType": "text",
        "LastModifiedDate": epoch_seconds(parameter.modified),
    }}))
}

impl Sim {
    pub fn put_parameter(&self, name: &str, value: &str) {
        self.put_parameter_as("String", name, value);
    }

    /// `kind` is `String`, `StringList` or `SecureString`.
    pub fn put_parameter_as(&self, kind: &str, name: &str, value: &str) {
        self.store_parameter(kind, name, value, Duration::ZERO);
    }

    pub fn remove_parameter(&self, name: &str) {
        self.here(|region| region.parameters.remove(name));
    }

    /// Makes `release` the one that SSM recommends and EKS picks, published `age` ago.
    pub fn recommend(&self, ami_type: &str, version: &str, release: &str, age: Duration) {
        self.announce(ami_type, version, release, age);
        self.here(|region| {
            region.unknown_releases.remove(release);
            region.releases.insert((ami_type.into(), version.into()), release.into());
        });
    }

    /// SSM recommends `release`, and EKS does not have it yet.
    pub fn announce(&self, ami_type: &str, version: &str, release: &str, age: Duration) {
        let name = release_parameter(ami_type, version).expect("an AMI type of EKS");
        self.store_parameter("String", &name, &published(ami_type, release), age);
        self.here(|region| region.unknown_releases.insert(release.into()));
    }

    fn store_parameter(&self, kind: &str, name: &str, value: &str, age: Duration) {
        let parameter = Parameter { kind: kind.into(), value: value.into(), modified: self.now() - age };
        self.here(|region| region.parameters.insert(name.into(), parameter));
    }
}
