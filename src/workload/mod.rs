//! The adapter for the clusters that groups serve. A client lasts for one pass, and watches nothing.

mod decode;
mod read;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use anyhow::{Context, ensure};
use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::{StreamExt, TryStreamExt, stream};
use kube::{Client, Config};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::kubernetes::client;
use crate::kubernetes::error::{code, describe};
use crate::model::mark::NodePatch;
use crate::model::workload::{Budget, Node, Owner, Pod, Readiness};
use crate::ports::workload::{Answer, Endpoint, Error, Eviction, Result, Workload, Workloads};

/// Requests under way at a time, for one group.
const CONCURRENCY: usize = 8;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// For one write or one list. A cluster that hangs holds a worker for no longer.
const DEADLINE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Clusters {
    /// Asked just before each write. While it says false, none leaves.
    pub fence: Arc<dyn Fn() -> bool + Send + Sync>,
    /// Told of each answer to an eviction.
    pub observer: Arc<dyn Fn(&Answer) + Send + Sync>,
}

impl Clusters {
    /// For the command line.
    pub fn read_only() -> Self {
        Self { fence: Arc::new(|| false), observer: Arc::new(|_| ()) }
    }
}

struct Cluster {
    client: Client,
    options: Clusters,
    /// About how many bytes of what was read are kept.
    kept: AtomicUsize,
}

impl Workloads for Clusters {
    fn connect(&self, endpoint: Endpoint) -> Result<Arc<dyn Workload>> {
        let client = client_for(endpoint).map_err(|error| Error::Unreachable(format!("{error:#}")))?;
        Ok(Arc::new(Cluster { client, options: self.clone(), kept: AtomicUsize::new(0) }))
    }
}

fn client_for(endpoint: Endpoint) -> anyhow::Result<Client> {
    let mut config = Config::new(endpoint.url.parse().context("its endpoint is no URL")?);
    ensure!(config.cluster_url.scheme_str() == Some("https"), "its endpoint is not https");
    let pem = BASE64_STANDARD.decode(endpoint.certificate_authority).unwrap_or_default();
    let roots: Vec<Vec<u8>> = CertificateDer::pem_slice_iter(&pem).flatten().map(|root| root.to_vec()).collect();
    ensure!(!roots.is_empty(), "EKS gives no certificate authority for it");
    let proxy =
        ["HTTPS_PROXY", "https_proxy"].iter().find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()));
    config.proxy_url = proxy.map(|proxy| proxy.parse()).transpose().context("HTTPS_PROXY is no URL")?;
    config.root_cert = Some(roots);
    config.auth_info.token = Some(endpoint.token.into());
    config.connect_timeout = Some(CONNECT_TIMEOUT);
    // A budget refuses with 429, which the client would sit out.
    config.default_retry = false;
    client::connect(config)
}

/// The server's refusals are passed on as they are.
async fn in_time<T>(call: impl Future<Output = kube::Result<T>>) -> Result<kube::Result<T>> {
    let late = |_| Error::Unreachable(format!("it did not answer within {DEADLINE:?}"));
    tokio::time::timeout(DEADLINE, call).await.map_err(late)
}

fn classify(error: kube::Error) -> Error {
    match code(&error) {
        Some(401) => Error::Unauthorized,
        Some(403) => Error::Forbidden(describe(&error)),
        _ => Error::Unreachable(describe(&error)),
    }
}

/// A few at a time. The first failure ends them all.
async fn each<T, C: Default + Extend<T>>(calls: Vec<impl Future<Output = Result<T>>>) -> Result<C> {
    stream::iter(calls).buffer_unordered(CONCURRENCY).try_collect().await
}

#[async_trait]
impl Workload for Cluster {
    async fn nodes(&self, groups: &[String], instances: &BTreeSet<String>) -> Result<Vec<Node>> {
        read::nodes(self, groups, instances).await
    }

    async fn other_node(&self, groups: &[String], instances: &BTreeSet<String>) -> Result<Option<Node>> {
        read::other_node(self, groups, instances).await
    }

    async fn pods(&self, nodes: &[String]) -> Result<BTreeMap<String, Vec<Pod>>> {
        each(nodes.iter().map(|node| read::pods(self, node)).collect()).await
    }

    async fn readiness(&self, owners: &[Owner]) -> Result<BTreeMap<Owner, Readiness>> {
        read::readiness(self, owners).await
    }

    async fn budgets(&self, namespaces: &[String]) -> Result<BTreeMap<String, Vec<Budget>>> {
        each(namespaces.iter().map(|namespace| read::budgets(self, namespace)).collect()).await
    }

    async fn attachments(&self, nodes: &[String]) -> Result<BTreeMap<String, usize>> {
        read::attachments(self, nodes).await
    }

    async fn denied(&self) -> Result<Vec<String>> {
        read::denied(self).await
    }

    async fn patch(&self, patches: &[&NodePatch]) -> Result<bool> {
        let held: Vec<bool> = each(patches.iter().map(|patch| write::patch(self, patch)).collect()).await?;
        Ok(!held.contains(&false))
    }

    async fn evict<'e>(&self, pods: &'e [Eviction]) -> Result<Vec<(&'e Eviction, Answer)>> {
        write::evict_all(self, pods).await
    }
}
