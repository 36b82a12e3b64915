//! A list, and the watch that follows it. kube's watcher is not used: it holds a page whole, stops at the first object
//! that it cannot decode, and hides the bookmarks by which a quiet watch shows that it is alive.

use std::time::Duration;

use kube::Client;
use kube::api::WatchParams;
use kube::core::Status;
use tokio::time::{Instant, sleep_until};

use super::body::{Body, malformed};
use super::json::Json;
use super::liveness::Pulse;
use super::path::Collection;
use super::rest::{self, Object, Part};

/// A watch that the server has not ended this long after its time is on a dead connection.
const GRACE: Duration = Duration::from_secs(30);
/// Keeps a proxy that ends every watch at once from causing a busy loop.
const SHORTEST_WATCH: Duration = Duration::from_millis(100);

pub enum Event<'a> {
    ListBegun,
    Present(Object<'a>),
    Deleted(Object<'a>),
}

pub struct Feed<'a> {
    pub client: &'a Client,
    pub collection: &'a Collection,
    pub labels: Option<&'a str>,
    pub part: Part,
    pub pulse: &'a Pulse,
}

/// One request's worth of events.
pub struct Watch(Body);

impl Feed<'_> {
    /// Gives the resource version to watch from.
    pub async fn list(&self, mut tell: impl FnMut(Event<'_>)) -> kube::Result<String> {
        tell(Event::ListBegun);
        let version = self.collection.list(self.client, self.labels, self.part, |it| tell(Event::Present(it))).await?;
        self.pulse.beat();
        Ok(version)
    }

    pub async fn open(&self, version: &str) -> kube::Result<Watch> {
        let lasts = self.pulse.watch_time();
        let params = WatchParams { label_selector: self.labels.map(Into::into), ..WatchParams::default() };
        let params = params.timeout(lasts.as_secs() as u32);
        let builder = self.collection.path()?.builder();
        let request = match self.part {
            Part::Whole => builder.watch(&params, version),
            Part::Metadata => builder.watch_metadata(&params, version),
        };
        rest::open(self.client, request.map_err(kube::Error::BuildRequest)?, lasts + GRACE).await.map(Watch)
    }

    /// Tells each event until the server ends the watch, and keeps `version` at the last.
    pub async fn follow(&self, watch: Watch, version: &mut String, tell: impl FnMut(Event<'_>)) -> kube::Result<()> {
        self.follow_noting(watch, version, tell, |_| ()).await
    }

    /// Also gives `reached` the version after each event and each bookmark.
    pub async fn follow_noting(
        &self,
        Watch(mut body): Watch,
        version: &mut String,
        mut tell: impl FnMut(Event<'_>),
        reached: impl Fn(&str),
    ) -> kube::Result<()> {
        let began = Instant::now();
        while let Some(seen) = body.line(|event| take(event, &mut tell)).await? {
            *version = seen?;
            reached(version);
            self.pulse.beat();
        }
        if began.elapsed() > self.pulse.watch_time() / 2 {
            self.pulse.beat();
        }
        sleep_until(began + SHORTEST_WATCH).await;
        Ok(())
    }
}

/// Gives the event's resource version.
fn take(event: Json<'_>, tell: impl FnOnce(Event<'_>)) -> kube::Result<String> {
    let [kind, object] = event.members(["type", "object"]);
    if kind.is_text("ERROR") {
        return Err(object.decode::<Box<Status>>().map_or_else(kube::Error::SerdeError, kube::Error::Api));
    }
    let object = Object::from(object);
    let version = object.resource_version.clone();
    match kind.text().as_deref() {
        _ if version.is_empty() => return Err(malformed("an event has no resource version")),
        Some("ADDED" | "MODIFIED") => tell(Event::Present(object)),
        Some("DELETED") => tell(Event::Deleted(object)),
        _ => {}
    }
    Ok(version)
}
