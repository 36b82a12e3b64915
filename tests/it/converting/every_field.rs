//! In each format, a change of any one field is a difference.

use super::terraform::{FORMS, attributes, only_group};
use super::*;

fn another(value: &Value) -> Value {
    match value {
        Value::Bool(flag) => json!(!flag),
        Value::Number(number) => json!(number.as_i64().unwrap() + 1),
        Value::String(text) if text == "true" => json!("false"),
        Value::String(text) if text.contains(":=") => json!(text.replace(":=", ":=1")),
        Value::String(text) => json!(format!("{text}1")),
        _ => json!(true),
    }
}

/// The fields of `source` whose change `diff` does not see.
fn missed(source: &Value, write: impl Fn(&Value) -> String) -> Vec<String> {
    let before = write(source);
    compare(&before, &before, &[]).exits(0);
    let is_missed = |pointer: &String| {
        let mut changed = source.clone();
        let value = changed.pointer_mut(pointer).unwrap();
        *value = another(value);
        !matches!(compare(&before, &write(&changed), &[]).code, Some(1 | 2))
    };
    let is_field = |pointer: &String| !pointer.ends_with("/apiVersion") && !pointer.ends_with("/kind");
    leaves(source, String::new()).into_iter().filter(is_field).filter(is_missed).collect()
}

#[test]
#[ignore = "slow: see CONTRIBUTING.md"]
fn no_field_of_a_file_changes_unseen() {
    let sources = include_str!("sources/every-field.yaml").documents();
    assert_eq!(sources.len(), 6);
    let all: Vec<_> = sources.iter().flat_map(|source| missed(source, Value::to_string)).collect();
    assert!(all.is_empty(), "{all:#?}");
}

#[test]
fn of_a_terraform_state_only_what_is_no_setting_changes_unseen() {
    let readings = [
        // These two repeat the names.
        "/arn",
        "/id",
        "/resources/0/autoscaling_groups/0/name",
        "/resources/0/remote_access_security_group_id",
        "/status",
        // `tags` has this one, and wins.
        "/tags_all/team",
        "/tags_all/paddock.dev~1owner",
    ];
    assert_eq!(missed(&attributes(), |values| FORMS[0](&only_group(values.clone()))), readings);
}
