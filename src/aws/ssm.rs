//! Systems Manager's parameters.

use aws_sdk_ssm::Client;
use aws_sdk_ssm::types::ParameterType;

use super::error::{found, required};
use super::session::Session;
use super::timestamp;
use crate::model::SsmParameter;
use crate::ports::cloud::Result;

pub async fn parameter(session: &Session, name: &str) -> Result<Option<SsmParameter>> {
    const NAME: &str = "GetParameter";
    let client = session.link.clients.ssm.get_or_init(|| Client::new(&session.link.config));
    let request = client.get_parameter().name(name);
    let Some(reply) = found(session.send("ssm", NAME, || request.clone().send()).await)? else { return Ok(None) };
    let parameter = required(reply.parameter, NAME, "parameter")?;
    let kind = required(parameter.r#type, NAME, "type")?;
    // A type that AWS adds later may be a secret too.
    let is_plain = matches!(kind, ParameterType::String | ParameterType::StringList);
    Ok(Some(SsmParameter {
        value: is_plain.then(|| required(parameter.value, NAME, "value")).transpose()?,
        is_list: kind == ParameterType::StringList,
        modified_at: parameter.last_modified_date.and_then(timestamp),
    }))
}
