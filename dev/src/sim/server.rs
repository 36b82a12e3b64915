//! The simulator behind a socket.

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{Request, State},
    response::Response,
};

use super::{Reply, Server, Sim};
use crate::background::{blocking, hang_up};

impl Sim {
    /// Serves the whole cloud on loopback. The server's `url` goes in `AWS_ENDPOINT_URL`.
    pub fn serve(&self) -> std::io::Result<Server> {
        Server::start(Router::new().fallback(answer).with_state(self.clone()))
    }

    /// The environment of a process that is to use this account and region at `server`.
    pub fn environment(&self, server: &Server) -> Vec<(String, String)> {
        let key = self.access_key();
        [
            ("AWS_ENDPOINT_URL", server.url.as_str()),
            ("AWS_REGION", &self.region),
            ("AWS_ACCESS_KEY_ID", &key),
            ("AWS_SECRET_ACCESS_KEY", super::SECRET),
            ("AWS_EC2_METADATA_DISABLED", "true"),
        ]
        .map(|(name, value)| (name.into(), value.into()))
        .into()
    }
}

async fn answer(State(sim): State<Sim>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let Ok(body) = to_bytes(body, usize::MAX).await else {
        return hang_up();
    };
    let reply = blocking(|| sim.handle(&Request::from_parts(parts, body)));
    let latency = sim.cloud.lock().settings.latency;
    if !latency.is_zero() {
        tokio::time::sleep(latency).await;
    }
    match reply {
        Reply::Response(response) => response.map(Body::from),
        Reply::Hang => std::future::pending().await,
        Reply::Lost => hang_up(),
    }
}
