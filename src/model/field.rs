//! The one table of a group's fields, and what changing each does to nodes.

use super::Effect;

macro_rules! fields {
    ($($field:ident, $path:literal, $member:expr, $effect:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Field { $($field),* }

        impl Field {
            pub const ALL: &[Self] = &[$(Self::$field),*];

            /// The path below `forProvider`.
            pub fn path(self) -> &'static str {
                match self { $(Self::$field => $path),* }
            }

            /// The worst that a change can do. A size removes nodes only when it falls below their present number.
            pub fn effect(self) -> Effect {
                match self { $(Self::$field => Effect::$effect),* }
            }

            /// The member of the SDK's `CreateNodegroupInput` that carries the field.
            #[cfg(test)]
            pub fn request_member(self) -> Option<&'static str> {
                match self { $(Self::$field => $member),* }
            }
        }
    };
}

fields! {
    Region,                "region",                    None,                       Replaces;
    ClusterName,           "clusterName",               Some("cluster_name"),       Replaces;
    NodeGroupName,         "nodeGroupName",             Some("nodegroup_name"),     Replaces;
    NodeRoleArn,           "nodeRoleArn",               Some("node_role"),          Replaces;
    SubnetIds,             "subnetIds",                 Some("subnets"),            Replaces;
    InstanceTypes,         "instanceTypes",             Some("instance_types"),     Replaces;
    CapacityType,          "capacityType",              Some("capacity_type"),      Replaces;
    AmiType,               "amiType",                   Some("ami_type"),           Replaces;
    AmiFamily,             "amiFamily",                 None,                       Replaces;
    DiskSize,              "diskSize",                  Some("disk_size"),          Replaces;
    RemoteAccess,          "remoteAccess",              Some("remote_access"),      Replaces;
    LaunchTemplate,        "launchTemplate",            Some("launch_template"),    Replaces;
    LaunchTemplateVersion, "launchTemplate.version",    Some("launch_template"),    RollsNodes;
    LaunchTemplateData,    "launchTemplate.data",       None,                       RollsNodes;
    Version,               "version",                   Some("version"),            RollsNodes;
    ReleaseVersion,        "releaseVersion",            Some("release_version"),    RollsNodes;
    MinSize,               "scalingConfig.minSize",     Some("scaling_config"),     InPlace;
    MaxSize,               "scalingConfig.maxSize",     Some("scaling_config"),     RemovesNodes;
    DesiredSize,           "scalingConfig.desiredSize", Some("scaling_config"),     RemovesNodes;
    Labels,                "labels",                    Some("labels"),             InPlace;
    Taints,                "taints",                    Some("taints"),             InPlace;
    Tags,                  "tags",                      Some("tags"),               InPlace;
    AutoScalingGroupTags,  "autoScalingGroupTags",      None,                       InPlace;
    UpdateConfig,          "updateConfig",              Some("update_config"),      InPlace;
    NodeRepairConfig,      "nodeRepairConfig",          Some("node_repair_config"), InPlace;
    WarmPoolConfig,        "warmPoolConfig",            Some("warm_pool_config"),   InPlace;
}

impl Field {
    /// The field that holds `path`, a path below `forProvider` such as `labels.team` or `subnetIds[1]`.
    pub fn holding(path: &str) -> Option<Self> {
        let holds = |field: &Self| {
            path.strip_prefix(field.path()).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        Self::ALL.iter().copied().filter(holds).max_by_key(|field| field.path().len())
    }
}
