//! Launch templates: one that the spec refers to is read, and one of our own is put together.

mod canonical;
mod checks;
mod content;
mod first_release;
mod own;
mod stored;
#[cfg(test)]
mod tests;
mod user_data;

pub use content::{Surroundings, content, interface_groups};
pub use own::{OwnTemplate, inputs, own};
pub use stored::as_data;
pub use user_data::Joining;

use super::obstacle::Obstacle;
use super::{Draft, Live};
use crate::api::{ForProvider, Reason};
use crate::model::checks::Problem;
use crate::model::{Field, Group, TemplateRef, TemplateVersion};
use crate::ports::cloud::Cloud;

/// What is wrong with `launchTemplate.data`, and what may be.
#[derive(Debug, Default)]
pub struct Findings {
    /// No version is made with one of these. A version that exists already stands.
    pub faults: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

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

/// The existing template that `launchTemplate.data` is written for.
pub fn adopted(spec: &ForProvider) -> Option<TemplateRef> {
    let template = spec.launch_template.as_ref().filter(|template| template.data.is_some())?;
    let named = TemplateRef { id: template.id.clone(), name: template.name.clone(), version: None };
    Some(named).filter(|named| *named != TemplateRef::default())
}

/// The template version that a group runs, if Paddock made it or the spec adopts its template.
pub async fn own_live_version(
    cloud: &dyn Cloud,
    spec: &ForProvider,
    group: &Group,
) -> Result<Option<TemplateVersion>, Obstacle> {
    let Some(template) = &group.config.launch_template else { return Ok(None) };
    let is_adopted = adopted(spec).is_some_and(|adopted| adopted.is_same_template(template));
    Ok(read(cloud, template).await?.filter(|version| is_adopted || version.is_paddocks()))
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
            desired.referenced_data = found.data;
            found.instance_type
        }
        Err(obstacle) => {
            draft.desired.custom_image = running.is_some_and(|(group, _)| group.has_custom_image());
            draft.give_up(Field::LaunchTemplateVersion, obstacle.at("launchTemplate"));
            None
        }
    }
}
