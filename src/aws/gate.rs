//! The way out for every request: credentials, the rate limit, the fence, a timeout, and a few retries.

use std::sync::Arc;

use super::credentials::Keys;
use super::error::{Class, Failure};
use super::limiter::Limiter;
use super::{Call, Common, Outcome};
use crate::ports::cloud::{AccountRegion, Error, ErrorKind, Result, Urgency};

#[derive(Clone, Copy)]
pub struct Operation {
    pub service: &'static str,
    pub name: &'static str,
}

impl Operation {
    /// Whatever is not known to read is fenced.
    fn writes(self) -> bool {
        !["Describe", "List", "Get", "AssumeRole"].iter().any(|verb| self.name.starts_with(verb))
    }

    /// It has no idempotency token, and AWS does not say what a second send does to the size.
    fn is_sent_once(self) -> bool {
        self.name == super::autoscaling::TERMINATE
    }
}

/// Decides a request's place in the queue for the rate limit.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub urgency: Urgency,
    pub namespace: &'a str,
}

impl Caller<'_> {
    /// For credentials, on which every namespace waits.
    pub const EVERYONE: Self = Self { urgency: Urgency::Change, namespace: "" };
}

pub struct Gate {
    pub common: Arc<Common>,
    pub place: AccountRegion,
    pub keys: Arc<Keys>,
    limiter: Arc<Limiter>,
}

impl Gate {
    pub fn new(common: &Arc<Common>, place: AccountRegion, keys: &Arc<Keys>) -> Self {
        Self { common: common.clone(), limiter: common.limiters.of(&place), place, keys: keys.clone() }
    }

    pub async fn send<T, E: Into<Failure>, F: Future<Output = std::result::Result<T, E>>>(
        &self,
        operation: Operation,
        caller: Caller<'_>,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        let mut tries = Tries::default();
        loop {
            let keys = self.admit(operation, caller).await.map_err(|error| tries.verdict(error))?;
            let failure = match tokio::time::timeout(self.common.options.attempt_timeout(), Box::pin(attempt())).await {
                Ok(Ok(reply)) => {
                    self.observe(operation, Outcome::Ok);
                    return Ok(reply);
                }
                Ok(Err(error)) => error.into(),
                Err(_) => Failure::TimedOut,
            };
            self.recover(operation, failure, keys, &mut tries).await?;
        }
    }

    /// Waits until an attempt may leave, and gives the generation of the credentials that will sign it.
    async fn admit(&self, operation: Operation, caller: Caller<'_>) -> Result<u64> {
        let keys = self.keys.ensure().await?;
        self.limiter.admit(caller.urgency, caller.namespace).await;
        if operation.writes() && !(self.common.options.fence)() {
            let message = "not sent, since this replica is not the leader".into();
            return Err(Error { kind: ErrorKind::Retry, operation: operation.name, message });
        }
        Ok(keys)
    }

    /// Pauses before the next attempt, or fails if there is to be none.
    async fn recover(&self, operation: Operation, failure: Failure, keys: u64, tries: &mut Tries) -> Result<()> {
        let class = failure.class(operation.name);
        let error = failure.to_error(operation.name);
        tracing::debug!(account = self.place.account, region = self.place.region, %error, "AWS call failed");
        let outcome = match class {
            Class::Throttled => Outcome::Throttled,
            Class::Plain(ErrorKind::NotFound) => Outcome::Ok,
            _ => Outcome::Error,
        };
        self.observe(operation, outcome);
        match class {
            Class::CredentialsExpired => self.keys.expired(keys),
            Class::CredentialsUnknown => self.keys.doubted(keys),
            Class::Plain(ErrorKind::Retry) if operation.writes() => tries.unanswered = Some(error.clone()),
            _ => {}
        }

        tries.made += 1;
        // An account that hangs would hold its worker for each further timeout.
        let hopeless = error.kind != ErrorKind::Retry || matches!(failure, Failure::TimedOut);
        let may_have_arrived = operation.is_sent_once() && tries.unanswered.is_some();
        if hopeless || may_have_arrived || tries.made >= self.common.max_attempts {
            return Err(tries.verdict(error));
        }
        let share = if class == Class::Throttled { 0.5 } else { 0.1 };
        let pause = self.common.options.scaled(1 << (tries.made - 1).min(4)).mul_f64(share * (0.5 + fastrand::f64()));
        tokio::time::sleep(pause).await;
        Ok(())
    }

    fn observe(&self, operation: Operation, outcome: Outcome) {
        let call = Call { place: self.place.clone(), service: operation.service, operation: operation.name, outcome };
        (self.common.options.observer)(call);
    }
}

#[derive(Default)]
struct Tries {
    made: u32,
    /// The failure of a write that may have taken effect.
    unanswered: Option<Error>,
}

impl Tries {
    /// A refusal of a later attempt does not show that an earlier one did nothing, so the write stays unanswered.
    fn verdict(&mut self, last: Error) -> Error {
        self.unanswered.take().unwrap_or(last)
    }
}
