//! Launch templates and their versions.

use std::collections::BTreeSet;

use roxmltree::Node;
use serde_json::{Value, json};

use super::query::Query;
use super::transport::{call, list};
use super::xml::{Element, as_request};
use crate::aws::error::{found, steady};
use crate::aws::session::Session;
use crate::model::{NodeSettings, StoredData, Tags, Template, TemplateContent, TemplateRef, TemplateVersion};
use crate::ports::cloud::{Error, ErrorKind, Result};

const VERSIONS_PER_CALL: usize = 200;

pub async fn version(session: &Session, template: &TemplateRef) -> Result<Option<TemplateVersion>> {
    let wanted = [template.version.as_deref().unwrap_or("$Default")];
    let members = match (&template.id, &template.name) {
        (Some(id), _) => json!({"LaunchTemplateId": id, "Versions": wanted}),
        (None, Some(name)) if !name.is_empty() => json!({"LaunchTemplateName": name, "Versions": wanted}),
        // With neither, EC2 would answer for every template of the account.
        (None, _) => return Ok(None),
    };
    Ok(versions(session, members).await?.and_then(|versions| versions.into_iter().next()))
}

pub async fn whole(session: &Session, wanted: &TemplateRef) -> Result<Option<Template>> {
    let (member, key) = match (&wanted.id, &wanted.name) {
        (Some(id), _) => ("LaunchTemplateIds", id),
        (None, Some(name)) => ("LaunchTemplateNames", name),
        (None, None) => return Ok(None),
    };
    let query = Query::new("DescribeLaunchTemplates", json!({member: [key]}));
    let templates = found(list(session, &query, "launchTemplates", read_template).await)?;
    let Some(template) = templates.into_iter().flatten().find(|it| it.id == *key || it.name == *key) else {
        return Ok(None);
    };
    let all = json!({"LaunchTemplateId": template.id, "MaxResults": VERSIONS_PER_CALL});
    Ok(versions(session, all).await?.map(|mut versions| {
        versions.sort_by_key(|version| version.number);
        Template { versions, ..template }
    }))
}

async fn versions(session: &Session, members: Value) -> Result<Option<Vec<TemplateVersion>>> {
    let query = Query::new("DescribeLaunchTemplateVersions", members);
    found(list(session, &query, "launchTemplateVersionSet", read_version).await)
}

pub async fn create(session: &Session, name: &str, content: &TemplateContent, tags: &Tags, token: &str) -> Result<()> {
    let specifications = (!tags.is_empty()).then(|| json!([{"ResourceType": "launch-template", "Tags": listed(tags)}]));
    let members = json!({
        "LaunchTemplateName": name,
        "ClientToken": token,
        "VersionDescription": content.hash,
        "LaunchTemplateData": content.data,
        "TagSpecifications": specifications,
    });
    write(session, "CreateLaunchTemplate", members).await
}

pub async fn create_version(session: &Session, id: &str, content: &TemplateContent, token: &str) -> Result<()> {
    let members = json!({
        "LaunchTemplateId": id,
        "ClientToken": token,
        "VersionDescription": content.hash,
        "LaunchTemplateData": content.data,
    });
    write(session, "CreateLaunchTemplateVersion", members).await
}

pub async fn set_default(session: &Session, id: &str, version: i64) -> Result<()> {
    write(session, "ModifyLaunchTemplate", json!({"LaunchTemplateId": id, "DefaultVersion": version})).await
}

pub async fn delete_versions(session: &Session, id: &str, versions: &[i64]) -> Result<()> {
    const NAME: &str = "DeleteLaunchTemplateVersions";
    for batch in versions.chunks(VERSIONS_PER_CALL) {
        let query = Query::new(NAME, json!({"LaunchTemplateId": id, "Versions": batch}));
        if let Some(message) = call(session, &query, first_refusal).await? {
            return Err(Error { kind: ErrorKind::Rejected, operation: NAME, message: steady(&message) });
        }
    }
    Ok(())
}

pub async fn delete(session: &Session, id: &str) -> Result<()> {
    write(session, "DeleteLaunchTemplate", json!({"LaunchTemplateId": id})).await
}

pub async fn tag(session: &Session, id: &str, tags: &Tags) -> Result<()> {
    write(session, "CreateTags", json!({"Resources": [id], "Tags": listed(tags)})).await
}

pub async fn untag(session: &Session, id: &str, keys: &BTreeSet<String>) -> Result<()> {
    // With no tag named, EC2 would delete them all.
    if keys.is_empty() {
        return Ok(());
    }
    let tags: Vec<_> = keys.iter().map(|key| json!({"Key": key})).collect();
    write(session, "DeleteTags", json!({"Resources": [id], "Tags": tags})).await
}

fn listed(tags: &Tags) -> Value {
    tags.iter().map(|(key, value)| json!({"Key": key, "Value": value})).collect()
}

async fn write(session: &Session, action: &'static str, members: Value) -> Result<()> {
    call(session, &Query::new(action, members), |_| ()).await
}

/// The call succeeds even where some versions were not deleted. One that is gone already is no failure.
fn first_refusal(reply: Node) -> Option<String> {
    reply.items("unsuccessfullyDeletedLaunchTemplateVersionSet").find_map(|item| {
        let part = |name| item.child("responseError").and_then(|error| error.string(name)).unwrap_or_default();
        let version = item.string("versionNumber").unwrap_or_default();
        (part("code") != "launchTemplateVersionDoesNotExist")
            .then(|| format!("version {version} was not deleted: {}: {}", part("code"), part("message")))
    })
}

fn read_template(item: Node) -> Option<Template> {
    let tag = |tag: Node| Some((tag.string("key")?, tag.string("value").unwrap_or_default()));
    Some(Template {
        id: item.string("launchTemplateId")?,
        name: item.string("launchTemplateName")?,
        tags: item.items("tagSet").filter_map(tag).collect(),
        default_version: item.number("defaultVersionNumber")?,
        versions: Vec::new(),
    })
}

fn read_version(item: Node) -> Option<TemplateVersion> {
    let data = item.child("launchTemplateData");
    let groups = data.into_iter().flat_map(|data| {
        let of_interfaces = data.items("networkInterfaceSet").flat_map(|interface| interface.items("groupSet"));
        data.items("securityGroupIdSet").chain(of_interfaces)
    });
    let mut security_group_ids: Vec<_> = groups.filter_map(|group| group.text().map(str::to_owned)).collect();
    security_group_ids.sort();
    security_group_ids.dedup();
    let settings = data.map(settings).unwrap_or_default();
    Some(TemplateVersion {
        template_id: item.string("launchTemplateId")?,
        template_name: item.string("launchTemplateName")?,
        number: item.number("versionNumber")?,
        description: item.string("versionDescription"),
        image_id: data.and_then(|data| data.string("imageId")),
        instance_type: data.and_then(|data| data.string("instanceType")),
        security_group_ids,
        node_settings: NodeSettings::of(&settings),
        data: StoredData::new(&settings),
    })
}

/// Without what EC2 adds to its account of a version.
fn settings(data: Node) -> Value {
    let Value::Object(mut members) = as_request(data, 0) else { return json!({}) };
    members.retain(|name, value| *value != "" && (name != "Operator" || value["Managed"] == "true"));
    if let Some(Value::Object(options)) = members.get_mut("MetadataOptions") {
        options.remove("State");
    }
    members.into()
}
