//! `status.upgrade`: how a group stands to its control plane and to the newest release, whatever its policies.

use jiff::Timestamp;

use crate::api::upgrade::UpgradeStatus;
use crate::api::{Hold, Reason};
use crate::model::release::{is_later_release, is_later_version, recommended_release, recommended_release_parameter};
use crate::model::{Config, Group};
use crate::ports::cloud::Cloud;

/// What cannot be looked up stays as it was. Gives a hold for a group that is newer than its control plane.
pub async fn look_up(cloud: &dyn Cloud, group: &Group, status: &mut UpgradeStatus, now: Timestamp) -> Option<Hold> {
    let (config, name) = (&group.config, group.id.cluster());
    let own = config.version.as_deref()?;
    let is_newer = |cluster: Option<&String>| cluster.is_some_and(|cluster| is_later_version(own, cluster));
    let mut cluster = cloud.recent_cluster(name).await;
    if is_newer(cluster.iter().flatten().next().and_then(|cluster| cluster.version.as_ref())) {
        cluster = cloud.cluster(name).await;
    }
    if let Ok(cluster) = cluster {
        status.cluster_version = cluster.and_then(|cluster| cluster.version.clone());
    }
    let mut published_at = None;
    if let Some(parameter) = config.ami_type.as_ref().and_then(|ami_type| recommended_release_parameter(ami_type, own))
        && let Ok(published) = cloud.recent_ssm_parameter(&parameter).await
    {
        published_at = published.as_ref().and_then(|published| published.modified_at);
        status.latest_release = published.and_then(|published| recommended_release(&published.value?));
    }
    status.behind_since = behind_since(status, config, published_at, now);

    // EKS's record of a custom image's version says nothing of its nodes, and no roll can change it.
    let cluster = status.cluster_version.as_ref().filter(|it| is_newer(Some(it)) && !group.has_custom_image())?;
    Some(Reason::Drifted.because(format!(
        "{} runs {own}, which is newer than its control plane at {cluster}, and Kubernetes does not support that: \
         upgrade the control plane, or write forProvider.version: \"{cluster}\"",
        group.id
    )))
}

impl UpgradeStatus {
    pub fn lacks_version(&self, config: &Config) -> bool {
        let versions = self.cluster_version.as_ref().zip(config.version.as_ref());
        versions.is_some_and(|(cluster, own)| is_later_version(cluster, own))
    }

    pub fn lacks_release(&self, config: &Config) -> bool {
        let ami_type = config.ami_type.as_deref().unwrap_or_default();
        let releases = self.latest_release.as_ref().zip(config.release_version.as_ref());
        releases.is_some_and(|(latest, own)| is_later_release(ami_type, latest, own))
    }
}

/// A group has lacked a release since that was published. EKS does not say when a control plane was upgraded.
fn behind_since(
    status: &UpgradeStatus,
    config: &Config,
    published_at: Option<Timestamp>,
    now: Timestamp,
) -> Option<Timestamp> {
    let published_at = published_at.filter(|_| status.lacks_release(config));
    let is_behind = status.lacks_version(config) || status.lacks_release(config);
    [status.behind_since, published_at, Some(now)].into_iter().flatten().min().filter(|_| is_behind)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::testing::group;

    #[test]
    fn a_group_is_behind_from_the_earliest_time_that_is_known() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let table = [
            ("1.32", "1.32.0-20250101", Some(1), None),
            ("1.32", "1.32.0-20240101", None, None),
            ("1.31", "1.32.0-20250101", None, None),
            ("1.33", "1.32.0-20250101", None, Some(9)),
            ("1.32", "1.32.1-20250202", None, Some(5)),
            ("1.32", "1.32.1-20250202", Some(1), Some(1)),
        ];
        for (cluster, latest, before, expected) in table {
            let status = UpgradeStatus {
                cluster_version: Some(cluster.into()),
                latest_release: Some(latest.into()),
                behind_since: before.map(at),
                next_at: None,
            };
            let since = behind_since(&status, &group("workers", "").config, Some(at(5)), at(9));
            assert_eq!(since, expected.map(at), "{cluster} {latest} {before:?}");
        }
    }
}
