//! Where a template's instances run, and their options.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::api::Number;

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
    /// disabled. EKS's own tags hold a slash, which the metadata service cannot serve.
    pub instance_metadata_tags: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Monitoring {
    /// Whether metrics are sent every minute.
    pub enabled: Option<bool>,
    /// The categories of metrics.
    pub metric_category_ids: Option<Vec<String>>,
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
    /// A zone. Auto Scaling goes by the group's subnets all the same.
    pub availability_zone: Option<String>,
    /// The same, by ID.
    pub availability_zone_id: Option<String>,
    /// default or host, for a Dedicated Host.
    pub affinity: Option<String>,
    /// A Dedicated Host.
    pub host_id: Option<String>,
    /// A resource group of Dedicated Hosts.
    pub host_resource_group_arn: Option<String>,
    /// Reserved by EC2.
    pub spread_domain: Option<String>,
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
pub struct CpuOptions {
    /// How many cores.
    pub core_count: Option<Number>,
    /// 1 turns simultaneous multithreading off.
    pub threads_per_core: Option<Number>,
    /// enabled or disabled, for AMD SEV-SNP.
    pub amd_sev_snp: Option<String>,
    /// enabled or disabled.
    pub nested_virtualization: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreditSpecification {
    /// standard or unlimited.
    pub cpu_credits: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EnclaveOptions {
    /// Whether the instances can run enclaves.
    pub enabled: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LicenseSpecification {
    /// The ARN of a license configuration.
    pub license_configuration_arn: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MaintenanceOptions {
    /// default or disabled.
    pub auto_recovery: Option<String>,
}
