//! Stands between a controller and the API server, to see its requests and to get in their way.

use std::{fmt, path::Path, sync::Arc};

use anyhow::Result;
use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{Request, State},
    response::Response,
};
use futures::StreamExt;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{Kube, Scratch, kube::kubeconfig};
use crate::{
    Moment, Verdict,
    background::{Server, blocking, hang_up},
    hook::Hook,
};

#[derive(Clone, Debug)]
pub struct ProxiedRequest {
    pub method: String,
    pub path: String,
    pub query: String,
    /// Null unless it is JSON.
    pub body: Value,
    /// The API server's answer, once there is one.
    pub status: Option<u16>,
}

impl ProxiedRequest {
    pub fn is_write(&self) -> bool {
        self.method != "GET"
    }

    pub fn is_watch(&self) -> bool {
        self.query.split('&').any(|pair| pair == "watch=true")
    }

    /// Whether the path names this resource or subresource, such as `leases` or `status`.
    pub fn is_about(&self, resource: &str) -> bool {
        self.path.split('/').any(|segment| segment == resource)
    }
}

impl fmt::Display for ProxiedRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} -> {:?} {}", self.method, self.path, self.status, self.body)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Up,
    Cut,
    Frozen,
    WatchesFrozen,
}

type Filter = fn(&ProxiedRequest) -> bool;

struct Shared {
    upstream: kube::Client,
    link: watch::Sender<Link>,
    hook: Hook<ProxiedRequest>,
    log: Mutex<Vec<ProxiedRequest>>,
    not_found: Mutex<Option<(&'static str, Filter)>>,
    cache_at: Mutex<Option<String>>,
}

pub struct Proxy {
    shared: Arc<Shared>,
    kubeconfig: std::path::PathBuf,
    server: Server,
    _scratch: Scratch,
}

impl Proxy {
    /// Forwards plain HTTP on loopback with the identity, and the namespace, of `upstream`. If that has no identity, the caller's counts.
    pub fn start(upstream: &Path) -> Result<Self> {
        let upstream = Kube::connect(upstream)?.client();
        let namespace = upstream.default_namespace().to_owned();
        let link = watch::Sender::new(Link::Up);
        let shared = Arc::new(Shared {
            upstream,
            link,
            hook: Hook::default(),
            log: Mutex::default(),
            not_found: Mutex::default(),
            cache_at: Mutex::default(),
        });
        let server = Server::start(Router::new().fallback(relay).with_state(shared.clone()))?;
        let scratch = Scratch::new()?;
        let kubeconfig =
            scratch.write("kubeconfig", kubeconfig(json!({"server": server.url}), json!({}), &namespace))?;
        Ok(Self { shared, kubeconfig, server, _scratch: scratch })
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// The requests that were forwarded, in the order of their answers.
    pub fn requests(&self) -> Vec<ProxiedRequest> {
        self.shared.log.lock().clone()
    }

    /// The writes among [`Proxy::requests`], Leases aside.
    pub fn writes(&self) -> Vec<ProxiedRequest> {
        let log = self.shared.log.lock();
        log.iter().filter(|it| it.is_write() && !it.is_about("leases")).cloned().collect()
    }

    /// Runs `hook` before and after each request, in place of any earlier hook.
    pub fn hook(&self, hook: impl Fn(Moment, &ProxiedRequest) -> Verdict + Send + Sync + 'static) {
        self.shared.hook.set(hook);
    }

    /// Ends the watches, and hangs up on every request.
    pub fn cut(&self) {
        self.shared.link.send_replace(Link::Cut);
    }

    /// Passes nothing on and closes nothing, like a network that drops packets.
    pub fn freeze(&self) {
        self.shared.link.send_replace(Link::Frozen);
    }

    /// Holds back watch events only, so that the controller's caches grow stale.
    pub fn freeze_watches(&self) {
        self.shared.link.send_replace(Link::WatchesFrozen);
    }

    /// Answers some requests itself with this page, like a gateway that has lost its route.
    pub fn answer_404(&self, page: &'static str, filter: Filter) {
        *self.shared.not_found.lock() = Some((page, filter));
    }

    /// Answers each list that may come from the API server's cache as of this resource version, like a cache that lags.
    pub fn lag_cache(&self, version: &str) {
        *self.shared.cache_at.lock() = Some(version.into());
    }

    pub fn restore(&self) {
        *self.shared.cache_at.lock() = None;
        *self.shared.not_found.lock() = None;
        self.shared.link.send_replace(Link::Up);
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.cut();
    }
}

impl Shared {
    async fn link_when(&self, wanted: impl Fn(Link) -> bool) -> Link {
        self.link.subscribe().wait_for(|link| wanted(*link)).await.map_or(Link::Cut, |link| *link)
    }
}

async fn relay(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    if shared.link_when(|link| link != Link::Frozen).await == Link::Cut {
        return hang_up();
    }
    // A task of its own, so that what was forwarded is logged even if the caller goes away.
    tokio::spawn(forward(shared, request)).await.ok().flatten().unwrap_or_else(hang_up)
}

async fn forward(shared: Arc<Shared>, request: Request) -> Option<Response> {
    let (parts, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.ok()?;
    let mut seen = ProxiedRequest {
        method: parts.method.to_string(),
        path: parts.uri.path().into(),
        query: parts.uri.query().unwrap_or_default().into(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
        status: None,
    };
    if blocking(|| shared.hook.hangs_up(Moment::Before, &seen)) {
        return None;
    }
    let not_found = *shared.not_found.lock();
    if let Some((page, _)) = not_found.filter(|(_, filter)| filter(&seen)) {
        shared.log.lock().push(ProxiedRequest { status: Some(404), ..seen });
        return Response::builder().status(404).body(page.into()).ok();
    }
    let mut uri = parts.uri.to_string();
    if let Some(version) = &*shared.cache_at.lock() {
        let exact = format!("resourceVersion={version}&resourceVersionMatch=Exact");
        let lagging = |text: &str| text.replace("resourceVersion=0&resourceVersionMatch=NotOlderThan", &exact);
        (uri, seen.query) = (lagging(&uri), lagging(&seen.query));
    }
    let mut request = Request::builder().method(parts.method).uri(uri);
    for (name, value) in parts.headers.iter().filter(|(name, _)| [ACCEPT, AUTHORIZATION, CONTENT_TYPE].contains(name)) {
        request = request.header(name, value);
    }
    let response = shared.upstream.send(request.body(body.into()).ok()?).await.ok();
    seen.status = response.as_ref().map(|it| it.status().as_u16());
    shared.log.lock().push(seen.clone());
    if blocking(|| shared.hook.hangs_up(Moment::After, &seen)) {
        return None;
    }
    Some(response?.map(|body| if seen.is_watch() { while_linked(shared, Body::new(body)) } else { Body::new(body) }))
}

fn while_linked(shared: Arc<Shared>, events: Body) -> Body {
    let cut = {
        let shared = shared.clone();
        async move { shared.link_when(|link| link == Link::Cut).await }
    };
    let events = events.into_data_stream().then(move |chunk| {
        let shared = shared.clone();
        async move {
            shared.link_when(|link| link == Link::Up).await;
            chunk
        }
    });
    Body::from_stream(events.take_until(cut))
}
