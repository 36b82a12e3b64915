//! The one HTTP client, shared by the SDK's clients, its credential chain and the EC2 client.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use aws_smithy_async::rt::sleep::TokioSleep;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::tls::{Provider, TlsContext};
use aws_smithy_runtime_api::client::http::{HttpClient, HttpConnectorSettings, SharedHttpConnector};
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use parking_lot::Mutex;

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// For connecting and for reading.
type Timeouts = (Option<Duration>, Option<Duration>);

/// The SDK's own client builds a pool and its TLS settings for each service client; this builds one, at first use.
/// Only a credential source that asks for other timeouts gets another.
#[derive(Clone, Debug, Default)]
pub struct Http {
    pools: Arc<Mutex<HashMap<Timeouts, SharedHttpConnector>>>,
    trusted: Arc<OnceLock<TlsContext>>,
    stand_in: Option<SharedHttpConnector>,
}

impl Http {
    #[cfg(test)]
    pub fn through(transport: impl aws_smithy_runtime_api::client::http::HttpConnector + 'static) -> Self {
        Self { stand_in: Some(SharedHttpConnector::new(transport)), ..Self::default() }
    }

    /// For every connection from now on.
    pub fn trust(&self, context: TlsContext) {
        _ = self.trusted.set(context);
        self.pools.lock().clear();
    }

    pub fn connector(&self) -> SharedHttpConnector {
        self.pool(&HttpConnectorSettings::builder().connect_timeout(CONNECT_TIMEOUT).build())
    }

    fn pool(&self, settings: &HttpConnectorSettings) -> SharedHttpConnector {
        if let Some(stand_in) = &self.stand_in {
            return stand_in.clone();
        }
        let build = || {
            let connector = aws_smithy_http_client::Connector::builder()
                .connector_settings(settings.clone())
                .sleep_impl(TokioSleep::new())
                .enable_tcp_nodelay(true)
                .proxy_config(ProxyConfig::from_env())
                .tls_provider(Provider::Rustls(CryptoMode::AwsLc))
                .tls_context(self.trusted.get().cloned().unwrap_or_default());
            SharedHttpConnector::new(connector.build())
        };
        self.pools.lock().entry((settings.connect_timeout(), settings.read_timeout())).or_insert_with(build).clone()
    }
}

impl HttpClient for Http {
    fn http_connector(&self, settings: &HttpConnectorSettings, _: &RuntimeComponents) -> SharedHttpConnector {
        self.pool(settings)
    }
}
