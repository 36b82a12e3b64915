//! The rows as a table for a terminal.

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::row::Row;
use crate::api::Reason;
use crate::cli::output::escape;
use crate::model::release::is_later_version;

const HEADINGS: [&str; 10] =
    ["NAMESPACE", "NAME", "CLUSTER", "STAGE", "VERSION", "RELEASE", "AGE", "BEHIND", "WAITS FOR", "NEXT"];
/// A longer cell shifts its own row, and does not widen the others.
const WIDEST: usize = 40;
const NONE: &str = "-";
const UNKNOWN: &str = "?";

pub fn render(rows: &[Row], with_namespace: bool, now: Timestamp) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let lines: Vec<_> =
        [HEADINGS.map(String::from)].into_iter().chain(rows.iter().map(|row| cells(row, now))).collect();
    let widths: [usize; HEADINGS.len()] = std::array::from_fn(|column| {
        lines.iter().map(|line| line[column].chars().count()).filter(|width| *width <= WIDEST).max().unwrap_or(0)
    });
    let mut table = String::new();
    for line in &lines {
        let padded = line.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        table.extend([padded.skip(usize::from(!with_namespace)).collect::<String>().trim_end(), "\n"]);
    }
    table
}

fn cells(row: &Row, now: Timestamp) -> [String; HEADINGS.len()] {
    let text = |value: &Option<String>| value.as_deref().unwrap_or(NONE).to_owned();
    let time = |value: &str, show: &dyn Fn(Timestamp) -> String| value.parse().map_or(UNKNOWN.into(), show);
    let built = row.release_date.and_then(|date| Offset::UTC.to_timestamp(date.into()).ok());
    let behind = match (&row.behind_since, row.behind) {
        (Some(since), _) => time(since, &|since| short(now.duration_since(since))),
        (None, Some(_)) => NONE.into(),
        (None, None) => UNKNOWN.into(),
    };
    let until = |at: Timestamp| if at > now { format!("in {}", short(at.duration_since(now))) } else { "due".into() };
    [
        row.namespace.clone(),
        row.name.clone(),
        text(&row.cluster),
        text(&row.stage),
        version(row),
        text(&row.release),
        built.map_or(NONE.into(), |built| format!("{}d", now.duration_since(built).as_hours().max(0) / 24)),
        behind,
        waits_for(row),
        row.next_at.as_deref().map_or(NONE.into(), |at| time(at, &until)),
    ]
    .map(|cell| escape(&cell))
}

/// The cluster's version is shown only where it differs.
fn version(row: &Row) -> String {
    match (&row.version, &row.cluster_version) {
        (Some(own), Some(cluster)) if is_later_version(cluster, own) => format!("{own}<{cluster}"),
        (Some(own), Some(cluster)) if is_later_version(own, cluster) => format!("{own}>{cluster}"),
        (own, _) => own.as_deref().unwrap_or(NONE).into(),
    }
}

fn waits_for(row: &Row) -> String {
    let reason = row.reason.as_deref().filter(|reason| *reason != Reason::InSync.to_string());
    let words = [reason, row.degraded.then_some("(degraded)"), row.stale.then_some("(stale)")];
    let words: Vec<_> = words.into_iter().flatten().collect();
    if words.is_empty() { NONE.into() } else { words.join(" ") }
}

/// In the largest unit of which it has two.
fn short(duration: SignedDuration) -> String {
    let seconds = duration.as_secs().max(0);
    let (unit, length) =
        [("d", 86_400), ("h", 3600), ("m", 60)].into_iter().find(|(_, it)| seconds >= 2 * it).unwrap_or(("s", 1));
    format!("{}{unit}", seconds / length)
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;
    use serde_json::json;
    use serde_json::value::to_raw_value;

    use super::*;
    use crate::kubernetes::json::Json;
    use crate::kubernetes::rest::Object;

    fn row(name: &str, status: &str) -> Row {
        let mut status = format!("{{{status}}}").value();
        status.as_object_mut().unwrap().entry("observedGeneration").or_insert(json!(2));
        let object = json!({"metadata": {"namespace": "a", "name": name, "generation": 2}, "status": status});
        Object::from(Json::from(&*to_raw_value(&object).unwrap())).into()
    }

    fn now() -> Timestamp {
        "2026-12-11T12:00:00Z".parse().unwrap()
    }

    #[test]
    fn each_cell_says_what_status_holds() {
        let (soak, window) = ("drain: {soakUntil: 2026-12-11T12:30:00Z}", "nextWindow: 2026-12-12T12:00:00Z");
        let degraded = "conditions: [{type: Ready, status: 'False', reason: Degraded}]";
        for (status, heading, expected) in [
            ("atProvider: {version: '1.9'}, upgrade: {clusterVersion: '1.33'}", "VERSION", "1.9<1.33"),
            ("atProvider: {version: '1.34'}, upgrade: {clusterVersion: '1.33'}", "VERSION", "1.34>1.33"),
            ("atProvider: {version: '1.33'}, upgrade: {clusterVersion: '1.33'}", "VERSION", "1.33"),
            ("atProvider: {version: [1]}", "VERSION", "-"),
            ("atProvider: {releaseVersion: 1.33.5-20261201}", "AGE", "10d"),
            ("atProvider: {releaseVersion: 1.47.0-abcdef12}", "AGE", "-"),
            ("", "BEHIND", "?"),
            ("upgrade: {}", "BEHIND", "-"),
            ("upgrade: {behindSince: 2026-11-01T00:00:00Z}", "BEHIND", "40d"),
            ("upgrade: {behindSince: 2026-12-11T12:00:09Z}", "BEHIND", "0s"),
            ("upgrade: {behindSince: 9999-12-31T23:59:59Z}", "BEHIND", "?"),
            ("summary: {reason: InSync}", "WAITS FOR", "-"),
            ("summary: {reason: InSync}, observedGeneration: 1", "WAITS FOR", "(stale)"),
            (&format!("summary: {{reason: Frozen}}, {degraded}"), "WAITS FOR", "Frozen (degraded)"),
            (soak, "NEXT", "in 30m"),
            (&format!("{soak}, {window}"), "NEXT", "in 24h"),
            (&format!("{window}, upgrade: {{nextAt: 2026-12-18T12:00:00Z}}"), "NEXT", "in 7d"),
            ("nextWindow: 2026-12-11T11:00:00Z", "NEXT", "due"),
            (r#"stage: {name: "a\n\e[2J"}"#, "STAGE", r"a\n\u001b[2J"),
        ] {
            let column = HEADINGS.iter().position(|it| *it == heading).unwrap();
            assert_eq!(cells(&row("web", status), now())[column], expected, "{status}");
        }
    }

    #[test]
    fn a_usual_row_fits_a_terminal_beside_a_very_long_name() {
        let status =
            "identity: {clusterName: prod-eu-north-1}, stage: {name: staging}, summary: {reason: WaitingForWindow},
            atProvider: {version: '1.32', releaseVersion: 1.32.10-20260801}, nextWindow: 2026-12-12T12:00:00Z,
            upgrade: {clusterVersion: '1.33', behindSince: 2026-08-09T00:00:00Z}";
        let table = render(&[row("general-arm64", status), row(&"x".repeat(253), status)], true, now());
        let widths: Vec<_> = table.lines().map(str::len).collect();
        assert!(widths[0] <= 120 && widths[1] <= 120 && widths[2] > 253, "{table}");
    }
}
