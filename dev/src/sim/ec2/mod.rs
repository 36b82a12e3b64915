//! EC2: subnets, instance types and launch templates.

mod instance_types;
mod subnets;
mod template;
mod template_calls;
mod template_data;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Value, json};

pub use self::template::{Template, TemplateVersion};
use super::{
    error::{Error, Result, refuse_if},
    region::{Region, page_size},
};
use crate::json::Lenient;

/// The last letters of a region's zones.
const ZONES: [char; 3] = ['a', 'b', 'c'];

#[derive(Default)]
pub(super) struct Ec2 {
    subnets: BTreeMap<String, Value>,
    added_instance_types: BTreeMap<String, (String, String)>,
    /// A type, and a zone that lacks it.
    withheld_types: BTreeSet<(String, String)>,
    templates: BTreeMap<String, Template>,
    template_ids_by_name: HashMap<String, String>,
    /// The request and the reply of each client token.
    tokens: HashMap<String, (Value, Value)>,
}

pub(super) fn serve(region: &mut Region, operation: &str, request: &Value) -> Result {
    let serve = match operation {
        "DescribeSubnets" => subnets::describe,
        "DescribeInstanceTypes" => instance_types::describe,
        "DescribeInstanceTypeOfferings" => instance_types::describe_offerings,
        "CreateTags" => template_calls::tag,
        "DeleteTags" => template_calls::untag,
        "DescribeLaunchTemplates" => template_calls::describe,
        "DescribeLaunchTemplateVersions" => template_calls::describe_versions,
        "CreateLaunchTemplate" => template_calls::create,
        "CreateLaunchTemplateVersion" => template_calls::create_version,
        "ModifyLaunchTemplate" => template_calls::modify,
        "DeleteLaunchTemplateVersions" => template_calls::delete_versions,
        "DeleteLaunchTemplate" => template_calls::delete,
        other => return Err(Error::unknown_operation(other)),
    };
    let Some(token) = request["ClientToken"].as_str() else {
        return serve(region, request);
    };
    refuse_if!(token.len() > 128, "InvalidParameterValue", "The client token is too long");
    let token = format!("{operation} {token}");
    if let Some((first, reply)) = region.ec2.tokens.get(&token) {
        refuse_if!(
            first != request,
            "IdempotentParameterMismatch",
            "Client token already used before with different parameters."
        );
        region.replayed = true;
        return Ok(reply.clone());
    }
    let reply = serve(region, request)?;
    region.ec2.tokens.insert(token, (request.clone(), reply.clone()));
    Ok(reply)
}

/// One page of `items` under `key`; a request may ask for a size within `sizes`.
fn page(
    region: &Region,
    request: &Value,
    key: &str,
    items: Vec<Value>,
    sizes: std::ops::RangeInclusive<usize>,
) -> Result {
    let largest = *sizes.end();
    let size = page_size(&request["MaxResults"], sizes, largest, "InvalidParameterValue")?;
    let (items, next) = region.page(items, &request["NextToken"], size)?;
    Ok(json!({key: items, "nextToken": next}))
}

/// Keeps the items that pass every filter. `fields` maps a filter's name to the path of the member it reads.
fn filter(mut items: Vec<Value>, request: &Value, fields: &[(&str, &str)]) -> Result<Vec<Value>> {
    for filter in request["Filter"].items() {
        let (name, patterns) = (filter["Name"].text(), filter["Value"].texts());
        let accepts = |value: &Value| {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let text: Vec<_> = text.chars().collect();
            patterns.iter().any(|it| wildcard_match(&it.chars().collect::<Vec<_>>(), &text))
        };
        let tagged = |item: &Value, test: &dyn Fn(&Value) -> bool| item["tagSet"].items().iter().any(test);
        if let Some(key) = name.strip_prefix("tag:") {
            items.retain(|item| tagged(item, &|tag| tag["key"] == key && accepts(&tag["value"])));
        } else if name == "tag-key" {
            items.retain(|item| tagged(item, &|tag| accepts(&tag["key"])));
        } else if let Some((_, member)) = fields.iter().find(|(known, _)| *known == name) {
            items.retain(|item| item.pointer(&format!("/{member}")).is_some_and(accepts));
        } else {
            return Err(Error::bad("InvalidParameterValue", format!("The filter '{name}' is invalid")));
        }
    }
    Ok(items)
}

/// Filter values know `*` and `?`, which a backslash escapes.
fn wildcard_match(pattern: &[char], text: &[char]) -> bool {
    match pattern {
        [] => text.is_empty(),
        ['*', rest @ ..] => (0..=text.len()).any(|skip| wildcard_match(rest, &text[skip..])),
        ['?', rest @ ..] => !text.is_empty() && wildcard_match(rest, &text[1..]),
        ['\\', next, rest @ ..] | [next, rest @ ..] => text.first() == Some(next) && wildcard_match(rest, &text[1..]),
    }
}

fn tag_set(tags: &Value) -> Value {
    tags.entries().map(|(key, value)| json!({"key": key, "value": value})).collect()
}
