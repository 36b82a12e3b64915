use paddock_dev::json::Doc;

use super::*;
use crate::engine::testing::{desired, group};
use crate::model::Scaling;

#[test]
fn each_field_differs_by_its_meaning_and_not_by_its_spelling() {
    use Field::*;
    let table: [(&str, &str, &[Field]); 18] = [
        ("{}", "{labels: {a: b}, diskSize: 80, taints: [{key: a, effect: NO_EXECUTE}]}", &[]),
        ("subnetIds: [b, a]", "subnetIds: [a, b]", &[]),
        ("subnetIds: [a]", "subnetIds: [a, b]", &[SubnetIds]),
        ("instanceTypes: [b, a]", "instanceTypes: [a, b]", &[]),
        ("{diskSize: 40, capacityType: SPOT}", "{diskSize: null, capacityType: null}", &[]),
        ("diskSize: 40", "{diskSize: null, launchTemplate: {id: lt}}", &[DiskSize]),
        ("amiFamily: AL2023", "amiType: AL2023_ARM_64_NVIDIA", &[]),
        ("amiFamily: Bottlerocket", "amiType: AL2023_ARM_64_NVIDIA", &[AmiFamily]),
        ("remoteAccess: {ec2SshKey: k}", "remoteAccess: {ec2SshKey: k, sourceSecurityGroupIds: [s]}", &[]),
        (
            "launchTemplate: {name: base, version: 2}",
            "launchTemplate: {id: lt, name: base, version: '1'}",
            &[LaunchTemplateVersion],
        ),
        ("launchTemplate: {id: other}", "launchTemplate: {id: lt, name: base}", &[LaunchTemplate]),
        ("labels: {}", "labels: {a: b}", &[Labels]),
        ("tags: {a: b}", "tags: {a: b, theirs: x}", &[]),
        ("taints: [{key: a, value: '', effect: NoExecute}]", "taints: [{key: a, effect: NO_EXECUTE}]", &[]),
        ("updateConfig: {updateStrategy: DEFAULT}", "updateConfig: {maxUnavailable: 1}", &[]),
        (
            "nodeRepairConfig: {enabled: false}",
            "nodeRepairConfig: {enabled: false, maxParallelNodesRepairedCount: 2}",
            &[],
        ),
        ("warmPoolConfig: {enabled: true, minSize: 0}", "warmPoolConfig: {enabled: true, poolState: STOPPED}", &[]),
        ("{version: '1.34', scalingConfig: {desiredSize: 5}}", "{}", &[Version, DesiredSize]),
    ];
    for (written, live, expected) in table {
        let desired = desired(&serde_json::from_value(written.value()).unwrap());
        let differing = Comparer { desired: &desired, template_name: "own" }.differing_fields(&group("workers", live));
        assert_eq!(Vec::from_iter(differing), expected, "{written} against {live}");
    }
}

#[test]
fn a_size_is_sent_only_where_it_is_written_or_forced_and_a_shrink_is_told_by_the_count() {
    let scaling = |text: &str| serde_json::from_value::<Scaling>(text.value()).unwrap();
    let live = scaling("{minSize: 1, desiredSize: 2, maxSize: 10}");
    let counted = |size| Sizing { sends_written: true, counted: Some(size), ..Sizing::default() };
    let draining = |size, floor| Sizing { floor: Some(floor), ..counted(size) };
    let growing = |size| Sizing { growth_only: true, ..counted(size) };
    let table = [
        ("{minSize: 1, maxSize: 10}", counted(9), "{}", false),
        ("maxSize: 20", counted(9), "maxSize: 20", false),
        ("minSize: 3", counted(2), "{minSize: 3, desiredSize: 3}", false),
        ("minSize: 3", counted(9), "{minSize: 3, desiredSize: 9}", false),
        ("maxSize: 5", counted(2), "maxSize: 5", false),
        ("maxSize: 5", counted(9), "{maxSize: 5, desiredSize: 5}", true),
        ("desiredSize: 5", counted(2), "desiredSize: 5", false),
        ("desiredSize: 5", counted(9), "desiredSize: 5", true),
        ("desiredSize: 5", Sizing::default(), "{}", false),
        ("{minSize: 0, desiredSize: 1, maxSize: 4}", growing(9), "{}", false),
        ("{minSize: 3, maxSize: 4}", growing(9), "{minSize: 3, desiredSize: 9}", false),
        ("{minSize: 0, desiredSize: 3}", draining(9, 9), "{minSize: 0}", false),
        ("maxSize: 4", draining(9, 9), "maxSize: 9", false),
        ("desiredSize: 3", draining(9, 6), "desiredSize: 6", true),
        ("{desiredSize: 12, maxSize: 12}", growing(9), "{desiredSize: 12, maxSize: 12}", false),
    ];
    for (written, sizing, sent, shrinks) in table {
        let resize = resize(scaling(written), live, sizing).unwrap();
        let removes = resize.differences.iter().any(|difference| difference.effect == Effect::RemovesNodes);
        assert_eq!((resize.scaling, removes), (scaling(sent), shrinks), "{written} {sizing:?}");
    }
    assert_eq!(resize(scaling("minSize: 11"), live, counted(2)), Err([11, 10, 10]));
}
