//! A signed request to EC2 or SSM. Paddock makes few calls to them, and their SDK crates are by far the slowest to build.

use std::error::Error as StdError;
use std::time::SystemTime;

use aws_config::SdkConfig;
use aws_sdk_autoscaling::config::endpoint::{DefaultResolver, Params, ResolveEndpoint};
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::http::HttpConnector;
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_runtime_api::http::{Headers, StatusCode};
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::byte_stream::ByteStream;

use super::error::{Failure, root_cause};
use super::link::Link;
use super::setting;

const USER_AGENT: (&str, &str) = ("user-agent", concat!("paddock/", env!("CARGO_PKG_VERSION")));

#[derive(Clone, Copy)]
pub enum Service {
    Ec2,
    Ssm,
}

impl Service {
    /// As in signatures and host names.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ec2 => "ec2",
            Self::Ssm => "ssm",
        }
    }
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: Headers,
    pub text: String,
}

/// One attempt. Any answer is a `Reply`, whatever its status.
pub async fn post(link: &Link, service: Service, headers: &[(&str, &str)], body: String) -> Result<Reply, Failure> {
    let known = match service {
        Service::Ec2 => &link.clients.ec2_endpoint,
        Service::Ssm => &link.clients.ssm_endpoint,
    };
    let url = known.get_or_init(|| endpoint(&link.config, service)).await;
    let url = url.as_deref().map_err(|cause| Failure::Unsendable(cause.clone()))?;
    let request = signed(link, service, url, headers, body).map_err(|cause| Failure::Unsendable(cause.to_string()))?;

    let lost = |cause: &(dyn StdError + 'static)| Failure::Transport(root_cause(cause));
    let response = link.gate.common.http.connector().call(request).await.map_err(|cause| lost(&cause))?;
    let (status, headers) = (response.status(), response.headers().clone());
    let body = ByteStream::new(response.into_body()).collect().await.map_err(|cause| lost(&cause))?.to_vec();
    Ok(Reply { status, headers, text: String::from_utf8_lossy(&body).into() })
}

fn signed(
    link: &Link,
    service: Service,
    url: &str,
    headers: &[(&str, &str)],
    body: String,
) -> Result<HttpRequest, BoxError> {
    let identity = link.gate.keys.current().ok_or("there are no credentials")?.into();
    let params = SigningParams::builder()
        .identity(&identity)
        .region(&link.gate.place.region)
        .name(service.name())
        .time(SystemTime::now())
        .settings(SigningSettings::default())
        .build()?;
    let headers = || headers.iter().copied().chain([USER_AGENT]);
    let signable = SignableRequest::new("POST", url, headers(), SignableBody::Bytes(body.as_bytes()))?;
    let (signature, _) = sign(signable, &params.into())?.into_parts();

    let mut request = http::Request::post(url).header("content-length", body.len());
    for (name, value) in headers().chain(signature.headers()) {
        request = request.header(name, value);
    }
    Ok(request.body(SdkBody::from(body))?.try_into()?)
}

/// Auto Scaling's endpoint rules are theirs but for the name, so the SDK's knowledge of partitions serves for all three.
async fn endpoint(config: &SdkConfig, service: Service) -> Result<String, String> {
    let configured = setting(config, &service.name().to_uppercase(), "AWS_ENDPOINT_URL", "endpoint_url");
    let configured = configured.or_else(|| config.endpoint_url().map(str::to_owned));
    let params = Params::builder()
        .set_region(config.region().map(ToString::to_string))
        .use_fips(config.use_fips().unwrap_or_default())
        .use_dual_stack(config.use_dual_stack().unwrap_or_default())
        .set_endpoint(configured.clone())
        .build()
        .map_err(|cause| cause.to_string())?;
    let resolved = DefaultResolver::new().resolve_endpoint(&params).await.map_err(|cause| root_cause(&*cause))?;
    let own = || resolved.url().replacen("://autoscaling", &format!("://{}", service.name()), 1);
    Ok(format!("{}/", configured.unwrap_or_else(own).trim_end_matches('/')))
}

#[cfg(test)]
mod tests {
    use aws_config::Region;

    use super::*;

    #[tokio::test]
    async fn the_endpoint_follows_the_partition_and_the_settings() {
        let endpoints = [
            ("eu-north-1", false, false, "https://ec2.eu-north-1.amazonaws.com/"),
            ("us-east-1", true, false, "https://ec2-fips.us-east-1.amazonaws.com/"),
            ("us-east-1", false, true, "https://ec2.us-east-1.api.aws/"),
            ("us-east-1", true, true, "https://ec2-fips.us-east-1.api.aws/"),
            ("us-gov-west-1", true, false, "https://ec2.us-gov-west-1.amazonaws.com/"),
            ("cn-north-1", false, false, "https://ec2.cn-north-1.amazonaws.com.cn/"),
            ("us-iso-east-1", false, false, "https://ec2.us-iso-east-1.c2s.ic.gov/"),
            ("eusc-de-east-1", false, false, "https://ec2.eusc-de-east-1.amazonaws.eu/"),
        ];
        for (region, fips, dual_stack, url) in endpoints {
            let config = SdkConfig::builder().region(Region::new(region)).use_fips(fips).use_dual_stack(dual_stack);
            let config = config.build();
            assert_eq!(endpoint(&config, Service::Ec2).await.as_deref(), Ok(url));
            assert_eq!(endpoint(&config, Service::Ssm).await, Ok(url.replace("://ec2", "://ssm")));
        }
    }
}
