//! What the commands that work on stored NodeGroups have in common: finding the cluster, and reading the objects.

use std::time::Duration;

use anyhow::{Context, anyhow};
use kube::Client;

use crate::api::{NodeGroup, NodeGroupStatus};
use crate::controller::options::object_name;
use crate::kubernetes::body::silence;
use crate::kubernetes::error::{code, describe};
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::{self, Object, Part};
use crate::ports::objects::Key;
use crate::preview::Kubernetes;

/// For one object. A list has as long as the API server gives it.
const DEADLINE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("which").required(true)))]
pub struct Selection {
    /// The names of NodeGroups
    #[arg(value_name = "NAME", group = "which", value_parser = object_name)]
    pub names: Vec<String>,
    /// Every NodeGroup of the namespace
    #[arg(long, group = "which")]
    all: bool,
    /// The NodeGroups with these labels, such as stage=prod
    #[arg(long, short = 'l', group = "which", value_name = "SELECTOR", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    selector: Option<String>,
    /// The namespace [default: the context's]
    #[arg(long, short, value_name = "NAME", value_parser = object_name)]
    namespace: Option<String>,
    /// With --all or --selector, look in every namespace
    #[arg(long, short = 'A', conflicts_with_all = ["namespace", "names"])]
    all_namespaces: bool,
    /// The kubeconfig's context of the controller's cluster [default: the current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

/// Why the API server did not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    message: String,
    /// Asking again would not help.
    pub is_refusal: bool,
}

/// The NodeGroups that a [`Selection`] chooses.
pub struct Groups<'a> {
    pub client: Client,
    url: String,
    /// `None` for all.
    namespace: Option<String>,
    selection: &'a Selection,
}

pub async fn connect(context: Option<String>) -> anyhow::Result<Kubernetes> {
    let kubernetes = Kubernetes::find(context).await.context("cannot use the kubeconfig")?;
    kubernetes.context("found no cluster: set KUBECONFIG, or choose a context with --context")
}

pub fn collection(namespace: Option<&str>) -> Collection {
    Collection::of::<NodeGroup>().within(namespace)
}

pub async fn in_time<T>(call: impl Future<Output = kube::Result<T>>) -> kube::Result<T> {
    tokio::time::timeout(DEADLINE, call).await.unwrap_or_else(|_| Err(silence(DEADLINE)))
}

/// The error with its way out. `role` is the shipped ClusterRole that allows the call.
pub async fn explain(client: &Client, error: &kube::Error, namespace: Option<&str>, role: &str) -> Failure {
    let cause = describe(error);
    let message = match (code(error), namespace) {
        (Some(404), _) if matches!(in_time(rest::serves_group(client, crate::api::GROUP)).await, Ok(false)) => {
            let message = "Paddock's CRDs are not installed there; choose its cluster with --context".into();
            return Failure { message, is_refusal: true };
        }
        (Some(401), _) => format!("{cause}; sign in to the cluster again"),
        (Some(403), None) => {
            format!("{cause}; ask for one namespace with -n, or for a binding to Paddock's {role} role")
        }
        (Some(403), Some(_)) => format!("{cause}; ask for a binding to Paddock's {role} role"),
        _ => cause,
    };
    Failure { message, is_refusal: matches!(code(error), Some(400 | 401 | 403)) }
}

impl Selection {
    pub async fn connect(&self) -> anyhow::Result<Groups<'_>> {
        let Kubernetes { client, url, .. } = connect(self.context.clone()).await?;
        let namespace = self.namespace.as_deref().unwrap_or(client.default_namespace());
        let namespace = (!self.all_namespaces).then(|| namespace.to_owned());
        Ok(Groups { client, url, namespace, selection: self })
    }
}

impl Groups<'_> {
    /// Those that were chosen by name, each once.
    pub fn named(&self) -> Vec<Key> {
        let names: indexmap::IndexSet<_> = self.selection.names.iter().collect();
        let key = |name: &String| Key { namespace: self.namespace.clone().unwrap_or_default(), name: name.clone() };
        names.into_iter().map(key).collect()
    }

    pub async fn get(&self, key: &Key) -> Result<Option<NodeGroup>, Failure> {
        let groups = collection(Some(&key.namespace));
        match in_time(groups.get(&self.client, &key.name, Part::Whole, decode)).await {
            Ok(found) => Ok(found),
            Err(error) => Err(self.unreadable(&error).await),
        }
    }

    /// Those that `--all` or `--selector` chooses. The API server's cache will not do: it may lack the last edit.
    pub async fn list<T>(&self, keep: impl Fn(NodeGroup) -> T) -> Result<Vec<T>, Failure> {
        let (groups, mut found) = (collection(self.namespace.as_deref()), Vec::new());
        let take = |object: Object<'_>| found.push(keep(decode(object)));
        match groups.list(&self.client, self.selection.selector.as_deref(), Part::Whole, take).await {
            Ok(_) => Ok(found),
            Err(error) => Err(self.unreadable(&error).await),
        }
    }

    pub fn none_found(&self) -> anyhow::Error {
        let matching = self.selection.selector.as_ref().map(|it| format!(" that matches {it}")).unwrap_or_default();
        anyhow!("found no NodeGroup{matching} in {}", place(self.namespace.as_deref()))
    }

    async fn unreadable(&self, error: &kube::Error) -> Failure {
        let failure = explain(&self.client, error, self.namespace.as_deref(), "view").await;
        Failure { message: format!("cannot read NodeGroups at {}: {failure}", self.url), ..failure }
    }
}

pub fn place(namespace: Option<&str>) -> String {
    namespace.map_or("any namespace".into(), |namespace| format!("the namespace {namespace}"))
}

pub fn missing(key: &Key) -> anyhow::Error {
    anyhow!("the namespace {} has no NodeGroup {}; for another namespace, pass -n", key.namespace, key.name)
}

/// What cannot be decoded is left out, so that even a broken object can be paused, and says why it has stalled.
fn decode(object: Object<'_>) -> NodeGroup {
    let (spec, status) = (object.spec, object.status);
    let conditions = || serde_json::from_str(&status.only(|key| ["observedGeneration", "conditions"].contains(&key)));
    NodeGroup {
        metadata: object.metadata.decode().unwrap_or_default(),
        spec: spec.decode().unwrap_or_default(),
        status: status.decode::<NodeGroupStatus>().or_else(|_| conditions()).ok(),
    }
}
