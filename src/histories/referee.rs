//! Judges each write of the controller, by the spec as it is stored and the cloud as it really is at that moment.

use paddock_dev::json::Lenient;
use paddock_dev::sim::Call;
use paddock_dev::status::broken_rule;
use serde_json::Value;

use super::wish::{KEYS, OWNER_TAG, arn, has_failed, name};
use super::world::State;
use crate::api::annotation;

pub type Ruling = Result<(), String>;

pub fn require(holds: bool, otherwise: &str) -> Ruling {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

impl State {
    pub fn judge_write(&self, call: &Call) -> Ruling {
        let (wish, request, operation) = (self.wish(), &call.request, call.operation.as_str());
        let metadata = &self.kubernetes.object().ok_or("a write for an object that is gone")?["metadata"];
        require(!metadata["finalizers"].items().is_empty(), "a write with no finalizer")?;
        require(metadata["annotations"][annotation::PAUSED[0]] != "true", "a write while paused")?;
        require(!wish.is_deleted() || wish.takes_its_group_along(), "a write for an orphan")?;
        require(wish.allows("Update"), "a write under Observe")?;
        if operation.contains("LaunchTemplate") {
            return self.judge_template(call);
        }
        if operation == "CreateNodegroup" {
            return self.judge_create(request);
        }
        let asg = &request["Tags"][0]["ResourceId"];
        let is_meant = |group: &Value| {
            call.target.split(':').nth(1) == Some(name(group))
                || (asg.is_string() && group["resources"]["autoScalingGroups"][0]["name"] == *asg)
        };
        let group = &self.groups().into_iter().find(is_meant).ok_or("a write to a bystander")?;
        if !self.is_ours(group) {
            return self.judge_adoption(group, request);
        }
        let is_disruption = matches!(operation, "DeleteNodegroup" | "UpdateNodegroupVersion");
        require(!is_disruption || !self.freezes.hold(None), "nodes went under a freeze")?;
        match operation {
            "DeleteNodegroup" => self.judge_delete(group),
            "UpdateNodegroupVersion" => self.judge_roll(group, request),
            "UpdateNodegroupConfig" => self.judge_configure(group, request),
            "UntagResource" | "DeleteTags" => {
                let asg_keys = request["Tags"].items().iter().map(|tag| tag["Key"].text());
                let keys: Vec<_> = request["tagKeys"].texts().into_iter().chain(asg_keys).collect();
                require(!keys.is_empty() && keys.iter().all(|key| KEYS.contains(key)), "another's tag was removed")
            }
            _ => Ok(()),
        }
    }

    /// Called before a write is served, since a delete takes the nodes with it at once.
    pub fn expect(&mut self, call: &Call) {
        self.ledger.ruling = Some(self.judge_write(call));
        if let (true, [group]) = (call.operation == "DeleteNodegroup", &self.ours()[..])
            && has_failed(group)
        {
            self.ledger.remade_size = (self.serving(group) > 0).then(|| self.size(group));
        }
    }

    pub fn took_effect(&mut self, call: &Call) {
        let ruling = self.ledger.ruling.take().unwrap_or(Ok(()));
        self.uphold(ruling);
        match call.operation.as_str() {
            "CreateNodegroup" => {
                self.count(if self.ours().len() > 1 { "successors" } else { "creates" });
                let group = self.sim.group(&call.target);
                self.ledger.remade_size = None;
                self.ledger.size_at_successor = self.size(&self.ours()[0]);
                if self.ledger.stolen.is_empty() {
                    self.ledger.untraceable.remove(group["launchTemplate"]["id"].text());
                }
                let is_wrong = self.wish().needs_another(&group);
                self.uphold(require(!is_wrong, "a group was made that is not what the spec asks for"));
            }
            "UpdateNodegroupVersion" => {
                self.count("rolls");
                self.ledger.roll = Some((arn(&self.sim.group(&call.target)).into(), self.wish().roll_target()));
                self.review();
            }
            "DeleteNodegroup" => self.count("deletes"),
            _ => {}
        }
    }

    fn judge_adoption(&self, group: &Value, request: &Value) -> Ruling {
        require(request["tags"][OWNER_TAG] == self.wish().owner(), "a write to a group that is not ours")?;
        require(!self.ledger.stolen.contains(arn(group)), "a group was taken back")?;
        let policy = self.wish().spec["adoptionPolicy"].text().to_owned();
        let may = policy == "Always" || (policy == "IfUnowned" && group["tags"][OWNER_TAG].is_null());
        require(may && !self.wish().is_deleted(), "an adoption that the policy forbids")
    }

    fn judge_create(&self, request: &Value) -> Ruling {
        let wish = self.wish();
        let status = &wish.object["status"];
        let recorded = [&status["identity"]["nodeGroupName"], &status["successor"]["name"]];
        require(recorded.contains(&&request["nodegroupName"]), "a create before its identity was recorded")?;
        require(request["tags"][OWNER_TAG] == wish.owner() && !wish.is_deleted(), "a create that nothing will delete")?;
        let mut ours = self.ours();
        ours.retain(|group| group["status"] != "DELETING");
        self.judge_create_size(request, ours.first())?;
        let Some(old) = ours.first() else { return Ok(()) };
        require(ours.len() == 1 && wish.replaces() && self.may_be_replaced(old), "a group was doubled")?;
        require(!self.freezes.hold(None), "a replacement began under a freeze")?;
        require(wish.window_is_open(), "a replacement began outside the window")?;
        self.judge_turn(false)?;
        self.judge_inherited_disk(request, old)
    }

    fn judge_roll(&self, group: &Value, request: &Value) -> Ruling {
        let wish = self.wish();
        require(wish.needs_a_roll(group) && !wish.is_deleted(), "a roll that the spec does not ask for")?;
        require(wish.window_is_open(), "a roll outside the window")?;
        let has_failed_before = self.sim.updates(name(group)).iter().any(|update| update["status"] == "Failed");
        self.judge_turn(
            wish.spec["forProvider"]["version"].is_null()
                && request["version"] != group["version"]
                && !has_failed_before,
        )?;
        let moves = request["version"] != group["version"];
        require(!moves || Some(&request["version"]) == wish.version().as_ref(), "a roll to another version")?;
        let release = wish.release().or(group["releaseVersion"].as_str().filter(|_| !moves));
        require(request["releaseVersion"].as_str() == release, "a roll to another release")
    }

    fn judge_template(&self, call: &Call) -> Ruling {
        let request = &call.request;
        let templates = self.sim.templates();
        let Some(template) = templates.iter().find(|it| request["LaunchTemplateId"] == it.id) else {
            return require(call.operation == "CreateLaunchTemplate", "a write to a template that was not named by ID");
        };
        require(template.tags[OWNER_TAG] == self.wish().owner(), "a write to another's template")?;
        let loses = |group: &Value| {
            let used = &group["launchTemplate"];
            let is_removed = |version: &Value| request["LaunchTemplateVersion"].texts().contains(&version.text());
            // A roll that failed may have replaced some nodes.
            let rolls =
                self.sim.updates(name(group)).into_iter().rev().filter(|update| update["type"] == "VersionUpdate");
            let is_target = |param: &Value| param["type"] == "LaunchTemplateVersion" && is_removed(&param["value"]);
            let mut unfinished = rolls.take_while(|roll| roll["status"] != "Successful");
            let removed =
                is_removed(&used["version"]) || unfinished.any(|roll| roll["params"].items().iter().any(is_target));
            used["id"] == template.id && (call.operation == "DeleteLaunchTemplate" || removed)
        };
        require(!self.groups().iter().any(loses), "a template or version that a group uses was deleted")
    }

    pub fn judge_status(&mut self) {
        let object = self.kubernetes.latest();
        let ruling = broken_rule(object).map_or(Ok(()), |rule| Err(format!("status breaks the rule that {rule}")));
        self.uphold(ruling);
    }

    pub fn judge_release(&mut self) {
        self.uphold(require(self.wish().is_deleted(), "the finalizer of a living object was released"));
        if self.wish().takes_its_group_along() {
            self.uphold(require(self.ours().is_empty(), "the finalizer was released while a group of ours exists"));
            self.uphold(self.no_spare_template());
        }
    }

    /// A template that a group of another owner uses is theirs to clean up.
    pub fn no_spare_template(&self) -> Ruling {
        let is_used = |id: &str| self.groups().iter().any(|group| group["launchTemplate"]["id"] == id);
        let is_excused = |id: &str| is_used(id) || self.ledger.untraceable.contains(id);
        let mut templates = self.sim.templates().into_iter().filter(|it| it.tags[OWNER_TAG] == self.wish().owner());
        require(templates.all(|it| is_excused(&it.id)), "a template was leaked")
    }
}
