//! An Auto Scaling group's size and instances. They are the truth, which EKS's `desiredSize` may lag.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{INVALID, ScalingGroup, tags};
use crate::{
    json::Lenient,
    sim::{
        Change, Sim,
        eks::GroupId,
        error::Result,
        region::{Region, page_size},
    },
};

pub(super) struct Instance {
    pub id: String,
    pub zone: String,
    in_service_at: Timestamp,
}

/// An instance in service, with the node group that it belongs to.
#[derive(Clone, Debug)]
pub struct Machine {
    pub id: String,
    pub zone: String,
    /// As DescribeNodegroup shows it.
    pub group: Arc<Value>,
}

impl ScalingGroup {
    /// Launches or terminates instances until there are as many as are desired and have room, keeping zones level.
    /// Within a zone chance decides: Auto Scaling does not know which nodes are drained.
    pub(super) fn follow_size(&mut self, in_service_at: Timestamp, random: &mut fastrand::Rng) {
        let wanted = usize::try_from(self.desired.min(self.room.unwrap_or(i64::MAX))).unwrap_or(0);
        while self.instances.len() != wanted {
            let within = |zone: &&String| self.instances.iter().filter(|it| it.zone == **zone).count();
            if self.instances.len() < wanted {
                let zone = self.zones.iter().min_by_key(within).cloned().unwrap_or_default();
                self.instances.push(Instance { id: format!("i-0{:016x}", random.u64(..)), zone, in_service_at });
            } else {
                let zone = self.zones.iter().max_by_key(within);
                let places =
                    (0..self.instances.len()).filter(|place| zone.is_none_or(|it| *it == self.instances[*place].zone));
                let place = random.choice(places.collect::<Vec<_>>()).unwrap_or(0);
                self.instances.remove(place);
            }
        }
    }
}

pub(super) fn describe(region: &Region, request: &Value) -> Result {
    let mut names = request["AutoScalingGroupNames"].texts();
    if names.is_empty() {
        names = region.scaling_groups.keys().map(String::as_str).collect();
    }
    names.sort_unstable();
    let shown = |instance: &Instance, state: &str| json!({"InstanceId": instance.id, "AvailabilityZone": instance.zone, "LifecycleState": state, "HealthStatus": "Healthy"});
    let instances = |group: &ScalingGroup| -> Value {
        let state = |it: &Instance| if it.in_service_at <= region.now { "InService" } else { "Pending" };
        let terminating = group.terminating.iter().filter(|(_, gone_at)| *gone_at > region.now);
        let staying = group.instances.iter().map(|it| shown(it, state(it)));
        staying.chain(terminating.map(|(it, _)| shown(it, "Terminating"))).collect()
    };
    // A name that does not exist is left out, with no error.
    let found = names.into_iter().filter_map(|name| {
        let group = region.scaling_groups.get(name)?;
        Some(json!({
            "AutoScalingGroupName": name,
            "MinSize": group.min,
            "MaxSize": group.max,
            "DesiredCapacity": group.desired,
            "Instances": instances(group),
        }))
    });
    let size = page_size(&request["MaxRecords"], 1..=100, 50, INVALID)?;
    let (groups, next) = region.page(found.collect(), &request["NextToken"], size)?;
    Ok(json!({"AutoScalingGroups": groups, "NextToken": next}))
}

impl Region {
    /// Makes the group's Auto Scaling group, with its instances in service, and gives its name.
    pub(in crate::sim) fn add_scaling_group(&mut self, id: &GroupId, room: Option<i64>) -> Result<String> {
        let doc = self.eks.doc(id)?;
        let name = format!("eks-{}-{}", id.name, doc["nodegroupArn"].text().rsplit('/').next().unwrap_or_default());
        let [min, desired, max] = sizes(doc);
        let subnets = doc["subnets"].clone();
        let zones = subnets.texts().into_iter().filter_map(|id| self.ec2.subnet(id).ok()?["availabilityZone"].as_str());
        let zones: BTreeSet<String> = zones.map(Into::into).collect();
        let (tags, owner) = (tags::of_eks(id), Some(id.clone()));
        let mut group = ScalingGroup { owner, tags, min, max, desired, zones, room, ..ScalingGroup::default() };
        group.follow_size(self.now, &mut self.random);
        self.scaling_groups.insert(name.clone(), group);
        Ok(name)
    }

    pub(in crate::sim) fn scaling_group(&mut self, id: &GroupId) -> Option<&mut ScalingGroup> {
        let name = self.eks.doc(id).ok()?["resources"]["autoScalingGroups"][0]["name"].as_str()?;
        self.scaling_groups.get_mut(name)
    }

    /// Gives the Auto Scaling group the node group's bounds, and a size inside them: `size`, or the one that it has.
    pub(in crate::sim) fn resize(&mut self, id: &GroupId, size: Option<i64>) {
        let (in_service_at, mut random) = (self.now + self.settings.launch_takes, self.random.fork());
        let Ok(doc) = self.eks.doc(id) else { return };
        // A deletion begins by setting all three numbers to 0.
        let is_going = doc["status"].text().starts_with("DELET");
        let [min, _, max] = if is_going { [0; 3] } else { sizes(doc) };
        let Some(group) = self.scaling_group(id) else { return };
        let (from, to) = (group.desired, size.unwrap_or(group.desired).max(min).min(max));
        (group.min, group.desired, group.max) = (min, to, max);
        group.follow_size(in_service_at, &mut random);
        if from != to && !is_going {
            self.record(id, Change::Resized { from, to });
        }
    }

    /// Lets EKS's figure catch up with the sizes that autoscalers set long enough ago.
    pub(in crate::sim) fn report_sizes(&mut self) {
        let now = self.now;
        for (_, id) in self.unreported_sizes.extract_if(.., |(due, _)| *due <= now).collect::<Vec<_>>() {
            self.report_size(&id);
        }
    }

    fn report_size(&mut self, id: &GroupId) {
        if let Some(size) = self.scaling_group(id).map(|group| group.desired).filter(|_| !self.eks.is_going(id)) {
            _ = self.change(id, |doc| doc["scalingConfig"]["desiredSize"] = size.into());
        }
    }
}

fn sizes(group: &Value) -> [i64; 3] {
    ["minSize", "desiredSize", "maxSize"].map(|key| group["scalingConfig"][key].as_i64().unwrap_or(0))
}

impl Sim {
    /// Moves the Auto Scaling group's size as an autoscaler does: at once, and no further than the bounds.
    /// EKS shows it after [`Settings::size_lags`](crate::sim::Settings::size_lags).
    #[track_caller]
    pub fn autoscale(&self, group: &str, size: i64) {
        let id = GroupId::parse(group);
        self.must(|region| {
            region.eks.doc(&id)?;
            region.resize(&id, Some(size));
            region.unreported_sizes.push((region.now + region.settings.size_lags, id));
            region.report_sizes();
            Ok(())
        });
    }

    /// The Auto Scaling group's desired capacity; `None` while there is none.
    pub fn size(&self, group: &str) -> Option<i64> {
        self.here(|region| Some(region.scaling_group(&GroupId::parse(group))?.desired))
    }

    /// How many of the group's instances are in service.
    pub fn nodes(&self, group: &str) -> i64 {
        self.here(|region| {
            let now = region.now;
            let instances = region.scaling_group(&GroupId::parse(group)).into_iter().flat_map(|it| &it.instances);
            instances.filter(|instance| instance.in_service_at <= now).count() as i64
        })
    }

    /// The instances that are in service in the cluster's groups.
    pub fn machines(&self, cluster: &str) -> Vec<Machine> {
        self.here(|region| {
            let mut machines = Vec::new();
            for group in region.scaling_groups.values() {
                let owner = group.owner.as_ref().filter(|id| id.cluster == cluster);
                let Some(doc) = owner.and_then(|id| region.eks.doc(id).ok().cloned()).map(Arc::new) else { continue };
                let serving = group.instances.iter().filter(|instance| instance.in_service_at <= region.now);
                machines.extend(serving.map(|it| Machine {
                    id: it.id.clone(),
                    zone: it.zone.clone(),
                    group: doc.clone(),
                }));
            }
            machines
        })
    }

    /// EC2 has room for only so many of the group's instances, or with `None` for any number.
    pub fn limit_nodes(&self, group: &str, room: Option<i64>) {
        let id = GroupId::parse(group);
        self.here(|region| {
            region.scaling_group(&id).expect("a created group").room = room;
            region.resize(&id, None);
        });
    }
}
