use paddock_dev::json::Doc;

use super::pins::{self, Standing};
use super::*;
use crate::api::resolved::Resolved;
use crate::model::Update;

#[test]
fn a_selector_is_pinned_outstanding_edited_or_unknown() {
    let table = [
        ("{pinned: true, pins: {subnetIds: {hashes: [a, now]}}, sources: {subnetIds: {hash: b}}}", Standing::Pinned),
        ("{pinned: true, pins: {subnetIds: {hashes: [a]}}, sources: {subnetIds: {hash: now}}}", Standing::Outstanding),
        ("{pinned: true, pins: {subnetIds: {hashes: [a]}}, sources: {subnetIds: {hash: a}}}", Standing::Edited),
        ("pinned: true", Standing::Edited),
        ("{}", Standing::Unknown),
        ("sources: {subnetIds: {hash: now}}", Standing::Unknown),
        ("{pinned: true, sources: {subnetIds: {hash: now, pending: true}}}", Standing::Unknown),
        ("{pinned: true, sources: {subnetIds: {hash: '', pending: true}}}", Standing::Unknown),
    ];
    for (resolved, expected) in table {
        assert_eq!(
            pins::standing(&serde_json::from_value(resolved.value()).unwrap(), "subnetIds", "now"),
            expected,
            "{resolved}"
        );
    }
}

#[test]
fn a_pin_keeps_the_first_selector_and_the_last_few() {
    let mut resolved = Resolved::default();
    (0..20).for_each(|edit| pins::add(&mut resolved, "subnetIds", &edit.to_string(), &[]));
    assert_eq!(resolved.pins["subnetIds"].hashes, ["0", "13", "14", "15", "16", "17", "18", "19"]);
}

#[test]
fn a_size_counts_as_acted_on_once_there_is_nothing_to_send_or_no_record() {
    let table = [
        (None, Some(3), Some(3)),
        (Some(2), Some(3), Some(2)),
        (Some(2), Some(9), Some(9)),
        (Some(2), None, Some(NO_SIZE)),
    ];
    for (last, wanted, expected) in table {
        assert_eq!(size_baseline(last, wanted, Some(9)), expected, "{last:?} {wanted:?}");
    }
}

#[test]
fn eks_s_updates_are_read_by_their_time_and_not_by_their_order() {
    let at = |second| jiff::Timestamp::from_second(second).ok();
    let update = |second: i64, kind: &str, status: &str, (name, value): (&str, &str)| Update {
        id: second.to_string(),
        kind: kind.into(),
        status: status.into(),
        created_at: at(second),
        params: [(name.into(), value.into())].into(),
        ..Update::default()
    };
    let history = [
        update(5, "VersionUpdate", "Failed", ("Version", "1.34")),
        update(1, "VersionUpdate", "Failed", ("Version", "1.33")),
        update(6, "ConfigUpdate", "Failed", ("DesiredSize", "7")),
        update(4, "ConfigUpdate", "Successful", ("DesiredSize", "4")),
        update(2, "VersionUpdate", "Successful", ("Version", "1.33")),
        update(3, "ConfigUpdate", "Successful", ("DesiredSize", "3")),
    ];
    let ids = |updates: Vec<&Update>| updates.iter().map(|update| update.id.clone()).collect::<Vec<_>>();
    assert_eq!(ids(unfinished_rolls(&history)), ["5"]);
    assert_eq!(ids(past_rolls(&history, &[("Version", Some(&"1.34".into()))])), ["5"]);
    assert!(past_rolls(&history, &[("Version", Some(&"1.33".into()))]).is_empty());
    let sent = [(4, None), (4, at(3)), (4, at(4)), (3, None), (7, None)]
        .map(|(size, known)| size_was_sent(&history, size, known).is_some());
    assert_eq!(sent, [true, true, false, false, false]);
}

#[test]
fn an_approval_that_the_first_release_left_counts_only_for_a_replacement_under_way() {
    for (more, counts) in [("", false), (", successor: {name: next}", true)] {
        let identity = "identity: {account: '1', region: r, clusterName: prod, nodeGroupName: workers, arn: workers}";
        let object = format!(
            "{{metadata: {{annotations: {{paddock.dev/retire: workers}}}}, spec: {{forProvider: {{}}}}, status: {{{identity}{more}}}}}"
        );
        let draft = StatusDraft::open(&serde_json::from_value(object.value()).unwrap());
        assert_eq!(draft.status.memory.approves(&crate::engine::testing::group("workers", "")), counts);
    }
}
