//! One role in one region: where it leads, its clients, and the answers that its groups share.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use aws_config::{Region, SdkConfig};
use aws_credential_types::provider::SharedCredentialsProvider;

use super::Common;
use super::cache::Cache;
use super::credentials::{Keys, Signer};
use super::error::required;
use super::gate::{Caller, Gate, Operation};
use crate::api::provider_config::AssumeRole;
use crate::model::shape::{InstanceType, Offerings, Size};
use crate::model::{Cluster, SsmParameter, Subnet, Tags, TemplateRef, TemplateVersion, Update};
use crate::ports::cloud::{AccountRegion, Error, ErrorKind, Result};

pub struct Link {
    pub gate: Gate,
    pub config: SdkConfig,
    /// As an access entry must name it.
    pub principal: String,
    pub clients: Clients,
    pub shared: Shared,
}

/// Each is built when it is first needed: most fleets only ever call EKS.
#[derive(Default)]
pub struct Clients {
    pub eks: OnceLock<aws_sdk_eks::Client>,
    pub cloudformation: OnceLock<aws_sdk_cloudformation::Client>,
    pub autoscaling: OnceLock<aws_sdk_autoscaling::Client>,
    pub ec2_endpoint: Endpoint,
    pub ssm_endpoint: Endpoint,
}

/// A URL, or why the settings give none.
type Endpoint = tokio::sync::OnceCell<std::result::Result<String, String>>;

/// Kept for each role rather than each account, so that no role reads what only another may.
#[derive(Default)]
pub struct Shared {
    pub clusters: Cache<String, Option<Arc<Cluster>>>,
    pub recent_clusters: Cache<String, Option<Arc<Cluster>>>,
    pub tokens: Cache<String, String>,
    pub updates: Cache<String, Option<Update>>,
    /// By a digest of the VPC and the tags, which can be long.
    pub subnets: Cache<String, Vec<String>>,
    /// By a digest of the IDs.
    pub described_subnets: Cache<String, Vec<Subnet>>,
    pub instance_types: Cache<Vec<String>, BTreeMap<String, InstanceType>>,
    pub types_of_size: Cache<Size, Arc<[InstanceType]>>,
    /// By a digest of the types.
    pub offerings: Cache<String, Arc<Offerings>>,
    pub template_versions: Cache<TemplateRef, Option<TemplateVersion>>,
    pub parameters: Cache<String, Option<SsmParameter>>,
    pub recent_parameters: Cache<String, Option<SsmParameter>>,
    pub exports: Cache<(), Arc<Tags>>,
    pub outputs: Cache<String, Option<Arc<Tags>>>,
}

impl Link {
    pub async fn open(common: &Arc<Common>, region: &str, role: Option<&AssumeRole>) -> Result<Arc<Self>> {
        let configure = |keys: &Arc<Keys>| {
            let signer = SharedCredentialsProvider::new(Signer(keys.clone()));
            common.config.to_builder().region(Region::new(region.to_owned())).credentials_provider(signer).build()
        };
        let expected = role.and_then(|role| place(&role.role_arn, region)).unwrap_or_else(|| AccountRegion {
            partition: "unknown".into(),
            account: "unknown".into(),
            region: region.into(),
        });
        let mut keys = common.own_keys.clone();
        if let Some(role) = role {
            let sts = aws_sdk_sts::Client::new(&configure(&keys));
            keys = Arc::new(Keys::of_role(role.clone(), sts, Gate::new(common, expected.clone(), &keys)));
        }
        let config = configure(&keys);
        let (place, caller) = identify(&config, &Gate::new(common, expected, &keys)).await?;
        let principal = role.map_or_else(|| principal(&caller), |role| role.role_arn.clone());
        let gate = Gate::new(common, place, &keys);
        Ok(Arc::new(Self { gate, config, principal, clients: Clients::default(), shared: Shared::default() }))
    }
}

/// Where the credentials lead, and the ARN that STS knows them by.
async fn identify(config: &SdkConfig, gate: &Gate) -> Result<(AccountRegion, String)> {
    const NAME: &str = "GetCallerIdentity";
    let request = aws_sdk_sts::Client::new(config).get_caller_identity();
    let reply = gate.send(Operation { service: "sts", name: NAME }, Caller::EVERYONE, || request.clone().send()).await;
    // Whatever STS says, it says nothing of whether a group exists.
    let reply = reply.map_err(|error| match error.kind {
        ErrorKind::Retry => error,
        _ => Error { kind: ErrorKind::Denied, ..error },
    })?;
    required(reply.arn().and_then(|arn| Some((place(arn, &gate.place.region)?, arn.into()))), NAME, "ARN")
}

/// A session stands for its role. STS leaves out the role's path, if it has one.
fn principal(caller: &str) -> String {
    let Some((account, session)) = caller.split_once(":assumed-role/") else { return caller.into() };
    format!("{}:role/{}", account.replacen(":sts:", ":iam:", 1), session.split('/').next().unwrap_or_default())
}

fn place(arn: &str, region: &str) -> Option<AccountRegion> {
    let ["arn", partition, _, _, account, ..] = arn.split(':').collect::<Vec<_>>()[..] else { return None };
    let valid = !partition.is_empty() && account.len() == 12 && account.bytes().all(|digit| digit.is_ascii_digit());
    valid.then(|| AccountRegion { partition: partition.into(), account: account.into(), region: region.into() })
}
