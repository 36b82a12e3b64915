//! The controller's writes to the fleet's NodeGroups.

use std::sync::Arc;

use async_trait::async_trait;
use paddock_dev::Moment;
use paddock_dev::json::Lenient;
use paddock_dev::status::broken_rule;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::world::State;
use crate::api::{FINALIZER, NodeGroup};
use crate::ports::store::{Error, Event, Store};

pub struct Client(pub Arc<Mutex<State>>);

impl Client {
    fn write(&self, object: &NodeGroup, edit: impl FnOnce(&mut Value)) -> Result<NodeGroup, Error> {
        let state = &mut *self.0.lock();
        let unanswered = || Error::Unavailable("no answer".into());
        if state.hangs_up(Moment::Before, true) {
            return Err(unanswered());
        }
        state.report.count("Kubernetes writes");
        let kubernetes = &mut state.groups.get_mut(&state.in_pass).unwrap().kubernetes;
        let result = match kubernetes.object().map(|stored| stored["metadata"]["resourceVersion"].text()) {
            None => Err(Error::Gone),
            Some(version) if object.metadata.resource_version.as_deref() != Some(version) => Err(Error::Conflict),
            Some(_) => {
                kubernetes.change(edit);
                let broken = broken_rule(kubernetes.latest());
                state.report.uphold(broken.map_or(Ok(()), |rule| Err(format!("status breaks the rule that {rule}"))));
                Ok(NodeGroup::deserialize(kubernetes.latest()).unwrap())
            }
        };
        if state.hangs_up(Moment::After, true) { Err(unanswered()) } else { result }
    }
}

#[async_trait]
impl Store for Client {
    async fn set_finalizer(&self, object: &NodeGroup, present: bool) -> Result<NodeGroup, Error> {
        self.write(object, |stored| stored["metadata"]["finalizers"] = json!(present.then_some([FINALIZER])))
    }

    async fn write_status(&self, object: &NodeGroup) -> Result<NodeGroup, Error> {
        self.write(object, |stored| stored["status"] = json!(object.status))
    }

    fn publish(&self, _: &NodeGroup, _: Event) {
        self.0.lock().report.count("Events");
    }

    async fn is_uninstalling(&self) -> Result<bool, Error> {
        Ok(false)
    }
}
