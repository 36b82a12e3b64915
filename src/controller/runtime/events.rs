//! Kubernetes Events, sent in the background. kube's recorder is not used: it merges Events and keeps the first text.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::api::events::v1 as k8s;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, Client, Resource};
use tokio::sync::Semaphore;
use tracing::{Instrument, info, warn};

use crate::api::NodeGroup;
use crate::kubernetes::error::within;
use crate::ports::store::Event;
use crate::quota::Quota;

/// While this many are unsent, further Events are only logged.
const BACKLOG: u32 = 512;
const BACKLOG_PER_NAMESPACE: u32 = 384;
const CONNECTIONS: usize = 4;
const CONNECTIONS_PER_NAMESPACE: u32 = 3;
const DEADLINE: Duration = Duration::from_secs(10);
const LONGEST_LOGGED: usize = 16 * 1024;
// The API server's limits, in bytes.
const LONGEST_NOTE: usize = 1024;
const LONGEST_INSTANCE: usize = 128;
const LONGEST_NAME_STEM: usize = 220;

pub struct Events {
    client: Client,
    instance: String,
    backlog: Arc<Semaphore>,
    connections: Arc<Semaphore>,
    own_backlog: Quota,
    own_connections: Arc<Quota>,
}

impl Events {
    pub fn new(client: Client, instance: &str) -> Self {
        Self {
            client,
            instance: cut(instance, LONGEST_INSTANCE).into(),
            backlog: Arc::new(Semaphore::new(BACKLOG as usize)),
            connections: Arc::new(Semaphore::new(CONNECTIONS)),
            own_backlog: Quota::new(BACKLOG_PER_NAMESPACE),
            own_connections: Arc::new(Quota::new(CONNECTIONS_PER_NAMESPACE)),
        }
    }

    pub fn publish(&self, regarding: &ObjectMeta, event: Event) {
        // A note quotes users and AWS, and ends up in terminals.
        let event = Event { note: cut(&event.note, LONGEST_LOGGED).replace(char::is_control, " "), ..event };
        let Event { reason, action, note, .. } = &event;
        if event.warning {
            warn!(reason, action, note, "event");
        } else {
            info!(reason, action, note, "event");
        }
        let namespace = regarding.namespace.clone().unwrap_or_default();
        let Some(place) = self.own_backlog.try_take(&namespace, 1).zip(self.backlog.clone().try_acquire_owned().ok())
        else {
            return warn!("too many Events are waiting for the API server; this one is only logged");
        };
        let api = Api::namespaced(self.client.clone(), &namespace);
        let event = self.build(regarding, event);
        let (connections, own_connections) = (self.connections.clone(), self.own_connections.clone());
        let send = async move {
            let _held = (place, own_connections.take(&namespace, 1).await, connections.acquire().await);
            // Boxed, so that an Event that still waits is small.
            if let Err(error) = Box::pin(within(DEADLINE, api.create(&PostParams::default(), &event))).await {
                warn!(error = error.to_string(), "cannot record an Event");
            }
        };
        tokio::spawn(send.in_current_span());
    }

    /// Waits until nothing is left to send.
    pub async fn flushed(&self) {
        _ = self.backlog.acquire_many(BACKLOG).await;
    }

    fn build(&self, regarding: &ObjectMeta, event: Event) -> k8s::Event {
        let now = Timestamp::now();
        let stem = cut(regarding.name.as_deref().unwrap_or_default(), LONGEST_NAME_STEM).trim_end_matches(['.', '-']);
        k8s::Event {
            metadata: ObjectMeta {
                name: Some(format!("{stem}.{:x}{:04x}", now.as_nanosecond(), fastrand::u16(..))),
                ..ObjectMeta::default()
            },
            regarding: Some(ObjectReference {
                api_version: Some(NodeGroup::api_version(&()).into()),
                kind: Some(NodeGroup::kind(&()).into()),
                name: regarding.name.clone(),
                namespace: regarding.namespace.clone(),
                uid: regarding.uid.clone(),
                ..ObjectReference::default()
            }),
            event_time: Some(MicroTime(now)),
            type_: Some(if event.warning { "Warning" } else { "Normal" }.into()),
            action: Some(event.action.into()),
            reason: Some(event.reason),
            note: Some(cut(&event.note, LONGEST_NOTE).into()),
            reporting_controller: Some("eks.paddock.dev/paddock".into()),
            reporting_instance: Some(self.instance.clone()),
            ..k8s::Event::default()
        }
    }
}

pub fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_cut_between_characters() {
        assert_eq!([1, 2, 3, 99].map(|bytes| super::cut("aåb", bytes)), ["a", "a", "aå", "aåb"]);
    }
}
