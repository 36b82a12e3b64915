//! The one table of a group's fields, and what changing each does to nodes.

use super::{Desired, Effect};

macro_rules! fields {
    ($($field:ident, $path:literal, $member:expr, $effect:ident $(, $($value:ident).+)?;)*) => {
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

            /// Takes the field's value out of `desired`.
            pub(super) fn clear(self, desired: &mut Desired) {
                match self { $(Self::$field => { $(desired.$($value).+ = Default::default();)? })* }
            }

            /// The member of the SDK's `CreateNodegroupInput` that carries the field.
            #[cfg(test)]
            pub fn request_member(self) -> Option<&'static str> {
                match self { $(Self::$field => $member),* }
            }
        }
    };
}

// The field, its path, its member in the SDK, its effect, and where `Desired` holds it.
fields! {
    Region,                "region",                    None,                       Replaces;
    ClusterName,           "clusterName",               Some("cluster_name"),       Replaces;
    NodeGroupName,         "nodeGroupName",             Some("nodegroup_name"),     Replaces;
    NodeRoleArn,           "nodeRoleArn",               Some("node_role"),          Replaces,     config.node_role_arn;
    SubnetIds,             "subnetIds",                 Some("subnets"),            Replaces,     config.subnet_ids;
    InstanceTypes,         "instanceTypes",             Some("instance_types"),     Replaces,     config.instance_types;
    CapacityType,          "capacityType",              Some("capacity_type"),      Replaces,     config.capacity_type;
    AmiType,               "amiType",                   Some("ami_type"),           Replaces,     config.ami_type;
    AmiFamily,             "amiFamily",                 None,                       Replaces,     ami_family;
    DiskSize,              "diskSize",                  Some("disk_size"),          Replaces,     config.disk_size;
    RemoteAccess,          "remoteAccess",              Some("remote_access"),      Replaces,     config.remote_access;
    LaunchTemplate,        "launchTemplate",            Some("launch_template"),    Replaces,     config.launch_template;
    LaunchTemplateVersion, "launchTemplate.version",    Some("launch_template"),    RollsNodes;
    LaunchTemplateData,    "launchTemplate.data",       None,                       RollsNodes,   template;
    Version,               "version",                   Some("version"),            RollsNodes,   config.version;
    ReleaseVersion,        "releaseVersion",            Some("release_version"),    RollsNodes,   config.release_version;
    MinSize,               "scalingConfig.minSize",     Some("scaling_config"),     InPlace,      config.scaling_config.min_size;
    MaxSize,               "scalingConfig.maxSize",     Some("scaling_config"),     RemovesNodes, config.scaling_config.max_size;
    DesiredSize,           "scalingConfig.desiredSize", Some("scaling_config"),     RemovesNodes, config.scaling_config.desired_size;
    Labels,                "labels",                    Some("labels"),             InPlace,      config.labels;
    Taints,                "taints",                    Some("taints"),             InPlace,      config.taints;
    Tags,                  "tags",                      Some("tags"),               InPlace,      config.tags;
    AutoScalingGroupTags,  "autoScalingGroupTags",      None,                       InPlace,      asg_tags;
    UpdateConfig,          "updateConfig",              Some("update_config"),      InPlace,      config.update_config;
    NodeRepairConfig,      "nodeRepairConfig",          Some("node_repair_config"), InPlace,      config.node_repair_config;
    WarmPoolConfig,        "warmPoolConfig",            Some("warm_pool_config"),   InPlace,      config.warm_pool_config;
}

impl Field {
    /// The field that holds `path`, a path below `forProvider` such as `labels.team` or `subnetIds[1]`.
    pub fn holding(path: &str) -> Option<Self> {
        let holds =
            |outer: &str| path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        let selectors = [("subnetIdSelector", Self::SubnetIds), ("instanceTypeSelector", Self::InstanceTypes)];
        let all = Self::ALL.iter().map(|field| (field.path(), *field)).chain(selectors);
        all.filter(|(outer, _)| holds(outer)).max_by_key(|(outer, _)| outer.len()).map(|(_, field)| field)
    }
}
