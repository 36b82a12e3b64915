//! One watch, kept going through outages, with its troubles told to whoever follows it.

use std::time::Duration;

use futures::StreamExt;
use kube::Api;
use kube::api::{ListParams, WatchParams};
use kube::runtime::watcher::{self, Event};

use super::api::{PAGE_SIZE, Trouble, ask};
use super::raw::Raw;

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

pub struct Feed<'a, const METADATA: bool> {
    pub title: &'a str,
    pub api: Api<Raw<METADATA>>,
    pub labels: Option<&'a str>,
}

impl<const METADATA: bool> Feed<'_, METADATA> {
    /// Runs until the kind is not served. A refusal is logged once.
    pub async fn follow(&self, mut tell: impl FnMut(Result<Event<Raw<METADATA>>, Trouble>)) {
        let mut pause = Pause::new();
        let mut refused = false;
        loop {
            let trouble = match self.probe().await {
                Ok(()) => {
                    if std::mem::take(&mut refused) {
                        tracing::info!("{} can be read now", self.title);
                    }
                    self.watch(&mut pause, &mut tell).await
                }
                Err(trouble) => trouble,
            };
            match &trouble {
                Trouble::NotServed => return tell(Err(trouble)),
                Trouble::Refused(why) if !std::mem::replace(&mut refused, true) => tracing::warn!("{why}"),
                Trouble::Refused(why) | Trouble::Failing(why) => tracing::debug!("{why}"),
            }
            tell(Err(trouble));
            pause.take().await;
        }
    }

    /// The watcher logs every refusal that it meets, so permissions are tried before it starts.
    async fn probe(&self) -> Result<(), Trouble> {
        let first = ask(self.title, self.api.list(&ListParams::default().limit(1))).await?;
        let version = first.metadata.resource_version.unwrap_or_default();
        ask(self.title, self.api.watch(&WatchParams::default(), &version)).await.map(drop)
    }

    /// Resumes after a broken connection. Whatever the API server itself refuses calls for a new list.
    async fn watch(&self, pause: &mut Pause, tell: &mut impl FnMut(Result<Event<Raw<METADATA>>, Trouble>)) -> Trouble {
        let config = watcher::Config { label_selector: self.labels.map(str::to_owned), ..Default::default() };
        let mut events = watcher::watcher(self.api.clone(), config.page_size(PAGE_SIZE)).boxed();
        while let Some(event) = events.next().await {
            match event {
                Ok(event) => {
                    if matches!(event, Event::Apply(_) | Event::Delete(_) | Event::InitDone) {
                        *pause = Pause::new();
                    }
                    tell(Ok(event));
                }
                Err(watcher::Error::InitialListFailed(error))
                | Err(watcher::Error::WatchStartFailed(error @ kube::Error::Api(_))) => {
                    return Trouble::of(self.title, &error);
                }
                Err(watcher::Error::WatchError(status)) => return Trouble::failing(self.title, &status.message),
                Err(_) => pause.take().await,
            }
        }
        Trouble::failing(self.title, "the watch ended")
    }
}
