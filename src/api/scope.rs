//! How a RolloutPlan's stage or a Freeze picks its NodeGroups.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::reference::{Operator, Requirement};

pub type Labels = BTreeMap<String, String>;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LabelSelector {
    /// Labels that the NodeGroup must have.
    pub match_labels: Option<BTreeMap<String, String>>,
    /// Requirements that its labels must meet.
    pub match_expressions: Option<Vec<Requirement>>,
}

impl LabelSelector {
    pub fn matches(&self, labels: &Labels) -> bool {
        let meets = |requirement: &Requirement| {
            let value = labels.get(&requirement.key);
            let is_listed = requirement.values.iter().flatten().any(|listed| Some(listed) == value);
            match requirement.operator {
                Operator::In => is_listed,
                Operator::NotIn => !is_listed,
                Operator::Exists => value.is_some(),
                Operator::DoesNotExist => value.is_none(),
            }
        };
        self.match_labels.iter().flatten().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().flatten().all(meets)
    }
}

/// The namespace is asked first, since a tenant chooses its labels and not its namespace.
pub(super) fn selects(
    namespaces: &[String],
    selector: Option<&LabelSelector>,
    namespace: &str,
    labels: &Labels,
) -> bool {
    namespaces.iter().any(|listed| listed == "*" || listed == namespace)
        && selector.is_none_or(|selector| selector.matches(labels))
}
