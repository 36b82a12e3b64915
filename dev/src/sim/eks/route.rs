//! EKS's REST routes.

use http::{Method, Uri};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::GroupId;
use crate::{
    json::Lenient,
    sim::error::{Error, Result},
};

const ROUTES: [(&str, &str, &str); 13] = [
    ("GET", "/clusters", "ListClusters"),
    ("GET", "/clusters/{clusterName}", "DescribeCluster"),
    ("POST", "/clusters/{clusterName}/node-groups", "CreateNodegroup"),
    ("GET", "/clusters/{clusterName}/node-groups", "ListNodegroups"),
    ("GET", "/clusters/{clusterName}/node-groups/{nodegroupName}", "DescribeNodegroup"),
    ("DELETE", "/clusters/{clusterName}/node-groups/{nodegroupName}", "DeleteNodegroup"),
    ("POST", "/clusters/{clusterName}/node-groups/{nodegroupName}/update-config", "UpdateNodegroupConfig"),
    ("POST", "/clusters/{clusterName}/node-groups/{nodegroupName}/update-version", "UpdateNodegroupVersion"),
    ("GET", "/clusters/{clusterName}/updates", "ListUpdates"),
    ("GET", "/clusters/{clusterName}/updates/{updateId}", "DescribeUpdate"),
    ("GET", "/tags/{resourceArn}", "ListTagsForResource"),
    ("POST", "/tags/{resourceArn}", "TagResource"),
    ("DELETE", "/tags/{resourceArn}", "UntagResource"),
];

/// The operation, and `request` with the path and query parameters added.
pub fn route(method: &Method, uri: &Uri, mut request: Value) -> Result<(String, Value)> {
    let segments = |pattern: &'static str| pattern.split('/').zip(uri.path().split('/'));
    let fits = |pattern: &'static str| {
        pattern.split('/').count() == uri.path().split('/').count()
            && segments(pattern).all(|(want, got)| want == got || want.starts_with('{') && !got.is_empty())
    };
    let (_, pattern, operation) = ROUTES
        .iter()
        .find(|(verb, pattern, _)| method == verb && fits(pattern))
        .ok_or_else(|| Error::unknown_operation(&format!("{method} {uri}")))?;
    for (name, value) in segments(pattern).filter(|(name, _)| name.starts_with('{')) {
        request[name.trim_matches(['{', '}'])] = percent_decode_str(value).decode_utf8_lossy().into();
    }
    let mut tag_keys = Vec::new();
    for (name, value) in form_urlencoded::parse(uri.query().unwrap_or("").as_bytes()) {
        match &*name {
            "tagKeys" => tag_keys.push(value),
            name => request[name] = value.into(),
        }
    }
    if !tag_keys.is_empty() {
        request["tagKeys"] = tag_keys.into();
    }
    Ok(((*operation).into(), request))
}

/// The group that `arn:…:nodegroup/cluster/name/uuid` names.
pub(super) fn group_in_arn(arn: &str) -> Option<GroupId> {
    let mut parts = arn.split_once(":nodegroup/")?.1.split('/');
    Some(GroupId { cluster: parts.next()?.into(), name: parts.next()?.into() })
}

pub fn target(request: &Value) -> String {
    let id = group_in_arn(request["resourceArn"].text()).unwrap_or_else(|| GroupId::of(request));
    if id.name.is_empty() { id.cluster } else { id.to_string() }
}
