//! JSON that is read where it lies. A decoded tree can take thirty times the memory of its text, and typed decoding
//! fails on values that the API server accepts, such as a time late in the year 9999.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// One valid value. What is missing is null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Json<'a>(&'a str);

impl Default for Json<'_> {
    fn default() -> Self {
        Self("null")
    }
}

impl<'a> From<&'a RawValue> for Json<'a> {
    fn from(raw: &'a RawValue) -> Self {
        Self(raw.get())
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(Self::from)
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl<'a> Json<'a> {
    /// `text` has been parsed before.
    pub(super) fn checked(text: &'a str) -> Self {
        Self(text)
    }

    pub fn as_str(self) -> &'a str {
        self.0
    }

    pub fn size(self) -> usize {
        self.0.len()
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_map(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn decode<T: Deserialize<'a>>(self) -> serde_json::Result<T> {
        serde_json::from_str(self.0)
    }

    pub fn text(self) -> Option<String> {
        self.0.starts_with('"').then(|| self.decode().ok())?
    }

    pub fn is_text(self, text: &str) -> bool {
        self.0.starts_with('"') && self.decode().is_ok_and(|Text(found)| found == text)
    }

    /// Shows each member of a map with its key, or each item of a list with an empty one.
    pub fn each(self, mut visit: impl FnMut(&str, Self)) {
        if self.is_list() || self.is_map() {
            // The text is valid, so this cannot fail.
            _ = serde_json::Deserializer::from_str(self.0).deserialize_any(Children(&mut visit));
        }
    }

    /// Several members of a map, found in one reading of it.
    pub fn members<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let mut found = [Self::default(); N];
        self.each(|key, value| {
            if let Some(index) = keys.iter().position(|wanted| *wanted == key) {
                found[index] = value;
            }
        });
        found
    }

    /// A member of a map, or an item of a list by its index.
    pub fn get(self, step: &str) -> Self {
        if !self.is_list() {
            return self.members([step])[0];
        }
        let (wanted, mut indexes) = (step.parse::<usize>().ok(), 0..);
        self.find(|_| indexes.next() == wanted)
    }

    pub fn at<S: AsRef<str>>(self, steps: impl IntoIterator<Item = S>) -> Self {
        steps.into_iter().fold(self, |value, step| value.get(step.as_ref()))
    }

    /// The first item that passes the test.
    pub fn find(self, mut test: impl FnMut(Self) -> bool) -> Self {
        let mut found = None;
        self.each(|_, item| found = found.or_else(|| test(item).then_some(item)));
        found.unwrap_or_default()
    }

    /// A map's text, with only the members whose keys pass the test.
    pub fn only(self, keep: impl Fn(&str) -> bool) -> String {
        let mut kept = Vec::new();
        self.each(|key, value| kept.extend(keep(key).then(|| format!("{}:{value}", serde_json::Value::from(key)))));
        format!("{{{}}}", kept.join(","))
    }
}

/// A string that is copied only if it holds an escape.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

struct Children<'f, 'a>(&'f mut dyn FnMut(&str, Json<'a>));

impl<'a> de::Visitor<'a> for Children<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map or a list")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((Text(key), value)) = map.next_entry()? {
            self.0(&key, value);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(item) = list.next_element()? {
            self.0("", item);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_found_beside_one_that_is_nested_too_deeply_to_decode() {
        let text = format!(r#"{{"deep": {}{}, "a\u003c": [1, {{"b": "c\n"}}]}}"#, "[".repeat(9000), "]".repeat(9000));
        let json: Json = serde_json::from_str(&text).unwrap();
        assert!(json.decode::<serde_json::Value>().is_err());
        assert_eq!(json.at(["a<", "1", "b"]).text().unwrap(), "c\n");
        assert!([["a<", "2"], ["a<", "b"], ["none", "0"]].iter().all(|path| json.at(path).is_null()));
        assert_eq!(json.only(|key| key != "deep"), r#"{"a<":[1, {"b": "c\n"}]}"#);
    }
}
