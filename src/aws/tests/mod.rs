//! The real SDK against the simulator's core, in process and on tokio's paused clock; and against moto.

mod credentials;
mod limits;
mod lookups;
mod model;
mod moto;
mod recordings;
mod replies;

use std::sync::Arc;

use aws_credential_types::Credentials;
use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_types::body::SdkBody;
use paddock_dev::sim::{CLUSTER, REGION, Reply, Sim};

use super::{Aws, Options};
use crate::model::ExternalId;
use crate::ports::cloud::{Access, Cloud, Connector, Urgency};

struct Simulated(Sim);

impl std::fmt::Debug for Simulated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Simulated")
    }
}

impl HttpConnector for Simulated {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let request = request.try_into_http1x().unwrap().map(|body| body.bytes().unwrap().to_vec());
        match self.0.handle(&request) {
            Reply::Response(response) => {
                HttpConnectorFuture::ready(Ok(HttpResponse::try_from(response.map(SdkBody::from)).unwrap()))
            }
            Reply::Hang => HttpConnectorFuture::new(std::future::pending()),
            Reply::Lost => HttpConnectorFuture::ready(Err(ConnectorError::io("connection closed".into()))),
        }
    }
}

impl Aws {
    /// The real SDK, speaking to `sim` without a socket.
    pub fn simulated(options: Options, sim: &Sim) -> Self {
        Self::in_process(options, Simulated(sim.clone()), keys(&sim.access_key(), "dummy"), REGION)
    }
}

fn keys(id: &str, secret: &str) -> Credentials {
    Credentials::new(id, secret, None, None, "test")
}

/// A simulator whose time is tokio's, with the group `workers`.
fn simulator() -> Sim {
    let (then, start) = (jiff::Timestamp::now(), tokio::time::Instant::now());
    let sim = Sim::with_clock(move || then + start.elapsed()).seeded();
    sim.add_group("workers", "");
    sim
}

/// Connects, and empties the call log.
async fn connect(options: Options, sim: &Sim) -> Arc<dyn Cloud> {
    let cloud = Aws::simulated(options, sim).connect(&Access::default(), Urgency::Poll).await.unwrap();
    sim.take_calls();
    cloud
}

async fn usual() -> (Sim, Arc<dyn Cloud>) {
    let sim = simulator();
    let cloud = connect(Options::default(), &sim).await;
    (sim, cloud)
}

fn id(name: &str) -> ExternalId {
    ExternalId::new(CLUSTER, name).unwrap()
}

fn token(letter: char) -> String {
    letter.to_string().repeat(40)
}

fn from_yaml<T: serde::de::DeserializeOwned>(text: &str) -> T {
    serde_json::from_value(paddock_dev::json::Doc::value(text)).unwrap()
}
