//! Calls to the API server with a deadline, and their failures in plain words.

use std::time::Duration;

use super::body::silence;
use crate::ports::store::Error;

/// A proxy's error page can be of any length.
const LONGEST_CAUSE: usize = 1000;

/// The client retries some failures many times, and would wait for ever on a connection that has gone silent.
/// No 404 becomes [`Error::Gone`] here: only `Collection::lacks` can tell that.
pub async fn within<T>(deadline: Duration, call: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
    let reply = tokio::time::timeout(deadline, call).await.unwrap_or_else(|_| Err(silence(deadline)));
    reply.map_err(|error| match code(&error) {
        Some(409) => Error::Conflict,
        Some(403) => Error::Forbidden(describe(&error)),
        _ => Error::Unavailable(describe(&error)),
    })
}

/// The HTTP status, if there was an answer.
pub fn code(error: &kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}

pub fn describe(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) if status.message.is_empty() => format!("a reply with HTTP status {}", status.code),
        kube::Error::Api(status) => status.message.chars().take(LONGEST_CAUSE).collect(),
        // The outer errors name only the layers that it passed through.
        _ => std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source())
            .last()
            .map(ToString::to_string)
            .unwrap_or_default(),
    }
}
