//! Upgrade policies that another field of the group defeats.

use super::warning;
use crate::api::{ForProvider, NodeGroupSpec};
use crate::model::release;
use crate::validate::Fault;

pub fn of_policies(spec: &NodeGroupSpec, written: &ForProvider) -> Vec<Fault> {
    let mut warnings = Vec::new();
    if !spec.follows_cluster() && spec.upgrade.as_ref().is_some_and(|upgrade| upgrade.min_version_age.is_some()) {
        let fix = "set upgrade.version to FollowCluster, or leave minVersionAge out";
        warnings.push(warning("spec.upgrade.minVersionAge", "does nothing without FollowCluster", fix));
    }
    if !spec.follows_cluster() && !spec.follows_releases() {
        return warnings;
    }

    // A placeholder that is not known offline may be of an optional parameter, and leave its field out.
    let [version, pinned] =
        [&written.version, &written.release_version].map(|it| it.clone().filter(|it| !it.contains("$(")));
    if spec.follows_cluster() && version.is_some() {
        let message = "FollowCluster does nothing beside forProvider.version";
        warnings.push(warning("spec.upgrade.version", message, "to follow the cluster, leave forProvider.version out"));
    }
    if let Some(minor) = pinned.as_deref().and_then(release::version_of).filter(|_| spec.follows_cluster()) {
        let message = format!("FollowCluster cannot leave {minor}, the only version of forProvider.releaseVersion");
        let fix = "to follow the cluster, leave forProvider.releaseVersion out";
        warnings.push(warning("spec.upgrade.version", message, fix));
    }
    if spec.follows_releases() && pinned.is_some() {
        let message = "Latest does nothing beside forProvider.releaseVersion";
        let fix = "to follow releases, leave forProvider.releaseVersion out";
        warnings.push(warning("spec.upgrade.release", message, fix));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;

    use crate::validate::warnings::of_group;

    #[test]
    fn a_policy_is_warned_of_only_where_it_is_defeated() {
        let table: [(&str, &str, &[&str]); 11] = [
            ("version: FollowCluster, release: Latest, minVersionAge: 7d", "", &[]),
            ("version: Manual", "version: '1.33', releaseVersion: 1.33.5-20261201", &[]),
            ("version: FollowCluster", "version: '1.33'", &["FollowCluster does nothing"]),
            ("version: FollowCluster", "version: $(known)", &["FollowCluster does nothing"]),
            ("version: FollowCluster", "version: $(late)", &[]),
            ("version: FollowCluster", "releaseVersion: 1.32.5-20261201", &["FollowCluster cannot leave 1.32,"]),
            ("version: FollowCluster", "releaseVersion: 1.32-2026.02.14", &["FollowCluster cannot leave 1.32,"]),
            ("version: FollowCluster", "releaseVersion: 1.47.0-abcdef12", &[]),
            ("release: Latest", "releaseVersion: 1.47.0-abcdef12", &["Latest does nothing"]),
            ("release: Latest", "version: '1.33'", &[]),
            ("release: Latest, minVersionAge: 7d", "", &["does nothing without FollowCluster"]),
        ];
        for (upgrade, written, expected) in table {
            let spec = format!(
                "{{upgrade: {{{upgrade}}}, forProvider: {{{written}}}, parameters: [{{name: known, value: '1.33'}}, \
                 {{name: late, optional: true, valueFrom: {{ssmParameter: {{name: a}}}}}}]}}"
            );
            let found = of_group(&serde_json::from_value(spec.value()).unwrap());
            let agrees = found.iter().zip(expected).all(|(found, start)| found.message.starts_with(start));
            assert!(agrees && found.len() == expected.len(), "{upgrade}, {written}: {found:?}");
        }
    }
}
