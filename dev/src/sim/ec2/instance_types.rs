use serde_json::{Value, json};

use super::{Ec2, filter, page};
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
        "t3.micro t3.small t3.medium t3.large t3.xlarge t3a.small t3a.medium t3a.large \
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
        names.extend(BUILT_IN.iter().flat_map(|(.., names)| names.split(' ')));
        names.extend(ec2.added_instance_types.keys().map(String::as_str));
    }
    names.sort_unstable_by(|a, b| b.cmp(a));
    names.dedup();
    let found = names.iter().filter_map(|name| Some(info(name, ec2.instance_type(name)?)));
    let found = filter(found.collect(), request, &[("instance-type", "instanceType")])?;
    page(region, request, "instanceTypeSet", found, 5..=100)
}

fn info(name: &str, (architectures, accelerator): (&str, &str)) -> Value {
    let architectures: Vec<_> = architectures.split(',').collect();
    let mut info = json!({
        "instanceType": name,
        "processorInfo": {"supportedArchitectures": architectures},
    });
    match accelerator {
        "nvidia" | "amd" => {
            let gpu = json!({"manufacturer": accelerator.to_uppercase(), "count": 1});
            info["gpuInfo"] = json!({"gpus": [gpu]});
        }
        "neuron" => info["neuronInfo"] = json!({"neuronDevices": [{"count": 1}]}),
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
}
