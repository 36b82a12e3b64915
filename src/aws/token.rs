//! The bearer token that EKS takes for a cluster's Kubernetes API: a signed STS request, which the cluster sends on.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sdk_sts::config::endpoint::{DefaultResolver, Params, ResolveEndpoint};
use aws_sigv4::http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use aws_smithy_runtime_api::box_error::BoxError;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::error::Failure;
use super::link::Link;
use crate::ports::cloud::Result;

/// A token lasts 15 minutes, and no longer than its credentials, which are renewed five minutes before they end.
pub const KEPT_SECONDS: u64 = 240;

pub async fn for_cluster(link: &Link, cluster: &str) -> Result<String> {
    link.gate.keys.ensure().await?;
    let token = async {
        let credentials = link.gate.keys.current().ok_or("there are no credentials")?;
        signed(credentials, &link.gate.place.region, cluster, SystemTime::now()).await
    };
    token.await.map_err(|cause| Failure::Unsendable(cause.to_string()).to_error("GetCallerIdentity"))
}

/// The cluster accepts only STS's own hosts, so an endpoint that is configured plays no part.
async fn signed(
    credentials: Credentials,
    region: &str,
    cluster: &str,
    now: SystemTime,
) -> std::result::Result<String, BoxError> {
    let endpoint = DefaultResolver::new().resolve_endpoint(&Params::builder().region(region).build()?).await?;
    let url = format!("{}/?Action=GetCallerIdentity&Version=2011-06-15", endpoint.url().trim_end_matches('/'));
    let mut settings = SigningSettings::default();
    (settings.signature_location, settings.expires_in) =
        (SignatureLocation::QueryParams, Some(Duration::from_secs(60)));
    let identity = credentials.into();
    let params = SigningParams::builder().identity(&identity).region(region).name("sts").time(now).settings(settings);
    let request = SignableRequest::new("GET", &url, [("x-k8s-aws-id", cluster)].into_iter(), SignableBody::empty())?;
    let (signature, _) = sign(request, &params.build()?.into())?.into_parts();
    let mut request = http::Request::get(url).body(())?;
    signature.apply_to_request_http1x(&mut request);
    Ok(format!("k8s-aws-v1.{}", BASE64_URL_SAFE_NO_PAD.encode(request.uri().to_string())))
}
