//! `forProvider.launchTemplate`. What EKS forbids in a template is not offered.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Number;
use super::reference::{Reference, Selector};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LaunchTemplate {
    /// The ID of an existing template.
    pub id: Option<String>,
    /// The name of an existing template, in place of its ID.
    pub name: Option<String>,
    /// The object that gives the template's ID.
    pub id_ref: Option<Reference>,
    /// Selects the one object that gives the template's ID.
    pub id_selector: Option<Selector>,
    /// A version number, or $Latest or $Default to follow. A change rolls the nodes.
    pub version: Option<Number>,
    /// The content of a template that Paddock creates, versions and deletes. A change rolls the nodes.
    pub data: Option<TemplateData>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateData {
    /// The instance metadata service's settings.
    pub metadata_options: Option<MetadataOptions>,
    /// The nodes' disks.
    pub block_device_mappings: Option<Vec<BlockDeviceMapping>>,
    /// Security groups for the nodes, beside the cluster's own.
    pub security_group_ids: Option<Vec<String>>,
    /// The objects that give those security groups' IDs.
    pub security_group_id_refs: Option<Vec<Reference>>,
    /// Selects the objects that give those security groups' IDs.
    pub security_group_id_selector: Option<Selector>,
    /// False leaves out the cluster's security group where others are named.
    pub include_cluster_security_group: Option<bool>,
    /// A custom AMI. The user data must then join the node to the cluster. It cannot be added or removed later.
    pub image_id: Option<String>,
    /// The name of an EC2 key pair for SSH. "" says that the key of a group that is being replaced is to be dropped.
    pub key_name: Option<String>,
    /// Plain text, taken as it is and wrapped as the AMI family needs.
    pub user_data: Option<String>,
    /// Like userData, with $(name) placeholders filled in.
    pub user_data_template: Option<String>,
    /// Detailed CloudWatch monitoring.
    pub monitoring: Option<Monitoring>,
    /// Placement group and tenancy.
    pub placement: Option<Placement>,
    /// Which capacity reservation the nodes use.
    pub capacity_reservation_specification: Option<CapacityReservationSpecification>,
    /// The market for capacity blocks. For spot nodes, set capacityType instead.
    pub instance_market_options: Option<InstanceMarketOptions>,
    /// The nodes' network interfaces. Their subnets come from the group.
    pub network_interfaces: Option<Vec<NetworkInterface>>,
    /// AWS tags for the instances and their volumes, as a map.
    pub tags: Option<BTreeMap<String, String>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MetadataOptions {
    /// required allows IMDSv2 only; optional allows IMDSv1 too.
    pub http_tokens: Option<String>,
    /// How many hops a reply may take, 1 to 64. Pods outside the host network need 2.
    pub http_put_response_hop_limit: Option<Number>,
    /// enabled or disabled.
    pub http_endpoint: Option<String>,
    /// enabled or disabled, for the IPv6 endpoint.
    pub http_protocol_ipv6: Option<String>,
    /// enabled or disabled, for reading the instance's tags.
    pub instance_metadata_tags: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BlockDeviceMapping {
    /// The device, such as /dev/xvda.
    pub device_name: String,
    /// The EBS volume.
    pub ebs: Option<Ebs>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ebs {
    /// The size in GiB.
    pub volume_size: Option<Number>,
    /// The volume type, such as gp3.
    pub volume_type: Option<String>,
    /// I/O operations a second.
    pub iops: Option<Number>,
    /// MiB a second, for gp3.
    pub throughput: Option<Number>,
    /// Whether the volume is encrypted.
    pub encrypted: Option<bool>,
    /// The KMS key that encrypts it.
    pub kms_key_id: Option<String>,
    /// The snapshot that it starts from.
    pub snapshot_id: Option<String>,
    /// Whether it is deleted with its instance.
    pub delete_on_termination: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Monitoring {
    /// Whether metrics are sent every minute.
    pub enabled: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    /// The name of a placement group.
    pub group_name: Option<String>,
    /// The ID of a placement group, in place of its name.
    pub group_id: Option<String>,
    /// The partition within a partition placement group.
    pub partition_number: Option<Number>,
    /// default, dedicated or host.
    pub tenancy: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CapacityReservationSpecification {
    /// open, none or capacity-reservations-only.
    pub capacity_reservation_preference: Option<String>,
    /// A particular reservation, or a group of them.
    pub capacity_reservation_target: Option<CapacityReservationTarget>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CapacityReservationTarget {
    /// The ID of the reservation.
    pub capacity_reservation_id: Option<String>,
    /// The ARN of a resource group of reservations.
    pub capacity_reservation_resource_group_arn: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InstanceMarketOptions {
    /// capacity-block.
    pub market_type: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkInterface {
    /// The interface's position on its network card.
    pub device_index: Option<Number>,
    /// The network card.
    pub network_card_index: Option<Number>,
    /// interface, efa or efa-only.
    pub interface_type: Option<String>,
    /// Whether the node gets a public IPv4 address.
    pub associate_public_ip_address: Option<bool>,
    /// Whether the interface is deleted with its instance.
    pub delete_on_termination: Option<bool>,
    /// A description of the interface.
    pub description: Option<String>,
    /// Security groups for this interface, beside those of securityGroupIds.
    pub groups: Option<Vec<String>>,
}
