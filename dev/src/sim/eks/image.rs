//! What the nodes boot: launch template, AMI type, Kubernetes version and release.

use jiff::{ToSpan, civil::Date, tz::TimeZone};
use serde_json::{Value, json};

use super::{INVALID, from_ec2};
use crate::{
    json::Lenient,
    sim::{
        error::{Error, Result, refuse_if},
        region::Region,
        ssm::{LINUX_AMI_TYPES, WINDOWS_AMI_TYPES},
    },
};

/// One version of a launch template, as a request names it.
pub(super) struct UsedTemplate {
    /// The ID, name and version number that replies hold.
    pub echo: Value,
    pub data: Value,
}

impl UsedTemplate {
    pub fn look_up(region: &mut Region, named: &Value) -> Result<Option<Self>> {
        if named.is_null() {
            return Ok(None);
        }
        let found = region.ec2.template(named["id"].as_str(), named["name"].as_str());
        let template = found.map_err(from_ec2)?;
        let version = named["version"].as_str().unwrap_or("$Default");
        let number = template.resolve(version).map_err(from_ec2)?;
        let data = template.versions[&number].data.clone();
        check_content(&data)?;
        let echo = json!({"id": template.id, "name": template.name, "version": number.to_string()});
        Ok(Some(Self { echo, data }))
    }

    pub fn image(&self) -> Option<&str> {
        self.data["ImageId"].as_str()
    }

    pub fn targets_a_capacity_block(&self) -> bool {
        let target = &self.data["CapacityReservationSpecification"]["CapacityReservationTarget"];
        self.data["InstanceMarketOptions"]["MarketType"] == "capacity-block"
            && !target["CapacityReservationId"].is_null()
            && !self.data["InstanceType"].is_null()
    }

    /// Instance types may be in the template or in the request, not in both.
    pub fn check_beside(&self, instance_types: &Value) -> Result<()> {
        refuse_if!(
            !self.data["InstanceType"].is_null() && !instance_types.items().is_empty(),
            super::INVALID_REQUEST,
            "Cannot specify instance types in launch template and API request"
        );
        Ok(())
    }
}

fn check_content(data: &Value) -> Result<()> {
    let interfaces = data["NetworkInterface"].items();
    let forbidden = [
        ("a subnet", interfaces.iter().any(|it| !it["SubnetId"].is_null())),
        ("an instance profile", !data["IamInstanceProfile"].is_null()),
        ("a spot request", data["InstanceMarketOptions"]["MarketType"] == "spot"),
        ("hibernation options", !data["HibernationOptions"].is_null()),
        ("a shutdown behavior", !data["InstanceInitiatedShutdownBehavior"].is_null()),
        // EC2 stores such a template, and refuses to launch from it.
        (
            "both network interfaces and instance-level security groups",
            !interfaces.is_empty() && !data["SecurityGroupId"].is_null(),
        ),
    ];
    for (what, present) in forbidden {
        refuse_if!(present, INVALID, "The launch template must not specify {what}.");
    }
    Ok(())
}

impl Region {
    /// EKS merges its own user data into that of an Amazon Linux template. It accepts the request, and fails
    /// later if it cannot. `target` holds the group's `launchTemplate` as it is to be.
    pub(super) fn user_data_failure(&mut self, ami_type: &str, target: &Value) -> Option<(String, String)> {
        let named = &target["launchTemplate"];
        let template = self.ec2.template(Some(named["id"].as_str()?), None).ok()?;
        let user_data = template.versions.get(&named["version"].text().parse().ok()?)?.user_data().to_lowercase();
        (ami_type.starts_with("AL2") && !user_data.is_empty() && !user_data.contains("content-type: multipart/")).then(
            || {
                (
                    "Ec2LaunchTemplateInvalidConfiguration".into(),
                    "User data was not in the MIME multipart format.".into(),
                )
            },
        )
    }
}

pub(super) fn minor(version: &str) -> Result<u32> {
    (version.strip_prefix("1.").and_then(|minor| minor.parse().ok()))
        .ok_or_else(|| Error::bad(INVALID, format!("Unsupported Kubernetes version {version}")))
}

fn is_known(ami_type: &str) -> bool {
    LINUX_AMI_TYPES.iter().chain(&WINDOWS_AMI_TYPES).any(|(name, _)| *name == ami_type)
}

/// The release of one of EKS's own images: the one asked for, or the latest.
pub(super) fn release(region: &Region, ami_type: &str, version: &str, asked: &Value) -> Result<String> {
    refuse_if!(!is_known(ami_type), INVALID, "AMI Type {ami_type} is not valid");
    refuse_if!(
        ami_type.starts_with("AL2_") && minor(version)? > 32,
        INVALID,
        "AMI Type {ami_type} is only supported for kubernetes versions 1.32 or earlier"
    );
    let Some(release) = asked.as_str() else {
        return Ok(region.latest_release(ami_type, version));
    };
    let (head, build) = release.split_once('-').unwrap_or_default();
    let fits = match ami_type.split('_').next() {
        Some("BOTTLEROCKET") => head.split('.').count() == 3,
        Some("WINDOWS") => head == version,
        _ => head.rsplit_once('.').is_some_and(|(minor, _)| minor == version),
    };
    // A Windows image is withdrawn after four months.
    let last_day = Date::strptime("%Y.%m.%d", build).ok().and_then(|built| built.checked_add(4.months()).ok());
    let is_withdrawn = last_day.is_some_and(|it| it < TimeZone::UTC.to_datetime(region.now).date())
        && release != region.latest_release(ami_type, version);
    refuse_if!(
        !fits || build.is_empty() || is_withdrawn || region.unknown_releases.contains(release),
        INVALID,
        "Requested release version {release} is not valid for kubernetes version {version}."
    );
    Ok(release.into())
}

pub(super) fn check_instance_types(region: &Region, types: &[&str], ami_type: &str) -> Result<()> {
    refuse_if!(types.len() > 20, INVALID, "At most 20 instance types may be given");
    region.ec2.check_instance_types(types).map_err(from_ec2)?;
    let architecture = if ami_type.contains("ARM_64") { "arm64" } else { "x86_64" };
    for name in types {
        refuse_if!(
            ami_type != "CUSTOM" && !region.ec2.runs(name, architecture),
            INVALID,
            "[{name}] is not a valid instance type for requested amiType {ami_type}"
        );
    }
    Ok(())
}
