//! What a RolloutPlan or a Freeze may not say, as CEL and bounds in its schema. They take no placeholders, so
//! `paddock validate` runs the very same CEL.
//!
//! Patterns write `[0-9]`: offline, `\d` would also match the digits of other scripts.

use serde_json::{Value, json};

use super::checks::DURATION;

const DNS_LABEL: &str = "[a-z0-9]([a-z0-9-]*[a-z0-9])?";
const LABEL_WORD: &str = "[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?";
const RELEASE: &str = "^[0-9]+[.][0-9]+([.][0-9]+)?-[0-9a-f.]+$";
/// RFC 3339 on a day that exists, from 1900 to 2999. CEL's `timestamp` fails at run time on any other.
const TIME: &str = concat!(
    "^((19|2[0-9])([0-9]{2}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)",
    "|(0[48]|[2468][048]|[13579][26])-02-29)|2[048]00-02-29)",
    "T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$",
);

pub fn rollout_plan(spec: &mut Value) {
    releases(field(spec, "blockedReleases"));
    let stages = field(spec, "stages");
    stages["maxItems"] = json!(16);
    rule(stages, "size(self) > 0", "must have at least one stage");
    let is_unique = "self.all(a, self.exists_one(b, a.name == b.name))";
    rule(stages, is_unique, "must not have two stages of one name: rename one of them");

    let stage = &mut stages["items"];
    scope(stage);
    releases(field(stage, "approved"));
    let name = "must be lower-case letters, digits and -, with a letter or digit at each end";
    text(field(stage, "name"), 63, &format!("^{DNS_LABEL}$"), name);
    text(field(stage, "soak"), 32, DURATION, "must be days, hours and minutes, such as 7d or 1h30m");
    rule(field(stage, "maxConcurrent"), "self >= 1", "must be 1 or more; to hold every roll, make a Freeze");
}

pub fn freeze(spec: &mut Value) {
    scope(spec);
    field(spec, "reason")["maxLength"] = json!(256);
    for name in ["from", "until"] {
        let message = "must be a time before the year 3000, with seconds and an offset, \
                       such as 2026-11-26T00:00:00Z or 2026-11-26T08:00:00+01:00";
        text(field(spec, name), 64, TIME, message);
    }
    let is_ordered = format!(
        "!has(self.from) || !has(self.until) || !self.from.matches('{TIME}') || !self.until.matches('{TIME}') \
         || timestamp(self.from) < timestamp(self.until)"
    );
    rule(spec, &is_ordered, "must be later than from")["fieldPath"] = json!(".until");
}

/// The `namespaces` and `selector` of a stage or a freeze.
fn scope(block: &mut Value) {
    let namespaces = field(block, "namespaces");
    namespaces["maxItems"] = json!(1024);
    rule(namespaces, "size(self) > 0", r#"must name a namespace, or "*" for all"#);
    let message = r#"must be the whole name of a namespace, or "*" for all"#;
    text(&mut namespaces["items"], 63, &format!("^([*]|{DNS_LABEL})$"), message);

    let selector = field(block, "selector");
    selector["x-kubernetes-map-type"] = json!("atomic");
    let key_message = "must be a label's key, such as stage or example.com/stage";
    let labels = field(selector, "matchLabels");
    labels["maxProperties"] = json!(64);
    label_value(&mut labels["additionalProperties"]);
    let named = json!(format!("\"%s\" {key_message}"));
    rule(labels, &format!("self.all(key, {})", is_key("key")), key_message)["messageExpression"] =
        json!(format!("{named}.format([self.filter(key, !({}))[0]])", is_key("key")));

    let requirements = field(selector, "matchExpressions");
    requirements["maxItems"] = json!(16);
    let requirement = &mut requirements["items"];
    field(requirement, "key")["maxLength"] = json!(317);
    rule(field(requirement, "key"), &is_key("self"), key_message);
    field(requirement, "values")["maxItems"] = json!(64);
    label_value(&mut field(requirement, "values")["items"]);
    let (compares, has_values) = ("self.operator in ['In', 'NotIn']", "has(self.values) && size(self.values) > 0");
    for (holds, message) in [
        (format!("!({compares}) || {has_values}"), "must have a value under In and NotIn"),
        (format!("{compares} || !({has_values})"), "must be left out under Exists and DoesNotExist"),
    ] {
        rule(requirement, &holds, message)["fieldPath"] = json!(".values");
    }
}

fn is_key(text: &str) -> String {
    format!("{text}.matches('^({DNS_LABEL}([.]{DNS_LABEL})*/)?{LABEL_WORD}$') && {text}.indexOf('/') <= 253")
}

fn label_value(schema: &mut Value) {
    let message = "must be a label's value: letters, digits, -, _ and ., with a letter or digit at each end";
    text(schema, 63, &format!("^({LABEL_WORD})?$"), message);
}

fn releases(list: &mut Value) {
    list["maxItems"] = json!(256);
    text(&mut list["items"], 64, RELEASE, "must be the whole name of an AMI release, such as 1.33.5-20261201");
}

fn field<'a>(block: &'a mut Value, name: &str) -> &'a mut Value {
    &mut block["properties"][name]
}

fn text(schema: &mut Value, longest: u32, pattern: &str, message: &str) {
    schema["maxLength"] = json!(longest);
    rule(schema, &format!("self.matches('{pattern}')"), message);
}

/// Adds a rule, and gives it back for any further keywords.
fn rule<'a>(schema: &'a mut Value, holds: &str, message: &str) -> &'a mut Value {
    let rules = &mut schema["x-kubernetes-validations"];
    let mut all = rules.as_array().cloned().unwrap_or_default();
    let index = all.len();
    all.push(json!({"rule": holds, "message": message}));
    *rules = all.into();
    &mut rules[index]
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use regex_lite::Regex;

    use super::*;

    #[test]
    fn a_time_is_admitted_exactly_on_the_days_that_the_controller_can_read() {
        let pattern = Regex::new(TIME).unwrap();
        for year in [1900, 1996, 2000, 2026, 2028, 2032, 2100, 2400, 2999] {
            for (month, day) in (0..=13).flat_map(|month| (0..=32).map(move |day| (month, day))) {
                let time = format!("{year}-{month:02}-{day:02}T23:59:59.123456789-23:59");
                assert_eq!(pattern.is_match(&time), time.parse::<Timestamp>().is_ok(), "{time}");
            }
        }
    }
}
