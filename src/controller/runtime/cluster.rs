//! Reaches the API server at the start, and says what is wrong if the controller cannot work there.

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::ListParams;
use kube::{Api, Client, Config};

use super::stored::Received;
use crate::controller::options::Options;
use crate::kubernetes::error::within;
use crate::ports::store::Error;

const DEADLINE: Duration = Duration::from_secs(20);
/// Ends a list on a connection that has gone silent. Watches are renewed sooner than this.
const READ_TIMEOUT: Duration = Duration::from_secs(330);

pub struct Cluster {
    pub client: Client,
    pub node_groups: Api<Received>,
    pub installation_id: String,
}

pub async fn connect(options: &Options) -> anyhow::Result<Cluster> {
    let mut config = Config::infer().await.map_err(|error| {
        // Further lines can quote the kubeconfig, and so a token.
        let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
        anyhow!("found no Kubernetes cluster: set KUBECONFIG, or run in a pod with a service account ({cause})")
    })?;
    config.read_timeout = Some(READ_TIMEOUT);
    let url = config.cluster_url.clone();
    let client = Client::try_from(config).with_context(|| format!("cannot make a client for {url}"))?;

    let node_groups = match &options.namespace {
        Some(namespace) => Api::namespaced(client.clone(), namespace),
        None => Api::all(client.clone()),
    };
    let one = ListParams { label_selector: options.watch_selector.clone(), limit: Some(1), ..ListParams::default() };
    match within(DEADLINE, node_groups.list_metadata(&one)).await {
        Ok(_) => {}
        Err(Error::Gone) => bail!(
            "the NodeGroup CRD is not installed at {url}; install it with `paddock crds | kubectl apply --server-side -f -`"
        ),
        Err(Error::Forbidden(cause)) => bail!("{cause}; grant that, or keep to one namespace with --namespace"),
        Err(error) => {
            let selected = options.watch_selector.as_ref().map(|selector| format!(" by --watch-selector {selector:?}"));
            bail!("cannot list NodeGroups{} at the Kubernetes API server {url}: {error}", selected.unwrap_or_default())
        }
    }

    let installation_id = match &options.installation_id {
        Some(id) => id.clone(),
        None => within(DEADLINE, Api::<Namespace>::all(client.clone()).get_metadata("kube-system"))
            .await
            .map_err(anyhow::Error::from)
            .and_then(|namespace| namespace.metadata.uid.context("it has none"))
            .context("cannot read the UID of the namespace kube-system, which is the default for --installation-id")?,
    };
    Ok(Cluster { client, node_groups, installation_id })
}
