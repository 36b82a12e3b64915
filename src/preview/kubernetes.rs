//! What `plan` reads of the management cluster, where there is one: the stored NodeGroups, and whose they are.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use async_trait::async_trait;
use kube::api::ObjectMeta;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config, ResourceExt};
use parking_lot::Mutex;

use crate::api::{NodeGroup, NodeGroupStatus, tag};
use crate::kubernetes::error::{code, within};
use crate::kubernetes::owners::StoredOwners;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::{self, Object, Part};
use crate::model::sibling::Sibling;
use crate::ports::fleet::Freshness;
use crate::ports::objects::Key;
use crate::ports::owners::Owners;
use crate::ports::store::Error;

const DEADLINE: Duration = Duration::from_secs(20);

pub struct Kubernetes {
    pub client: Client,
    pub url: String,
    stored: BTreeMap<Key, (ObjectMeta, Option<NodeGroupStatus>)>,
    owners: StoredOwners,
    /// Stored objects that count as gone, so that their groups can be adopted.
    pub leaving: BTreeSet<Key>,
    /// Objects as applying and pruning the files would leave them, which count in place of the stored ones.
    pub assumed: Mutex<BTreeMap<Key, NodeGroup>>,
}

impl Kubernetes {
    /// `None` where nothing is configured. A configuration that is broken is an error.
    pub async fn find(context: Option<String>) -> anyhow::Result<Option<Self>> {
        let config = match context {
            None if !is_configured() => return Ok(None),
            None => Config::infer().await.map_err(|error| error.to_string()),
            context => {
                let options = KubeConfigOptions { context, ..KubeConfigOptions::default() };
                Config::from_kubeconfig(&options).await.map_err(|error| error.to_string())
            }
        };
        // Further lines can quote the kubeconfig, and so a token.
        let config = config.map_err(|error| anyhow!("{}", error.lines().next().unwrap_or_default()))?;
        let url = config.cluster_url.to_string();
        let client = crate::kubernetes::client::connect(config)?;
        let owners = StoredOwners::new(client.clone(), DEADLINE, Box::new(|_, _| Vec::new()));
        let (stored, leaving, assumed) = Default::default();
        Ok(Some(Self { client, url, stored, owners, leaving, assumed }))
    }

    pub async fn load(&mut self, namespace: &str) -> anyhow::Result<()> {
        let mut found = Vec::new();
        let listed = self.list(Some(namespace), None, Part::Whole, |object| {
            let metadata =
                serde_json::from_str(&object.metadata.only(|key| key != "managedFields")).unwrap_or_default();
            let status = object.status.decode().ok();
            found.push((Key { namespace: object.namespace, name: object.name }, (metadata, status)));
        });
        listed.await.with_context(|| format!("cannot list the NodeGroups of {namespace} at {}", self.url))?;
        self.stored.extend(found);
        Ok(())
    }

    /// Gives `object` what applying it would keep of the stored one.
    pub fn complete(&self, object: &mut NodeGroup) {
        let Some((stored, status)) = self.stored.get(&Key::of(object)) else { return };
        let written = std::mem::replace(&mut object.metadata, stored.clone());
        object.annotations_mut().extend(written.annotations.unwrap_or_default());
        object.labels_mut().extend(written.labels.unwrap_or_default());
        object.metadata.owner_references = written.owner_references.or(object.metadata.owner_references.take());
        object.status.clone_from(status);
    }

    pub fn statuses(&self) -> impl Iterator<Item = (&Key, &NodeGroupStatus)> {
        self.stored.iter().filter_map(|(key, (_, status))| Some((key, status.as_ref()?)))
    }

    /// The ID with which the controller has tagged a stored object's group; failing that, its default.
    pub async fn installation_id(&self) -> Option<String> {
        let in_use = self.statuses().find_map(|(_, status)| {
            status.identity.as_ref()?.arn.as_ref()?;
            let owner = status.at_provider.as_ref()?.config.tags.as_ref()?.get(tag::OWNER)?;
            Some(owner.split_once('/')?.0.to_owned())
        });
        if in_use.is_some() {
            return in_use;
        }
        within(DEADLINE, rest::cluster_uid(&self.client)).await.ok()?
    }

    /// Without the CRD there are none.
    pub(super) async fn list(
        &self,
        namespace: Option<&str>,
        labels: Option<&str>,
        part: Part,
        take: impl FnMut(Object<'_>),
    ) -> Result<(), Error> {
        let (client, groups) = (&self.client, Collection::of::<NodeGroup>().within(namespace));
        let list = async {
            match groups.list(client, labels, part, take).await {
                Err(error) if code(&error) == Some(404) && !rest::serves_group(client, &groups.group).await? => Ok(()),
                listed => listed.map(drop),
            }
        };
        within(DEADLINE, list).await
    }
}

fn is_configured() -> bool {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let has_kubeconfig = match set("KUBECONFIG") {
        Some(paths) => std::env::split_paths(&paths).any(|path| path.exists()),
        None => std::env::home_dir().is_some_and(|home| home.join(".kube/config").exists()),
    };
    // kubectl leaves such a file behind when its last context is deleted.
    let names_no_context =
        || Kubeconfig::read().is_ok_and(|file| file.current_context.is_none_or(|name| name.is_empty()));
    (has_kubeconfig && !names_no_context()) || set("KUBERNETES_SERVICE_HOST").is_some()
}

#[async_trait]
impl Owners for Kubernetes {
    async fn names_in(&self, namespace: &str) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        self.list(Some(namespace), None, Part::Metadata, |object| names.push(object.name)).await?;
        names.retain(|name| !self.leaving.contains(&Key { namespace: namespace.into(), name: name.clone() }));
        Ok(names)
    }

    /// Nothing acts on the answer, so one that is a few seconds old does.
    async fn siblings_in(&self, namespace: &str, _: Freshness) -> Result<Arc<[Sibling]>, Error> {
        let stored = self.owners.siblings_in(namespace, Freshness::Cached).await?;
        let assumed = self.assumed.lock();
        let key = |sibling: &Sibling| Key { namespace: namespace.into(), name: sibling.name.clone() };
        let untouched = stored.iter().filter(|sibling| !assumed.contains_key(&key(sibling))).cloned();
        let in_namespace = assumed.iter().filter(|(key, _)| key.namespace == namespace);
        Ok(untouched.chain(in_namespace.filter_map(|(_, object)| Sibling::of(object))).collect())
    }

    fn awaiting(&self, namespace: &str, group: &str) -> Vec<String> {
        let found = self.statuses().filter(|(_, status)| status.memory.awaited_name.as_deref() == Some(group));
        found.filter(|(key, _)| key.namespace == namespace).map(|(key, _)| key.name.clone()).collect()
    }

    async fn get(&self, key: &Key) -> Result<Option<NodeGroup>, Error> {
        let assumed = self.assumed.lock().get(key).cloned();
        match assumed {
            None if self.stored.contains_key(key) => self.owners.get(key).await,
            assumed => Ok(assumed),
        }
    }
}
