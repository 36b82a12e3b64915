//! Reaches the API server at the start, and says what is wrong if the controller cannot work there.

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use kube::{Client, Config};

use crate::api::NodeGroup;
use crate::controller::options::Options;
use crate::kubernetes::error::{code, within};
use crate::kubernetes::path::Collection;
use crate::kubernetes::{client, rest};
use crate::ports::store::Error;

const DEADLINE: Duration = Duration::from_secs(20);
/// Ends a list on a connection that has gone silent. Watches are renewed sooner than this.
const READ_TIMEOUT: Duration = Duration::from_secs(330);

pub struct Cluster {
    pub client: Client,
    pub node_groups: Collection,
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
    let client = client::connect(config)?;

    let node_groups = Collection::of::<NodeGroup>().within(options.namespace.as_deref());
    let is_installed = async {
        match node_groups.probe(&client, options.watch_selector.as_deref()).await {
            Err(error) if code(&error) == Some(404) => Ok(false),
            listed => listed.map(|_| true),
        }
    };
    match within(DEADLINE, is_installed).await {
        Ok(true) => {}
        Ok(false) => bail!(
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
        None => within(DEADLINE, rest::cluster_uid(&client))
            .await
            .map_err(anyhow::Error::from)
            .and_then(|uid| uid.context("it does not exist"))
            .context("cannot read the UID of the namespace kube-system, which is the default for --installation-id")?,
    };
    Ok(Cluster { client, node_groups, installation_id })
}
