//! The two writes of a drain: a node's marks, and an eviction. Either may be sent any number of times.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use http::Method;
use http::header::CONTENT_TYPE;
use k8s_openapi::api::core::v1::{Node, Pod};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{CONCURRENCY, Cluster, classify, in_time};
use crate::kubernetes::error::{code, describe};
use crate::kubernetes::path::{Collection, Path};
use crate::kubernetes::rest::send_apart;
use crate::model::mark::NodePatch;
use crate::ports::workload::{Answer, Error, Eviction, Result};

/// After this long no further eviction starts, so that a slow cluster does not keep a worker.
const ROUND: Duration = Duration::from_secs(30);
const LONGEST_REFUSAL: usize = 200;

async fn send(cluster: &Cluster, method: Method, path: kube::Result<Path>, body: &Value) -> Result<kube::Result<()>> {
    if !(cluster.options.fence)() {
        return Err(Error::Unreachable("nothing is sent, since this replica is not the leader".into()));
    }
    let content_type = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
    let request = http::Request::builder()
        .method(method)
        .uri(format!("{}?fieldManager=paddock", path.map_err(classify)?.as_str()))
        .header(CONTENT_TYPE, content_type)
        .body(body.to_string().into_bytes());
    in_time(send_apart(&cluster.client, request, |_| ())).await
}

pub async fn patch(cluster: &Cluster, patch: &NodePatch) -> Result<bool> {
    let nodes = Collection::of::<Node>();
    match send(cluster, Method::PATCH, nodes.path_to(&[&patch.name]), &patch.body).await? {
        Ok(()) => Ok(true),
        Err(kube::Error::Api(status)) if status.code == 409 || nodes.lacks(&patch.name, &status) => Ok(false),
        Err(error) => Err(classify(error)),
    }
}

pub async fn evict_all<'e>(cluster: &Cluster, pods: &'e [Eviction]) -> Result<Vec<(&'e Eviction, Answer)>> {
    // In a new order each time, so that none is always left over, and those of one budget seldom meet.
    let mut order: Vec<usize> = (0..pods.len()).collect();
    fastrand::shuffle(&mut order);
    let end = Instant::now() + ROUND;
    let calls = order.into_iter().take_while(move |_| Instant::now() < end).map(|index| evict(cluster, &pods[index]));
    stream::iter(calls).buffer_unordered(CONCURRENCY).try_collect().await
}

async fn evict<'e>(cluster: &Cluster, pod: &'e Eviction) -> Result<(&'e Eviction, Answer)> {
    let pods = Collection::of::<Pod>().within(Some(&pod.namespace));
    let body = json!({
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"namespace": pod.namespace, "name": pod.name},
        // A StatefulSet's next pod has the same name, and is on another node.
        "deleteOptions": {"preconditions": {"uid": pod.uid}},
    });
    let answer = match send(cluster, Method::POST, pods.path_to(&[&pod.name, "eviction"]), &body).await? {
        Ok(()) => Answer::Evicted,
        Err(kube::Error::Api(status)) if status.code == 409 || pods.lacks(&pod.name, &status) => {
            return Ok((pod, Answer::Gone));
        }
        Err(error) => match (code(&error), describe(&error)) {
            (None | Some(401), _) => return Err(classify(error)),
            // A webhook, or a namespace that is being deleted, answers 403 too.
            (Some(403), words) if words.contains("cannot create resource") => return Err(classify(error)),
            (_, words) => Answer::Refused(words.chars().take(LONGEST_REFUSAL).collect()),
        },
    };
    (cluster.options.observer)(&answer);
    Ok((pod, answer))
}
