//! An object harms only itself, whatever a user of its namespace writes.

mod absence;
mod objects;
mod policy;
mod reading;
mod sizes;
mod workers;

use crate::support::*;

/// A controller for every namespace, and a user of a second one beside the world's own.
fn two_tenants(setup: Setup) -> (World, Kube) {
    let w = setup.private_plane().without("--namespace").start();
    let other = w.kube.create_namespace("other").unwrap();
    (w, other)
}

/// An edit of the group reaches AWS.
#[track_caller]
fn assert_served(w: &World, name: &str, value: &str) {
    w.edit(name, json!({"forProvider": {"labels": {"served": value}}}));
    w.wait_synced(name);
    assert_eq!(w.aws.group(name)["labels"]["served"], value);
}

fn config_map(name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data})
}
