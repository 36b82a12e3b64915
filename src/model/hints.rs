//! The Auto Scaling group tags from which cluster-autoscaler pictures a node while the group has none.

use super::ami::Family;
use super::checks::Problem;
use super::shape::InstanceType;
use super::{AsgTag, AsgTags, Config};
use crate::api::{ForProvider, NodeGroupSpec};

const PREFIX: &str = "k8s.io/cluster-autoscaler/node-template";
/// Of an Auto Scaling group.
pub const MOST_TAGS: usize = 50;
const TAGS_OF_EKS: usize = 5;
const LONGEST_KEY: usize = 128;

/// The hints that follow from a group, the most needed first.
const DERIVED: [&str; 8] = [
    "label/kubernetes.io/os",
    "resources/vpc.amazonaws.com/PrivateIPv4Address",
    "label/node.kubernetes.io/windows-build",
    "resources/aws.amazon.com/neuron",
    "resources/aws.amazon.com/neuroncore",
    "resources/ephemeral-storage",
    "label/eks.amazonaws.com/capacityType",
    "label/eks.amazonaws.com/nodegroup",
];

fn hint(name: &str, value: String) -> (String, AsgTag) {
    (format!("{PREFIX}/{name}"), AsgTag { value, propagate_at_launch: false })
}

/// The autoscaler takes these two labels for the names by which it asks EKS about the group.
/// A group's name changes when it is replaced.
fn misleads(key: &str, value: &str, cluster: Option<&str>) -> bool {
    key == "nodegroup-name" || (key == "cluster-name" && cluster != Some(value))
}

fn fits(name: &str) -> bool {
    PREFIX.len() + 1 + name.len() <= LONGEST_KEY
}

/// `written`, and a hint for each label and taint of `config`.
pub fn with_stated(written: &AsgTags, config: &Config, cluster: Option<&str>) -> AsgTags {
    let labels = config.labels.iter().flatten().filter(|(key, value)| !misleads(key, value, cluster));
    let labels = labels.map(|(key, value)| (format!("label/{key}"), value.clone()));
    // A key has one tag. Taints are in order of effect, which puts the strictest first.
    let taints = config.taints.iter().flatten();
    let taints = taints.map(|it| (format!("taint/{}", it.key), format!("{}:{}", it.value, it.kubernetes_effect())));
    let mut tags = written.clone();
    for (key, tag) in labels.chain(taints).filter(|(name, _)| fits(name)).map(|(name, value)| hint(&name, value)) {
        tags.entry(key).or_insert(tag);
    }
    tags
}

/// The labels and taints that get no hint. Paths lie below `spec`.
pub fn warnings(spec: &ForProvider, cluster: Option<&str>) -> Vec<Problem> {
    let misleading = "cluster-autoscaler would take it for the name by which it finds the group in EKS";
    let too_long = "its key is too long for a tag";
    let labels = spec.labels.iter().flatten().filter_map(|(key, value)| {
        let is_misleading = misleads(key, value, cluster);
        let cause = is_misleading.then_some(misleading).or((!fits(&format!("label/{key}"))).then_some(too_long))?;
        Some((format!("labels[{key}]"), cause))
    });
    let taints = spec.taints.iter().flatten().enumerate().filter(|(_, taint)| !fits(&format!("taint/{}", taint.key)));
    let all = labels.chain(taints.map(|(index, _)| (format!("taints[{index}]"), too_long)));
    all.map(|(path, cause)| Problem {
        path: format!("forProvider.{path}"),
        message: format!("gets no autoscaler hint: {cause}"),
    })
    .collect()
}

/// A new group would have more tags than there is room for. The path lies below `spec`.
pub fn overflow(spec: &NodeGroupSpec, config: &Config, written: &AsgTags) -> Option<Problem> {
    let has_hints = spec.autoscaler_hints == Some(true);
    let count = if has_hints { with_stated(written, config, None).len() } else { written.len() };
    // A drain keeps its state in one more.
    let room = MOST_TAGS - TAGS_OF_EKS - usize::from(spec.drain.is_some());
    (count > room).then(|| Problem {
        path: if has_hints { "autoscalerHints" } else { "forProvider.autoScalingGroupTags" }.into(),
        message: format!("makes {count} tags for the Auto Scaling group, which has room for {room}: {}", way_out(spec)),
    })
}

pub fn way_out(spec: &NodeGroupSpec) -> &'static str {
    match spec.autoscaler_hints {
        Some(true) => {
            "have fewer labels, taints or autoScalingGroupTags, or turn autoscalerHints off and write those that matter"
        }
        _ => "have fewer autoScalingGroupTags",
    }
}

/// What is known of a group's nodes beyond its labels and taints.
#[derive(Clone, Copy, Default)]
pub struct Nodes<'a> {
    pub group: &'a str,
    pub capacity_type: Option<&'a str>,
    pub family: Option<Family>,
    /// Of the disk that pods use, in GiB.
    pub disk_size: Option<i64>,
    /// All of the group's, or none. A hint holds for the least of them.
    pub types: &'a [InstanceType],
}

impl Nodes<'_> {
    /// In the order of their need.
    pub fn hints(&self) -> Vec<(String, AsgTag)> {
        let year = match self.family {
            Some(Family::Windows { year, .. }) => Some(year),
            _ => None,
        };
        let build = [(2019, "10.0.17763"), (2022, "10.0.20348"), (2025, "10.0.26100")];
        let least = |count: fn(&InstanceType) -> i64| self.types.iter().map(count).min().filter(|least| *least > 0);
        // The kubelet keeps a tenth of the disk free, and EKS's images reserve a GiB.
        let storage = self.disk_size.map(|size| size * 9 / 10 - 1).filter(|size| *size > 0);
        let values = [
            year.map(|_| "windows".to_owned()),
            year.and(least(|it| it.ipv4_per_interface - 1)).map(|count| count.to_string()),
            build.into_iter().find(|(of, _)| Some(*of) == year).map(|(_, build)| build.to_owned()),
            least(|it| it.neuron_devices).map(|count| count.to_string()),
            least(|it| it.neuron_cores).map(|count| count.to_string()),
            storage.map(|size| format!("{size}Gi")),
            self.capacity_type.map(str::to_owned),
            Some(self.group.to_owned()),
        ];
        DERIVED.into_iter().zip(values).filter_map(|(name, value)| Some(hint(name, value?))).collect()
    }
}

pub fn derived_keys() -> impl Iterator<Item = String> {
    DERIVED.into_iter().map(|name| format!("{PREFIX}/{name}"))
}

/// An estimate, which someone else may know better.
pub fn is_quantity(key: &str) -> bool {
    key.strip_prefix(PREFIX).is_some_and(|rest| rest.starts_with("/resources/"))
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;

    use super::*;
    use crate::model::ami::Hardware;
    use crate::model::shape::Size;

    fn words(hints: impl IntoIterator<Item = (String, AsgTag)>) -> String {
        let words = hints.into_iter().map(|(key, tag)| format!("{}={}", key.rsplit('/').next().unwrap(), tag.value));
        words.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_hint_promises_no_more_than_the_least_of_the_nodes_has() {
        let described = |(neuron_devices, ipv4_per_interface)| InstanceType {
            name: String::new(),
            hardware: Hardware::of_ami_type(""),
            size: Size { vcpus: 1, memory_mib: 1 },
            gpus: 0,
            neuron_devices,
            neuron_cores: neuron_devices * 2,
            ipv4_per_interface,
            is_current: true,
            is_burstable: false,
            is_metal: false,
            has_spot: true,
        };
        let table = [
            ("AL2023", Some(20), vec![(0, 10)], "ephemeral-storage=17Gi"),
            ("Bottlerocket", Some(1), vec![(6, 10), (1, 10)], "neuron=1 neuroncore=2"),
            ("AL2023", None, vec![(1, 10), (0, 10)], ""),
            ("WindowsServer2019Full", None, vec![], "os=windows windows-build=10.0.17763"),
            (
                "WindowsServer2022Core",
                Some(50),
                vec![(0, 15), (0, 10)],
                "os=windows PrivateIPv4Address=9 windows-build=10.0.20348 ephemeral-storage=44Gi",
            ),
        ];
        for (family, disk_size, types, expected) in table {
            let types: Vec<_> = types.into_iter().map(described).collect();
            let nodes = Nodes {
                group: "g",
                capacity_type: Some("SPOT"),
                family: Family::parse(family),
                disk_size,
                types: &types,
            };
            assert_eq!(words(nodes.hints()), format!("{expected} capacityType=SPOT nodegroup=g").trim(), "{family}");
        }
    }

    #[test]
    fn a_label_that_would_mislead_or_cannot_be_a_tag_gets_a_warning_and_no_hint() {
        let long = format!("{}.example.com/{}", "a".repeat(40), "b".repeat(40));
        let table = [("cluster-name: prod", true), ("cluster-name: other", false), ("nodegroup-name: other", false)];
        for (label, is_hinted) in table.into_iter().chain([(&*format!("{long}: a"), false), ("team: a", true)]) {
            let spec: ForProvider = serde_json::from_value(format!("{{labels: {{{label}}}}}").value()).unwrap();
            let hints = with_stated(&AsgTags::new(), &Config::from_spec(&spec), Some("prod"));
            assert_eq!(
                (hints.len(), warnings(&spec, Some("prod")).len()),
                (is_hinted.into(), (!is_hinted).into()),
                "{label}"
            );
        }
    }
}
