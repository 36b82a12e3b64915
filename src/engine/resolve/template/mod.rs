//! Launch templates: one that the spec refers to is read, and one of our own is put together.

mod content;
#[cfg(test)]
mod tests;
mod user_data;

pub use content::{Surroundings, content, holds_instance_type, interface_groups};

use super::obstacle::Obstacle;
use super::{Draft, Live, describe_cluster, image};
use crate::api::Reason;
use crate::api::launch_template::TemplateData;
use crate::model::{Field, Group, NodeSettings, TemplateRef, TemplateVersion};
use crate::ports::cloud::Cloud;

async fn read(cloud: &dyn Cloud, template: &TemplateRef) -> Result<Option<TemplateVersion>, Obstacle> {
    // EC2 takes the ID or the name, never both.
    let name = template.name.clone().filter(|_| template.id.is_none());
    let found = cloud.template_version(&TemplateRef { name, ..template.clone() }).await;
    found.map_err(|error| Obstacle::unreadable(described(template), error))
}

fn described(template: &TemplateRef) -> String {
    let name = template.id.as_deref().or(template.name.as_deref()).unwrap_or_default();
    match &template.version {
        Some(version) => format!("version {version} of the launch template {name}"),
        None => format!("the launch template {name}"),
    }
}

/// The template version that a group runs, if Paddock made it.
pub async fn own_live_version(cloud: &dyn Cloud, group: &Group) -> Result<Option<TemplateVersion>, Obstacle> {
    let Some(template) = &group.config.launch_template else { return Ok(None) };
    Ok(read(cloud, template).await?.filter(TemplateVersion::is_paddocks))
}

/// Completes `config.launch_template`, and gives the instance type that the template names.
pub async fn referenced(draft: &mut Draft, cloud: &dyn Cloud, live: Option<Live<'_>>) -> Option<String> {
    let written = draft.desired.config.launch_template.clone()?;
    let running = live.into_iter().flat_map(|live| live.successor.into_iter().chain([live.group])).find_map(|group| {
        let template = group.config.launch_template.as_ref().filter(|template| written.is_same_template(template))?;
        Some((group, template))
    });
    // A version that is not managed stays the one that runs.
    let version = written.version.clone().or_else(|| running?.1.version.clone());
    let wanted = TemplateRef { version, ..written.clone() };
    let missing = || {
        let message = format!("{} does not exist; create it, or name another", described(&wanted));
        Obstacle::new(Reason::WaitingForReference, message)
    };
    match read(cloud, &wanted).await.and_then(|found| found.ok_or_else(missing)) {
        Ok(found) => {
            let desired = &mut draft.desired;
            let is_managed =
                desired.knows(Field::LaunchTemplateVersion) && (written.version.is_some() || live.is_none());
            desired.config.launch_template = Some(TemplateRef {
                id: Some(found.template_id),
                name: Some(found.template_name),
                version: is_managed.then(|| found.number.to_string()),
            });
            desired.custom_image = found.image_id.is_some();
            desired.template_instance_type = found.instance_type.clone();
            desired.template_settings = found.node_settings;
            found.instance_type
        }
        Err(obstacle) => {
            draft.desired.custom_image = running.is_some_and(|(group, _)| group.has_custom_image());
            draft.give_up(Field::LaunchTemplateVersion, obstacle.at("launchTemplate"));
            None
        }
    }
}

/// Sets `Desired::template` from `launchTemplate.data`, and gives the instance type that went into it.
pub async fn own(draft: &mut Draft, cloud: &dyn Cloud, cluster: &str, live: Option<Live<'_>>) -> Option<String> {
    let data = draft.filled.spec.launch_template.as_ref()?.data.clone()?;
    draft.desired.custom_image = data.image_id.is_some();
    draft.desired.template_settings = NodeSettings::from_spec(&data);
    let mut instance_types = Vec::new();
    if holds_instance_type(&data) {
        instance_types = draft.desired.config.instance_types.take().unwrap_or_default();
        draft.desired.template_instance_type = Some(instance_types.first().cloned().unwrap_or_default());
    }
    if !inputs(&data).into_iter().chain([Field::LaunchTemplateData]).all(|field| draft.desired.knows(field)) {
        draft.forget(Field::LaunchTemplateData);
        return None;
    }
    let cluster_group = match cluster_group(&data, cloud, cluster).await {
        Ok(id) => id,
        Err(obstacle) => {
            draft.give_up(Field::LaunchTemplateData, obstacle.at("launchTemplate.data.securityGroupIds"));
            return None;
        }
    };
    let family = image::family(&draft.filled.spec, live);
    match content(
        &data,
        Surroundings { cluster_group: cluster_group.as_deref(), family, instance_types: &instance_types },
    ) {
        Ok(content) => draft.desired.template = Some(content),
        Err(problem) => {
            draft.refuse(&problem);
            draft.forget(Field::LaunchTemplateData);
        }
    }
    instance_types.pop()
}

/// The other fields on which the content depends.
pub fn inputs(data: &TemplateData) -> Vec<Field> {
    let wrapping = content::user_data(data).into_iter().flat_map(|_| [Field::AmiFamily, Field::AmiType]);
    wrapping.chain(holds_instance_type(data).then_some(Field::InstanceTypes)).collect()
}

async fn cluster_group(data: &TemplateData, cloud: &dyn Cloud, cluster: &str) -> Result<Option<String>, Obstacle> {
    if !content::needs_cluster_group(data) {
        return Ok(None);
    }
    let found = describe_cluster(cloud, cluster).await?;
    if found.security_group_id.is_none() && !found.is_active() {
        return Err(Obstacle::new(
            Reason::WaitingForCluster,
            format!("the cluster {cluster} has no security group yet"),
        ));
    }
    Ok(found.security_group_id.clone())
}
