//! Leader election on a Lease. Clocks are never compared between replicas: a standby takes over when the Lease has not
//! changed for its duration by the standby's own clock, and the leader stops well before that by its own.

use std::sync::Arc;
use std::time::Duration;

use http::Method;
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, Client};
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout_at};
use tracing::{info, warn};

use crate::kubernetes::error::{code, within};
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::{Object, Part};
use crate::ports::store::Error;

const DURATION: Duration = Duration::from_secs(15);
/// How long after a renewal was sent the leader may act. The rest of the duration lets calls under way land.
const ACTING: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(2);
const STANDBY_LOOKS_EVERY: Duration = Duration::from_secs(1);
const CALL_DEADLINE: Duration = Duration::from_secs(4);
/// A Lease shorter still would be lost to a busy machine.
const MOST_TIME_SCALE: u32 = 3;

/// Says whether this process may act. It closes by the clock, so it holds even if the process was frozen for a while.
#[derive(Default)]
pub struct Fence(Mutex<Opening>);

#[derive(Clone, Copy, Default)]
enum Opening {
    #[default]
    Closed,
    Until(Instant),
    Open,
}

impl Fence {
    pub fn is_open(&self) -> bool {
        match *self.0.lock() {
            Opening::Closed => false,
            Opening::Until(end) => Instant::now() < end,
            Opening::Open => true,
        }
    }

    pub fn open(&self) {
        *self.0.lock() = Opening::Open;
    }

    pub fn close(&self) {
        *self.0.lock() = Opening::Closed;
    }
}

pub struct Elector {
    client: Client,
    leases: Collection,
    name: String,
    identity: String,
    fence: Arc<Fence>,
    time_scale: u32,
    acting_until: Instant,
    rival: Option<Rival>,
}

/// How a wait for the Lease ends.
#[derive(PartialEq, Eq)]
pub enum Wait {
    Won,
    /// A standby has not seen the Lease for as long as it takes a leader to give up.
    CutOff,
}

/// Another replica's hold on the Lease, as last seen.
struct Rival {
    holder: String,
    resource_version: Option<String>,
    expires: Instant,
}

impl Elector {
    pub fn new(
        client: Client,
        namespace: &str,
        name: String,
        instance: &str,
        fence: Arc<Fence>,
        time_scale: u32,
    ) -> Self {
        // A restarted container keeps its pod's name, and must not be taken for the process before it.
        let identity = format!("{instance}_{:08x}", fastrand::u32(..));
        let time_scale = time_scale.min(MOST_TIME_SCALE);
        let leases = Collection::of::<Lease>().within(Some(namespace));
        Self { client, leases, name, identity, fence, time_scale, acting_until: Instant::now(), rival: None }
    }

    /// `standing_by` is called whenever another replica is seen to lead.
    pub async fn acquire(&mut self, standing_by: impl Fn()) -> Wait {
        let (mut last_error, mut seen_at) = (None, None::<Instant>);
        while seen_at.is_none_or(|at| at.elapsed() < ACTING / self.time_scale) {
            match self.claim().await {
                Ok(true) => {
                    info!(lease = self.name, identity = self.identity, "leading");
                    return Wait::Won;
                }
                Ok(false) | Err(Error::Conflict) => {
                    (last_error, seen_at) = (None, Some(Instant::now()));
                    standing_by();
                }
                Err(error) if last_error.as_ref() == Some(&error) => {}
                Err(error) => {
                    warn!(lease = self.name, error = explain(&error), "cannot take the Lease; trying again");
                    last_error = Some(error);
                }
            }
            sleep(STANDBY_LOOKS_EVERY / self.time_scale).await;
        }
        Wait::CutOff
    }

    /// Renews the Lease, and returns with the fence closed once it is lost.
    pub async fn hold(&mut self) {
        loop {
            let acting_until = self.acting_until;
            let renewal = async {
                sleep(RENEW_EVERY / self.time_scale).await;
                self.claim().await
            };
            match timeout_at(acting_until, renewal).await {
                Ok(Ok(true)) => {}
                Ok(Err(error)) => warn!(lease = self.name, error = explain(&error), "cannot renew the Lease"),
                Ok(Ok(false)) | Err(_) => break,
            }
        }
        self.fence.close();
        warn!(lease = self.name, "lost the Lease; all work stops until it is won again");
    }

    /// Lets a standby take over at once. The fence must be closed.
    pub async fn release(&self) {
        let release = async || {
            let Some(mut lease) = self.get().await? else { return Ok(()) };
            let spec = lease.spec.get_or_insert_default();
            if spec.holder_identity.take_if(|holder| *holder == self.identity).is_some() {
                self.replace(&lease).await?;
                info!(lease = self.name, "released the Lease");
            }
            Ok(())
        };
        let mut result = within(CALL_DEADLINE, release()).await;
        if result == Err(Error::Conflict) {
            // A renewal that was cancelled has landed after all.
            result = within(CALL_DEADLINE, release()).await;
        }
        if let Err(error @ (Error::Conflict | Error::Forbidden(_) | Error::Unavailable(_))) = result {
            warn!(lease = self.name, error = explain(&error), "cannot release the Lease; it will run out");
        }
    }

    /// Takes or renews the Lease, unless another replica holds it.
    async fn claim(&mut self) -> Result<bool, Error> {
        let found = within(CALL_DEADLINE, self.get()).await?;
        if let Some(lease) = &found {
            self.note_rival(lease);
        }
        // If the Lease was deleted, its last holder may not have noticed yet.
        if self.rival.as_ref().is_some_and(|rival| Instant::now() < rival.expires) {
            return Ok(false);
        }

        let (sent, exists) = (Instant::now(), found.is_some());
        let lease = self.ours(found);
        let write = async { if exists { self.replace(&lease).await } else { self.create(&lease).await } };
        within(CALL_DEADLINE, write).await?.ok_or(Error::Gone)?;
        self.rival = None;
        self.acting_until = sent + ACTING / self.time_scale;
        *self.fence.0.lock() = Opening::Until(self.acting_until);
        Ok(true)
    }

    async fn get(&self) -> kube::Result<Option<Lease>> {
        let found = self.leases.get(&self.client, &self.name, Part::Whole, decode).await?;
        found.transpose().map_err(kube::Error::SerdeError)
    }

    async fn replace(&self, lease: &Lease) -> kube::Result<Option<()>> {
        self.leases.write(&self.client, (Method::PUT, &self.name, None), json!(lease), |_| ()).await
    }

    /// `None` if there is no place for it.
    async fn create(&self, lease: &Lease) -> kube::Result<Option<()>> {
        let api = Api::namespaced(self.client.clone(), self.leases.namespace.as_deref().unwrap_or_default());
        match api.create(&PostParams::default(), lease).await {
            Err(error) if code(&error) == Some(404) => Ok(None),
            created => created.map(|_| Some(())),
        }
    }

    fn note_rival(&mut self, lease: &Lease) {
        let spec = lease.spec.clone().unwrap_or_default();
        let Some(holder) = spec.holder_identity.filter(|holder| !holder.is_empty() && *holder != self.identity) else {
            self.rival = None;
            return;
        };
        if self.rival.as_ref().is_none_or(|rival| rival.holder != holder) {
            info!(lease = self.name, leader = holder, "standing by");
        }
        let resource_version = lease.metadata.resource_version.clone();
        if self.rival.as_ref().is_none_or(|rival| rival.resource_version != resource_version) {
            let seconds = spec.lease_duration_seconds.and_then(|seconds| u64::try_from(seconds).ok());
            let expires = Instant::now() + seconds.map_or(DURATION, Duration::from_secs);
            self.rival = Some(Rival { holder, resource_version, expires });
        }
    }

    fn ours(&self, found: Option<Lease>) -> Lease {
        let metadata = ObjectMeta { name: Some(self.name.clone()), ..ObjectMeta::default() };
        let mut lease = found.unwrap_or(Lease { metadata, spec: None });
        let spec = lease.spec.get_or_insert_default();
        let now = MicroTime(Timestamp::now());
        if spec.holder_identity.as_ref() != Some(&self.identity) {
            spec.holder_identity = Some(self.identity.clone());
            spec.acquire_time = Some(now.clone());
            spec.lease_transitions = Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1)));
        }
        spec.renew_time = Some(now);
        spec.lease_duration_seconds = Some((DURATION / self.time_scale).as_secs_f32().ceil() as i32);
        lease
    }
}

/// The API server accepts times that cannot be decoded, and none of a Lease's times is ever compared.
fn decode(lease: Object<'_>) -> serde_json::Result<Lease> {
    let spec = lease.spec.only(|key| !key.ends_with("Time") || lease.spec.get(key).decode::<MicroTime>().is_ok());
    let metadata = lease.metadata.only(|key| key != "managedFields");
    Ok(Lease { metadata: serde_json::from_str(&metadata)?, spec: serde_json::from_str(&spec)? })
}

fn explain(error: &Error) -> String {
    match error {
        Error::Gone => "the Lease or its namespace does not exist; see --lease-namespace".into(),
        other => other.to_string(),
    }
}
