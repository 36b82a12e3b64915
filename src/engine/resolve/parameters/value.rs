//! A parameter's value, its limits, and the transforms that work on it.

use std::fmt;

use crate::api::parameter::Transform;
use crate::engine::resolve::obstacle::{clipped, listed};
pub use crate::ports::objects::{MAX_VALUE_BYTES as MAX_BYTES, MAX_VALUE_ELEMENTS as MAX_ELEMENTS};

/// What a text costs beside its bytes.
pub const BYTES_PER_TEXT: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Text(String),
    List(Vec<String>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.elements().join(","))
    }
}

pub fn too_large() -> String {
    format!("the value grows past the limit of {MAX_BYTES} bytes; make it shorter")
}

pub fn too_long() -> String {
    format!("the list grows past the limit of {MAX_ELEMENTS} elements; make it shorter")
}

/// Copies no element before all are known to fit.
fn list<'a>(elements: impl Iterator<Item = &'a str>) -> Result<Value, String> {
    let elements: Vec<_> = elements.take(MAX_ELEMENTS + 1).collect();
    fits(elements.len(), elements.iter().map(|element| element.len()).sum())?;
    Ok(Value::List(elements.into_iter().map(str::to_owned).collect()))
}

fn fits(elements: usize, bytes: usize) -> Result<(), String> {
    match (elements, bytes) {
        (..=MAX_ELEMENTS, ..=MAX_BYTES) => Ok(()),
        (..=MAX_ELEMENTS, _) => Err(too_large()),
        _ => Err(too_long()),
    }
}

pub fn cost(elements: &[String]) -> usize {
    elements.iter().map(|element| BYTES_PER_TEXT + element.len()).sum()
}

impl Value {
    /// Splits as CloudFormation's CommaDelimitedList does: spaces around an element go, and empty text has no elements.
    pub fn split(&self, separator: &str) -> Result<Self, String> {
        let texts = self.elements().iter().filter(|text| !text.trim().is_empty());
        list(texts.flat_map(|text| text.split(separator)).map(str::trim))
    }

    pub fn elements(&self) -> &[String] {
        match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::List(list) => list,
        }
    }

    fn bytes(&self) -> usize {
        self.elements().iter().map(String::len).sum()
    }

    pub fn within_limits(self) -> Result<Self, String> {
        fits(self.elements().len(), self.bytes()).map(|()| self)
    }

    /// A `secret` value is kept out of the error.
    pub fn transformed(self, transform: &Transform, secret: bool) -> Result<Self, String> {
        let bytes = self.bytes();
        let result = match (self, transform) {
            (value, Transform { split: Some(separator), .. }) => value.split(separator)?,
            (value, Transform { map: Some(map), .. }) => {
                let entry = |key: &String| {
                    map.get(key).map(String::as_str).ok_or_else(|| {
                        let key = if secret { "the value".into() } else { format!("{:?}", clipped(key, 64)) };
                        format!("map has no entry for {key}; it has {}", listed(map.keys().map(|key| clipped(key, 64))))
                    })
                };
                match value {
                    Self::Text(text) => Self::Text(entry(&text)?.to_owned()),
                    Self::List(keys) => list(keys.iter().map(entry).collect::<Result<Vec<_>, _>>()?.into_iter())?,
                }
            }
            (Self::List(list), Transform { join: Some(separator), .. }) => {
                fits(1, bytes + separator.len() * list.len().saturating_sub(1))?;
                Self::Text(list.join(separator))
            }
            (Self::List(list), Transform { select: Some(index), .. }) => {
                let element = usize::try_from(*index).ok().and_then(|index| list.get(index));
                let missing = || format!("select {index} lies outside a list of {}; it counts from 0", list.len());
                Self::Text(element.ok_or_else(missing)?.clone())
            }
            _ => return Err("join and select need a list, but the value is text; split it first".into()),
        };
        result.within_limits()
    }
}

/// What is wrong with a transform whatever its input.
pub fn check(transform: &Transform) -> Result<(), String> {
    let Transform { split, join, select, map } = transform;
    if [split.is_some(), join.is_some(), select.is_some(), map.is_some()].into_iter().filter(|set| *set).count() != 1 {
        return Err("write exactly one of split, join, select and map".into());
    }
    if split.as_deref() == Some("") {
        return Err("split needs a separator, such as \",\"".into());
    }
    if select.is_some_and(i32::is_negative) {
        return Err("select counts from 0".into());
    }
    Ok(())
}
