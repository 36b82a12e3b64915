//! Whatever a live group has drifted to where its source leaves that open, adopting it rolls and removes nothing.

use std::time::Duration;

use super::terraform::{FORMS, only_group};
use super::*;

const RELEASES: [&str; 3] = ["1.33.0-20250704", "1.33.3-20250821", "1.33.5-20251016"];
const GROUPS_PER_FORMAT: usize = 12;

/// What a source was written with, or what a group has.
#[derive(Clone, Copy, Debug)]
struct Values {
    min: usize,
    max: usize,
    size: usize,
    release: &'static str,
    template: usize,
}

impl Values {
    fn random(random: &mut fastrand::Rng) -> Self {
        let (min, max) = (random.usize(0..3), random.usize(3..20));
        Self {
            min,
            max,
            size: random.usize(min..=max),
            release: RELEASES[random.usize(..3)],
            template: random.usize(1..=3),
        }
    }
}

/// One source in the making. Each value that it establishes is the live one, and any other is stale.
struct Case {
    random: fastrand::Rng,
    name: String,
    template: String,
    live: Values,
    stale: Values,
}

impl Case {
    fn pick(&mut self, ways: &[Value]) -> Value {
        ways[self.random.usize(..ways.len())].clone()
    }

    /// Written, left out, or a variable whose default is stale.
    fn bound(&mut self, live: usize, stale: usize) -> Value {
        self.pick(&[json!(live), Value::Null, json!(format!("${{SIZE:={stale}}}"))])
    }

    fn bounds(&mut self) -> Value {
        json!({"minSize": self.bound(self.live.min, self.stale.min), "maxSize": self.bound(self.live.max, self.stale.max)})
    }

    /// A desired size that no bound of the source refuses.
    fn stale_size(&self) -> usize {
        self.stale.size.clamp(self.live.min, self.live.max)
    }

    fn template(&mut self) -> Value {
        let version =
            self.pick(&[json!(self.live.template.to_string()), json!("$Latest"), json!("$Default"), Value::Null]);
        json!({"id": self.template, "version": version})
    }

    fn eksctl(&mut self) -> Value {
        let mut group = json!({
            "name": self.name, "desiredCapacity": self.stale_size(), "releaseVersion": self.stale.release,
            "launchTemplate": {"id": self.template, "version": self.stale.template.to_string()},
        });
        merge(&mut group, &self.bounds());
        json!({"apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig", "metadata": {"name": CLUSTER}, "managedNodeGroups": [group]})
    }

    fn cloudformation(&mut self) -> Value {
        let (live, stale) = (self.live, self.stale);
        let max = self.pick(&[
            json!(live.max),
            json!({"Ref": "Max"}),
            json!({"Fn::If": ["IsSmall", stale.max, live.max]}),
            json!({"Fn::FindInMap": ["Sizes", {"Ref": "Size"}, "Max"]}),
            json!("{{resolve:ssm:/three}}"),
        ]);
        let mut sizes = json!({"MinSize": live.min, "MaxSize": max, "DesiredSize": self.stale_size()});
        if self.random.bool() {
            sizes = json!({"Fn::If": ["IsSmall", {"MinSize": stale.min, "MaxSize": stale.max}, sizes]});
        }
        let version = self.pick(&[
            json!(live.template),
            json!("$Latest"),
            json!({"Ref": "Version"}),
            json!("{{resolve:ssm:/three}}"),
        ]);
        json!({
            "Parameters": {"Max": {"Default": stale.max}, "Size": {"Default": "small"}, "Version": {"Default": stale.template}},
            "Mappings": {"Sizes": {"small": {"Max": stale.max}, "large": {"Max": live.max}}},
            "Conditions": {"IsSmall": {"Fn::Equals": [{"Ref": "Size"}, "small"]}},
            "Resources": {"Workers": {"Type": "AWS::EKS::Nodegroup", "Properties": {
                "ClusterName": CLUSTER, "NodegroupName": self.name, "ScalingConfig": sizes, "ReleaseVersion": stale.release,
                "LaunchTemplate": {"Id": self.template, "Version": version},
            }}},
        })
    }

    fn crossplane(&mut self) -> Value {
        let fields = json!({"clusterName": CLUSTER, "scalingConfig": self.bounds(), "releaseVersion": self.stale.release, "launchTemplate": self.template()});
        let mut object = json!({"apiVersion": "eks.aws.upbound.io/v1beta2", "kind": "NodeGroup", "metadata": {"name": self.name}, "spec": {"forProvider": fields}});
        let (size, stale) = (self.live.size, json!({"scalingConfig": {"desiredSize": self.stale_size()}}));
        let ways = [
            json!({"spec": {"forProvider": {"scalingConfig": {"desiredSize": size}}}}),
            json!({"spec": {"initProvider": stale}}),
            json!({"spec": {"forProvider": stale}, "metadata": {"annotations": {"crossplane.io/paused": "true"}}}),
            json!({"spec": {"forProvider": stale}, "status": {"atProvider": {"scalingConfig": {"desiredSize": size}}}}),
        ];
        merge(&mut object, &self.pick(&ways));
        // A paused provider enforces nothing, and status shows what one has not enforced yet.
        let [live, stale] = [self.live, self.stale].map(|it| {
            json!({"scalingConfig": {"minSize": it.min, "maxSize": it.max}, "launchTemplate": {"version": it.template.to_string()}})
        });
        let ways = [
            json!({}),
            json!({"spec": {"forProvider": stale}, "metadata": {"annotations": {"crossplane.io/paused": "true"}}}),
            json!({"spec": {"forProvider": stale}, "status": {"atProvider": live}}),
        ];
        merge(&mut object, &self.pick(&ways));
        object
    }

    fn ack(&mut self) -> Value {
        let mut sizes = self.bounds();
        sizes["desiredSize"] = self.stale_size().into();
        json!({
            "apiVersion": "eks.services.k8s.aws/v1alpha1", "kind": "Nodegroup",
            "metadata": {"name": self.name, "annotations": {"eks.services.k8s.aws/desired-size-managed-by": "external-autoscaler"}},
            "spec": {"name": self.name, "clusterName": CLUSTER, "scalingConfig": sizes, "releaseVersion": self.stale.release, "launchTemplate": self.template()},
        })
    }

    fn cluster_api(&mut self) -> Value {
        let annotations =
            self.pick(&[json!({"cluster.x-k8s.io/replicas-managed-by": ""}), json!({"cluster.x-k8s.io/paused": ""})]);
        let pool = json!({
            "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta2", "kind": "AWSManagedMachinePool", "metadata": {"name": self.name},
            "spec": {"eksNodegroupName": self.name, "scaling": self.bounds(), "amiVersion": self.stale.release},
            "status": {"launchTemplateID": self.template, "launchTemplateVersion": self.stale.template.to_string()},
        });
        let machines = json!({
            "apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "MachinePool", "metadata": {"annotations": annotations},
            "spec": {"replicas": self.stale_size(), "template": {"spec": {"infrastructureRef": {"name": self.name}}}},
        });
        json!({"kind": "List", "items": [pool, machines]})
    }

    fn terraform(&mut self) -> Value {
        let values = json!({
            "cluster_name": CLUSTER, "node_group_name": self.name, "release_version": self.stale.release, "version": "1.32",
            "scaling_config": [{"min_size": self.live.min, "max_size": self.live.max, "desired_size": self.stale_size()}],
            "launch_template": [{"id": self.template, "version": self.stale.template.to_string()}],
        });
        FORMS[self.random.usize(..3)](&only_group(values)).as_str().value()
    }

    fn described(&mut self) -> Value {
        json!({"nodegroup": {
            "clusterName": CLUSTER, "nodegroupName": self.name, "releaseVersion": self.stale.release, "version": "1.32",
            "scalingConfig": {"minSize": self.live.min, "maxSize": self.live.max, "desiredSize": self.stale_size()},
            "launchTemplate": {"id": self.template, "version": self.stale.template.to_string()},
        }})
    }
}

#[test]
fn adopting_a_complete_result_rolls_and_removes_nothing() {
    let w = World::idle();
    let template = w.aws.add_template("nodes", "{}");
    (2..=3).for_each(|_| _ = w.aws.add_template_version(&template, "{}"));
    RELEASES.iter().for_each(|release| w.aws.recommend("AL2023_x86_64_STANDARD", "1.33", release, Duration::ZERO));
    w.aws.put_parameter("/three", "3");

    let (mut random, mut sources) = (fastrand::Rng::with_seed(19), String::new());
    let formats = [
        Case::eksctl,
        Case::cloudformation,
        Case::crossplane,
        Case::ack,
        Case::cluster_api,
        Case::terraform,
        Case::described,
    ];
    for index in 0..formats.len() * GROUPS_PER_FORMAT {
        let (live, stale, name) = (Values::random(&mut random), Values::random(&mut random), format!("group-{index}"));
        let sizes = json!({"minSize": live.min, "maxSize": live.max, "desiredSize": live.size});
        let version = json!({"id": template, "version": live.template.to_string()});
        let cluster = format!("cluster-{}", index % formats.len());
        if index < formats.len() {
            w.aws.add_cluster(&cluster, "1.33");
        }
        w.aws.add_group(
            &format!("{cluster}:{name}"),
            json!({"scalingConfig": sizes, "releaseVersion": live.release, "launchTemplate": version}),
        );
        let source = formats[index % formats.len()](&mut Case {
            random: random.fork(),
            name,
            template: template.clone(),
            live,
            stale,
        });
        sources +=
            &format!("---\n{}\n", source.to_string().replace(&format!("\"{CLUSTER}\""), &format!("\"{cluster}\"")));
    }

    let converted = convert(sources, &["-p", "clusterName=cluster-4"]);
    let file = w.scratch.write("all.yaml", converted.exits(0)).unwrap();
    let ran = w.paddock(&["plan", file.to_str().unwrap(), "-o", "json", "--aws-rate-limit", "1000"]);
    let plan: Value = serde_json::from_str(ran.exits(1)).unwrap();
    assert_eq!(plan["groups"].items().len(), formats.len() * GROUPS_PER_FORMAT);
    for group in plan["groups"].items() {
        let is_metadata = |change: &Value| ["tags", "labels"].iter().any(|it| change["field"].text().starts_with(it));
        let is_harmless = group["holds"].items().is_empty() && group["changes"].items().iter().all(is_metadata);
        assert!(group["action"] == "Adopt" && is_harmless, "{group}");
    }
}
