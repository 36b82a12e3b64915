//! Calls to the API server with a deadline, and their failures in plain words.

use std::time::Duration;

use crate::ports::store::Error;

/// The client retries some failures many times, and would wait for ever on a connection that has gone silent.
pub async fn within<T>(deadline: Duration, call: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
    let silence = |_| Error::Unavailable(format!("the API server did not answer within {deadline:.1?}"));
    tokio::time::timeout(deadline, call).await.map_err(silence)?.map_err(|error| match &error {
        kube::Error::Api(status) if status.code == 409 => Error::Conflict,
        kube::Error::Api(status) if status.code == 404 => Error::Gone,
        kube::Error::Api(status) if status.code == 403 => Error::Forbidden(describe(&error)),
        _ => Error::Unavailable(describe(&error)),
    })
}

pub fn describe(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => status.message.clone(),
        // The outer errors name only the layers that it passed through.
        _ => std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source())
            .last()
            .map(ToString::to_string)
            .unwrap_or_default(),
    }
}
