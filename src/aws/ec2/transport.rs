//! Finds EC2's endpoint, signs a query, sends it, and reads the reply.

use std::error::Error as StdError;
use std::time::SystemTime;

use aws_config::SdkConfig;
use aws_sdk_autoscaling::config::endpoint::{DefaultResolver, Params, ResolveEndpoint};
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::http::HttpConnector;
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::byte_stream::ByteStream;
use roxmltree::{Document, Node};

use super::query::Query;
use super::xml::Element;
use crate::aws::error::{Failure, required, root_cause};
use crate::aws::link::Link;
use crate::aws::session::Session;
use crate::aws::{paging, setting};
use crate::ports::cloud::Result;

const SERVICE: &str = "ec2";
const HEADERS: [(&str, &str); 2] = [
    ("content-type", "application/x-www-form-urlencoded; charset=utf-8"),
    ("user-agent", concat!("paddock/", env!("CARGO_PKG_VERSION"))),
];

/// Sends `query`, and hands the reply's root element to `read`.
pub async fn call<T>(session: &Session, query: &Query, read: impl Fn(Node) -> T) -> Result<T> {
    session.send(SERVICE, query.action, || attempt(&session.link, query, &read)).await
}

/// Every item of the list `set`, from all pages. `read` gives `None` for one that lacks what identifies it.
pub async fn list<T>(session: &Session, query: &Query, set: &str, read: fn(Node) -> Option<T>) -> Result<Vec<T>> {
    let page = |token| async move {
        let read_page = |root: Node| {
            let items: Option<Vec<T>> = root.child(set).and_then(|_| root.items(set).map(read).collect());
            items.map(|items| (items, root.string("nextToken")))
        };
        required(call(session, &query.page(token), read_page).await?, query.action, &format!("whole {set}"))
    };
    paging::all(query.action, page).await
}

async fn attempt<T>(link: &Link, query: &Query, read: &impl Fn(Node) -> T) -> std::result::Result<T, Failure> {
    let url = link.clients.ec2_endpoint.get_or_init(|| endpoint(&link.config)).await;
    let url = url.as_deref().map_err(|cause| Failure::Unsendable(cause.clone()))?;
    let request = signed(link, url, query.encode()).map_err(|cause| Failure::Unsendable(cause.to_string()))?;

    let lost = |cause: &(dyn StdError + 'static)| Failure::Transport(root_cause(cause));
    let response = link.gate.common.http.connector().call(request).await.map_err(|cause| lost(&cause))?;
    let status = response.status();
    let body = ByteStream::new(response.into_body()).collect().await.map_err(|cause| lost(&cause))?.to_vec();

    let text = String::from_utf8_lossy(&body);
    let document = Document::parse(text.trim_start()).ok();
    let root = document.as_ref().map(Document::root_element);
    let is_reply = |root: &Node| root.tag_name().name().strip_suffix("Response") == Some(query.action);
    if let Some(root) = root.filter(|root| status.is_success() && is_reply(root)) {
        return Ok(read(root));
    }
    let error = root.and_then(|root| root.descendants().find(|node| node.tag_name().name() == "Error"));
    let part = |name| error.and_then(|error| error.string(name)).unwrap_or_default();
    let message = without_user_data(part("Message"), query.user_data());
    Err(Failure::Answer { status: status.as_u16(), code: part("Code"), message })
}

/// EC2 quotes the values that it refuses, whole or in part, and user data may hold secrets.
fn without_user_data(message: String, user_data: Option<&str>) -> String {
    let Some(user_data) = user_data.filter(|data| !data.is_empty()) else { return message };
    let is_base64 = |letter: char| letter.is_ascii_alphanumeric() || "+/=".contains(letter);
    let quoted = message.split(|letter| !is_base64(letter)).filter(|run| run.len() >= 12 && user_data.contains(run));
    quoted.fold(message.replace(user_data, "<user data>"), |message, run| message.replace(run, "<user data>"))
}

fn signed(link: &Link, url: &str, form: String) -> std::result::Result<HttpRequest, BoxError> {
    let identity = link.gate.keys.current().ok_or("there are no credentials")?.into();
    let params = SigningParams::builder()
        .identity(&identity)
        .region(&link.gate.place.region)
        .name(SERVICE)
        .time(SystemTime::now())
        .settings(SigningSettings::default())
        .build()?;
    let signable = SignableRequest::new("POST", url, HEADERS.into_iter(), SignableBody::Bytes(form.as_bytes()))?;
    let (signature, _) = sign(signable, &params.into())?.into_parts();

    let mut request = http::Request::post(url).header("content-length", form.len());
    for (name, value) in HEADERS.into_iter().chain(signature.headers()) {
        request = request.header(name, value);
    }
    Ok(request.body(SdkBody::from(form))?.try_into()?)
}

/// Auto Scaling's endpoint rules are EC2's but for the name, so the SDK's knowledge of partitions serves for both.
async fn endpoint(config: &SdkConfig) -> std::result::Result<String, String> {
    let configured = setting(config, "EC2", "AWS_ENDPOINT_URL", "endpoint_url");
    let configured = configured.or_else(|| config.endpoint_url().map(str::to_owned));
    let params = Params::builder()
        .set_region(config.region().map(ToString::to_string))
        .use_fips(config.use_fips().unwrap_or_default())
        .use_dual_stack(config.use_dual_stack().unwrap_or_default())
        .set_endpoint(configured.clone())
        .build()
        .map_err(|cause| cause.to_string())?;
    let resolved = DefaultResolver::new().resolve_endpoint(&params).await.map_err(|cause| root_cause(&*cause))?;
    let url = configured.unwrap_or_else(|| resolved.url().replacen("://autoscaling", "://ec2", 1));
    Ok(format!("{}/", url.trim_end_matches('/')))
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
            assert_eq!(endpoint(&config.build()).await.as_deref(), Ok(url));
        }
    }

    #[test]
    fn user_data_is_never_quoted() {
        let data = "IyEvYmluL2Jhc2gKZXhwb3J0IFRPS0VOPWh1bnRlcjI=";
        for quoted in [data, &data[..20]] {
            let message = without_user_data(format!("Value ({quoted}...) is invalid"), Some(data));
            assert_eq!(message, "Value (<user data>...) is invalid");
        }
    }
}
