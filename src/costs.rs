//! What resolving and planning one NodeGroup may cost, whatever admission lets it say. A step is an allocation, which
//! no clock and no load can change.

use std::sync::Arc;

use fastrand::Rng;
use paddock_dev::costly;
use paddock_dev::sim::{CLUSTER, ROLE, SUBNETS, Sim};
use serde_json::{Value, json};

use crate::api::NodeGroup;
use crate::aws::{Aws, Options};
use crate::engine::turns::Turns;
use crate::engine::{Observer, Settings, StatusDraft};
use crate::kubernetes::catalogue::Catalogue;
use crate::kubernetes::sources::Direct;
use crate::model::checks::limits;
use crate::ports::cloud::Urgency;
use crate::validate;

// For any object within the limits in `docs/tenants.md`. The output is its status and its request.
// `PADDOCK_FAULTS=all cargo test --bin paddock costs` tries 400 seeded specs.
const MOST_STEPS: u64 = 500_000;
const MOST_MEMORY: u64 = 8 << 20;
const MOST_OUTPUT: usize = 512 << 10;

/// Writes specs in which each size is the least, the most that admission takes, or between.
struct Writer {
    random: Rng,
    /// The parameters so far, and what each holds.
    declared: Vec<(String, &'static str)>,
    /// Whether it keeps from mistakes, any one of which would end the work early.
    is_careful: bool,
}

impl Writer {
    fn size(&mut self, most: usize) -> usize {
        [1, 2, self.random.usize(1..=most), most][self.random.usize(..4)]
    }

    fn several(&mut self, most: usize, mut one: impl FnMut(&mut Self, usize) -> Value) -> Vec<Value> {
        (0..self.size(most)).map(|index| one(self, index)).collect()
    }

    fn placeholder(&mut self, wanted: &str) -> String {
        let fitting = self.declared.iter().filter(|(_, holds)| *holds == wanted || !self.is_careful);
        match self.random.choice(fitting.collect::<Vec<_>>()) {
            Some((name, _)) if self.is_careful || self.random.u8(..8) > 0 => format!("$({name})"),
            _ if self.is_careful => format!("{wanted}-a"),
            _ => format!("$(u{})", self.random.u16(..)),
        }
    }

    fn text(&mut self, most_placeholders: usize) -> String {
        (0..self.size(most_placeholders)).map(|_| self.placeholder("word")).collect()
    }

    fn list(&mut self, of: &str, most: usize) -> Vec<Value> {
        self.several(most, |writer, _| writer.placeholder(of).into())
    }

    fn map(&mut self, most: usize) -> Value {
        (0..self.size(most)).map(|index| (format!("k{index}{}", self.text(2)), self.text(3))).collect()
    }

    fn parameter(&mut self, index: usize) -> Value {
        let name = format!("p{index}");
        let ids =
            |prefix: &str, count: usize| (0..count).map(|it| format!("{prefix}-{it}")).collect::<Vec<_>>().join(",");
        let (split, key) = (json!({"split": ","}), ["short", "long", "list", "missing"][self.random.usize(..4)]);
        let (holds, mut parameter) = match self.random.u8(..8) {
            0 => ("text", json!({"value": self.text(32)})),
            1 => {
                let of = ["sg", "subnet"][index % 2];
                (of, json!({"value": ids(of, self.size(256)), "transforms": [split]}))
            }
            2 => (
                "text",
                json!({"valueFrom": {"configMapKeyRef": {"name": "values", "key": key}}, "default": self.text(4)}),
            ),
            3 if !self.is_careful => {
                let join = json!({"join": ",".repeat(self.size(500))});
                (
                    "text",
                    json!({"value": "a,b,c", "transforms": self.several(64, |_, step| [&split, &join][step % 2].clone())}),
                )
            }
            4 => ("text", json!({"value": ids("a", self.size(256)), "transforms": [split, {"join": ""}]})),
            5 => ("word", json!({"valueFrom": {"configMapKeyRef": {"name": "absent", "key": key}}, "default": "a"})),
            _ => ("word", json!({"value": "a"})),
        };
        parameter["name"] = name.as_str().into();
        self.declared.push((name, holds));
        parameter
    }

    fn spec(&mut self) -> Value {
        let parameters = self.several(128, Self::parameter);
        let taint =
            |writer: &mut Self, index| json!({"key": format!("k{index}{}", writer.text(2)), "effect": "NoSchedule"});
        let tag = |writer: &mut Self, index| json!({"key": format!("k{index}"), "value": writer.text(16)});
        let interface = |writer: &mut Self, index| json!({"deviceIndex": index, "groups": writer.list("sg", 64)});
        let parts = [
            json!({"subnetIds": self.list("subnet", 64)}),
            json!({"labels": self.map(128)}),
            json!({"tags": self.map(49)}),
            json!({"taints": self.several(50, taint)}),
            json!({"autoScalingGroupTags": self.several(50, tag)}),
            json!({"launchTemplate": {"data": {"securityGroupIds": self.list("sg", 64)}}}),
            json!({"launchTemplate": {"data": {"networkInterfaces": self.several(64, interface)}}}),
            json!({"launchTemplate": {"data": {"userDataTemplate": self.text(2000)}}}),
        ];
        let mut spec = json!({"parameters": parameters, "forProvider": {}});
        let odds = self.random.u8(2..=8);
        for part in parts.iter().filter(|_| self.random.u8(..8) < odds) {
            paddock_dev::json::merge(&mut spec["forProvider"], part);
        }
        spec
    }
}

/// The object, if the API server would take it and the controller look into it.
fn admitted(spec: &Value) -> Option<NodeGroup> {
    let mut object = json!({
        "apiVersion": "eks.paddock.dev/v1alpha1",
        "kind": "NodeGroup",
        "metadata": {"name": "workers", "namespace": "tenant"},
        "spec": {"adoptionPolicy": "Always", "forProvider": {"clusterName": CLUSTER, "nodeRoleArn": ROLE, "subnetIds": SUBNETS}},
    });
    paddock_dev::json::merge(&mut object["spec"], spec);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, object.to_string()).unwrap();
    let fits = limits::excess(|part| limits::stored_size(&object[part])).is_none();
    validate::load(&[file.path().into()]).node_groups.pop().filter(|_| fits)
}

impl Observer {
    /// With the simulator for AWS, and these objects for Kubernetes.
    pub fn simulated(sim: &Sim, objects: impl IntoIterator<Item = Value>) -> Self {
        let poll_interval = Options::default().poll_interval;
        Self {
            settings: Settings {
                installation_id: "test".into(),
                require_provider_config: false,
                poll_interval,
                time_scale: 1,
                forecasts: false,
            },
            workloads: Arc::new(crate::workload::Clusters::read_only()),
            clock: Arc::new(sim.clone()),
            connector: Arc::new(Aws::simulated(Options::default(), sim)),
            fleet: Arc::new(crate::ports::fleet::Snapshot::default()),
            objects: Arc::new(Direct::new(None, Catalogue::load(None).unwrap(), objects)),
            owners: None,
            turns: Turns::new(1),
        }
    }
}

/// Steps, the most memory at once, the bytes of status and of the write, and whether there is a write.
fn cost(object: &NodeGroup, has_group: bool) -> (u64, u64, usize, bool) {
    let sim = Sim::default().seeded();
    if has_group {
        sim.add_group("workers", "");
    }
    let data = json!({"short": "a", "long": "x".repeat(16 * 1024), "list": ",".repeat(16 * 1024)});
    let values = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "values"}, "data": data});
    let observer = Observer::simulated(&sim, [values]);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let (mut draft, mut survey) = (StatusDraft::open(object), None);
    let used = allocation_counter::measure(|| {
        survey = Some(runtime.block_on(observer.survey(object, &mut draft, Urgency::Change)));
    });
    let plan = survey.unwrap().unwrap().plan;
    let output =
        json!([draft.status, plan.changes]).to_string().len() + format!("{:?}{:?}", plan.step, plan.holds).len();
    (used.count_total, used.bytes_max, output, plan.step.is_some())
}

#[test]
fn any_spec_that_admission_takes_is_resolved_and_planned_within_the_limits() {
    let cases = if std::env::var("PADDOCK_FAULTS").as_deref() == Ok("all") { 400 } else { 36 };
    let written = (0..cases).map(|seed| {
        let mut writer = Writer { random: Rng::with_seed(seed), declared: Vec::new(), is_careful: seed % 3 > 0 };
        (format!("seed {seed}"), writer.spec())
    });
    let known = costly::splicing().into_iter().chain([costly::bulky(120)]).map(|spec| ("a known spec".into(), spec));
    let (mut tried, mut writes, mut worst) = (0, 0, (0, 0, 0));
    for (name, spec) in known.chain(written) {
        let Some(object) = admitted(&spec) else { continue };
        for has_group in [false, true] {
            let (steps, memory, output, would_write) = cost(&object, has_group);
            assert!(
                steps <= MOST_STEPS && memory <= MOST_MEMORY && output <= MOST_OUTPUT,
                "{name}: {steps} steps, {memory} bytes of memory, {output} bytes of output"
            );
            worst = (worst.0.max(steps), worst.1.max(memory), worst.2.max(output));
            writes += u64::from(would_write);
        }
        tried += 1;
    }
    println!("{tried} specs, {writes} writes; the most steps, memory and output: {worst:?}");
    assert!(
        tried > cases * 3 / 4 && writes > cases / 10,
        "only {tried} specs were admitted, and {writes} led to a write"
    );
}
