//! Groups and launch templates as JSON, so that what one binary made can be put before another.

use serde_json::{Value, json};

use super::{Group, GroupId};
use crate::{
    json::Lenient,
    sim::{Sim, error::Result, region::Region},
};

impl Sim {
    pub fn snapshot(&self) -> Value {
        let group = |name: &String| {
            let mut saved = self.must(|region| {
                let group = region.eks.group(&GroupId::parse(name))?;
                let transition = group.transition.as_ref().map(|it| json!({"phase": it.phase, "change": it.change}));
                Ok(json!({"group": group.doc, "updates": group.updates, "transition": transition}))
            });
            saved["scalingGroupTags"] = json!(self.size(name).map(|_| self.scaling_group_tags(name)));
            saved
        };
        json!({"groups": self.groups().iter().map(group).collect::<Value>(), "templates": self.templates()})
    }

    /// Adds what a snapshot holds. Its clusters must exist. A transition starts again from its beginning.
    pub fn restore(&self, snapshot: &Value) {
        self.must(|region| {
            for template in snapshot["templates"].items() {
                region.ec2.put_template(serde_json::from_value(template.clone()).expect("a template"));
            }
            snapshot["groups"].items().iter().try_for_each(|saved| region.restore_group(saved))
        });
    }
}

impl Region {
    fn restore_group(&mut self, saved: &Value) -> Result<()> {
        let id = GroupId::of(&saved["group"]);
        let updates = saved["updates"].items().to_vec();
        let group = Group { doc: saved["group"].clone(), previous: None, updates, transition: None };
        self.eks.cluster(&id.cluster)?.groups.insert(id.name.clone(), group);
        if let Ok(tags) = serde_json::from_value(saved["scalingGroupTags"].clone()) {
            let name = self.add_scaling_group(&id, None)?;
            self.scaling_groups.entry(name).or_default().tags = tags;
        }
        match serde_json::from_value(saved["transition"]["phase"].clone()) {
            Ok(phase) => self.begin(&id, phase, saved["transition"]["change"].clone()),
            Err(_) => Ok(()),
        }
    }
}
