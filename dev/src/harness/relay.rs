//! What stands on the way in a company's network: a forward proxy, and an endpoint with a private certificate.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional},
    net::{TcpListener, TcpStream},
    task::JoinHandle,
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{ServerConfig, crypto::aws_lc_rs::default_provider, pki_types::PrivatePkcs8KeyDer},
};

use crate::block_on;

/// Listens on loopback until it is dropped.
pub struct Relay {
    /// Such as `127.0.0.1:1234`.
    pub address: String,
    task: JoinHandle<()>,
}

impl Relay {
    /// An HTTP proxy that tunnels to loopback only, and the addresses that it was asked for.
    pub fn tunnel() -> Result<(Self, Arc<Mutex<Vec<String>>>)> {
        let asked = Arc::<Mutex<Vec<String>>>::default();
        let log = asked.clone();
        Ok((Self::start(move |client| tunnel(client, log.clone()))?, asked))
    }

    /// TLS in front of a plain server, and its self-signed certificate as PEM.
    pub fn tls(upstream_url: &str) -> Result<(Self, String)> {
        let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
        let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
        let config = ServerConfig::builder_with_provider(default_provider().into());
        let config = config.with_safe_default_protocol_versions()?.with_no_client_auth();
        let acceptor = TlsAcceptor::from(Arc::new(config.with_single_cert(vec![own.cert.der().clone()], key.into())?));
        let upstream = upstream_url.trim_start_matches("http://").to_owned();
        let relay = Self::start(move |client| {
            let (accepted, upstream) = (acceptor.accept(client), upstream.clone());
            async move {
                let mut server = TcpStream::connect(upstream).await?;
                server.set_nodelay(true)?;
                copy_bidirectional(&mut accepted.await?, &mut server).await?;
                Ok(())
            }
        })?;
        Ok((relay, own.cert.pem()))
    }

    fn start<F>(serve: impl Fn(TcpStream) -> F + Send + 'static) -> Result<Self>
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        block_on(async move {
            let listener = TcpListener::bind("127.0.0.1:0").await?;
            let address = listener.local_addr()?.to_string();
            let task = tokio::spawn(async move {
                while let Ok((client, _)) = listener.accept().await {
                    _ = client.set_nodelay(true);
                    tokio::spawn(serve(client));
                }
            });
            Ok(Self { address, task })
        })
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn tunnel(client: TcpStream, log: Arc<Mutex<Vec<String>>>) -> Result<()> {
    let (mut client, mut head) = (BufReader::new(client), String::new());
    while client.read_line(&mut head).await? > "\r\n".len() {}
    let target = head.strip_prefix("CONNECT ").and_then(|rest| rest.split(' ').next()).context("not a CONNECT")?;
    log.lock().push(target.into());
    ensure!(target.starts_with("127.0.0.1:"), "not on loopback");
    let mut server = TcpStream::connect(target).await?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    copy_bidirectional(&mut client, &mut server).await?;
    Ok(())
}
