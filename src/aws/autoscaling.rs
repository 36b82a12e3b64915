//! The sizes, instances and tags of Auto Scaling groups.

use std::collections::BTreeSet;

use aws_sdk_autoscaling::Client;
use aws_sdk_autoscaling::types::builders::TagBuilder;
use aws_sdk_autoscaling::types::{self, Filter, Tag, TagDescription};

use super::error::required;
use super::paging;
use super::session::Session;
use crate::model::{AsgTag, AsgTags, Instance, InstanceState, ScalingGroup};
use crate::ports::cloud::Result;

const SERVICE: &str = "autoscaling";
pub const TERMINATE: &str = "TerminateInstanceInAutoScalingGroup";
const TAGS_PER_CALL: usize = 25;

fn client(session: &Session) -> &Client {
    session.link.clients.autoscaling.get_or_init(|| Client::new(&session.link.config))
}

/// `None` where there is no such group, which Auto Scaling says with an empty list.
pub async fn describe(session: &Session, asg: &str) -> Result<Option<ScalingGroup>> {
    const NAME: &str = "DescribeAutoScalingGroups";
    let request = &client(session).describe_auto_scaling_groups().auto_scaling_group_names(asg);
    let page = |token: Option<String>| async move {
        let reply = session.send(SERVICE, NAME, || request.clone().set_next_token(token.clone()).send()).await?;
        Ok((reply.auto_scaling_groups.unwrap_or_default(), reply.next_token))
    };
    let Some(group) = paging::all(NAME, page).await?.pop() else { return Ok(None) };
    let instance = |it: &types::Instance| {
        let zone = it.availability_zone().unwrap_or_default().into();
        Ok(Instance { id: required(it.instance_id.clone(), NAME, "instance ID")?, zone, state: state(it) })
    };
    let instances = group.instances().iter().map(instance).collect::<Result<_>>()?;
    Ok(Some(ScalingGroup { desired: required(group.desired_capacity, NAME, "desired capacity")?, instances }))
}

fn state(instance: &types::Instance) -> InstanceState {
    let is_unhealthy = instance.health_status().is_some_and(|health| health.eq_ignore_ascii_case("Unhealthy"));
    match instance.lifecycle_state().map_or("", |state| state.as_str()) {
        "InService" if !is_unhealthy => InstanceState::Serving,
        state if state == "InService" || state.starts_with("Pending") => InstanceState::NotServing,
        state if state.starts_with("Terminat") => InstanceState::Terminating,
        _ => InstanceState::Aside,
    }
}

pub async fn terminate(session: &Session, instances: &[String]) -> Result<()> {
    for id in instances {
        let request = client(session).terminate_instance_in_auto_scaling_group();
        let request = request.instance_id(id).should_decrement_desired_capacity(true);
        session.send(SERVICE, TERMINATE, || request.clone().send()).await?;
    }
    Ok(())
}

pub async fn tags(session: &Session, asg: &str) -> Result<AsgTags> {
    const NAME: &str = "DescribeTags";
    let filter = Filter::builder().name("auto-scaling-group").values(asg).build();
    let request = &client(session).describe_tags().filters(filter).max_records(100);
    let page = |token: Option<String>| async move {
        let reply = session.send(SERVICE, NAME, || request.clone().set_next_token(token.clone()).send()).await?;
        Ok((reply.tags.unwrap_or_default(), reply.next_token))
    };
    let entry = |tag: TagDescription| {
        let propagate_at_launch = tag.propagate_at_launch.unwrap_or_default();
        Ok((required(tag.key, NAME, "key")?, AsgTag { value: tag.value.unwrap_or_default(), propagate_at_launch }))
    };
    paging::all(NAME, page).await?.into_iter().map(entry).collect()
}

pub async fn tag(session: &Session, asg: &str, tags: &AsgTags) -> Result<()> {
    let tags: Vec<_> = tags
        .iter()
        .map(|(key, tag)| on(asg, key).value(&tag.value).propagate_at_launch(tag.propagate_at_launch).build())
        .collect();
    for batch in tags.chunks(TAGS_PER_CALL) {
        let request = client(session).create_or_update_tags().set_tags(Some(batch.to_vec()));
        session.send(SERVICE, "CreateOrUpdateTags", || request.clone().send()).await?;
    }
    Ok(())
}

pub async fn untag(session: &Session, asg: &str, keys: &BTreeSet<String>) -> Result<()> {
    let tags: Vec<_> = keys.iter().map(|key| on(asg, key).build()).collect();
    for batch in tags.chunks(TAGS_PER_CALL) {
        let request = client(session).delete_tags().set_tags(Some(batch.to_vec()));
        session.send(SERVICE, "DeleteTags", || request.clone().send()).await?;
    }
    Ok(())
}

fn on(asg: &str, key: &str) -> TagBuilder {
    Tag::builder().resource_id(asg).resource_type("auto-scaling-group").key(key)
}
