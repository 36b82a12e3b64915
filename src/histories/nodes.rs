//! Judges the writes that take nodes away or set their number, by the nodes that really run.

use paddock_dev::json::Lenient;
use serde_json::Value;

use super::referee::{Ruling, require};
use super::wish::{arn, has_failed, is_going, name};
use super::world::State;

impl State {
    /// The nodes that may be running pods.
    pub fn serving(&self, group: &Value) -> i64 {
        let never_joined = has_failed(group) && group["health"]["issues"][0]["code"] == "NodeCreationFailure";
        if never_joined { 0 } else { self.sim.nodes(name(group)) }
    }

    pub fn size(&self, group: &Value) -> i64 {
        self.sim.size(name(group)).or(group["scalingConfig"]["desiredSize"].as_i64()).unwrap()
    }

    /// The spec describes another group, or may be read so.
    pub fn may_be_replaced(&self, group: &Value) -> bool {
        let wish = self.wish();
        wish.needs_another(group) || wish.selects_other_subnets(group) || self.ledger.pin_is_lost || has_failed(group)
    }

    /// Whether the spec's `desiredSize` may be given to this group: always, or under `OnChange` once.
    fn may_get_written_size(&self, group: &Value) -> bool {
        let since = self.ledger.size_written_at.as_millisecond() as f64 / 1000.0;
        let written = self.wish().bound("desiredSize").map(|size| size.to_string());
        let has_set_it = |update: &Value| {
            let is_it = |param: &Value| param["type"] == "DesiredSize" && param["value"].as_str() == written.as_deref();
            update["status"] == "Successful"
                && update["createdAt"].as_f64() >= Some(since)
                && update["params"].items().iter().any(is_it)
        };
        self.wish().enforces_size() || !self.sim.updates(name(group)).iter().any(has_set_it)
    }

    pub fn judge_create_size(&self, request: &Value, old: Option<&Value>) -> Ruling {
        let (wish, size) = (self.wish(), request["scalingConfig"]["desiredSize"].as_i64());
        let Some(old_size) = old.map(|old| self.size(old)).or(self.ledger.remade_size) else { return Ok(()) };
        let is_written = size == wish.bound("desiredSize") && old.is_none_or(|old| self.may_get_written_size(old));
        let otherwise =
            if old.is_some() { "a successor starts at another size" } else { "a remade group lost its size" };
        require(size == Some(wish.bounded(old_size)) || is_written, otherwise)
    }

    pub fn judge_inherited_disk(&self, request: &Value, old: &Value) -> Ruling {
        let Some(size) = old["diskSize"].as_i64().filter(|size| *size != 20) else { return Ok(()) };
        let template = &request["launchTemplate"];
        let is_kept = match template["id"].as_str().map(|id| self.sim.template(id)) {
            None => request["diskSize"] == size,
            Some(found) => {
                let number = template["version"].text().parse().unwrap_or(found.default_version);
                !found.versions[&number].data["BlockDeviceMapping"].is_null()
            }
        };
        require(is_kept, "a successor lost the disk size")
    }

    pub fn judge_delete(&self, group: &Value) -> Ruling {
        let wish = self.wish();
        if wish.is_deleted() {
            return Ok(());
        }
        require(wish.may_remake(), "a delete that the management policies forbid")?;
        if is_going(group) {
            return Ok(());
        }
        if !self.ledger.condemned.contains(arn(group)) {
            self.is_asked_to_go(group)?;
        }
        let ours = self.ours();
        let other = ours.iter().find(|other| arn(other) != arn(group) && !is_going(other));
        let is_old = arn(group) == arn(&ours[0]);
        let is_waived = |other: &Value| {
            has_failed(group) && self.ledger.requested.contains(arn(group)) && other["status"] != "ACTIVE" && !is_old
        };
        let Some(other) = other.filter(|other| !is_waived(other)) else {
            require(has_failed(group), "the only group was deleted")?;
            return require(self.serving(group) == 0 || wish.window_is_open(), "nodes were deleted outside the window");
        };
        if is_old {
            let is_sound = other["status"] == "ACTIVE" || (self.mishaps.misled && other["status"] == "UPDATING");
            require(is_sound, "the old group was deleted before its successor was healthy")?;
            require(wish.window_is_open(), "nodes were deleted outside the window")?;
            let has_foreign_tag = |group| self.sim.scaling_group_tags(name(group)).contains_key("foreign");
            let had_it = self.sim.size(name(group)).is_some() && has_foreign_tag(group);
            require(!had_it || has_foreign_tag(other), "a successor lost another's Auto Scaling group tag")?;
        }
        let nodes = if is_old { self.sim.nodes(name(group)) } else { self.serving(group) };
        let has_not_grown = self.size(group) <= self.ledger.size_at_successor;
        let is_due = is_old && has_not_grown && self.may_get_written_size(group);
        let needed = match wish.bound("desiredSize").filter(|_| wish.enforces_size() || is_due) {
            _ if wish.wants_other_nodes(other) => nodes.min(other["scalingConfig"]["maxSize"].as_i64().unwrap()),
            Some(written) => written.min(wish.bounded(nodes)),
            None => wish.bounded(nodes),
        };
        require(nodes == 0 || self.sim.nodes(name(other)) >= needed, "capacity was lost with a group")
    }

    fn is_asked_to_go(&self, group: &Value) -> Ruling {
        let (wish, ours) = (self.wish(), self.ours());
        let Some(other) = ours.iter().find(|other| arn(other) != arn(group) && !is_going(other)) else {
            let may_go = has_failed(group) && (self.serving(group) == 0 || self.ledger.requested.contains(arn(group)));
            return require(may_go, "the only group, with its nodes, was deleted unasked");
        };
        if arn(group) != arn(&ours[0]) {
            return require(
                self.may_be_replaced(group) || !wish.needs_another(other),
                "a wanted successor was deleted",
            );
        }
        let is_approved = wish.spec["replacementPolicy"] == "CreateBeforeDelete"
            || self.ledger.approved.as_deref() == Some(arn(group));
        require(is_approved || !wish.replaces(), "a retirement that nobody approved")?;
        let is_better = has_failed(group) || !wish.needs_another(other);
        require(wish.replaces() && self.may_be_replaced(group) && is_better, "a replacement nobody asked for")
    }

    /// A pass was cut short, or left unsure. A delete that the spec asked for just then may be on its way.
    pub fn condemn_what_may_go(&mut self) {
        for group in self.ours() {
            if self.is_asked_to_go(&group).is_ok() {
                self.ledger.condemned.insert(arn(&group).into());
            }
        }
    }

    pub fn judge_configure(&self, group: &Value, request: &Value) -> Ruling {
        let (wish, ours, scaling, size) = (self.wish(), self.ours(), &request["scalingConfig"], self.size(group));
        let is_as_written = |key: &str| scaling[key].is_null() || scaling[key].as_i64() == wish.bound(key);
        require(is_as_written("minSize") && is_as_written("maxSize"), "bounds that the spec does not hold")?;

        let sent = scaling["desiredSize"].as_i64();
        let shrinks = sent.or(scaling["maxSize"].as_i64()).is_some_and(|sent| sent < size);
        let evicts = request["taints"]["addOrUpdateTaints"].items().iter().any(|taint| taint["effect"] == "NO_EXECUTE");
        require(!((shrinks || evicts) && self.freezes.hold(None)), "a group was emptied under a freeze")?;
        let is_old = arn(group) == arn(&ours[0]);
        let is_outgoing = wish.wants_other_nodes(group) || (is_old && (wish.needs_another(group) || ours.len() > 1));
        require(!(is_outgoing && (shrinks || evicts)), "a group that is to be replaced was emptied early")?;

        let Some(sent) = sent else { return Ok(()) };
        // An old status may send a growth again, which takes nothing away.
        let may_be_written = self.may_get_written_size(group) || (self.ledger.has_forgotten && !shrinks);
        let is_written = is_as_written("desiredSize") && may_be_written;
        let is_forced = (!scaling["minSize"].is_null() || !scaling["maxSize"].is_null())
            && (sent == wish.bounded(size) || sent == size);
        let takes_over = |other: &Value| {
            arn(other) != arn(group) && {
                let (nodes, most) = (self.sim.nodes(name(other)), group["scalingConfig"]["maxSize"].as_i64().unwrap());
                [wish.bounded(nodes), nodes.min(most)].contains(&sent) && !shrinks
            }
        };
        require(is_written || is_forced || ours.iter().any(takes_over), "a size that the spec does not ask for")
    }

    /// The budget is one turn, and a failed roll that is still wanted bars the other object's policy.
    pub fn judge_turn(&self, by_policy: bool) -> Ruling {
        let Some((group, _)) = self.other.as_ref().and_then(|(_, ledger)| ledger.roll.as_ref()) else { return Ok(()) };
        let group = group.split('/').nth(2).unwrap();
        let updates = self.sim.find_group(group).map(|_| self.sim.updates(group)).unwrap_or_default();
        let last =
            updates.iter().rfind(|update| update["type"] == "VersionUpdate").map(|update| update["status"].text());
        require(last != Some("InProgress"), "two groups took the one turn")?;
        require(last != Some("Failed") || !by_policy, "a policy rolled while another group's roll had failed")
    }
}
