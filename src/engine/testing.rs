//! Groups and desired groups from a line of YAML, for tables.

use paddock_dev::json::{Doc, Lenient, merge};

use crate::api::ForProvider;
use crate::model::ami::Family;
use crate::model::{AsgTag, Config, Desired, ExternalId, Group, Issue};

pub const OWNER: &str = "test/platform/workers";

const USUAL: &str = "
status: ACTIVE
nodeRoleArn: role
subnetIds: [subnet-a]
instanceTypes: [m5.large]
capacityType: ON_DEMAND
amiType: AL2023_x86_64_STANDARD
diskSize: 20
version: '1.32'
releaseVersion: 1.32.0-20250101
scalingConfig: {minSize: 1, maxSize: 10, desiredSize: 4}
tags: {paddock.dev/owner: test/platform/workers}";

/// A healthy group of ours with `patch` merged in, which may also set `status` and a list of `issues`.
/// Its ARN and its Auto Scaling group have its name.
pub fn group(name: &str, patch: &str) -> Group {
    let mut doc = USUAL.value();
    merge(&mut doc, &patch.value());
    let issue = |code: &str| Issue { code: code.into(), ..Issue::default() };
    Group {
        id: ExternalId::new("prod", name).unwrap(),
        arn: name.into(),
        status: doc["status"].text().into(),
        created_at: None,
        issues: doc["issues"].texts().into_iter().map(issue).collect(),
        auto_scaling_groups: vec![name.into()],
        remote_access_security_group: None,
        config: serde_json::from_value(doc).unwrap(),
    }
}

/// For literals.
pub fn desired(spec: &ForProvider) -> Desired {
    Desired {
        config: Config::from_spec(spec),
        asg_tags: AsgTag::from_spec(spec),
        ami_family: spec.ami_family.as_deref().and_then(Family::parse),
        ..Desired::default()
    }
}
