//! What EKS refuses of a request as a whole.
//!
//! These are no rules of admission. A stored spec may break one and still describe a group that runs, and the values
//! may be inherited rather than written.

use serde_json::Value;

use super::Config;
use super::ami::{Accelerator, Family, Hardware};
use super::checks::Problem;
use super::template_data::{items, user_data};
use crate::api::tag;

const MOST_TAGS: usize = 50;

fn problem(path: &str, message: String) -> Problem {
    Problem { path: path.into(), message }
}

/// Of a create. `in_template` is the instance type that its launch template names.
pub fn of_create(config: &Config, in_template: Option<&str>) -> Vec<Problem> {
    let named = config.instance_types.iter().flatten().map(|name| ("instanceTypes", name.as_str()));
    let mut types = named.chain(in_template.map(|name| ("launchTemplate.data.instanceType", name)));
    let misfit = types.find_map(|(path, name)| Some(problem(path, misfit(name, config.ami_type.as_deref()?)?)));
    let count = config.tags.iter().flatten().filter(|(key, _)| !tag::is_aws(key)).count();
    let tags = (count > MOST_TAGS).then(|| {
        let message =
            format!("the group would have {count} tags, with Paddock's two, and EKS takes {MOST_TAGS}: remove some");
        problem("tags", message)
    });
    misfit.into_iter().chain(tags).chain(of_update_config(config)).collect()
}

/// Of a create that names no instance type.
pub fn of_default_type(config: &Config, in_template: Option<&str>) -> Option<Problem> {
    let is_untyped = config.instance_types.is_none() && in_template.is_none();
    let ami_type = config.ami_type.as_deref().filter(|ami_type| is_untyped && ami_type.contains("_ARM_64"))?;
    let message =
        format!("{ami_type} does not run on EKS's default, t3.medium: write instanceTypes, such as m7g.large");
    Some(problem("amiType", message))
}

/// Admission has the same rules for what is written. A successor also inherits.
pub fn of_warm_pool(config: &Config, custom_image: bool) -> Option<Problem> {
    let pool = config.warm_pool_config.as_ref().filter(|pool| pool.enabled == Some(true))?;
    let is_bottlerocket = config.ami_type.as_deref().and_then(Family::of) == Some(Family::Bottlerocket);
    let message = if custom_image {
        "does not work with a custom image: write enabled: false"
    } else if is_bottlerocket
        && (pool.pool_state.as_deref() == Some("HIBERNATED") || pool.reuse_on_scale_in == Some(true))
    {
        "on Bottlerocket takes neither HIBERNATED nor reuseOnScaleIn: write poolState: STOPPED and reuseOnScaleIn: false"
    } else {
        return None;
    };
    Some(problem("warmPoolConfig", message.into()))
}

pub fn of_update_config(config: &Config) -> Option<Problem> {
    let (unavailable, most) = config.update_config.as_ref()?.max_unavailable.zip(config.scaling_config.max_size)?;
    let message = format!("{unavailable} is above the maxSize of {most}: lower it, or write maxUnavailablePercentage");
    (unavailable > most).then(|| problem("updateConfig.maxUnavailable", message))
}

/// Why this instance type does not run this AMI type.
pub fn misfit(instance_type: &str, ami_type: &str) -> Option<String> {
    let (own, image) = (Hardware::from_name(instance_type)?.architecture, Hardware::of_ami_type(ami_type).architecture);
    (Family::of(ami_type).is_some() && own != image).then(|| {
        format!(
            "{instance_type} is {}, and {ami_type} is for {}: write another type or another amiType",
            own.name(),
            image.name()
        )
    })
}

/// The node joins, and no pod can use its accelerator.
pub fn lacks_drivers(instance_type: &str, ami_type: &str) -> Option<String> {
    let accelerator = Hardware::from_name(instance_type)?.accelerator?;
    let has_them = match (Family::of(ami_type)?, accelerator) {
        (Family::Windows { .. }, _) | (Family::Bottlerocket, Accelerator::Neuron) | (_, Accelerator::Other) => true,
        (Family::Al2, _) => ami_type.ends_with("_GPU"),
        _ => Hardware::of_ami_type(ami_type).accelerator == Some(accelerator),
    };
    (!has_them).then(|| format!("{ami_type} has no drivers for the accelerator of {instance_type}"))
}

/// What a launch template holds and EKS forbids, in words. `data` has the member names of a request.
pub fn forbidden_in_template(data: &Value) -> Option<&'static str> {
    let interfaces = items(&data["NetworkInterfaces"]);
    let forbidden = [
        ("a subnet", interfaces.iter().any(|interface| interface["SubnetId"].is_string())),
        ("an instance profile", data["IamInstanceProfile"].is_object()),
        ("a request for spot instances", data["InstanceMarketOptions"]["MarketType"] == "spot"),
        ("hibernation options", data["HibernationOptions"].is_object()),
        ("a shutdown behaviour", data["InstanceInitiatedShutdownBehavior"].is_string()),
        ("security groups beside network interfaces", !interfaces.is_empty() && data["SecurityGroupIds"].is_array()),
    ];
    forbidden.into_iter().find(|(_, is_present)| *is_present).map(|(what, _)| what)
}

/// EKS takes the request, and then fails to merge its own user data in.
pub fn has_unmergeable_user_data(data: &Value, ami_type: Option<&str>) -> bool {
    let is_linux = matches!(ami_type.map_or(Some(Family::Al2023), Family::of), Some(Family::Al2 | Family::Al2023));
    let is_plain = |bytes: Vec<u8>| !String::from_utf8_lossy(&bytes).to_lowercase().contains("multipart/");
    is_linux && data["ImageId"].is_null() && user_data(data).is_some_and(is_plain)
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;

    use super::*;

    #[test]
    fn a_request_is_refused_only_for_what_eks_refuses() {
        let tags =
            |count: usize| format!("tags: {{{}}}", Vec::from_iter((0..count).map(|n| format!("k{n}: v"))).join(","));
        let table = [
            ("{amiType: AL2023_x86_64_STANDARD, instanceTypes: [m5.large, m7g.large]}", None, "instanceTypes"),
            ("{amiType: BOTTLEROCKET_ARM_64}", Some("m5.large"), "launchTemplate.data.instanceType"),
            ("{amiType: WINDOWS_CORE_2022_x86_64, instanceTypes: [c7g.large]}", None, "instanceTypes"),
            ("{amiType: AL2023_ARM_64_STANDARD}", None, "amiType"),
            ("{amiType: AL2023_ARM_64_STANDARD}", Some("m7g.large"), ""),
            ("{amiType: CUSTOM, instanceTypes: [m7g.large]}", None, ""),
            ("{amiType: AL2027_RISCV, instanceTypes: [m7g.large]}", None, ""),
            ("{amiType: AL2023_ARM_64_STANDARD, instanceTypes: [q1.large]}", None, ""),
            ("{updateConfig: {maxUnavailable: 3}, scalingConfig: {maxSize: 2}}", None, "updateConfig.maxUnavailable"),
            ("{updateConfig: {maxUnavailable: 2}, scalingConfig: {maxSize: 2}}", None, ""),
            ("{amiType: CUSTOM, warmPoolConfig: {enabled: true}}", None, "warmPoolConfig"),
            (
                "{amiType: BOTTLEROCKET_x86_64, warmPoolConfig: {enabled: true, reuseOnScaleIn: true}}",
                None,
                "warmPoolConfig",
            ),
            ("{amiType: BOTTLEROCKET_x86_64, warmPoolConfig: {enabled: true}}", None, ""),
            (&tags(50), None, ""),
            (&tags(51), None, "tags"),
        ];
        for (config, in_template, expected) in table {
            let parsed = serde_json::from_value(config.value()).unwrap();
            let found = of_create(&parsed, in_template).into_iter().chain(of_default_type(&parsed, in_template));
            assert_eq!(
                found
                    .chain(of_warm_pool(&parsed, parsed.ami_type.as_deref() == Some("CUSTOM")))
                    .map(|it| it.path)
                    .collect::<String>(),
                expected,
                "{config}"
            );
        }
    }
}
