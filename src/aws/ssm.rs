//! Systems Manager's parameters, by its one call `GetParameter`.

use aws_smithy_types::DateTime;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::error::{Failure, found, required};
use super::session::Session;
use super::signed::{self, Reply, Service};
use super::timestamp;
use crate::model::SsmParameter;
use crate::ports::cloud;

const NAME: &str = "GetParameter";
const HEADERS: [(&str, &str); 2] =
    [("content-type", "application/x-amz-json-1.1"), ("x-amz-target", "AmazonSSM.GetParameter")];

pub async fn parameter(session: &Session, name: &str) -> cloud::Result<Option<SsmParameter>> {
    let attempt = || async {
        read(signed::post(&session.link, Service::Ssm, &HEADERS, json!({"Name": name}).to_string()).await?)
    };
    let Some(reply) = found(session.send(Service::Ssm.name(), NAME, attempt).await)? else { return Ok(None) };
    let parameter = required(reply["Parameter"].as_object(), NAME, "parameter")?;
    let text = |member: &str| parameter.get(member).and_then(Value::as_str);
    let kind = required(text("Type"), NAME, "type")?;
    // A type that AWS adds later may be a secret too.
    let is_plain = matches!(kind, "String" | "StringList");
    Ok(Some(SsmParameter {
        value: is_plain.then(|| required(text("Value").map(Into::into), NAME, "value")).transpose()?,
        is_list: kind == "StringList",
        modified_at: parameter.get("LastModifiedDate").and_then(time),
    }))
}

/// The protocol puts an error's code in any of three places, and may put a namespace before it and a URL after.
fn read(Reply { status, headers, text }: Reply) -> Result<Value, Failure> {
    let body: Value = serde_json::from_str(&text).unwrap_or_default();
    if status.is_success() && body.is_object() {
        return Ok(body);
    }
    let first = |members: [&str; 2]| members.into_iter().find_map(|member| body[member].as_str());
    let code = headers.get("x-amzn-errortype").or(first(["code", "__type"])).unwrap_or_default();
    let code = code.split(':').next().and_then(|code| code.rsplit('#').next()).unwrap_or_default();
    let message = first(["message", "Message"]).unwrap_or_default();
    Err(Failure::Answer { status: status.as_u16(), code: code.into(), message: message.into() })
}

/// From Unix seconds with a fraction. Status stores it, so it is cut to nanoseconds just as the SDK does.
fn time(seconds: &Value) -> Option<Timestamp> {
    timestamp(DateTime::from_secs_f64(seconds.as_f64().filter(|seconds| (0.0..1e11).contains(seconds))?))
}

#[cfg(test)]
mod tests {
    use aws_smithy_runtime_api::http::Headers;

    use super::*;

    #[test]
    fn an_error_is_read_however_the_protocol_may_spell_it() {
        for (status, header, text, expected) in [
            (400, None, r#"{"__type": "ParameterNotFound"}"#, ["ParameterNotFound", ""]),
            (400, None, r#"{"__type": "com.amazon#AccessDenied", "Message": "no"}"#, ["AccessDenied", "no"]),
            (400, None, r#"{"code": "Throttling", "message": "slow"}"#, ["Throttling", "slow"]),
            (400, Some("a.b#Throttling:http://example.com/#x"), r#"{"__type": "Other"}"#, ["Throttling", ""]),
            (404, None, "<html>ParameterNotFound</html>", ["", ""]),
            (200, None, "[]", ["", ""]),
        ] {
            let mut headers = Headers::new();
            if let Some(code) = header {
                headers.insert("x-amzn-errortype", code);
            }
            let failure = read(Reply { status: status.try_into().unwrap(), headers, text: text.into() }).unwrap_err();
            assert!(
                matches!(&failure, Failure::Answer { code, message, .. } if [code, message] == expected),
                "{failure:?}"
            );
        }
    }

    #[test]
    fn a_time_is_whole_or_has_a_fraction_and_one_out_of_range_is_none() {
        for (written, second) in [("1700000000", Some(1_700_000_000)), ("1.7000000005E9", Some(1_700_000_000))]
            .into_iter()
            .chain([("1e300", None), ("-1e-20", None), ("null", None)])
        {
            assert_eq!(time(&serde_json::from_str(written).unwrap()).map(Timestamp::as_second), second, "{written}");
        }
    }
}
