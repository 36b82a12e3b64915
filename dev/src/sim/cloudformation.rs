//! CloudFormation's reads: exports and deployed stacks.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    Sim,
    error::{Error, Result},
    region::{Region, iso_time},
};
use crate::json::{Doc, Lenient};

#[derive(Default)]
pub(super) struct CloudFormation {
    exports: BTreeMap<String, String>,
    stacks: BTreeMap<String, Value>,
}

const DEPLOYED: &str = "2025-07-04T00:00:00.000Z";

pub(super) fn serve(region: &mut Region, operation: &str, request: &Value) -> Result {
    let CloudFormation { exports, stacks } = &region.cloudformation;
    let page = |key: &str, items: Vec<Value>| {
        let (items, next) = region.page(items, &request["NextToken"], 100)?;
        Ok(json!({key: items, "NextToken": next}))
    };
    let name = request["StackName"].text();
    let named = || {
        let by_id = || stacks.values().find(|stack| stack["id"] == name);
        stacks
            .get(name)
            .or_else(by_id)
            .ok_or_else(|| Error::bad("ValidationError", format!("Stack with id {name} does not exist")))
    };
    match operation {
        "ListExports" => {
            let stack = region.arn("cloudformation", "stack/exporter/0");
            let export = |(name, value)| json!({"ExportingStackId": stack, "Name": name, "Value": value});
            page("Exports", exports.iter().map(export).collect())
        }
        "DescribeStacks" if name.is_empty() => page("Stacks", stacks.values().map(describe).collect()),
        "DescribeStacks" => page("Stacks", vec![describe(named()?)]),
        "GetTemplate" => {
            let body = &named()?["template"];
            let body = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
            Ok(json!({"TemplateBody": body, "StagesAvailable": ["Original", "Processed"]}))
        }
        "ListStackResources" => {
            page("StackResourceSummaries", named()?["resources"].entries().map(summarize).collect())
        }
        other => Err(Error::unknown_operation(other)),
    }
}

fn describe(stack: &Value) -> Value {
    let pairs = |field: &str, noun: &str| -> Value {
        let pair = |(key, value)| json!({format!("{noun}Key"): key, format!("{noun}Value"): value});
        stack[field].entries().map(pair).collect()
    };
    json!({
        "StackName": stack["name"],
        "StackId": stack["id"],
        "StackStatus": stack["status"].as_str().unwrap_or("CREATE_COMPLETE"),
        "CreationTime": stack["created"],
        "Parameters": pairs("parameters", "Parameter"),
        "Outputs": pairs("outputs", "Output"),
    })
}

fn summarize((logical_id, resource): (&String, &Value)) -> Value {
    json!({
        "LogicalResourceId": logical_id,
        "PhysicalResourceId": resource["id"],
        "ResourceType": resource["type"],
        "ResourceStatus": "CREATE_COMPLETE",
        "LastUpdatedTimestamp": DEPLOYED,
    })
}

impl Sim {
    pub fn put_export(&self, name: &str, value: &str) {
        self.here(|region| region.cloudformation.exports.insert(name.into(), value.into()));
    }

    /// Every part is optional:
    /// `{template: text, status, parameters: {K: v}, outputs: {K: v}, resources: {Logical: {type, id}}}`.
    pub fn put_stack(&self, name: &str, stack: impl Doc) {
        let mut stack = stack.value();
        self.here(|region| {
            let resource = format!("stack/{name}/{}", region.uuid());
            stack["id"] = region.arn("cloudformation", &resource).into();
            stack["name"] = name.into();
            stack["created"] = iso_time(region.now).into();
            region.cloudformation.stacks.insert(name.into(), stack)
        });
    }
}
