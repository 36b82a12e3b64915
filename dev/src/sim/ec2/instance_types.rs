use serde_json::{Value, json};

use super::{Ec2, ZONES, filter, page};
use crate::{
    json::Lenient,
    sim::{
        Sim,
        error::{Error, Result, refuse_if},
        region::Region,
    },
};

/// Architecture, accelerator and the types that have them.
const BUILT_IN: [(&str, &str, &str); 6] = [
    (
        "x86_64",
        "none",
        "m4.large m4.2xlarge m5.metal m5a.2xlarge m5d.2xlarge m6a.2xlarge m7i.2xlarge t3.2xlarge t3.micro t3.small t3.medium t3.large t3.xlarge t3a.small t3a.medium t3a.large \
         m5.large m5.xlarge m5.2xlarge m5.4xlarge m5a.large m5a.xlarge m5d.large m5n.large \
         m6a.large m6a.xlarge m6i.large m6i.xlarge m6i.2xlarge m7a.large m7i.large m7i.xlarge \
         c5.large c5.xlarge c6a.large c6i.large c6i.xlarge c7i.large r5.large r6i.large r7i.large",
    ),
    (
        "arm64",
        "none",
        "t4g.small t4g.medium t4g.large m6g.large m6g.xlarge m7g.large m7g.xlarge m8g.large \
         c6g.large c7g.large c7g.xlarge r7g.large",
    ),
    ("x86_64", "nvidia", "g4dn.xlarge g5.xlarge g5.2xlarge g6.xlarge g6e.xlarge p4d.24xlarge p5.48xlarge"),
    ("arm64", "nvidia", "g5g.xlarge"),
    ("x86_64", "neuron", "inf1.xlarge inf2.xlarge trn1.2xlarge"),
    ("x86_64", "amd", "g4ad.xlarge"),
];

impl Ec2 {
    /// The architectures and the accelerator.
    fn instance_type(&self, name: &str) -> Option<(&str, &str)> {
        if let Some((architectures, accelerator)) = self.added_instance_types.get(name) {
            return Some((architectures, accelerator));
        }
        let row = BUILT_IN.iter().find(|(.., names)| names.split(' ').any(|it| it == name))?;
        Some((row.0, row.1))
    }

    fn type_names(&self) -> impl Iterator<Item = &str> {
        let built_in = BUILT_IN.iter().flat_map(|(.., names)| names.split(' '));
        built_in.chain(self.added_instance_types.keys().map(String::as_str))
    }

    pub fn runs(&self, instance_type: &str, architecture: &str) -> bool {
        self.instance_type(instance_type).is_some_and(|(it, _)| it.split(',').any(|it| it == architecture))
    }

    pub fn check_instance_types(&self, names: &[&str]) -> Result<()> {
        let unknown: Vec<_> = names.iter().copied().filter(|it| self.instance_type(it).is_none()).collect();
        refuse_if!(
            !unknown.is_empty(),
            "InvalidInstanceType",
            "The following supplied instance types do not exist: [{}]",
            unknown.join(", ")
        );
        Ok(())
    }
}

pub(super) fn describe(region: &mut Region, request: &Value) -> Result {
    let ec2 = &region.ec2;
    let mut names = request["InstanceType"].texts();
    if names.len() > 100 {
        return Err(Error::bad("InvalidParameterValue", "At most 100 instance types may be named"));
    }
    ec2.check_instance_types(&names)?;
    if names.is_empty() {
        names.extend(ec2.type_names());
    }
    names.sort_unstable_by(|a, b| b.cmp(a));
    names.dedup();
    let found = names.iter().filter_map(|name| Some(info(name, ec2.instance_type(name)?)));
    let filters = [
        ("instance-type", "instanceType"),
        ("vcpu-info.default-vcpus", "vCpuInfo/defaultVCpus"),
        ("memory-info.size-in-mib", "memoryInfo/sizeInMiB"),
    ];
    let found = filter(found.collect(), request, &filters)?;
    page(region, request, "instanceTypeSet", found, 5..=100)
}

pub(super) fn describe_offerings(region: &mut Region, request: &Value) -> Result {
    let kind = request["LocationType"].text();
    refuse_if!(kind != "availability-zone", "InvalidParameterValue", "The location type '{kind}' is not simulated");
    let (ec2, zones) = (&region.ec2, ZONES.map(|letter| format!("{}{letter}", region.name)));
    let all = ec2.type_names().flat_map(|name| zones.iter().map(move |zone| (name.to_owned(), zone.clone())));
    let offered = all.filter(|offering| !ec2.withheld_types.contains(offering));
    let found = offered.map(|(name, zone)| json!({"instanceType": name, "locationType": kind, "location": zone}));
    let found = filter(found.collect(), request, &[("instance-type", "instanceType"), ("location", "location")])?;
    page(region, request, "instanceTypeOfferingSet", found, 5..=1000)
}

/// vCPUs and MiB, by the pattern that most of EC2's names follow.
fn size(name: &str) -> (i64, i64) {
    let (family, size) = name.split_once('.').unwrap_or_default();
    let vcpus = match size.strip_suffix("xlarge") {
        Some(times) => 4 * times.parse().unwrap_or(1),
        None if size == "metal" => 96,
        None => 2,
    };
    let for_each = match (size, family.chars().next()) {
        ("micro", _) => 512,
        ("small", _) => 1024,
        ("medium", _) | (_, Some('c')) => 2048,
        (_, Some('r')) => 8192,
        _ => 4096,
    };
    (vcpus, vcpus * for_each)
}

fn info(name: &str, (architectures, accelerator): (&str, &str)) -> Value {
    let (architectures, (vcpus, memory)) = (Vec::from_iter(architectures.split(',')), size(name));
    let mut info = json!({
        "instanceType": name,
        "currentGeneration": !name.starts_with("m4"),
        "burstablePerformanceSupported": name.starts_with("t3") || name.starts_with("t4"),
        "bareMetal": name.ends_with(".metal"),
        "supportedUsageClasses": ["on-demand", "spot"],
        "processorInfo": {"supportedArchitectures": architectures},
        "vCpuInfo": {"defaultVCpus": vcpus},
        "memoryInfo": {"sizeInMiB": memory},
        "networkInfo": {"ipv4AddressesPerInterface": if vcpus > 2 { 15 } else { 10 }},
    });
    match accelerator {
        "nvidia" | "amd" => {
            let gpu = json!({"manufacturer": accelerator.to_uppercase(), "count": 1});
            info["gpuInfo"] = json!({"gpus": [gpu]});
        }
        "neuron" => info["neuronInfo"] = json!({"neuronDevices": [{"count": 1, "coreInfo": {"count": 2}}]}),
        _ => {}
    }
    info
}

impl Sim {
    /// `architectures` is like `arm64` or `i386,x86_64`; `accelerator` is `none`, `nvidia`, `amd`
    /// or `neuron`.
    pub fn add_instance_type(&self, name: &str, architectures: &str, accelerator: &str) {
        let row = (architectures.into(), accelerator.into());
        self.here(|region| region.ec2.added_instance_types.insert(name.into(), row));
    }

    /// The zone, such as `eu-north-1c`, no longer offers the type.
    pub fn withhold_instance_type(&self, name: &str, zone: &str) {
        self.here(|region| region.ec2.withheld_types.insert((name.into(), zone.into())));
    }
}
