//! `Cloud` for one pass: a link, and that pass's urgency. What is shared, and for how long, is decided here.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use super::cache::{Cache, Keep};
use super::error::Failure;
use super::gate::{Caller, Operation};
use super::link::Link;
use super::{Options, autoscaling, cloudformation, ec2, eks, ssm, token};
use crate::model::shape::{InstanceType, Offerings, Size};
use crate::model::{
    AsgTags, Cluster, ClusterName, Config, ConfigPatch, ExternalId, Group, Roll, ScalingGroup, SsmParameter, Subnet,
    Tags, Template, TemplateContent, TemplateRef, TemplateVersion, Update, digest,
};
use crate::ports::cloud::{AccountRegion, Cloud, ErrorKind, Result, Urgency};

const A_DAY: Duration = Duration::from_secs(24 * 3600);

pub struct Session {
    pub link: Arc<Link>,
    pub urgency: Urgency,
    pub namespace: String,
}

impl Session {
    pub async fn send<T, E: Into<Failure>, F: Future<Output = std::result::Result<T, E>>>(
        &self,
        service: &'static str,
        name: &'static str,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        self.link.gate.send(Operation { service, name }, self.caller(), attempt).await
    }

    fn caller(&self) -> Caller<'_> {
        Caller { urgency: self.urgency, namespace: &self.namespace }
    }

    fn options(&self) -> &Options {
        &self.link.gate.common.options
    }

    /// Keeps an answer for a poll, unless `life` says otherwise. A failure that may pass is kept only briefly.
    async fn share<K: Eq + Hash, V: Clone, F: Future<Output = Result<V>>>(
        &self,
        cache: &Cache<K, V>,
        key: K,
        life: impl FnOnce(&V) -> Option<Duration>,
        fetch: impl FnOnce() -> F,
    ) -> Result<V> {
        let keep = |answer: &Result<V>| {
            let life = match answer {
                Ok(value) => life(value),
                Err(error) => (error.kind == ErrorKind::Retry).then(|| self.options().briefly()),
            };
            Keep::For(life.unwrap_or_else(|| self.options().one_poll()))
        };
        cache.get(key, self.caller(), keep, || Box::pin(fetch())).await
    }

    /// For answers that are only reported. A failure is kept as long, so that a service out of reach costs little.
    fn recently(&self) -> Keep {
        Keep::For(self.options().poll_interval.saturating_mul(10))
    }

    /// A fresh answer also goes into `recent`, so that a report is never older than what a policy has acted on.
    async fn passed_on<V: Clone>(
        &self,
        recent: &Cache<String, V>,
        key: &str,
        fetch: impl Future<Output = Result<V>>,
    ) -> Result<V> {
        fetch.await.inspect(|value| recent.put(key.into(), value.clone(), self.recently()))
    }
}

#[async_trait]
impl Cloud for Session {
    fn account_region(&self) -> &AccountRegion {
        &self.link.gate.place
    }

    fn principal(&self) -> &str {
        &self.link.principal
    }

    async fn cluster(&self, name: &str) -> Result<Option<Arc<Cluster>>> {
        let Ok(checked) = ClusterName::new(name) else { return Ok(None) };
        let life = |cluster: &Option<Arc<Cluster>>| {
            (!cluster.as_deref().is_some_and(Cluster::is_active)).then(|| self.options().briefly())
        };
        let fetch = || self.passed_on(&self.link.shared.recent_clusters, name, eks::cluster(self, checked));
        self.share(&self.link.shared.clusters, name.to_owned(), life, fetch).await
    }

    async fn recent_cluster(&self, name: &str) -> Result<Option<Arc<Cluster>>> {
        let recent = &self.link.shared.recent_clusters;
        recent.get(name.into(), self.caller(), |_| self.recently(), || self.cluster(name)).await
    }

    async fn cluster_token(&self, name: &str) -> Result<String> {
        let life = |_: &String| Some(self.options().scaled(token::KEPT_SECONDS));
        self.share(&self.link.shared.tokens, name.to_owned(), life, || token::for_cluster(&self.link, name)).await
    }

    fn forget_cluster(&self, name: &str) {
        self.link.shared.tokens.forget(&name.to_owned());
        self.link.shared.clusters.forget(&name.to_owned());
    }

    async fn cluster_names(&self) -> Result<Vec<String>> {
        eks::cluster_names(self).await
    }

    async fn group_names(&self, cluster: &str) -> Result<Option<Vec<String>>> {
        let Ok(cluster) = ClusterName::new(cluster) else { return Ok(None) };
        eks::group_names(self, cluster).await
    }

    async fn group(&self, id: &ExternalId) -> Result<Option<Group>> {
        eks::group(self, id).await
    }

    async fn update(&self, id: &ExternalId, update_id: &str) -> Result<Option<Update>> {
        eks::update(self, id, update_id).await
    }

    async fn updates(&self, id: &ExternalId) -> Result<Vec<Update>> {
        // An old group has many, each costs a call, and one that has ended never changes.
        let life = |update: &Option<Update>| match update.as_ref().map(|update| update.status.as_str()) {
            Some("Successful" | "Failed" | "Cancelled") => Some(self.options().poll_interval.saturating_mul(10)),
            _ => Some(Duration::ZERO),
        };
        let mut updates = Vec::new();
        for update_id in eks::update_ids(self, id).await? {
            let fetch = || eks::update(self, id, &update_id);
            updates.extend(self.share(&self.link.shared.updates, format!("{id}:{update_id}"), life, fetch).await?);
        }
        Ok(updates)
    }

    async fn create_group(&self, id: &ExternalId, config: &Config, token: &str) -> Result<Group> {
        eks::create(self, id, config, token).await
    }

    async fn configure_group(&self, id: &ExternalId, patch: &ConfigPatch, token: &str) -> Result<Update> {
        eks::configure(self, id, patch, token).await
    }

    async fn roll_group(&self, id: &ExternalId, roll: &Roll, token: &str) -> Result<Update> {
        eks::roll(self, id, roll, token).await
    }

    async fn delete_group(&self, id: &ExternalId) -> Result<()> {
        eks::delete(self, id).await
    }

    async fn tag_group(&self, arn: &str, tags: &Tags) -> Result<()> {
        eks::tag(self, arn, tags).await
    }

    async fn untag_group(&self, arn: &str, keys: &BTreeSet<String>) -> Result<()> {
        eks::untag(self, arn, keys).await
    }

    async fn subnets(&self, vpc_id: &str, tags: &Tags) -> Result<Vec<String>> {
        let key = digest(&(vpc_id, tags), 32);
        self.share(&self.link.shared.subnets, key, |_| None, || ec2::subnets::tagged(self, vpc_id, tags)).await
    }

    async fn describe_subnets(&self, ids: &BTreeSet<String>) -> Result<Vec<Subnet>> {
        // No subnet changes its zone.
        let life =
            |found: &Vec<Subnet>| (found.len() == ids.len()).then(|| self.options().poll_interval.saturating_mul(10));
        self.share(&self.link.shared.described_subnets, digest(ids, 32), life, || ec2::subnets::described(self, ids))
            .await
    }

    async fn instance_types(&self, names: &[String]) -> Result<BTreeMap<String, InstanceType>> {
        let names: Vec<_> = names.iter().cloned().collect::<BTreeSet<_>>().into_iter().collect();
        // A type that is missing may come to the region, but none changes its processor.
        let life = |known: &BTreeMap<String, InstanceType>| {
            Some(if known.len() == names.len() { A_DAY } else { self.options().poll_interval.saturating_mul(10) })
        };
        self.share(&self.link.shared.instance_types, names.clone(), life, || ec2::instance_types::named(self, &names))
            .await
    }

    async fn types_of_size(&self, size: Size) -> Result<Arc<[InstanceType]>> {
        self.share(&self.link.shared.types_of_size, size, |_| None, || ec2::instance_types::of_size(self, size)).await
    }

    async fn offerings(&self, instance_types: &[String]) -> Result<Arc<Offerings>> {
        let fetch = || ec2::instance_types::offerings(self, instance_types);
        self.share(&self.link.shared.offerings, digest(&instance_types, 32), |_| None, fetch).await
    }

    async fn template_version(&self, template: &TemplateRef) -> Result<Option<TemplateVersion>> {
        let fetch = || ec2::templates::version(self, template);
        self.share(&self.link.shared.template_versions, template.clone(), |_| None, fetch).await
    }

    async fn template(&self, template: &TemplateRef) -> Result<Option<Template>> {
        ec2::templates::whole(self, template).await
    }

    async fn create_template(&self, name: &str, content: &TemplateContent, tags: &Tags, token: &str) -> Result<()> {
        ec2::templates::create(self, name, content, tags, token).await
    }

    async fn create_template_version(&self, id: &str, content: &TemplateContent, token: &str) -> Result<()> {
        ec2::templates::create_version(self, id, content, token).await
    }

    async fn set_default_template_version(&self, id: &str, version: i64) -> Result<()> {
        ec2::templates::set_default(self, id, version).await
    }

    async fn delete_template_versions(&self, id: &str, versions: &[i64]) -> Result<()> {
        ec2::templates::delete_versions(self, id, versions).await
    }

    async fn delete_template(&self, id: &str) -> Result<()> {
        ec2::templates::delete(self, id).await
    }

    async fn tag_template(&self, id: &str, tags: &Tags) -> Result<()> {
        ec2::templates::tag(self, id, tags).await
    }

    async fn untag_template(&self, id: &str, keys: &BTreeSet<String>) -> Result<()> {
        ec2::templates::untag(self, id, keys).await
    }

    async fn ssm_parameter(&self, name: &str) -> Result<Option<SsmParameter>> {
        let fetch = || self.passed_on(&self.link.shared.recent_parameters, name, ssm::parameter(self, name));
        self.share(&self.link.shared.parameters, name.to_owned(), |_| None, fetch).await
    }

    async fn recent_ssm_parameter(&self, name: &str) -> Result<Option<SsmParameter>> {
        let recent = &self.link.shared.recent_parameters;
        recent.get(name.into(), self.caller(), |_| self.recently(), || self.ssm_parameter(name)).await
    }

    async fn export(&self, name: &str) -> Result<Option<String>> {
        // ListExports has no filter, so one listing serves every name.
        let exports = self.share(&self.link.shared.exports, (), |_| None, || cloudformation::exports(self)).await?;
        Ok(exports.get(name).cloned())
    }

    async fn stack_outputs(&self, stack: &str) -> Result<Option<Arc<Tags>>> {
        self.share(&self.link.shared.outputs, stack.to_owned(), |_| None, || cloudformation::outputs(self, stack)).await
    }

    async fn scaling_group(&self, asg: &str) -> Result<Option<ScalingGroup>> {
        autoscaling::describe(self, asg).await
    }

    async fn terminate(&self, instances: &[String]) -> Result<()> {
        autoscaling::terminate(self, instances).await
    }

    async fn asg_tags(&self, asg: &str) -> Result<AsgTags> {
        autoscaling::tags(self, asg).await
    }

    async fn tag_asg(&self, asg: &str, tags: &AsgTags) -> Result<()> {
        autoscaling::tag(self, asg, tags).await
    }

    async fn untag_asg(&self, asg: &str, keys: &BTreeSet<String>) -> Result<()> {
        autoscaling::untag(self, asg, keys).await
    }
}
