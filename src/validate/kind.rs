//! The kinds that are checked, each with its schema and its rules.

use std::sync::LazyLock;

use kube::core::cel::{CompiledSchema, Validator, compile_schema};
use serde_json::Value;

use super::suggest::clip;
use super::{Fault, schema};
use crate::input::segments;
use crate::model::{checks, crd};

static NODE_GROUP: LazyLock<Value> = LazyLock::new(|| schema::of_object(&crd::node_group()));
static PROVIDER_CONFIG: LazyLock<Value> = LazyLock::new(|| schema::of_object(&crd::provider_config()));
static ROLLOUT_PLAN: LazyLock<Value> = LazyLock::new(|| schema::of_object(&crd::rollout_plan()));
static FREEZE: LazyLock<Value> = LazyLock::new(|| schema::of_object(&crd::freeze()));
static ROLLOUT_PLAN_RULES: LazyLock<CompiledSchema> = LazyLock::new(|| compile_schema(&ROLLOUT_PLAN));
static FREEZE_RULES: LazyLock<CompiledSchema> = LazyLock::new(|| compile_schema(&FREEZE));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    NodeGroup,
    ProviderConfig,
    RolloutPlan,
    Freeze,
}

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "NodeGroup" => Self::NodeGroup,
            "ProviderConfig" => Self::ProviderConfig,
            "RolloutPlan" => Self::RolloutPlan,
            "Freeze" => Self::Freeze,
            _ => return None,
        })
    }

    pub fn schema(self) -> &'static Value {
        match self {
            Self::NodeGroup => &NODE_GROUP,
            Self::ProviderConfig => &PROVIDER_CONFIG,
            Self::RolloutPlan => &ROLLOUT_PLAN,
            Self::Freeze => &FREEZE,
        }
    }

    /// As in the API server, CEL runs only on an object that fits its schema: the bounds are what keeps it cheap.
    pub fn broken_rules(self, object: &Value, fits_schema: bool) -> Vec<Fault> {
        let stated = |kind| checks::check_spec(kind, &object["spec"]).into_iter().map(Fault::in_spec).collect();
        match self {
            Self::NodeGroup => stated(checks::Kind::NodeGroup),
            Self::ProviderConfig => stated(checks::Kind::ProviderConfig),
            Self::RolloutPlan if fits_schema => run_cel(&ROLLOUT_PLAN_RULES, object),
            Self::Freeze if fits_schema => run_cel(&FREEZE_RULES, object),
            Self::RolloutPlan | Self::Freeze => Vec::new(),
        }
    }
}

fn run_cel(rules: &CompiledSchema, object: &Value) -> Vec<Fault> {
    let errors = Validator::new().validate_compiled(rules, object, None).err().map(|errors| errors.into_vec());
    let faults = errors.into_iter().flatten().map(|error| {
        // The library writes a map's key as it does a field.
        let path = match error.field_path.split_once(".matchLabels.") {
            Some((selector, key)) => format!("{selector}.matchLabels[{key}]"),
            None => error.field_path,
        };
        let value = segments(&path).fold(object, |value, step| match step.parse::<usize>() {
            Ok(index) if value.is_array() => &value[index],
            _ => &value[step],
        });
        let message = match value {
            Value::String(text) => format!("{:?} {}", clip(text), error.message),
            Value::Number(number) => format!("{number} {}", error.message),
            _ => error.message,
        };
        Fault::new(path, message)
    });
    faults.collect()
}
