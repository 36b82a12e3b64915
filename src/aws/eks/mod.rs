//! The calls to EKS.

mod replies;
mod requests;

use std::collections::BTreeSet;
use std::sync::Arc;

use aws_sdk_eks::Client;

use super::error::{found, required};
use super::paging;
use super::session::Session;
use crate::model::{Cluster, ClusterName, Config, ConfigPatch, ExternalId, Group, Roll, Tags, Update};
use crate::ports::cloud::Result;

const SERVICE: &str = "eks";
const TAGS_PER_CALL: usize = 50;

fn client(session: &Session) -> &Client {
    session.link.clients.eks.get_or_init(|| Client::new(&session.link.config))
}

pub async fn cluster(session: &Session, name: ClusterName<'_>) -> Result<Option<Arc<Cluster>>> {
    const NAME: &str = "DescribeCluster";
    let reply = session.send(SERVICE, NAME, || client(session).describe_cluster().name(name.as_str()).send()).await;
    found(reply)?.map(|reply| replies::cluster(NAME, reply.cluster).map(Arc::new)).transpose()
}

/// Clusters that are only connected to EKS have no node groups, and are not asked for.
pub async fn cluster_names(session: &Session) -> Result<Vec<String>> {
    const NAME: &str = "ListClusters";
    let page = |token: Option<String>| async move {
        let request = client(session).list_clusters().set_next_token(token);
        let reply = session.send(SERVICE, NAME, || request.clone().send()).await?;
        Ok((required(reply.clusters, NAME, "list of clusters")?, reply.next_token))
    };
    paging::all(NAME, page).await
}

pub async fn group_names(session: &Session, cluster: ClusterName<'_>) -> Result<Option<Vec<String>>> {
    const NAME: &str = "ListNodegroups";
    let page = |token: Option<String>| async move {
        let request = client(session).list_nodegroups().cluster_name(cluster.as_str()).set_next_token(token);
        let reply = session.send(SERVICE, NAME, || request.clone().send()).await?;
        Ok((required(reply.nodegroups, NAME, "list of node groups")?, reply.next_token))
    };
    found(paging::all(NAME, page).await)
}

pub async fn group(session: &Session, id: &ExternalId) -> Result<Option<Group>> {
    const NAME: &str = "DescribeNodegroup";
    let attempt = || client(session).describe_nodegroup().cluster_name(id.cluster()).nodegroup_name(id.name()).send();
    let reply = found(session.send(SERVICE, NAME, attempt).await)?;
    reply.map(|reply| replies::group(NAME, id, reply.nodegroup)).transpose()
}

pub async fn update(session: &Session, id: &ExternalId, update_id: &str) -> Result<Option<Update>> {
    const NAME: &str = "DescribeUpdate";
    let request = client(session).describe_update().name(id.cluster()).nodegroup_name(id.name()).update_id(update_id);
    let reply = found(session.send(SERVICE, NAME, || request.clone().send()).await)?;
    reply.map(|reply| replies::update(NAME, reply.update)).transpose()
}

pub async fn update_ids(session: &Session, id: &ExternalId) -> Result<Vec<String>> {
    const NAME: &str = "ListUpdates";
    let page = |token: Option<String>| async move {
        let request = client(session).list_updates().name(id.cluster()).nodegroup_name(id.name()).set_next_token(token);
        let reply = session.send(SERVICE, NAME, || request.clone().send()).await?;
        Ok((required(reply.update_ids, NAME, "list of updates")?, reply.next_token))
    };
    paging::all(NAME, page).await
}

pub async fn create(session: &Session, id: &ExternalId, config: &Config, token: &str) -> Result<Group> {
    const NAME: &str = "CreateNodegroup";
    let input =
        requests::create(config).cluster_name(id.cluster()).nodegroup_name(id.name()).client_request_token(token);
    let reply = session.send(SERVICE, NAME, || input.clone().send_with(client(session))).await?;
    replies::group(NAME, id, reply.nodegroup)
}

pub async fn configure(session: &Session, id: &ExternalId, patch: &ConfigPatch, token: &str) -> Result<Update> {
    const NAME: &str = "UpdateNodegroupConfig";
    let input =
        requests::configure(patch).cluster_name(id.cluster()).nodegroup_name(id.name()).client_request_token(token);
    let reply = session.send(SERVICE, NAME, || input.clone().send_with(client(session))).await?;
    replies::update(NAME, reply.update)
}

pub async fn roll(session: &Session, id: &ExternalId, roll: &Roll, token: &str) -> Result<Update> {
    const NAME: &str = "UpdateNodegroupVersion";
    let input = requests::roll(roll).cluster_name(id.cluster()).nodegroup_name(id.name()).client_request_token(token);
    let reply = session.send(SERVICE, NAME, || input.clone().send_with(client(session))).await?;
    replies::update(NAME, reply.update)
}

pub async fn delete(session: &Session, id: &ExternalId) -> Result<()> {
    let request = client(session).delete_nodegroup().cluster_name(id.cluster()).nodegroup_name(id.name());
    session.send(SERVICE, "DeleteNodegroup", || request.clone().send()).await.map(drop)
}

pub async fn tag(session: &Session, arn: &str, tags: &Tags) -> Result<()> {
    for batch in Vec::from_iter(tags.clone()).chunks(TAGS_PER_CALL) {
        let request = client(session).tag_resource().resource_arn(arn).set_tags(Some(batch.iter().cloned().collect()));
        session.send(SERVICE, "TagResource", || request.clone().send()).await?;
    }
    Ok(())
}

pub async fn untag(session: &Session, arn: &str, keys: &BTreeSet<String>) -> Result<()> {
    for batch in Vec::from_iter(keys.clone()).chunks(TAGS_PER_CALL) {
        let request = client(session).untag_resource().resource_arn(arn).set_tag_keys(Some(batch.to_vec()));
        session.send(SERVICE, "UntagResource", || request.clone().send()).await?;
    }
    Ok(())
}
