//! The port to AWS, in the model's types. `src/aws` is the only implementation that ships.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use async_trait::async_trait;

use crate::api::provider_config::AssumeRole;
use crate::api::{Hold, Reason};
use crate::model::shape::{InstanceType, Offerings, Size};
use crate::model::{
    AsgTags, Cluster, Config, ConfigPatch, ExternalId, Group, Roll, ScalingGroup, SsmParameter, Subnet, Tags, Template,
    TemplateContent, TemplateRef, TemplateVersion, Update,
};

pub type Result<T> = std::result::Result<T, Error>;

/// A classified failure. Its text holds no request ID or anything else that differs between two tries.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{operation}: {message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub operation: &'static str,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Throttling, 5xx, the network, a lost lease. A write may have taken effect.
    Retry,
    /// The group or its cluster is in a state that will pass.
    Busy,
    /// The group has a health issue with which EKS takes no update.
    Unhealthy,
    /// EKS cannot see the node role, as happens just after it is made.
    RoleTooNew,
    /// EKS does not have the release that the request names.
    UnknownRelease,
    Denied,
    /// The request is wrong, or a quota is reached.
    Rejected,
    NotFound,
    AlreadyExists,
}

impl From<Error> for Hold {
    fn from(error: Error) -> Self {
        match error.kind {
            ErrorKind::Denied => Reason::AccessDenied,
            ErrorKind::Rejected | ErrorKind::UnknownRelease => Reason::Rejected,
            _ => Reason::AwsError,
        }
        .because(error.to_string())
    }
}

/// The way into an account.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// `None` is the controller's own.
    pub region: Option<String>,
    pub assume_role: Option<AssumeRole>,
    /// Whose turn at the rate limit the calls take.
    pub namespace: String,
}

/// Where an `Access` leads. The rate limit applies to each separately.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AccountRegion {
    pub partition: String,
    pub account: String,
    pub region: String,
}

/// Who goes first at the rate limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Poll,
    Change,
}

#[async_trait]
pub trait Connector: Send + Sync {
    /// Cheap after the first time: clients, credentials and the account are cached.
    async fn connect(&self, access: &Access, urgency: Urgency) -> Result<Arc<dyn Cloud>>;
}

/// A read gives `None` only where AWS says that the thing does not exist.
/// Reads marked "shared" come from one cache, and reach AWS about once a poll however many groups ask.
#[async_trait]
pub trait Cloud: Send + Sync {
    fn account_region(&self) -> &AccountRegion;
    /// The ARN of the role or user that makes the calls.
    fn principal(&self) -> &str;

    /// Shared. A cluster that is missing or not ACTIVE is remembered only briefly.
    async fn cluster(&self, name: &str) -> Result<Option<Arc<Cluster>>>;
    /// The same for a report, for which an answer of up to ten polls ago will do.
    async fn recent_cluster(&self, name: &str) -> Result<Option<Arc<Cluster>>>;
    /// Shared. A bearer token for the cluster's Kubernetes API. Making one takes no call.
    async fn cluster_token(&self, name: &str) -> Result<String>;
    /// Drops the shared answer and the token, so that the next are fresh.
    fn forget_cluster(&self, name: &str);
    async fn cluster_names(&self) -> Result<Vec<String>>;
    async fn group_names(&self, cluster: &str) -> Result<Option<Vec<String>>>;
    async fn group(&self, id: &ExternalId) -> Result<Option<Group>>;
    async fn update(&self, id: &ExternalId, update_id: &str) -> Result<Option<Update>>;
    /// All of a group's updates, in no order.
    async fn updates(&self, id: &ExternalId) -> Result<Vec<Update>>;

    async fn create_group(&self, id: &ExternalId, config: &Config, token: &str) -> Result<Group>;
    async fn configure_group(&self, id: &ExternalId, patch: &ConfigPatch, token: &str) -> Result<Update>;
    async fn roll_group(&self, id: &ExternalId, roll: &Roll, token: &str) -> Result<Update>;
    async fn delete_group(&self, id: &ExternalId) -> Result<()>;
    async fn tag_group(&self, arn: &str, tags: &Tags) -> Result<()>;
    async fn untag_group(&self, arn: &str, keys: &BTreeSet<String>) -> Result<()>;

    /// Shared. The IDs of the VPC's subnets that have all these tags.
    async fn subnets(&self, vpc_id: &str, tags: &Tags) -> Result<Vec<String>>;
    /// Shared. Those that do not exist are left out.
    async fn describe_subnets(&self, ids: &BTreeSet<String>) -> Result<Vec<Subnet>>;
    /// Shared. Types that the region does not know are left out.
    async fn instance_types(&self, names: &[String]) -> Result<BTreeMap<String, InstanceType>>;
    /// Shared.
    async fn types_of_size(&self, size: Size) -> Result<Arc<[InstanceType]>>;
    /// Shared.
    async fn offerings(&self, instance_types: &[String]) -> Result<Arc<Offerings>>;
    /// Shared. The version may be a number, `$Latest` or `$Default`; none means the default.
    async fn template_version(&self, template: &TemplateRef) -> Result<Option<TemplateVersion>>;

    /// With all its versions.
    async fn template(&self, template: &TemplateRef) -> Result<Option<Template>>;
    async fn create_template(&self, name: &str, content: &TemplateContent, tags: &Tags, token: &str) -> Result<()>;
    async fn create_template_version(&self, id: &str, content: &TemplateContent, token: &str) -> Result<()>;
    async fn set_default_template_version(&self, id: &str, version: i64) -> Result<()>;
    async fn delete_template_versions(&self, id: &str, versions: &[i64]) -> Result<()>;
    async fn delete_template(&self, id: &str) -> Result<()>;
    async fn tag_template(&self, id: &str, tags: &Tags) -> Result<()>;
    async fn untag_template(&self, id: &str, keys: &BTreeSet<String>) -> Result<()>;

    /// Shared.
    async fn ssm_parameter(&self, name: &str) -> Result<Option<SsmParameter>>;
    /// As `recent_cluster`.
    async fn recent_ssm_parameter(&self, name: &str) -> Result<Option<SsmParameter>>;
    /// Shared.
    async fn export(&self, name: &str) -> Result<Option<String>>;
    /// Shared.
    async fn stack_outputs(&self, stack: &str) -> Result<Option<Arc<Tags>>>;

    async fn scaling_group(&self, asg: &str) -> Result<Option<ScalingGroup>>;
    /// Lowers the desired size by one for each. Nothing is sent twice, since that might lower it twice.
    async fn terminate(&self, instances: &[String]) -> Result<()>;
    async fn asg_tags(&self, asg: &str) -> Result<AsgTags>;
    async fn tag_asg(&self, asg: &str, tags: &AsgTags) -> Result<()>;
    async fn untag_asg(&self, asg: &str, keys: &BTreeSet<String>) -> Result<()>;
}
