//! Runs rules on JSON. A value of the wrong type passes: that is for the schema to refuse.

use std::collections::HashSet;
use std::fmt::Display;
use std::sync::LazyLock;

use jiff::SignedDuration;
use regex_lite::Regex;
use serde_json::Value;

use super::rule::{DURATION, EACH, KEY, PLACEHOLDER, Rule, Test, digits, regex, segments};
use super::{Problem, Values};
use crate::model::window::parse_duration;

/// A message shows no more of a value than this.
const SHOWN_CHARACTERS: usize = 80;

static NATURAL: LazyLock<Regex> = LazyLock::new(|| regex(digits(0)));
static LENGTH_OF_TIME: LazyLock<Regex> = LazyLock::new(|| regex(DURATION));

pub fn all(rules: &[Rule], spec: &Value, values: Values) -> Vec<Problem> {
    let mut problems = Vec::new();
    for rule in rules {
        visit(spec, &rule.scope, &"", &mut |path, scope| {
            let case = Case { rule, scope, values };
            if rule.facts.iter().all(|(operand, test)| case.holds(operand, test)) {
                problems.push(case.problem(&path.to_string()));
            }
        });
    }
    problems
}

/// Shows `found` every value that `pattern` leads to. This runs at every poll, so a path is spelt out only if asked for.
fn visit(value: &Value, pattern: &str, path: &dyn Display, found: &mut dyn FnMut(&dyn Display, &Value)) {
    if pattern.is_empty() {
        return found(path, value);
    }
    let (segment, rest) = pattern.split_once('.').unwrap_or((pattern, ""));
    match (segment, value) {
        (KEY, Value::Object(map)) => {
            map.keys().for_each(|key| found(&format_args!("{path}[{key}]"), &key.as_str().into()));
        }
        (EACH, Value::Object(map)) => {
            map.iter().for_each(|(key, item)| visit(item, rest, &format_args!("{path}[{key}]"), found));
        }
        (EACH, Value::Array(items)) => {
            for (index, item) in items.iter().enumerate() {
                visit(item, rest, &format_args!("{path}[{index}]"), found);
            }
        }
        _ => {
            if let Some(field) = value.get(segment) {
                visit(field, rest, &format_args!("{path}.{segment}"), found);
            }
        }
    }
}

/// One rule at one place.
struct Case<'a> {
    rule: &'a Rule,
    scope: &'a Value,
    values: Values,
}

impl Case<'_> {
    fn get(&self, operand: &str) -> Option<&Value> {
        segments(operand).try_fold(self.scope, |value, field| value.get(field))
    }

    fn known(&self, operand: &str) -> Option<&Value> {
        let waits = self.rule.late && self.values == Values::Written;
        self.get(operand).filter(|value| !(waits && value.as_str().is_some_and(|text| text.contains(PLACEHOLDER))))
    }

    fn number(&self, value: &Value, spelling: &Regex) -> Option<i64> {
        let Some(text) = value.as_str() else { return value.as_i64() };
        // A number that was read from a file often ends in a newline.
        let text = if self.values == Values::Resolved { text.trim() } else { text };
        text.parse().ok().filter(|_| spelling.is_match(text))
    }

    fn holds(&self, operand: &str, test: &Test) -> bool {
        let Some(value) = self.known(operand) else {
            return matches!(test, Test::Unset) && self.values == Values::Written && self.get(operand).is_none();
        };
        let (text, items) = (value.as_str(), value.as_array());
        match test {
            Test::Set => true,
            Test::Unset => false,
            Test::Is(wanted) => value == wanted,
            Test::Like(pattern) => text.is_some_and(|text| pattern.is_match(text)),
            Test::Unlike(pattern) => text.is_some_and(|text| !pattern.is_match(text)),
            Test::Longer(most) => size(value).is_some_and(|size| size > *most),
            Test::Empty => size(value) == Some(0),
            Test::Holds(wanted) => items.is_some_and(|items| items.iter().any(|item| item == wanted)),
            Test::Lacks(wanted) => items.is_some_and(|items| items.iter().all(|item| item != wanted)),
            Test::Below(least) => value.as_i64().is_some_and(|number| number < i64::from(*least)),
            Test::NoNumber(least, most, spelling) => {
                let range = i64::from(*least)..=i64::from(*most);
                !self.number(value, spelling).is_some_and(|number| range.contains(&number))
            }
            Test::Exceeds(other) => {
                let other = self.known(other).and_then(|other| self.number(other, &NATURAL));
                self.number(value, &NATURAL).zip(other).is_some_and(|(number, other)| number > other)
            }
            Test::Outlasts(hours) => text
                .filter(|text| LENGTH_OF_TIME.is_match(text))
                .and_then(|text| parse_duration(text).ok())
                .is_some_and(|duration| duration > SignedDuration::from_hours(*hours)),
            Test::NotOneOf(fields) => {
                value.is_object() && fields.iter().filter(|field| value.get(field).is_some()).count() != 1
            }
            Test::Repeats(field) => repeats(items.into_iter().flatten(), field),
            Test::RepeatsAmong(field, other, values) => {
                let is_among = |item: &&Value| values.iter().any(|value| item[other] == *value);
                repeats(items.into_iter().flatten().filter(is_among), field)
            }
        }
    }

    fn problem(&self, scope: &str) -> Problem {
        let path = format!("{scope}.{}", self.rule.blame).trim_matches('.').to_owned();
        let message = &self.rule.message;
        let message = match self.get(self.rule.blame) {
            // User data may hold secrets.
            _ if path.contains(".userData") => message.clone(),
            Some(Value::String(text)) if text.chars().count() > SHOWN_CHARACTERS => {
                format!("{:?}… {message}", text.chars().take(SHOWN_CHARACTERS).collect::<String>())
            }
            Some(Value::String(text)) => format!("{text:?} {message}"),
            Some(value @ (Value::Number(_) | Value::Bool(_))) => format!("{value} {message}"),
            _ => message.clone(),
        };
        Problem { path, message }
    }
}

fn size(value: &Value) -> Option<usize> {
    match value {
        Value::String(text) => Some(text.chars().count()),
        Value::Array(items) => Some(items.len()),
        Value::Object(map) => Some(map.len()),
        _ => None,
    }
}

fn repeats<'a>(items: impl Iterator<Item = &'a Value>, field: &str) -> bool {
    let mut seen = HashSet::new();
    items.filter_map(|item| item[field].as_str()).any(|value| !seen.insert(value))
}
