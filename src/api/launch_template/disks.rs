//! A template's disks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::api::Number;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BlockDeviceMapping {
    /// The device, such as /dev/xvda.
    pub device_name: String,
    /// The EBS volume.
    pub ebs: Option<Ebs>,
    /// An instance store volume, such as ephemeral0.
    pub virtual_name: Option<String>,
    /// "" leaves out a device that the image has.
    pub no_device: Option<String>,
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
    /// MiB a second at which the snapshot is loaded.
    pub volume_initialization_rate: Option<Number>,
    /// The EBS card, on a type that has several.
    pub ebs_card_index: Option<Number>,
    /// Replication to other zones.
    pub multi_availability_zone_configuration: Option<MultiZoneConfiguration>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MultiZoneConfiguration {
    /// multi-az-1.
    pub configuration_type: Option<String>,
    /// The zones that stand by.
    pub standby_availability_zones: Option<Vec<StandbyZone>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StandbyZone {
    /// The zone's name.
    pub availability_zone: Option<String>,
    /// The zone's ID, in place of its name.
    pub availability_zone_id: Option<String>,
}
