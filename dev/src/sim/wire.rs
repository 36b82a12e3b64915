//! HTTP requests into calls, and results into HTTP responses, in each service's protocol.

use http::{Request, Response};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    Call, Outcome, Service, eks,
    error::{Error, Result},
    query,
};
use crate::json::Lenient;

/// The time and the account are left for the caller. Signatures are read and not verified.
pub(super) fn decode(request: &Request<impl AsRef<[u8]>>) -> Result<Call> {
    let header = |name| request.headers().get(name).and_then(|it| it.to_str().ok()).unwrap_or("");
    let body = request.body().as_ref();
    // The one call that is made before there are credentials.
    let unsigned = || {
        let is_for_a_token = query::parse(body).is_ok_and(|form| form["Action"] == "AssumeRoleWithWebIdentity");
        is_for_a_token.then_some(("", super::REGION, Service::Sts))
    };
    let (access_key, region, service) = scope(header("authorization"))
        .or_else(unsigned)
        .ok_or_else(|| Error::new(403, "MissingAuthenticationTokenException", "Missing Authentication Token"))?;
    let (operation, parsed) = match service {
        Service::Eks => eks::route(request.method(), request.uri(), json_object(body)?)?,
        Service::Ssm => {
            let operation = header("x-amz-target").trim_start_matches("AmazonSSM.");
            (operation.to_owned(), json_object(body)?)
        }
        _ => {
            let form = query::parse(body)?;
            (form["Action"].text().to_owned(), form)
        }
    };
    Ok(Call {
        at: Timestamp::UNIX_EPOCH,
        account: String::new(),
        region: region.into(),
        access_key: access_key.into(),
        service,
        target: target(service, &parsed),
        operation,
        request: parsed,
        outcome: Outcome::Unserved,
        reply_lost: false,
    })
}

fn scope(authorization: &str) -> Option<(&str, &str, Service)> {
    let mut parts = authorization.split_once("Credential=")?.1.split('/');
    let (key, _date, region, name) = (parts.next()?, parts.next()?, parts.next()?, parts.next()?);
    Some((key, region, Service::ALL.into_iter().find(|it| it.name() == name)?))
}

fn json_object(body: &[u8]) -> Result {
    if body.is_empty() {
        return Ok(json!({}));
    }
    serde_json::from_slice(body)
        .map(Value::Object)
        .map_err(|error| Error::bad("SerializationException", error.to_string()))
}

fn target(service: Service, request: &Value) -> String {
    if service == Service::Eks {
        return eks::target(request);
    }
    let names = [
        "/LaunchTemplateId",
        "/LaunchTemplateName",
        "/LaunchTemplateId/0",
        "/LaunchTemplateName/0",
        "/Name",
        "/StackName",
        "/RoleArn",
        "/Tags/0/ResourceId",
        "/Filters/0/Values/0",
        "/AutoScalingGroupNames/0",
        "/InstanceId",
    ];
    names.iter().find_map(|name| request.pointer(name)?.as_str()).unwrap_or_default().into()
}

pub(super) fn encode(call: &Call, body: &Value) -> Response<Vec<u8>> {
    let operation = &call.operation;
    let root = format!("{operation}Response");
    match call.service {
        Service::Eks if body.is_null() => respond(204, "application/json", String::new()),
        Service::Eks => respond(200, "application/json", body.to_string()),
        Service::Ssm => respond(200, "application/x-amz-json-1.1", body.to_string()),
        Service::Ec2 => respond(200, "text/xml", query::xml(&root, body, "item")),
        _ => {
            let body = json!({ format!("{operation}Result"): body });
            respond(200, "text/xml", query::xml(&root, &body, "member"))
        }
    }
}

pub(super) fn encode_error(service: Service, error: &Error) -> Response<Vec<u8>> {
    let Error { status, code, message } = error;
    let id = request_id();
    let mut response = match service {
        Service::Eks => respond(*status, "application/json", json!({"message": message}).to_string()),
        Service::Ssm => {
            let body = json!({"__type": code, "message": message});
            respond(*status, "application/x-amz-json-1.1", body.to_string())
        }
        Service::Ec2 => {
            let errors = json!({"Error": {"Code": code, "Message": message}});
            let body = json!({"Errors": errors, "RequestID": id});
            respond(*status, "text/xml", query::xml("Response", &body, "item"))
        }
        _ => {
            let error = json!({"Type": "Sender", "Code": code, "Message": message});
            let body = json!({"Error": error, "RequestId": id});
            respond(*status, "text/xml", query::xml("ErrorResponse", &body, "member"))
        }
    };
    if let (Service::Eks, Ok(code)) = (service, code.parse()) {
        response.headers_mut().insert("x-amzn-errortype", code);
    }
    response
}

/// New for every reply, so that a status which quotes one never settles.
pub(super) fn request_id() -> String {
    format!("{}{:016x}", super::REQUEST_ID_PREFIX, fastrand::u64(..))
}

fn respond(status: u16, content_type: &str, body: String) -> Response<Vec<u8>> {
    Response::builder()
        .status(status)
        .header("content-type", content_type)
        .header("x-amzn-requestid", request_id())
        .body(body.into_bytes())
        .expect("a status code that HTTP allows")
}
