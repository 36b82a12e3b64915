//! `forProvider.launchTemplate`. `aws/tests/model.rs` says why each of EC2's other members is not offered.

mod disks;
mod instance;
mod network;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

pub use self::disks::*;
pub use self::instance::*;
pub use self::network::*;
use super::Number;
use super::reference::{Reference, Selector};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LaunchTemplate {
    /// The ID of an existing template. Beside data, the template that the group runs is adopted.
    pub id: Option<String>,
    /// The name of an existing template, in place of its ID.
    pub name: Option<String>,
    /// The object that gives the template's ID.
    pub id_ref: Option<Reference>,
    /// Selects the one object that gives the template's ID.
    pub id_selector: Option<Selector>,
    /// A version number, or $Latest or $Default to follow. A change rolls the nodes. Without it, a new group starts
    /// with the default version and stays on it.
    pub version: Option<Number>,
    /// The content of a template that Paddock creates, versions and deletes, or of one that it adopts. A change rolls the nodes.
    pub data: Option<TemplateData>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateData {
    /// The instance metadata service's settings.
    pub metadata_options: Option<MetadataOptions>,
    /// The size in GiB of the disk that pods use: /dev/xvda on Amazon Linux, /dev/xvdb on Bottlerocket, /dev/sda1 on Windows.
    pub disk_size: Option<Number>,
    /// Whether that disk is encrypted.
    pub disk_encrypted: Option<bool>,
    /// The nodes' disks, by device.
    pub block_device_mappings: Option<Vec<BlockDeviceMapping>>,
    /// Security groups for the nodes, beside the cluster's own. With networkInterfaces, they go on every interface.
    pub security_group_ids: Option<Vec<String>>,
    /// The objects that give those security groups' IDs.
    pub security_group_id_refs: Option<Vec<Reference>>,
    /// Selects the objects that give those security groups' IDs.
    pub security_group_id_selector: Option<Selector>,
    /// False leaves out the cluster's security group where others are named.
    pub include_cluster_security_group: Option<bool>,
    /// A custom AMI. Then joinCluster or the user data must join the node to the cluster. It cannot be added or removed later.
    pub image_id: Option<String>,
    /// Adds the user data with which a custom AL2023 or Bottlerocket image joins the cluster. Your own settings win.
    /// Without amiFamily, the image is taken for AL2023, with a warning.
    pub join_cluster: Option<bool>,
    /// The one instance type, in place of instanceTypes. A change rolls the nodes, where a change of instanceTypes
    /// replaces the group. It cannot be taken out again.
    pub instance_type: Option<String>,
    /// The name of an EC2 key pair for SSH. "" says that the key of a group that is being replaced is to be dropped.
    pub key_name: Option<String>,
    /// Plain text, taken as it is and wrapped as the AMI family needs. A lone text that is MIME, TOML or in powershell
    /// tags is not wrapped again. On Amazon Linux, commands without #! run in bash. The limit is 16 KiB once wrapped.
    pub user_data: Option<String>,
    /// Up to 32 such texts, such as a NodeConfig and a script, which Paddock joins in order.
    pub user_data_parts: Option<Vec<String>>,
    /// Like userData, with $(name) placeholders filled in. It follows any userDataParts.
    pub user_data_template: Option<String>,
    /// Detailed CloudWatch monitoring.
    pub monitoring: Option<Monitoring>,
    /// Placement group and tenancy.
    pub placement: Option<Placement>,
    /// Which capacity reservation the nodes use.
    pub capacity_reservation_specification: Option<CapacityReservationSpecification>,
    /// The market for capacity blocks. For spot nodes, set capacityType instead. A block also needs capacityType
    /// CAPACITY_BLOCK, its reservation's ID and exactly one instance type. Changing that type rolls the nodes. Scale
    /// the group to 0 before any roll.
    pub instance_market_options: Option<InstanceMarketOptions>,
    /// The nodes' network interfaces. Their subnets come from the group.
    pub network_interfaces: Option<Vec<NetworkInterface>>,
    /// AWS tags for the instances, their volumes and network interfaces, and the template itself, as a map. An instance
    /// has room for 45. An adopted template keeps its own value of a tag, such as Name.
    pub tags: Option<BTreeMap<String, String>>,
    /// Further tags for one type of resource each.
    pub tag_specifications: Option<Vec<TagSpecification>>,
    /// Interfaces on a secondary network.
    pub secondary_interfaces: Option<Vec<SecondaryInterface>>,
    /// How bandwidth is shared between the network and EBS.
    pub network_performance_options: Option<NetworkPerformanceOptions>,
    /// The nodes' host names.
    pub private_dns_name_options: Option<PrivateDnsNameOptions>,
    /// Whether the instances have dedicated bandwidth to EBS.
    pub ebs_optimized: Option<bool>,
    /// Cores, threads and processor features.
    pub cpu_options: Option<CpuOptions>,
    /// CPU credits of burstable types.
    pub credit_specification: Option<CreditSpecification>,
    /// Nitro Enclaves.
    pub enclave_options: Option<EnclaveOptions>,
    /// License Manager's configurations.
    pub license_specifications: Option<Vec<LicenseSpecification>>,
    /// What EC2 does about failed hardware.
    pub maintenance_options: Option<MaintenanceOptions>,
    /// Whether EC2's API refuses to terminate an instance. Auto Scaling still does.
    pub disable_api_termination: Option<bool>,
    /// Whether EC2's API refuses to stop an instance.
    pub disable_api_stop: Option<bool>,
    /// The kernel of a paravirtual image.
    pub kernel_id: Option<String>,
    /// The RAM disk of a paravirtual image.
    pub ram_disk_id: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TagSpecification {
    /// instance, volume, network-interface or spot-instances-request.
    pub resource_type: String,
    /// The tags, as a map. They win over those of data.tags.
    pub tags: Option<BTreeMap<String, String>>,
}
