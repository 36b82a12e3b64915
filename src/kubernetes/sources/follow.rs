//! One watch of a source, kept going through outages, with its troubles told to whoever follows it.

use std::time::Duration;

use kube::Client;

use super::api::Trouble;
use crate::kubernetes::error::code;
use crate::kubernetes::feed::{Event, Feed};
use crate::kubernetes::liveness::Pulse;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::Part;

/// A pause that doubles, with jitter.
pub struct Pause(Duration);

impl Pause {
    const SHORTEST: Duration = Duration::from_millis(100);
    const LONGEST: Duration = Duration::from_secs(30);

    pub fn new() -> Self {
        Self(Self::SHORTEST)
    }

    pub async fn take(&mut self) {
        tokio::time::sleep(self.0.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
        self.0 = (self.0 * 2).min(Self::LONGEST);
    }
}

pub enum News<'a> {
    Event(Event<'a>),
    /// The list is whole, and its watch is open.
    Listed,
    Trouble(Trouble),
}

/// Runs for ever, on whole objects of a kind that is known to be installed.
pub async fn keep_following(
    client: Client,
    collection: Collection,
    labels: Option<String>,
    pulse: Pulse,
    mut tell: impl FnMut(News<'_>),
) {
    let mut pause = Pause::new();
    loop {
        let (client, collection, pulse) = (&client, &collection, &pulse);
        let feed = Feed { client, collection, labels: labels.as_deref(), part: Part::Whole, pulse };
        follow(&collection.kind, feed, &mut tell).await;
        pause.take().await;
    }
}

/// Runs until a 404, after which only discovery can tell whether the kind has gone. A refusal is logged once.
pub async fn follow(title: &str, feed: Feed<'_>, mut tell: impl FnMut(News<'_>)) {
    let mut pause = Pause::new();
    let mut refused = false;
    loop {
        let Err(error) = list_and_watch(&feed, &mut pause, |news| {
            if matches!(news, News::Listed) && std::mem::take(&mut refused) {
                tracing::info!("{title} can be read now");
            }
            tell(news);
        })
        .await;
        let trouble = Trouble::of(title, &error);
        match &trouble {
            Trouble::Refused(why) if !std::mem::replace(&mut refused, true) => tracing::warn!("{why}"),
            Trouble::Refused(why) | Trouble::Failing(why) => tracing::debug!("{why}"),
            Trouble::NotServed => {}
        }
        // No restart mends RBAC or another project's CRD, and neither must stop the groups that do not need the kind.
        if matches!(trouble, Trouble::Refused(_)) || !feed.collection.group.is_empty() {
            feed.pulse.beat();
        }
        tell(News::Trouble(trouble));
        if code(&error) == Some(404) {
            return;
        }
        pause.take().await;
    }
}

/// Resumes after a broken connection. Whatever the API server itself refuses calls for a new list.
async fn list_and_watch(
    feed: &Feed<'_>,
    pause: &mut Pause,
    mut tell: impl FnMut(News<'_>),
) -> kube::Result<std::convert::Infallible> {
    let mut version = feed.list(|event| tell(News::Event(event))).await?;
    let mut opened = Ok(feed.open(&version).await?);
    tell(News::Listed);
    *pause = Pause::new();
    loop {
        let before = version.clone();
        let ended = match opened {
            Ok(watch) => feed.follow(watch, &mut version, |event| tell(News::Event(event))).await,
            Err(error) => Err(error),
        };
        if version != before {
            *pause = Pause::new();
        }
        match ended {
            Ok(()) => {}
            Err(error @ (kube::Error::Api(_) | kube::Error::SerdeError(_))) => return Err(error),
            Err(_) => pause.take().await,
        }
        opened = feed.open(&version).await;
    }
}
