//! Credentials, kept until shortly before they end: the controller's own, or those of a role that it assumes.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider, future};
use aws_sdk_sts::operation::assume_role::AssumeRoleError;
use aws_sdk_sts::operation::assume_role_with_web_identity::AssumeRoleWithWebIdentityError;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::Options;
use super::error::{Failure, required, root_cause, steady};
use super::gate::{Caller, Gate, Operation};
use crate::api::provider_config::AssumeRole;
use crate::ports::cloud::{Error, ErrorKind, Result};

const RENEW_AHEAD: Duration = Duration::from_secs(5 * 60);
/// Credentials that name no end are read again this often, in case their file was rewritten.
const ASSUMED_LIFE: Duration = Duration::from_secs(20 * 60);
/// The SDK's chain tries one source after another, some of them more than once.
const CHAIN_TIMEOUT: Duration = Duration::from_secs(30);
const MISSING: &str = "none were found; in a cluster, give Paddock's service account a role with EKS Pod Identity or \
                       IRSA; elsewhere, set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";

const IRSA_TRUST: &str = "check the trust policy of the role in AWS_ROLE_ARN: it must name the cluster's OIDC provider, the \
                          audience sts.amazonaws.com, and Paddock's service account with its namespace";
const PROFILE_TRUST: &str = "check the profile's role_arn and that role's trust policy";

enum CredentialSource {
    Chain(Option<SharedCredentialsProvider>),
    Role { role: AssumeRole, sts: aws_sdk_sts::Client, gate: Gate },
}

pub struct Keys {
    source: CredentialSource,
    pause: Duration,
    held: Mutex<Option<Held>>,
    /// Locked by the one task that renews. It holds the last failure, which others share for `pause`.
    renewal: tokio::sync::Mutex<Option<(Instant, Error)>>,
}

struct Held {
    credentials: Credentials,
    generation: u64,
    since: Instant,
    renew_after: Duration,
    life: Duration,
}

impl Keys {
    pub fn own(chain: Option<SharedCredentialsProvider>, options: &Options) -> Self {
        Self::new(CredentialSource::Chain(chain), options.briefly())
    }

    /// `sts` and `gate` sign with the controller's own credentials.
    pub fn of_role(role: AssumeRole, sts: aws_sdk_sts::Client, gate: Gate) -> Self {
        let pause = gate.common.options.briefly();
        Self::new(CredentialSource::Role { role, sts, gate }, pause)
    }

    fn new(source: CredentialSource, pause: Duration) -> Self {
        Self { source, pause, held: Mutex::default(), renewal: tokio::sync::Mutex::default() }
    }

    /// What `ensure` last fetched.
    pub fn current(&self) -> Option<Credentials> {
        self.held.lock().as_ref().map(|held| held.credentials.clone())
    }

    /// Makes sure that `current` is usable, and gives its generation.
    pub async fn ensure(&self) -> Result<u64> {
        if let Some(generation) = self.younger_than(|held| held.renew_after) {
            return Ok(generation);
        }
        // While the old ones last, nobody waits for another's renewal, and nobody minds its failure.
        let usable = || self.younger_than(|held| held.life);
        let mut failed = match (self.renewal.try_lock(), usable()) {
            (Ok(renewal), _) => renewal,
            (Err(_), Some(generation)) => return Ok(generation),
            (Err(_), None) => self.renewal.lock().await,
        };
        if let Some(generation) = self.younger_than(|held| held.renew_after) {
            return Ok(generation);
        }
        let error = match failed.as_ref().filter(|(at, _)| at.elapsed() < self.pause) {
            Some((_, error)) => error.clone(),
            None => match self.fetch().await {
                Ok(credentials) => return Ok(self.hold(credentials)),
                Err(error) => failed.insert((Instant::now(), error)).1.clone(),
            },
        };
        usable().ok_or(error)
    }

    /// AWS says that this generation has ended, whatever our clock says.
    pub fn expired(&self, generation: u64) {
        self.end(generation, Duration::ZERO);
    }

    /// AWS does not know this generation. Where fresh ones are refused too, asking at every call would not help.
    pub fn doubted(&self, generation: u64) {
        self.end(generation, self.pause * 12);
    }

    fn end(&self, generation: u64, at_age: Duration) {
        if let Some(held) = self.held.lock().as_mut().filter(|held| held.generation == generation) {
            held.life = held.life.min(at_age);
            held.renew_after = held.renew_after.min(at_age);
        }
    }

    fn younger_than(&self, age: fn(&Held) -> Duration) -> Option<u64> {
        self.held.lock().as_ref().filter(|held| held.since.elapsed() < age(held)).map(|held| held.generation)
    }

    fn hold(&self, credentials: Credentials) -> u64 {
        let left = |end: SystemTime| end.duration_since(SystemTime::now()).unwrap_or_default();
        // If they seem to have ended already, our clock may be wrong: AWS is the judge.
        let life = credentials.expiry().map(left).filter(|life| !life.is_zero()).unwrap_or(ASSUMED_LIFE);
        let renew_after = life.saturating_sub(RENEW_AHEAD).max(life / 2);
        let mut held = self.held.lock();
        let generation = held.as_ref().map_or(0, |held| held.generation + 1);
        *held = Some(Held { credentials, generation, since: Instant::now(), renew_after, life });
        generation
    }

    /// Boxed, since assuming a role needs the controller's own keys in turn.
    fn fetch(&self) -> BoxFuture<'_, Result<Credentials>> {
        match &self.source {
            CredentialSource::Chain(chain) => Box::pin(from_chain(chain.as_ref())),
            CredentialSource::Role { role, sts, gate } => Box::pin(assume(role, sts, gate)),
        }
    }
}

async fn from_chain(chain: Option<&SharedCredentialsProvider>) -> Result<Credentials> {
    let fail = |kind, message: &str| Error { kind, operation: "AWS credentials", message: steady(message) };
    let chain = chain.ok_or_else(|| fail(ErrorKind::Denied, MISSING))?;
    let loaded = tokio::time::timeout(CHAIN_TIMEOUT, chain.provide_credentials()).await;
    loaded.map_err(|_| fail(ErrorKind::Retry, "their source did not answer in time"))?.map_err(|error| match error {
        CredentialsError::CredentialsNotLoaded(_) => fail(ErrorKind::Denied, MISSING),
        CredentialsError::InvalidConfiguration(_) => {
            fail(ErrorKind::Denied, &format!("their settings are wrong: {}", root_cause(&error)))
        }
        _ => (sts_failure::<AssumeRoleWithWebIdentityError>(&error, "AssumeRoleWithWebIdentity", IRSA_TRUST))
            .or_else(|| sts_failure::<AssumeRoleError>(&error, "AssumeRole", PROFILE_TRUST))
            .unwrap_or_else(|| fail(ErrorKind::Retry, &format!("they cannot be loaded: {}", root_cause(&error)))),
    })
}

/// What STS answered to a source of the SDK's chain, if that is why the chain failed.
fn sts_failure<E: ProvideErrorMetadata + std::error::Error + 'static>(
    error: &CredentialsError,
    operation: &'static str,
    way_out: &str,
) -> Option<Error> {
    let mut causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| (*error).source());
    let SdkError::ServiceError(answer) = causes.find_map(|cause| cause.downcast_ref::<SdkError<E, HttpResponse>>())?
    else {
        return None;
    };
    Some(role_refused(Failure::answer(answer.raw(), answer.err()).to_error(operation), way_out))
}

/// Whatever STS refuses of a role, a person must mend.
fn role_refused(error: Error, way_out: &str) -> Error {
    match error.kind {
        ErrorKind::Retry => error,
        _ => Error { kind: ErrorKind::Denied, message: format!("{}; {way_out}", error.message), ..error },
    }
}

async fn assume(role: &AssumeRole, sts: &aws_sdk_sts::Client, gate: &Gate) -> Result<Credentials> {
    const NAME: &str = "AssumeRole";
    let request = sts
        .assume_role()
        .role_arn(&role.role_arn)
        .role_session_name("paddock")
        .set_external_id(role.external_id.clone());
    let reply = gate.send(Operation { service: "sts", name: NAME }, Caller::EVERYONE, || request.clone().send()).await;
    let way_out = "check the ProviderConfig's assumeRole and the role's trust policy";
    let reply = reply.map_err(|error| if error.operation == NAME { role_refused(error, way_out) } else { error })?;
    let keys = required(reply.credentials.filter(|keys| !keys.access_key_id.is_empty()), NAME, "credentials")?;
    let expiry = SystemTime::try_from(keys.expiration).ok();
    Ok(Credentials::new(keys.access_key_id, keys.secret_access_key, Some(keys.session_token), expiry, NAME))
}

/// Hands the SDK what the gate has just made sure of.
pub struct Signer(pub Arc<Keys>);

impl fmt::Debug for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Signer")
    }
}

impl ProvideCredentials for Signer {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::ready(self.0.current().ok_or_else(CredentialsError::not_loaded_no_source))
    }
}
