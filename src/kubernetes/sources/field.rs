//! One field of an object, picked out of its text.

use std::sync::Arc;

use serde_json::value::RawValue;

use crate::api::ProviderConfigSpec;
use crate::input::segments;
use crate::kubernetes::json::Json;
use crate::ports::objects::{FieldValue, MAX_VALUE_BYTES, MAX_VALUE_ELEMENTS, Unreadable};

/// Room for the largest value with every byte escaped, and for the largest ProviderConfig.
const MOST_BYTES: usize = 16 * MAX_VALUE_BYTES;
/// They repeat the rest of the object, and count as absent.
const HIDDEN: [&[&str]; 2] =
    [&["metadata", "managedFields"], &["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"]];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field(Vec<String>);

#[derive(Clone)]
pub enum Picked {
    Absent,
    Present(Arc<RawValue>),
    TooLarge,
}

impl Field {
    pub fn spec() -> Self {
        Self(vec!["spec".into()])
    }

    /// A key of a ConfigMap.
    pub fn entry(key: &str) -> Self {
        Self(vec!["data".into(), key.into()])
    }

    pub fn at(path: &str) -> Self {
        Self(segments(path).map(|step| step.trim_matches(['\'', '"']).into()).collect())
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(|step| size_of::<String>() + step.len()).sum()
    }

    pub fn pick(&self, object: Json<'_>) -> Picked {
        let is_hidden = HIDDEN.iter().any(|hidden| self.0.get(..hidden.len()).is_some_and(|start| start == *hidden));
        let found = if is_hidden { Json::default() } else { object.at(&self.0) };
        match found {
            found if found.is_null() => Picked::Absent,
            found if found.size() > MOST_BYTES => Picked::TooLarge,
            found => found.decode::<Box<RawValue>>().map_or(Picked::Absent, |text| Picked::Present(text.into())),
        }
    }
}

impl Picked {
    pub fn size(&self) -> usize {
        match self {
            Self::Present(text) => text.get().len(),
            Self::Absent | Self::TooLarge => 0,
        }
    }

    pub fn value(&self) -> Option<FieldValue> {
        let json = match self {
            Self::Absent => return None,
            Self::TooLarge => return Some(FieldValue::TooLarge),
            Self::Present(text) => Json::from(&**text),
        };
        let scalar = |json: Json<'_>| {
            json.text().or_else(|| (!json.is_null() && !json.is_list() && !json.is_map()).then(|| json.to_string()))
        };
        if !json.is_list() {
            return Some(scalar(json).map_or(FieldValue::Structure, FieldValue::Text));
        }
        let mut list = Vec::new();
        json.each(|_, item| list.extend((list.len() <= MAX_VALUE_ELEMENTS).then(|| scalar(item))));
        Some(list.into_iter().collect::<Option<_>>().map_or(FieldValue::Structure, FieldValue::List))
    }

    pub fn provider_config(&self, name: &str) -> Result<Option<ProviderConfigSpec>, Unreadable> {
        let unreadable =
            |why: &dyn std::fmt::Display| Unreadable(format!("ProviderConfig {name} cannot be decoded: {why}"));
        match self {
            Self::Absent => Ok(None),
            Self::TooLarge => Err(unreadable(&format_args!("its spec is over {} KiB", MOST_BYTES >> 10))),
            Self::Present(text) => serde_json::from_str(text.get()).map_err(|error| unreadable(&error)),
        }
    }
}
