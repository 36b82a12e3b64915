//! `launchTemplate.data`, with what it needs from the cluster, as the content of a desired group.

use super::content::{self, Built, Surroundings};
use super::user_data::{self, Joining};
use super::{adopted, read};
use crate::api::Reason;
use crate::api::launch_template::TemplateData;
use crate::api::memory::Memory;
use crate::engine::resolve::obstacle::Obstacle;
use crate::engine::resolve::{Draft, Live, describe_cluster, image};
use crate::model::ami::Family;
use crate::model::{Field, Group, NodeSettings, TemplateContent, TemplateRef};
use crate::ports::cloud::Cloud;

#[derive(Clone, Copy)]
pub struct OwnTemplate<'a> {
    /// The name of the launch template that the object makes, or would.
    pub name: &'a str,
    pub memory: &'a Memory,
}

/// The other fields on which the content depends.
pub fn inputs(data: &TemplateData) -> Vec<Field> {
    let by_family =
        user_data::written(data).next().is_some() || content::names_pod_disk(data) || data.join_cluster == Some(true);
    let family = by_family.then_some([Field::AmiFamily, Field::AmiType]).into_iter().flatten();
    family.chain(content::takes_instance_type(data).then_some(Field::InstanceTypes)).collect()
}

/// Sets `Desired::template`, and gives the instance type that went into it.
pub async fn own(
    draft: &mut Draft,
    cloud: &dyn Cloud,
    cluster: &str,
    own: OwnTemplate<'_>,
    live: Option<Live<'_>>,
) -> Option<String> {
    let data = draft.filled.spec.launch_template.as_ref()?.data.clone()?;
    let desired = &mut draft.desired;
    desired.adopted_template = adopted(&draft.filled.spec).filter(|named| !is_made_here(named, own, live));
    desired.custom_image = data.image_id.is_some();
    desired.template_instance_type = data.instance_type.clone();
    let mut instance_types = Vec::new();
    if content::takes_instance_type(&data) {
        instance_types = desired.config.instance_types.take().unwrap_or_default();
        desired.template_instance_type = Some(instance_types.first().cloned().unwrap_or_default());
    }
    if !inputs(&data).into_iter().chain([Field::LaunchTemplateData]).all(|field| desired.knows(field)) {
        draft.forget(Field::LaunchTemplateData);
        return None;
    }
    let family = image::family(&draft.filled.spec, live);
    let built = async {
        let (cluster_group, joining) = from_cluster(&data, cloud, cluster).await?;
        if data.instance_type.is_some() {
            note_typed_groups(draft, cloud, live).await?;
        }
        let (cluster_group, joining) = (cluster_group.as_deref(), joining.as_ref());
        let built =
            content::content(&data, Surroundings { cluster_group, joining, family, instance_types: &instance_types });
        let stands = match &built {
            Ok(built) if !built.findings.faults.is_empty() => {
                !changes_family(family, live) && exists(&built.content, draft, cloud, own, live).await?
            }
            _ => true,
        };
        Ok::<_, Obstacle>((built, stands))
    };
    match built.await {
        Ok((Ok(built), stands)) => take(draft, built, stands, &data),
        Ok((Err(problem), _)) => {
            draft.refuse(&problem);
            draft.forget(Field::LaunchTemplateData);
        }
        Err(obstacle) => draft.give_up(Field::LaunchTemplateData, obstacle.at("launchTemplate.data")),
    }
    data.instance_type.or(instance_types.pop())
}

/// Content with a fault `stands` if a version has it already. Refusing it would stall a group that runs.
fn take(draft: &mut Draft, Built { content, findings }: Built, stands: bool, data: &TemplateData) {
    findings.warnings.iter().for_each(|warning| draft.warn(warning, ""));
    if !stands {
        return findings.faults.iter().for_each(|fault| draft.refuse(fault));
    }
    let consequence = "; the version that exists stays, and no new one is made until this is mended";
    findings.faults.iter().for_each(|fault| draft.warn(fault, consequence));
    draft.desired.template_settings =
        NodeSettings { key_name: data.key_name.clone(), ..NodeSettings::of(&content.data) };
    draft.desired.template = Some(content);
}

/// What nodes of one family have booted with says nothing of another's.
fn changes_family(family: Option<Family>, live: Option<Live<'_>>) -> bool {
    let is_other =
        |group: &Group| group.config.ami_type.as_deref().and_then(Family::of).is_some_and(|it| Some(it) != family);
    live.is_some_and(|live| live.successor.into_iter().chain([live.group]).all(is_other))
}

/// The spec names the very template that Paddock made for this object.
fn is_made_here(named: &TemplateRef, own: OwnTemplate<'_>, live: Option<Live<'_>>) -> bool {
    let running = live.and_then(|live| live.group.config.launch_template.as_ref());
    running.filter(|running| named.is_same_template(running)).unwrap_or(named).name.as_deref() == Some(own.name)
}

async fn exists(
    content: &TemplateContent,
    draft: &Draft,
    cloud: &dyn Cloud,
    own: OwnTemplate<'_>,
    live: Option<Live<'_>>,
) -> Result<bool, Obstacle> {
    let adopted = draft.desired.adopted_template.clone();
    let known = if adopted.is_some() { &own.memory.adopted_template } else { &own.memory.template };
    if known.as_ref().is_some_and(|known| known.hash.as_ref() == Some(&content.hash)) {
        return Ok(true);
    }
    let named = adopted.unwrap_or_else(|| TemplateRef { name: Some(own.name.into()), ..TemplateRef::default() });
    let template = cloud.template(&named).await.map_err(|error| Obstacle::unreadable("the launch template", error))?;
    let in_use = live.and_then(|live| live.group.config.launch_template.as_ref()?.version.as_deref());
    Ok(template.is_some_and(|template| template.holding(content, in_use).is_some()))
}

/// Goes by the template, in case EKS shows a template's type among the group's.
async fn note_typed_groups(draft: &mut Draft, cloud: &dyn Cloud, live: Option<Live<'_>>) -> Result<(), Obstacle> {
    let mut groups: Vec<&Group> = live.iter().flat_map(|live| live.successor.into_iter().chain([live.group])).collect();
    groups.retain(|group| group.config.instance_types.is_some());
    for group in groups {
        let version = match &group.config.launch_template {
            Some(template) => read(cloud, template).await?,
            None => None,
        };
        if version.is_none_or(|version| version.instance_type.is_none()) {
            draft.desired.typed_groups.insert(group.id.name().into());
        }
    }
    Ok(())
}

/// The cluster's security group and what joins a node to it, each where the template needs it.
async fn from_cluster(
    data: &TemplateData,
    cloud: &dyn Cloud,
    name: &str,
) -> Result<(Option<String>, Option<Joining>), Obstacle> {
    let (needs_group, joins) = (content::needs_cluster_group(data), data.join_cluster == Some(true));
    if !needs_group && !joins {
        return Ok((None, None));
    }
    let cluster = describe_cluster(cloud, name).await?;
    let lacks = |what: &str| Obstacle::new(Reason::WaitingForCluster, format!("the cluster {name} has no {what} yet"));
    if needs_group && cluster.security_group_id.is_none() && !cluster.is_active() {
        return Err(lacks("security group"));
    }
    let joining = || {
        Ok(Joining {
            name: name.into(),
            endpoint: cluster.endpoint.clone().ok_or_else(|| lacks("endpoint"))?,
            certificate_authority: cluster.certificate_authority.clone().ok_or_else(|| lacks("certificate"))?,
            service_cidr: cluster.service_cidr.clone().ok_or_else(|| lacks("service CIDR"))?,
        })
    };
    Ok((cluster.security_group_id.clone().filter(|_| needs_group), joins.then(joining).transpose()?))
}
