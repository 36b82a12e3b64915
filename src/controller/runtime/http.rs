//! `/healthz`, `/readyz` and `/metrics`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use tokio::net::TcpListener;

use super::metrics::Metrics;
use crate::kubernetes::liveness::Liveness;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub struct Endpoints {
    metrics: Arc<Metrics>,
    liveness: Arc<Liveness>,
    ready: AtomicBool,
}

impl Endpoints {
    pub fn serve(listener: TcpListener, metrics: Arc<Metrics>, liveness: Arc<Liveness>) -> Arc<Self> {
        let endpoints = Arc::new(Self { metrics, liveness, ready: AtomicBool::new(false) });
        let router = Router::new()
            .route("/healthz", get(healthz))
            .route("/readyz", get(readyz))
            .route("/metrics", get(scrape))
            .with_state(endpoints.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        endpoints
    }

    /// Ready means at work, or standing by to be. It is never taken back: an outage is when metrics are needed most.
    pub fn set_ready(&self) {
        self.ready.store(true, Ordering::Relaxed);
    }
}

async fn healthz(State(endpoints): State<Arc<Endpoints>>) -> impl IntoResponse {
    match endpoints.liveness.stopped().as_slice() {
        [] => (StatusCode::OK, "ok\n".into()),
        kinds => (StatusCode::SERVICE_UNAVAILABLE, format!("no progress in the watch of {}\n", kinds.join(", "))),
    }
}

async fn readyz(State(endpoints): State<Arc<Endpoints>>) -> impl IntoResponse {
    if endpoints.ready.load(Ordering::Relaxed) {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "starting\n")
    }
}

async fn scrape(State(endpoints): State<Arc<Endpoints>>) -> Result<impl IntoResponse, StatusCode> {
    let text = endpoints.metrics.render().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    let headers = [(header::CONTENT_TYPE, OPEN_METRICS.into()), (header::CONTENT_LENGTH, text.size().to_string())];
    Ok((headers, Body::from_stream(futures::stream::iter(text.into_pieces()))))
}
