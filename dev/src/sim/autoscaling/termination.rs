//! Terminating one instance by its ID.

use serde_json::{Value, json};

use super::{INVALID, ScalingGroup};
use crate::{
    json::Lenient,
    sim::{
        Sim,
        error::{Error, Result, refuse_if},
        region::Region,
    },
};

/// AWS does not say what a repeat does while the instance terminates. Here it does the worst: it lowers the size again.
pub(super) fn terminate(region: &mut Region, request: &Value) -> Result {
    let (id, now) = (request["InstanceId"].text(), region.now);
    let decrements: bool = request["ShouldDecrementDesiredCapacity"].text().parse().map_err(|_| {
        Error::bad(INVALID, "Value null at 'shouldDecrementDesiredCapacity' failed to satisfy constraint")
    })?;
    let has_it = |group: &&mut ScalingGroup| {
        group.instances.iter().any(|it| it.id == id)
            || group.terminating.iter().any(|(it, end)| it.id == id && *end > now)
    };
    let missing =
        || Error::bad(INVALID, format!("Instance Id not found - No managed instance found for instance ID: {id}"));
    let group = region.scaling_groups.values_mut().find(has_it).ok_or_else(missing)?;
    refuse_if!(
        decrements && group.desired <= group.min,
        INVALID,
        "Currently, desiredSize equals minSize ({}). Terminating instance without replacement will violate group's min size constraint.",
        group.min
    );
    let gone_at = now + region.settings.terminate_takes;
    group.terminating.extend(group.instances.extract_if(.., |it| it.id == id).map(|it| (it, gone_at)));
    let size = group.desired - i64::from(decrements);
    if let Some(owner) = group.owner.clone() {
        region.resize(&owner, Some(size));
        region.unreported_sizes.push((now + region.settings.size_lags, owner));
        region.report_sizes();
    }
    Ok(
        json!({"Activity": {"ActivityId": region.uuid(), "Description": format!("Terminating EC2 instance: {id}"), "StatusCode": "InProgress"}}),
    )
}

impl Sim {
    /// Terminates an instance as an autoscaler does or, with no decrement, as a failed health check does. False if that is refused.
    pub fn terminate(&self, instance: &str, decrement: bool) -> bool {
        let request = json!({"InstanceId": instance, "ShouldDecrementDesiredCapacity": decrement.to_string()});
        self.here(|region| terminate(region, &request).is_ok())
    }
}
