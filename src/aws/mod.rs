//! AWS behind the model's types. This is the only place that names the SDK.
//!
//! `Aws` keeps one `Link` for each role and region. Every request of a link passes its `Gate`, which holds the
//! credentials, the rate limit, the leader's fence, the timeout and the retries.

mod autoscaling;
mod cache;
mod cloudformation;
mod credentials;
mod ec2;
mod eks;
mod error;
mod gate;
mod http;
mod limiter;
mod link;
mod paging;
mod session;
mod signed;
mod ssm;
#[cfg(test)]
mod tests;
mod token;
mod trust;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use aws_config::identity::IdentityCache;
use aws_config::{AppName, BehaviorVersion, SdkConfig};
use aws_smithy_runtime_api::client::stalled_stream_protection::StalledStreamProtectionConfig;
use aws_smithy_types::retry::RetryConfig;
use aws_smithy_types::timeout::TimeoutConfig;
use aws_types::service_config::ServiceConfigKey;

use self::cache::{Cache, Keep};
pub use self::cloudformation::DeployedStack;
use self::credentials::Keys;
use self::gate::Caller;
use self::http::Http;
use self::limiter::Limiters;
use self::link::Link;
use self::session::Session;
use crate::api::provider_config::AssumeRole;
use crate::ports::cloud::{Access, AccountRegion, Cloud, Connector, Error, ErrorKind, Result, Urgency};

#[derive(Clone)]
pub struct Options {
    /// Requests a second for each account and region.
    pub rate_limit: f64,
    /// About how long a shared lookup is kept.
    pub poll_interval: Duration,
    /// Divides every built-in pause.
    pub time_scale: u32,
    /// Asked just before each attempt of a write. While it says false, none leaves.
    pub fence: Arc<dyn Fn() -> bool + Send + Sync>,
    /// Told of each HTTP attempt.
    pub observer: Arc<dyn Fn(Call) + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            rate_limit: 10.0,
            poll_interval: Duration::from_secs(60),
            time_scale: 1,
            fence: Arc::new(|| true),
            observer: Arc::new(|_| ()),
        }
    }
}

impl Options {
    fn scaled(&self, seconds: u64) -> Duration {
        Duration::from_secs(seconds) / self.time_scale.max(1)
    }

    /// A little under a poll, so that a group that asks once a poll always gets a fresh answer.
    fn one_poll(&self) -> Duration {
        self.poll_interval.mul_f64(0.9)
    }

    /// Long enough to spare AWS a crowd, and too short for anyone to wait on.
    fn briefly(&self) -> Duration {
        self.scaled(5).min(self.one_poll())
    }

    fn attempt_timeout(&self) -> Duration {
        self.scaled(20).max(http::CONNECT_TIMEOUT)
    }
}

/// One HTTP attempt.
#[derive(Clone, Debug)]
pub struct Call {
    /// The account is `unknown` for the one call that finds it out.
    pub place: AccountRegion,
    pub service: &'static str,
    pub operation: &'static str,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// AWS answered, if only that the thing does not exist.
    Ok,
    Throttled,
    Error,
}

/// What all links have in common.
struct Common {
    options: Options,
    config: SdkConfig,
    max_attempts: u32,
    http: Http,
    own_keys: Arc<Keys>,
    limiters: Limiters,
}

pub struct Aws {
    common: Arc<Common>,
    links: Cache<(String, Option<AssumeRole>), Arc<Link>>,
}

impl Aws {
    /// Reads the SDK's usual settings. Credentials are not looked for until a call needs them.
    pub async fn load(options: Options) -> anyhow::Result<Self> {
        let http = Http::default();
        // Left to read its retry settings itself, the SDK panics on a value that it does not like.
        let loader = aws_config::defaults(BehaviorVersion::latest()).retry_config(RetryConfig::standard());
        let config = loader.http_client(http.clone()).load().await;
        if let Some(bundle) = trust::bundle(&config)? {
            http.trust(bundle);
        }
        Ok(Self::new(options, config, http))
    }

    /// The real SDK with `transport` in place of the network, and nothing from the environment.
    #[cfg(test)]
    pub fn in_process(
        options: Options,
        transport: impl aws_smithy_runtime_api::client::http::HttpConnector + 'static,
        credentials: aws_credential_types::Credentials,
        region: &str,
    ) -> Self {
        let http = Http::through(transport);
        let config = SdkConfig::builder()
            .behavior_version(BehaviorVersion::latest())
            .http_client(http.clone())
            .credentials_provider(aws_credential_types::provider::SharedCredentialsProvider::new(credentials))
            .region(aws_config::Region::new(region.to_owned()));
        Self::new(options, config.build(), http)
    }

    fn new(options: Options, config: SdkConfig, http: Http) -> Self {
        let max_attempts = setting(&config, "EKS", "AWS_MAX_ATTEMPTS", "max_attempts");
        let max_attempts = max_attempts.and_then(|text| text.trim().parse().ok()).unwrap_or(3);
        let own_keys = Arc::new(Keys::own(config.credentials_provider(), &options));
        // The gate retries and times out, and `Keys` caches: so each attempt is limited, fenced and freshly signed.
        let mut config = config
            .into_builder()
            .retry_config(RetryConfig::disabled())
            .timeout_config(TimeoutConfig::builder().connect_timeout(http::CONNECT_TIMEOUT).build())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .identity_cache(IdentityCache::no_cache());
        config.set_app_name(AppName::new(concat!("paddock-", env!("CARGO_PKG_VERSION"))).ok());
        let limiters = Limiters::new(options.rate_limit);
        let common = Common { options, config: config.build(), max_attempts, http, own_keys, limiters };
        Self { common: Arc::new(common), links: Cache::default() }
    }

    /// A deployed CloudFormation stack, by name or ID; `None` if there is none.
    pub async fn stack(&self, access: &Access, stack: &str) -> Result<Option<DeployedStack>> {
        cloudformation::deployed(&self.session(access, Urgency::Change).await?, stack).await
    }

    async fn session(&self, access: &Access, urgency: Urgency) -> Result<Session> {
        let options = &self.common.options;
        let region = self.region(access)?;
        let keep = |link: &Result<Arc<Link>>| match link {
            Ok(_) => Keep::WhileUsed(options.poll_interval.saturating_mul(10).max(Duration::from_secs(3600))),
            Err(_) => Keep::For(options.briefly()),
        };
        let open = || Box::pin(Link::open(&self.common, region, access.assume_role.as_ref()));
        let link =
            self.links.get((region.to_owned(), access.assume_role.clone()), Caller::EVERYONE, keep, open).await?;
        Ok(Session { link, urgency, namespace: access.namespace.clone() })
    }

    fn region<'a>(&'a self, access: &'a Access) -> Result<&'a str> {
        let refuse = |message| Err(Error { kind: ErrorKind::Rejected, operation: "Region", message });
        let own = self.common.config.region().map(AsRef::as_ref).filter(|region: &&str| !region.is_empty());
        match access.region.as_deref().or(own) {
            Some(region) if is_region_name(region) => Ok(region),
            Some(region) => refuse(format!("{region:?} is not the name of an AWS region; write one like eu-north-1")),
            None => refuse(
                "none is set; set forProvider.region, the ProviderConfig's region, or AWS_REGION where Paddock runs"
                    .into(),
            ),
        }
    }
}

#[async_trait]
impl Connector for Aws {
    async fn connect(&self, access: &Access, urgency: Urgency) -> Result<Arc<dyn Cloud>> {
        Ok(Arc::new(self.session(access, urgency).await?))
    }
}

/// A region becomes part of a host name to which signed requests go, so it is words and a number and nothing else.
fn is_region_name(text: &str) -> bool {
    let Some((words, number)) = text.rsplit_once('-') else { return false };
    let made_of = |part: &str, allowed: fn(&u8) -> bool| !part.is_empty() && part.as_bytes().iter().all(allowed);
    text.len() <= 40
        && words.contains('-')
        && words.split('-').all(|word| made_of(word, u8::is_ascii_lowercase))
        && made_of(number, u8::is_ascii_digit)
}

/// One of the SDK's settings, from the environment or the profile: the service's own, or else the general one.
fn setting(config: &SdkConfig, service: &str, variable: &str, profile_key: &str) -> Option<String> {
    let key = ServiceConfigKey::builder().service_id(service).env(variable).profile(profile_key).build().ok()?;
    config.service_config()?.load_config(key)
}

fn timestamp(time: aws_smithy_types::DateTime) -> Option<jiff::Timestamp> {
    jiff::Timestamp::from_nanosecond(time.as_nanos()).ok()
}
