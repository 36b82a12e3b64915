//! A parameter's value, its limits, and the transforms that work on it.

use std::fmt;

use crate::api::parameter::Transform;
use crate::engine::resolve::obstacle::{clipped, listed};

/// As much as the largest field, user data, can hold.
pub const MAX_BYTES: usize = 16 * 1024;
pub const MAX_ELEMENTS: usize = 256;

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

impl Value {
    /// Splits as CloudFormation's CommaDelimitedList does: spaces around an element go, and empty text has no elements.
    pub fn split(&self, separator: &str) -> Self {
        let texts = self.elements().iter().filter(|text| !text.trim().is_empty());
        Self::List(texts.flat_map(|text| text.split(separator)).map(|element| element.trim().to_owned()).collect())
    }

    fn elements(&self) -> &[String] {
        match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::List(list) => list,
        }
    }

    pub fn within_limits(self) -> Result<Self, String> {
        if self.elements().len() > MAX_ELEMENTS {
            return Err(format!("the list grows past the limit of {MAX_ELEMENTS} elements; make it shorter"));
        }
        if self.elements().iter().map(String::len).sum::<usize>() > MAX_BYTES {
            return Err(too_large());
        }
        Ok(self)
    }

    /// A `secret` value is kept out of the error.
    pub fn transformed(self, transform: &Transform, secret: bool) -> Result<Self, String> {
        let result = match (self, transform) {
            (value, Transform { split: Some(separator), .. }) => value.split(separator),
            (value, Transform { map: Some(map), .. }) => {
                let entry = |key: &String| {
                    map.get(key).cloned().ok_or_else(|| {
                        let key = if secret { "the value".into() } else { format!("{:?}", clipped(key, 64)) };
                        format!("map has no entry for {key}; it has {}", listed(map.keys()))
                    })
                };
                match value {
                    Self::Text(text) => Self::Text(entry(&text)?),
                    Self::List(list) => Self::List(list.iter().map(entry).collect::<Result<_, _>>()?),
                }
            }
            (Self::List(list), Transform { join: Some(separator), .. }) => Self::Text(list.join(separator)),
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
