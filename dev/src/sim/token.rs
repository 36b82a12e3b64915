//! What a cluster makes of a bearer token: the authenticator's checks, STS's check of the signature, and access entries.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

use super::{SECRET, Sim};

const LONGEST: usize = 4096;
const LIFE: SignedDuration = SignedDuration::from_mins(15);
const PARAMETERS: &str = "Action Version X-Amz-Algorithm X-Amz-Credential X-Amz-Date X-Amz-Expires \
                          X-Amz-Security-Token X-Amz-Signature X-Amz-SignedHeaders";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

impl Sim {
    /// The ARN of the user behind [`Sim::access_key`].
    pub fn user(&self) -> String {
        self.cloud.lock().identities.principal_of(&self.access_key(), &self.region, Timestamp::MIN).unwrap_or_default()
    }

    /// Makes or replaces an access entry. With `None` it is removed.
    pub fn set_access_entry(&self, cluster: &str, principal: &str, groups: Option<&[&str]>) {
        let key = (self.cluster(cluster)["arn"].to_string(), principal.to_owned());
        let entries = &mut self.cloud.lock().identities.access_entries;
        match groups {
            Some(groups) => entries.insert(key, groups.iter().map(ToString::to_string).collect()),
            None => entries.remove(&key),
        };
    }

    /// The principal and its Kubernetes groups, or why the cluster refuses the token.
    pub fn review_token(&self, cluster: &str, token: &str) -> Result<(String, Vec<String>), &'static str> {
        let (arn, now) = (self.cluster(cluster)["arn"].to_string(), self.now());
        let key = verify(token, cluster, now)?;
        let identities = &self.cloud.lock().identities;
        let principal = identities.principal_of(&key, &self.region, now).ok_or("the session has ended")?;
        let groups = identities.access_entries.get(&(arn, principal.clone())).ok_or("there is no access entry")?;
        Ok((principal, groups.clone()))
    }
}

/// Gives the access key that signed it.
fn verify(token: &str, cluster: &str, now: Timestamp) -> Result<String, &'static str> {
    let encoded = token.strip_prefix("k8s-aws-v1.").filter(|_| token.len() <= LONGEST).ok_or("not an EKS token")?;
    let url = BASE64_URL_SAFE_NO_PAD.decode(encoded).map_err(|_| "not unpadded base64url")?;
    let url = http::Uri::try_from(url).map_err(|_| "not a URL")?;
    let mut query = BTreeMap::new();
    for (name, value) in form_urlencoded::parse(url.query().unwrap_or_default().as_bytes()) {
        if !PARAMETERS.split(' ').any(|known| known == name)
            || query.insert(name.into_owned(), value.into_owned()).is_some()
        {
            return Err("a parameter is unknown or repeated");
        }
    }
    let signature = query.remove("X-Amz-Signature").unwrap_or_default();
    let get = |name: &str| query.get(name).map_or("", String::as_str);
    let (key, scope) = get("X-Amz-Credential").split_once('/').ok_or("no credential")?;
    let [_, region, "sts", "aws4_request"] = scope.split('/').collect::<Vec<_>>()[..] else {
        return Err("not signed for STS");
    };
    let host = format!("sts.{region}.amazonaws.com{}", if region.starts_with("cn-") { ".cn" } else { "" });
    let signed_at =
        DateTime::strptime("%Y%m%dT%H%M%SZ", get("X-Amz-Date")).and_then(|time| time.to_zoned(TimeZone::UTC));
    let checks = [
        (url.scheme_str() == Some("https") && url.authority().is_some_and(|it| *it == *host), "not STS's host"),
        (url.path() == "/" && get("Action") == "GetCallerIdentity", "not GetCallerIdentity"),
        (get("X-Amz-SignedHeaders") == "host;x-k8s-aws-id", "the cluster's name is not signed"),
        (get("X-Amz-Expires").parse().is_ok_and(|seconds: u32| seconds <= 900), "X-Amz-Expires is not 0 to 900"),
        (signed_at.is_ok_and(|at| now.duration_since(at.timestamp()) < LIFE), "the token has expired"),
        (key.starts_with("ASIA") != get("X-Amz-Security-Token").is_empty(), "the session token is missing"),
    ];
    checks.into_iter().try_for_each(|(holds, why)| holds.then_some(()).ok_or(why))?;

    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let pairs: Vec<_> =
        query.iter().map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, ESCAPED))).collect();
    let (pairs, body) = (pairs.join("&"), hex(&Sha256::digest("")));
    let request = format!("GET\n/\n{pairs}\nhost:{host}\nx-k8s-aws-id:{cluster}\n\nhost;x-k8s-aws-id\n{body}");
    let text = format!("AWS4-HMAC-SHA256\n{}\n{scope}\n{}", get("X-Amz-Date"), hex(&Sha256::digest(request)));
    let sign = |key: Vec<u8>, text: &str| {
        Hmac::<Sha256>::new_from_slice(&key)
            .expect("any length will do")
            .chain_update(text)
            .finalize()
            .into_bytes()
            .to_vec()
    };
    let expected = scope.split('/').chain([text.as_str()]).fold(format!("AWS4{SECRET}").into_bytes(), sign);
    (hex(&expected) == signature).then(|| key.into()).ok_or("the signature does not match")
}
