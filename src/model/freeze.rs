//! When a Freeze is in force, and which one holds a group.

use std::sync::Arc;

use jiff::Timestamp;
use kube::ResourceExt;

use crate::api::Freeze;
use crate::api::freeze::{FreezeSpec, FreezeState};
use crate::api::scope::Labels;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period {
    pub from: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Period {
    /// An error starts with the field.
    pub fn parse(spec: &FreezeSpec) -> Result<Self, String> {
        let time = |field: &str, text: &Option<String>| {
            let invalid = |_| format!("{field}: it is not a time such as 2026-11-26T00:00:00Z");
            text.as_deref().map(str::parse).transpose().map_err(invalid)
        };
        Ok(Self { from: time("from", &spec.from)?, until: time("until", &spec.until)? })
    }

    /// A Freeze whose times cannot be read is in force, since someone meant to hold something.
    pub fn of(spec: &FreezeSpec) -> Self {
        Self::parse(spec).unwrap_or_default()
    }

    pub fn state(self, now: Timestamp) -> FreezeState {
        match self {
            Self { until: Some(until), .. } if until <= now => FreezeState::Ended,
            Self { from: Some(from), .. } if from > now => FreezeState::Scheduled,
            _ => FreezeState::InForce,
        }
    }

    pub fn next_change(self, now: Timestamp) -> Option<Timestamp> {
        self.from.into_iter().chain(self.until).filter(|time| *time > now).min()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frozen {
    pub name: String,
    pub reason: Option<String>,
    pub until: Option<Timestamp>,
}

/// Of the Freezes that hold such a group now, the one that lasts longest.
pub fn in_force(freezes: &[Arc<Freeze>], namespace: &str, labels: &Labels, now: Timestamp) -> Option<Frozen> {
    let selecting = freezes.iter().filter(|freeze| freeze.spec.selects(namespace, labels));
    let periods = selecting.map(|freeze| (freeze, Period::of(&freeze.spec)));
    let (freeze, period) = periods
        .filter(|(_, period)| period.state(now) == FreezeState::InForce)
        .max_by_key(|(freeze, period)| (period.until.unwrap_or(Timestamp::MAX), &freeze.metadata.name))?;
    Some(Frozen { name: freeze.name_any(), reason: freeze.spec.reason.clone(), until: period.until })
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;

    use super::*;

    #[test]
    fn a_freeze_holds_what_it_selects_from_its_start_until_its_end() {
        let now = "2026-11-27T12:00:00Z".parse().unwrap();
        let labels = Labels::from([("stage".into(), "prod".into())]);
        let expression = |it: &str| format!("{{namespaces: ['*'], selector: {{matchExpressions: [{{{it}}}]}}}}");
        let table = [
            ("namespaces: ['*']".to_owned(), true),
            ("namespaces: [other, platform]".into(), true),
            ("{namespaces: [other], selector: {matchLabels: {stage: prod}}}".into(), false),
            ("{namespaces: ['*'], selector: {matchLabels: {stage: dev}}}".into(), false),
            (expression("key: stage, operator: In, values: [dev, prod]"), true),
            (expression("key: stage, operator: NotIn, values: [prod]"), false),
            (expression("key: tier, operator: NotIn, values: [prod]"), true),
            (expression("key: tier, operator: Exists"), false),
            (expression("key: tier, operator: DoesNotExist"), true),
            ("{namespaces: ['*'], from: '2026-11-27T13:00:00+01:00'}".into(), true),
            ("{namespaces: ['*'], from: '2026-11-27T12:00:01Z'}".into(), false),
            ("{namespaces: ['*'], until: '2026-11-27T12:00:00Z'}".into(), false),
            ("{namespaces: ['*'], until: Friday}".into(), true),
        ];
        for (spec, expected) in table {
            let freeze = Freeze::new("it", serde_json::from_value(spec.as_str().value()).unwrap());
            assert_eq!(in_force(&[Arc::new(freeze)], "platform", &labels, now).is_some(), expected, "{spec}");
        }
    }
}
