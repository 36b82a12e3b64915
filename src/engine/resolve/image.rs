//! The AMI family in force, and the AMI type of a group that is about to be made.

use super::obstacle::Obstacle;
use super::{Draft, Live};
use crate::api::ForProvider;
use crate::engine::diff::immutable_field;
use crate::model::ami::{Family, Hardware};
use crate::model::checks::Problem;
use crate::model::owner::TEMPLATE_PREFIX;
use crate::model::{Config, Desired, Field, Group, refusals};
use crate::ports::cloud::{Cloud, ErrorKind};

/// The group from which a new one would inherit.
fn ancestor(live: Option<Live<'_>>) -> Option<&Group> {
    live.filter(|live| live.bequeaths).map(|live| live.group)
}

/// As written, else the live group's, else the default. An AMI type that is newer than Paddock has none, and
/// neither has a custom image, unless Paddock is to put its user data together.
pub fn family(spec: &ForProvider, live: Option<Live<'_>>) -> Option<Family> {
    if let Some(family) = &spec.ami_family {
        return Family::parse(family);
    }
    let data = spec.launch_template.as_ref().and_then(|template| template.data.as_ref());
    if let Some(data) = data.filter(|data| data.image_id.is_some()) {
        return (data.join_cluster == Some(true) || data.user_data_parts.is_some()).then_some(Family::Al2023);
    }
    let inherited = ancestor(live).filter(|group| !group.has_custom_image()).and_then(|it| it.config.ami_type.as_ref());
    spec.ami_type.as_ref().or(inherited).map_or(Some(Family::Al2023), |ami_type| Family::of(ami_type))
}

/// A successor takes over a template that the spec leaves unmanaged, unless it is one of Paddock's.
fn inherits_template(desired: &Desired, group: &Group) -> bool {
    let name = group.config.launch_template.as_ref().and_then(|template| template.name.as_deref());
    let is_managed = desired.config.launch_template.is_some() || desired.template.is_some();
    !is_managed && name.is_some_and(|name| !name.starts_with(TEMPLATE_PREFIX))
}

/// Whether the spec differs from the group in what decides an AMI type.
fn differs(desired: &Desired, group: &Group) -> bool {
    let (wanted, live) = (&desired.config, &group.config);
    let other_template = match (&wanted.launch_template, &live.launch_template) {
        (Some(wanted), Some(live)) => !wanted.is_same_template(live),
        (wanted, live) => (wanted.is_some() || desired.template.is_some()) && live.is_none(),
    };
    other_template
        || (desired.template.is_some() && desired.template_instance_type.is_some())
        || (group.has_custom_image() && !inherits_template(desired, group))
        || [Field::InstanceTypes, Field::AmiFamily].into_iter().any(|it| immutable_field(it, desired, live).is_some())
        || (desired.ami_family.is_some() && live.ami_type.as_deref().and_then(Family::of).is_none())
}

/// Sets `Desired::inferred_ami_type`. `in_template` is the instance type that the template names.
pub async fn infer(draft: &mut Draft, cloud: &dyn Cloud, live: Option<Live<'_>>, in_template: Option<String>) {
    let desired = &draft.desired;
    let inputs =
        [Field::AmiType, Field::AmiFamily, Field::InstanceTypes, Field::LaunchTemplate, Field::LaunchTemplateVersion];
    let old = ancestor(live);
    if desired.config.ami_type.is_some()
        || desired.custom_image
        || !inputs.into_iter().all(|field| desired.knows(field))
        || old.is_some_and(|group| !differs(desired, group))
    {
        return;
    }
    let Some(family) = family(&draft.filled.spec, live) else { return };
    let named = desired.config.instance_types.clone().or(in_template.map(|name| vec![name]));
    let types = named.or_else(|| old?.config.instance_types.clone()).unwrap_or_default();
    let described = if types.is_empty() { Ok(Default::default()) } else { cloud.instance_types(&types).await };
    let hardware = |name: &String| {
        described.as_ref().ok().and_then(|all| Some(all.get(name)?.hardware)).or_else(|| Hardware::from_name(name))
    };
    let mut classified: Vec<_> = types.iter().filter_map(|name| Some((name.as_str(), hardware(name)?))).collect();
    if let Err(error) = &described
        && error.kind == ErrorKind::Retry
        && classified.len() < types.len()
    {
        return draft
            .give_up(Field::AmiType, Obstacle::unreadable("their hardware", error.clone()).at("instanceTypes"));
    }
    let old_type = old.and_then(|group| group.config.ami_type.as_deref());
    // With nothing to go by, the old group's type or EKS's default stands, provided that it is of the right family.
    if classified.is_empty() && !types.is_empty() && old_type.map_or(Some(Family::Al2023), Family::of) == Some(family) {
        return;
    }
    // The instance type may lie in a template that the spec does not name. The old image tells what it is built for.
    if types.is_empty() && old.is_some_and(|group| inherits_template(desired, group)) {
        classified.extend(old_type.map(|old| (old, Hardware::of_ami_type(old))));
    }
    match family.ami_type(&classified) {
        Ok(ami_type) => {
            let stays_fips = family == Family::Bottlerocket && old_type.is_some_and(|old| old.ends_with("_FIPS"));
            draft.desired.inferred_ami_type = Some(if stays_fips { ami_type + "_FIPS" } else { ami_type });
        }
        Err(message) => draft.refuse(&Problem { path: "instanceTypes".into(), message }),
    }
}

pub fn warnings(spec: &ForProvider, config: &Config, live: Option<&Group>) -> Vec<Problem> {
    missing_drivers(spec, config, live).into_iter().chain(assumed_family(spec)).collect()
}

/// An AMI type that is inferred has them. A roll to the template's instance type keeps the `live` group's.
fn missing_drivers(spec: &ForProvider, config: &Config, live: Option<&Group>) -> Option<Problem> {
    let in_template = spec.launch_template.as_ref().and_then(|template| template.data.as_ref()?.instance_type.as_ref());
    let Some(written) = &config.ami_type else {
        let cause = refusals::lacks_drivers(in_template?, live?.config.ami_type.as_deref()?)?;
        let message = format!("{cause}, and a roll keeps the AMI type: write an amiType that has them");
        return Some(Problem { path: "launchTemplate.data.instanceType".into(), message });
    };
    let mut types = config.instance_types.iter().flatten().chain(in_template);
    let cause = types.find_map(|name| refusals::lacks_drivers(name, written))?;
    Some(Problem {
        path: "amiType".into(),
        message: format!("{cause}: leave amiType out, and the one that fits is chosen"),
    })
}

fn assumed_family(spec: &ForProvider) -> Option<Problem> {
    spec.launch_template.as_ref()?.data.as_ref()?.image_id.as_ref()?;
    let family = family(spec, None).filter(|_| spec.ami_family.is_none())?;
    Some(Problem {
        path: "launchTemplate.data.imageId".into(),
        message: format!(
            "its user data is put together for {family}: write amiFamily to say what the image is built on"
        ),
    })
}
