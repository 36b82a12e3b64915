//! An Auto Scaling group's size and instances. They are the truth, which EKS's `desiredSize` may lag.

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
    id: String,
    in_service_at: Timestamp,
}

impl ScalingGroup {
    /// Launches or terminates instances until there are as many as are desired and have room.
    fn follow_size(&mut self, in_service_at: Timestamp, random: &mut fastrand::Rng) {
        let wanted = usize::try_from(self.desired.min(self.room.unwrap_or(i64::MAX))).unwrap_or(0);
        self.instances.resize_with(wanted, || Instance { id: format!("i-0{:016x}", random.u64(..)), in_service_at });
    }
}

pub(super) fn describe(region: &Region, request: &Value) -> Result {
    let mut names = request["AutoScalingGroupNames"].texts();
    if names.is_empty() {
        names = region.scaling_groups.keys().map(String::as_str).collect();
    }
    names.sort_unstable();
    let instance = |instance: &Instance| {
        let state = if instance.in_service_at <= region.now { "InService" } else { "Pending" };
        json!({"InstanceId": instance.id, "LifecycleState": state, "HealthStatus": "Healthy"})
    };
    // A name that does not exist is left out, with no error.
    let found = names.into_iter().filter_map(|name| {
        let group = region.scaling_groups.get(name)?;
        Some(json!({
            "AutoScalingGroupName": name,
            "MinSize": group.min,
            "MaxSize": group.max,
            "DesiredCapacity": group.desired,
            "Instances": group.instances.iter().map(instance).collect::<Value>(),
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
        let mut group = ScalingGroup { tags: tags::of_eks(id), min, max, desired, instances: Vec::new(), room };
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

    /// EC2 has room for only so many of the group's instances, or with `None` for any number.
    pub fn limit_nodes(&self, group: &str, room: Option<i64>) {
        let id = GroupId::parse(group);
        self.here(|region| {
            region.scaling_group(&id).expect("a created group").room = room;
            region.resize(&id, None);
        });
    }
}
