//! Control planes that tests take turns at, since starting one costs more than most tests do.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{ControlPlane, Lenient, json, poll};

/// An idle plane costs in this time about what a new one would.
const KEPT_FOR: Duration = Duration::from_secs(90);
/// What a controller for every namespace would see. Each world has a new namespace for all else.
const CLEARED: [&str; 4] = ["nodegroups", "rolloutplans", "freezes", "providerconfigs"];

/// The planes that no test uses, each with when it was given back.
pub(super) struct Pool<T>(Mutex<Vec<(Instant, Arc<T>)>>);

impl<T> Pool<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn take(&self) -> Option<Arc<T>> {
        self.0.lock().pop().map(|(_, plane)| plane)
    }

    /// Also stops those that have been idle for long.
    pub fn give_back(&self, plane: Option<Arc<T>>) {
        let mut idle = self.0.lock();
        idle.retain(|(since, _)| since.elapsed() < KEPT_FOR);
        idle.extend(plane.map(|plane| (Instant::now(), plane)));
    }
}

/// Removes every object of Paddock's kinds.
pub(super) fn clear(plane: &ControlPlane) {
    let (kube, api) = (plane.admin(), "/apis/eks.paddock.dev/v1alpha1");
    for resource in CLEARED {
        let is_empty = || {
            let list = kube.request("GET", &format!("{api}/{resource}"), None).unwrap();
            for metadata in list["items"].items().iter().map(|object| &object["metadata"]) {
                let scope =
                    metadata["namespace"].as_str().map(|name| format!("/namespaces/{name}")).unwrap_or_default();
                let path = format!("{api}{scope}/{resource}/{}", metadata["name"].text());
                // Either may find it gone, and the next list tells.
                _ = kube.request("PATCH", &path, Some(&json!({"metadata": {"finalizers": null}})));
                _ = kube.request("DELETE", &path, None);
            }
            list["items"].items().is_empty().then_some(())
        };
        poll(is_empty).expect("the plane could not be emptied");
    }
}
