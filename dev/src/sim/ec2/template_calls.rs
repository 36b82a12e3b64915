//! The operations on launch templates.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Template, TemplateVersion, filter, page, tag_set, template_data};
use crate::{
    json::Lenient,
    sim::{
        error::{Result, refuse_if},
        region::{Region, iso_time},
    },
};

const INVALID: &str = "InvalidParameterValue";

fn named<'a>(region: &'a mut Region, request: &Value) -> Result<&'a mut Template> {
    region.ec2.template(request["LaunchTemplateId"].as_str(), request["LaunchTemplateName"].as_str())
}

fn summary(template: &Template) -> Value {
    json!({
        "launchTemplateId": template.id,
        "launchTemplateName": template.name,
        "createTime": iso_time(template.created),
        "defaultVersionNumber": template.default_version,
        "latestVersionNumber": template.latest_version(),
        "tagSet": tag_set(&template.tags),
    })
}

fn version_summary(template: &Template, number: u64) -> Value {
    let version = &template.versions[&number];
    json!({
        "launchTemplateId": template.id,
        "launchTemplateName": template.name,
        "versionNumber": number,
        "versionDescription": version.description,
        "createTime": iso_time(version.created),
        "defaultVersion": number == template.default_version,
        "launchTemplateData": template_data::as_reply(&version.data),
    })
}

fn new_version(region: &Region, request: &Value) -> Result<TemplateVersion> {
    let description = request["VersionDescription"].as_str().map(str::to_owned);
    let too_long = description.as_ref().is_some_and(|it| it.chars().count() > 255);
    refuse_if!(too_long, INVALID, "The version description may have at most 255 characters");
    let data = request["LaunchTemplateData"].clone();
    template_data::check(&data)?;
    Ok(TemplateVersion { description, data, created: region.now })
}

pub(super) fn create(region: &mut Region, request: &Value) -> Result {
    let name = request["LaunchTemplateName"].text();
    let allowed = |c: char| c.is_ascii_alphanumeric() || "().-/_".contains(c);
    refuse_if!(
        !(3..=128).contains(&name.len()) || !name.chars().all(allowed),
        "InvalidLaunchTemplateName.MalformedException",
        "A launch template name must be between 3 and 128 characters, and may contain letters, \
         numbers, and the following characters: - ( ) . / _."
    );
    refuse_if!(
        region.ec2.template_ids_by_name.contains_key(name),
        "InvalidLaunchTemplateName.AlreadyExistsException",
        "Launch template name already in use."
    );
    let mut tags = json!({});
    for specification in request["TagSpecification"].items() {
        let kind = specification["ResourceType"].text();
        refuse_if!(kind != "launch-template", INVALID, "'{kind}' is not a valid taggable resource type");
        template_data::check_tags(specification)?;
        for tag in specification["Tag"].items() {
            tags[tag["Key"].text()] = tag["Value"].text().into();
        }
    }
    let version = new_version(region, request)?;
    let mut template = Template {
        id: format!("lt-0{}", region.hex(16)),
        name: name.into(),
        tags,
        default_version: 1,
        versions: BTreeMap::new(),
        created: region.now,
        versions_made: 0,
    };
    template.add_version(version);
    let reply = json!({"launchTemplate": summary(&template)});
    region.ec2.template_ids_by_name.insert(name.into(), template.id.clone());
    region.ec2.templates.insert(template.id.clone(), template);
    Ok(reply)
}

pub(super) fn create_version(region: &mut Region, request: &Value) -> Result {
    let mut version = new_version(region, request)?;
    let template = named(region, request)?;
    if let Some(source) = request["SourceVersion"].as_str() {
        for (key, value) in template.versions[&template.resolve(source)?].data.entries() {
            if version.data[key].is_null() {
                version.data[key] = value.clone();
            }
        }
    }
    let number = template.add_version(version);
    Ok(json!({"launchTemplateVersion": version_summary(template, number)}))
}

pub(super) fn modify(region: &mut Region, request: &Value) -> Result {
    let template = named(region, request)?;
    if let Some(version) = request["SetDefaultVersion"].as_str() {
        template.default_version = template.resolve(version)?;
    }
    Ok(json!({"launchTemplate": summary(template)}))
}

fn tagged<'a>(region: &'a mut Region, request: &Value) -> Result<&'a mut Value> {
    let ids = request["ResourceId"].texts();
    refuse_if!(ids.len() != 1, INVALID, "Only one launch template at a time is simulated");
    Ok(&mut region.ec2.template(ids.first().copied(), None)?.tags)
}

pub(super) fn tag(region: &mut Region, request: &Value) -> Result {
    template_data::check_tags(request)?;
    let tags = tagged(region, request)?;
    let mut after = tags.clone();
    request["Tag"].items().iter().for_each(|tag| after[tag["Key"].text()] = tag["Value"].text().into());
    refuse_if!(after.entries().count() > 50, "TagLimitExceeded", "A resource may have at most 50 tags");
    *tags = after;
    Ok(json!({"return": true}))
}

/// With no tag named, all go.
pub(super) fn untag(region: &mut Region, request: &Value) -> Result {
    let (tags, named) = (tagged(region, request)?, request["Tag"].items());
    let stays = |(key, _): &(&String, &Value)| !named.is_empty() && named.iter().all(|tag| tag["Key"] != **key);
    *tags = tags.entries().filter(stays).map(|(key, value)| (key, value.clone())).collect();
    Ok(json!({"return": true}))
}

/// EC2 deletes a template even while a node group uses it.
pub(super) fn delete(region: &mut Region, request: &Value) -> Result {
    let template = named(region, request)?.clone();
    region.ec2.templates.remove(&template.id);
    region.ec2.template_ids_by_name.remove(&template.name);
    Ok(json!({"launchTemplate": summary(&template)}))
}

/// A version that cannot be deleted is listed in a successful reply.
pub(super) fn delete_versions(region: &mut Region, request: &Value) -> Result {
    let template = named(region, request)?;
    let versions = request["LaunchTemplateVersion"].texts();
    let numbers: Vec<u64> = versions.iter().filter_map(|it| it.parse().ok()).collect();
    refuse_if!(
        numbers.len() != versions.len() || !(1..=200).contains(&numbers.len()),
        INVALID,
        "Specify 1 to 200 version numbers"
    );
    let (mut deleted, mut kept) = (Vec::new(), Vec::new());
    for number in numbers {
        let mut item = json!({
            "launchTemplateId": template.id,
            "launchTemplateName": template.name,
            "versionNumber": number,
        });
        let (code, message) = if number == template.default_version {
            ("unexpectedError", "The default version cannot be deleted.")
        } else if template.versions.remove(&number).is_none() {
            ("launchTemplateVersionDoesNotExist", "The launch template version does not exist.")
        } else {
            deleted.push(item);
            continue;
        };
        item["responseError"] = json!({"code": code, "message": message});
        kept.push(item);
    }
    Ok(json!({
        "successfullyDeletedLaunchTemplateVersionSet": deleted,
        "unsuccessfullyDeletedLaunchTemplateVersionSet": kept,
    }))
}

pub(super) fn describe(region: &mut Region, request: &Value) -> Result {
    let mut found = Vec::new();
    for id in request["LaunchTemplateId"].texts() {
        found.push(summary(region.ec2.template(Some(id), None)?));
    }
    for name in request["LaunchTemplateName"].texts() {
        found.push(summary(region.ec2.template(None, Some(name))?));
    }
    if found.is_empty() {
        found.extend(region.ec2.templates.values().map(summary));
    }
    let found = filter(found, request, &[("launch-template-name", "launchTemplateName")])?;
    page(region, request, "launchTemplates", found, 1..=200)
}

pub(super) fn describe_versions(region: &mut Region, request: &Value) -> Result {
    let template = named(region, request)?;
    let asked = request["LaunchTemplateVersion"].texts();
    let mut numbers: Vec<_> = asked.iter().map(|it| template.resolve(it)).collect::<Result<_>>()?;
    if asked.is_empty() {
        numbers.extend(template.versions.keys());
    }
    let bound = |key: &str, default| request[key].text().parse().unwrap_or(default);
    numbers.retain(|it| (bound("MinVersion", 0)..=bound("MaxVersion", u64::MAX)).contains(it));
    numbers.sort_unstable();
    numbers.dedup();
    let found = numbers.iter().rev().map(|number| version_summary(template, *number)).collect();
    let found = filter(found, request, &[("is-default-version", "defaultVersion")])?;
    page(region, request, "launchTemplateVersionSet", found, 1..=200)
}
