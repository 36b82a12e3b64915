//! The rules. A message reads on from the offending value, and says what to write instead.
//!
//! AWS's enums stay open: only a spelling that none of their values has is refused.

mod group;
mod metadata;
mod policies;
mod references;
mod template;

use std::sync::LazyLock;

use super::Kind;
use super::rule::{Rule, Scope};

static NODE_GROUP: LazyLock<Vec<Rule>> = LazyLock::new(|| collect(node_group));
static PROVIDER_CONFIG: LazyLock<Vec<Rule>> = LazyLock::new(|| collect(provider_config));

pub fn of(kind: Kind) -> &'static [Rule] {
    match kind {
        Kind::NodeGroup => &NODE_GROUP,
        Kind::ProviderConfig => &PROVIDER_CONFIG,
    }
}

/// The largest size of a field as written, where the usual bound does not suit.
pub fn sizes(kind: Kind) -> &'static [(&'static str, u64)] {
    match kind {
        Kind::NodeGroup => &[
            ("parameters", 128),
            ("parameters.*.name", 255),
            ("upgrade.rolloutPlan", 253),
            ("forProvider.launchTemplate.data.userDataParts", 32),
            ("forProvider.launchTemplate.data.tagSpecifications", 8),
            ("forProvider.launchTemplate.data.tagSpecifications.*.tags", 50),
        ],
        Kind::ProviderConfig => {
            &[("allowedNamespaces", 1024), ("allowedClusters", 1024), ("assumeRole.externalId", 1224)]
        }
    }
}

fn collect(state: fn(&mut Scope)) -> Vec<Rule> {
    let mut rules = Vec::new();
    state(&mut Scope::root(&mut rules));
    rules
}

fn node_group(spec: &mut Scope) {
    policies::rules(spec);
    references::rules(&mut spec.at("forProvider"));
    let group = &mut spec.at("forProvider").late();
    group::rules(group);
    metadata::rules(group);
    template::rules(group);
}

fn provider_config(spec: &mut Scope) {
    spec.require(
        "allowedNamespaces.*",
        r"^(\*|[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)$",
        r#"must be the whole name of a namespace, or "*" for all"#,
    );
    spec.require(
        "allowedClusters.*",
        CLUSTER_NAME,
        "must be the whole name of a cluster; leave allowedClusters out to allow any",
    );
    region(spec);
    role_arn(spec, "assumeRole.roleArn");
    spec.require("assumeRole.externalId", r"^[\w+=,.@:/-]{2,}$", "must be two or more letters, digits and _+=,.@:/-");
}

const INSTANCE_TYPE: &str = r"^[a-z][a-z0-9-]*\.[a-z0-9-]+$";
const CLUSTER_NAME: &str = r"^[0-9A-Za-z][\w-]{0,99}$";

fn region(scope: &mut Scope) {
    scope.at("region").literal().require(
        "",
        r"^[a-z]+(-[a-z]+)+-\d+$",
        "must be the plain name of a region, such as eu-north-1, with no zone letter and no placeholder",
    );
}

fn role_arn(scope: &mut Scope, path: &str) {
    scope.require(
        path,
        r"^arn:[a-z-]+:iam::\d{12}:role/\S+$",
        "must be the ARN of an IAM role, such as arn:aws:iam::111122223333:role/nodes",
    );
}

/// An EC2 ID, whose `prefix` tells what it is of.
fn id(scope: &mut Scope, path: &str, prefix: &str) {
    let message = format!("must be one ID, such as {prefix}-0123456789abcdef0");
    scope.require(path, &format!(r"^{prefix}-[\w-]+$"), &message);
}
