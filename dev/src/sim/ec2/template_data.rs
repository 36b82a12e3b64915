//! The content of a launch template version: what a request may hold, and how a reply spells it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::{
    json::Lenient,
    sim::error::{Error, Result, refuse_if},
};

/// The members of each structure, by the key that it has in a request. Others are not checked.
const MEMBERS: [(&str, &str); 12] = [
    (
        "LaunchTemplateData",
        "KernelId EbsOptimized IamInstanceProfile BlockDeviceMapping NetworkInterface ImageId \
         InstanceType KeyName Monitoring Placement RamDiskId DisableApiTermination \
         InstanceInitiatedShutdownBehavior UserData TagSpecification SecurityGroupId SecurityGroup \
         InstanceMarketOptions CreditSpecification CpuOptions CapacityReservationSpecification \
         LicenseSpecification HibernationOptions MetadataOptions EnclaveOptions \
         InstanceRequirements PrivateDnsNameOptions MaintenanceOptions DisableApiStop \
         NetworkPerformanceOptions Operator ElasticGpuSpecification ElasticInferenceAccelerator \
         SecondaryInterface",
    ),
    ("BlockDeviceMapping", "DeviceName VirtualName Ebs NoDevice"),
    (
        "Ebs",
        "Encrypted DeleteOnTermination Iops KmsKeyId SnapshotId VolumeSize VolumeType Throughput \
         VolumeInitializationRate EbsCardIndex MultiAvailabilityZoneConfiguration",
    ),
    (
        "NetworkInterface",
        "AssociateCarrierIpAddress AssociatePublicIpAddress DeleteOnTermination Description \
         DeviceIndex SecurityGroupId InterfaceType Ipv6AddressCount Ipv6Addresses \
         NetworkInterfaceId PrivateIpAddress PrivateIpAddresses SecondaryPrivateIpAddressCount \
         SubnetId NetworkCardIndex Ipv4Prefix Ipv4PrefixCount Ipv6Prefix Ipv6PrefixCount \
         PrimaryIpv6 EnaSrdSpecification ConnectionTrackingSpecification EnaQueueCount",
    ),
    ("Monitoring", "Enabled MetricCategoryId"),
    (
        "Placement",
        "AvailabilityZone AvailabilityZoneId Affinity GroupName HostId Tenancy SpreadDomain \
         HostResourceGroupArn PartitionNumber GroupId",
    ),
    ("TagSpecification", "ResourceType Tag"),
    ("Tag", "Key Value"),
    ("InstanceMarketOptions", "MarketType SpotOptions"),
    ("CapacityReservationSpecification", "CapacityReservationPreference CapacityReservationTarget"),
    ("CapacityReservationTarget", "CapacityReservationId CapacityReservationResourceGroupArn"),
    ("MetadataOptions", "HttpTokens HttpPutResponseHopLimit HttpEndpoint HttpProtocolIpv6 InstanceMetadataTags"),
];

const USER_DATA_LIMIT: usize = 16 * 1024;

pub(super) fn check(data: &Value) -> Result<()> {
    refuse_if!(!data.is_object(), "MissingParameter", "The request must contain LaunchTemplateData");
    check_members("LaunchTemplateData", data)?;
    let malformed = "InvalidUserData.Malformed";
    let user_data = BASE64_STANDARD
        .decode(data["UserData"].text())
        .map_err(|_| Error::bad(malformed, "Invalid BASE64 encoding of user data."))?;
    refuse_if!(user_data.len() > USER_DATA_LIMIT, malformed, "User data is limited to {USER_DATA_LIMIT} bytes.");
    data["TagSpecification"].items().iter().try_for_each(check_tags)
}

fn check_members(structure: &str, value: &Value) -> Result<()> {
    let Some((_, members)) = MEMBERS.iter().find(|(name, _)| *name == structure) else {
        return Ok(());
    };
    for (key, member) in value.entries() {
        let known = members.split(' ').any(|it| it == key);
        refuse_if!(!known, "UnknownParameter", "The parameter {key} is not recognized");
        check_members(key, member)?;
    }
    value.items().iter().try_for_each(|item| check_members(structure, item))
}

pub(super) fn check_tags(specification: &Value) -> Result<()> {
    let (invalid, tags) = ("InvalidParameterValue", specification["Tag"].items());
    refuse_if!(!(1..=50).contains(&tags.len()), invalid, "A tag specification takes 1 to 50 tags");
    for tag in tags {
        let key = tag["Key"].text();
        let fits = (1..=128).contains(&key.chars().count()) && tag["Value"].text().chars().count() <= 256;
        refuse_if!(!fits || key.starts_with("aws:"), invalid, "The tag '{key}' is not valid");
    }
    Ok(())
}

/// The data with the element names of a reply, and security groups and tags in another order.
pub(super) fn as_reply(data: &Value) -> Value {
    respell("", data)
}

fn respell(parent: &str, value: &Value) -> Value {
    match value {
        Value::Array(items) if matches!(parent, "SecurityGroupId" | "Tag") => {
            items.iter().rev().map(|item| respell(parent, item)).collect()
        }
        Value::Array(items) => items.iter().map(|item| respell(parent, item)).collect(),
        Value::Object(members) => {
            let member = |(key, value): (&String, &Value)| (element_name(parent, key, value), respell(key, value));
            Value::Object(members.iter().map(member).collect())
        }
        leaf => leaf.clone(),
    }
}

fn element_name(parent: &str, key: &str, value: &Value) -> String {
    if (parent, key) == ("NetworkInterface", "SecurityGroupId") {
        return "groupSet".into();
    }
    if key == "LicenseSpecification" {
        return "licenseSet".into();
    }
    let (first, rest) = key.split_at_checked(1).unwrap_or_default();
    format!("{}{rest}{}", first.to_lowercase(), if value.is_array() { "Set" } else { "" })
}
