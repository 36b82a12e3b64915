//! CloudFormation's exports and stacks.

use std::collections::BTreeMap;
use std::sync::Arc;

use aws_sdk_cloudformation::Client;
use aws_sdk_cloudformation::types::{Export, Parameter, Stack, StackResourceSummary, StackStatus, TemplateStage};

use super::error::{found, required};
use super::paging;
use super::session::Session;
use crate::model::Tags;
use crate::ports::cloud::{AccountRegion, Result};

const SERVICE: &str = "cloudformation";
/// What CloudFormation shows in place of a `NoEcho` parameter's value.
const MASK: &str = "****";

#[derive(Clone, Debug)]
pub struct DeployedStack {
    pub name: String,
    /// The stack's ARN, which is `AWS::StackId`.
    pub id: String,
    pub place: AccountRegion,
    /// YAML or JSON, after any transforms.
    pub template: String,
    /// As they were given. `NoEcho` parameters are left out, since their values cannot be read.
    pub parameters: BTreeMap<String, String>,
    /// What the SSM-typed parameters resolved to at the last deployment.
    pub resolved_parameters: BTreeMap<String, String>,
    /// By logical ID. That of a node group is `cluster/name`.
    pub physical_ids: BTreeMap<String, String>,
}

fn client(session: &Session) -> &Client {
    session.link.clients.cloudformation.get_or_init(|| Client::new(&session.link.config))
}

pub async fn exports(session: &Session) -> Result<Arc<Tags>> {
    const NAME: &str = "ListExports";
    let page = |token: Option<String>| async move {
        let request = client(session).list_exports().set_next_token(token);
        let reply = session.send(SERVICE, NAME, || request.clone().send()).await?;
        Ok((required(reply.exports, NAME, "list of exports")?, reply.next_token))
    };
    let entry = |export: Export| Ok((required(export.name, NAME, "name")?, required(export.value, NAME, "value")?));
    paging::all(NAME, page).await?.into_iter().map(entry).collect::<Result<_>>().map(Arc::new)
}

pub async fn outputs(session: &Session, stack: &str) -> Result<Option<Arc<Tags>>> {
    let Some(stack) = describe(session, stack).await? else { return Ok(None) };
    let outputs = stack.outputs.into_iter().flatten();
    Ok(Some(Arc::new(outputs.filter_map(|output| output.output_key.zip(output.output_value)).collect())))
}

pub async fn deployed(session: &Session, stack: &str) -> Result<Option<DeployedStack>> {
    let Some(described) = describe(session, stack).await? else { return Ok(None) };
    let request = client(session).get_template().stack_name(stack).template_stage(TemplateStage::Processed);
    let template = session.send(SERVICE, "GetTemplate", || request.clone().send()).await?.template_body;
    let values = |value: fn(&Parameter) -> Option<&str>| {
        let pairs = described.parameters().iter().filter_map(|given| given.parameter_key().zip(value(given)));
        pairs.filter(|(_, value)| *value != MASK).map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    };
    Ok(Some(DeployedStack {
        name: described.stack_name().unwrap_or(stack).into(),
        id: described.stack_id().unwrap_or(stack).into(),
        place: session.link.gate.place.clone(),
        template: required(template, "GetTemplate", "template")?,
        parameters: values(Parameter::parameter_value),
        resolved_parameters: values(Parameter::resolved_value),
        physical_ids: physical_ids(session, stack).await?,
    }))
}

async fn describe(session: &Session, stack: &str) -> Result<Option<Stack>> {
    const NAME: &str = "DescribeStacks";
    // Without a name the call lists every stack, and the first would pass for the one asked for.
    if stack.is_empty() {
        return Ok(None);
    }
    let request = client(session).describe_stacks().stack_name(stack);
    let Some(reply) = found(session.send(SERVICE, NAME, || request.clone().send()).await)? else { return Ok(None) };
    let stack = required(reply.stacks.into_iter().flatten().next(), NAME, "stack")?;
    // A deleted stack is still described when it is asked for by ID.
    Ok((stack.stack_status != Some(StackStatus::DeleteComplete)).then_some(stack))
}

async fn physical_ids(session: &Session, stack: &str) -> Result<Tags> {
    const NAME: &str = "ListStackResources";
    let page = |token: Option<String>| async move {
        let request = client(session).list_stack_resources().stack_name(stack).set_next_token(token);
        let reply = session.send(SERVICE, NAME, || request.clone().send()).await?;
        Ok((reply.stack_resource_summaries.unwrap_or_default(), reply.next_token))
    };
    let ids = |resource: StackResourceSummary| resource.logical_resource_id.zip(resource.physical_resource_id);
    Ok(paging::all(NAME, page).await?.into_iter().filter_map(ids).collect())
}
