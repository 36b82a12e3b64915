//! A template's network interfaces and names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::api::Number;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkInterface {
    /// The interface's position on its network card. The default is 0, and no two may share one.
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
    /// Whether the node gets a carrier address, in a Wavelength Zone.
    pub associate_carrier_ip_address: Option<bool>,
    /// How many more private IPv4 addresses it gets.
    pub secondary_private_ip_address_count: Option<Number>,
    /// How many IPv4 prefixes it gets.
    pub ipv4_prefix_count: Option<Number>,
    /// How many IPv6 addresses it gets.
    pub ipv6_address_count: Option<Number>,
    /// How many IPv6 prefixes it gets.
    pub ipv6_prefix_count: Option<Number>,
    /// Whether its first IPv6 address stays its primary one.
    pub primary_ipv6: Option<bool>,
    /// ENA Express.
    pub ena_srd_specification: Option<EnaSrdSpecification>,
    /// How many ENA queues it has.
    pub ena_queue_count: Option<Number>,
    /// How long idle connections are tracked.
    pub connection_tracking_specification: Option<ConnectionTracking>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EnaSrdSpecification {
    /// Whether TCP uses ENA Express.
    pub ena_srd_enabled: Option<bool>,
    /// The same for UDP.
    pub ena_srd_udp_specification: Option<EnaSrdUdpSpecification>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EnaSrdUdpSpecification {
    /// Whether UDP uses ENA Express.
    pub ena_srd_udp_enabled: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectionTracking {
    /// Seconds, for an established TCP connection.
    pub tcp_established_timeout: Option<Number>,
    /// Seconds, for a UDP stream.
    pub udp_stream_timeout: Option<Number>,
    /// Seconds, for other UDP flows.
    pub udp_timeout: Option<Number>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SecondaryInterface {
    /// The interface's position on its network card.
    pub device_index: Option<Number>,
    /// The network card.
    pub network_card_index: Option<Number>,
    /// secondary.
    pub interface_type: Option<String>,
    /// The subnet of the secondary network.
    pub secondary_subnet_id: Option<String>,
    /// How many private IPv4 addresses it gets.
    pub private_ip_address_count: Option<Number>,
    /// How many IPv6 addresses it gets.
    pub ipv6_address_count: Option<Number>,
    /// How many ENA queues it has.
    pub ena_queue_count: Option<Number>,
    /// access.
    pub vlan_mode: Option<String>,
    /// Whether the interface is deleted with its instance.
    pub delete_on_termination: Option<bool>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkPerformanceOptions {
    /// default, vpc-1 or ebs-1.
    pub bandwidth_weighting: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PrivateDnsNameOptions {
    /// ip-name or resource-name.
    pub hostname_type: Option<String>,
    /// Whether DNS answers for the resource name with an A record.
    pub enable_resource_name_dns_a_record: Option<bool>,
    /// The same with an AAAA record.
    #[serde(rename = "enableResourceNameDnsAAAARecord")]
    pub enable_resource_name_dns_aaaa_record: Option<bool>,
}
