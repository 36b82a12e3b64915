//! The shape of a NodeGroup, from its own types, so that a field added there converts with no change here.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::{Value as Json, json};

use crate::api::{NodeGroupSpec, NodeGroupStatus};
use crate::model::Field;

/// Another tool's names for fields, and Paddock's. Names that differ only in case need no entry.
pub type Renames = &'static [(&'static str, &'static str)];

static ROOT: LazyLock<Json> = LazyLock::new(|| {
    let mut generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    let (text, texts) = (json!({}), json!({"additionalProperties": {}}));
    json!({"properties": {
        "apiVersion": text,
        "kind": text,
        "metadata": {"properties": {"name": text, "namespace": text, "labels": texts, "annotations": texts}},
        "spec": generator.subschema_for::<NodeGroupSpec>(),
        "status": generator.subschema_for::<NodeGroupStatus>(),
    }})
});

#[derive(Clone, Copy)]
pub struct Schema(&'static Json);

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Number,
    Boolean,
    List(Schema),
    /// Keys of the user's choosing.
    Map(Schema),
    /// Fields with fixed names.
    Block,
}

impl Schema {
    pub fn root() -> Self {
        Self(&ROOT)
    }

    /// Follows names joined by dots.
    pub fn at(self, path: &str) -> Option<Self> {
        path.split('.').try_fold(self, |schema, name| Some(Self(schema.0["properties"].get(name)?)))
    }

    pub fn shape(self) -> Shape {
        let kind = &self.0["type"];
        let is = |name: &str| kind == name || kind[0] == name;
        match (self.0.get("items"), self.0.get("additionalProperties")) {
            (Some(items), _) => Shape::List(Self(items)),
            _ if self.0.get("properties").is_some() => Shape::Block,
            (_, Some(values)) => Shape::Map(Self(values)),
            _ if is("boolean") => Shape::Boolean,
            _ if is("integer") || self.0.get("x-kubernetes-int-or-string").is_some() => Shape::Number,
            _ => Shape::Text,
        }
    }

    fn fields(self) -> impl Iterator<Item = (&'static str, Self)> {
        let fields = self.0["properties"].as_object().into_iter().flatten();
        fields.map(|(name, schema)| (name.as_str(), Self(schema)))
    }

    /// The field of this block that a source calls `key`.
    pub fn field(self, key: &str, renames: Renames) -> Option<(&'static str, Self)> {
        let renamed = renames.iter().filter(|(theirs, _)| theirs.eq_ignore_ascii_case(key)).map(|(_, ours)| *ours);
        let find = |wanted: &str| self.fields().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        find(key).or_else(|| renamed.into_iter().find_map(find))
    }

    /// Puts fields in the order in which they are declared, and the keys of a map in alphabetical order.
    pub fn tidy(self, value: &mut Json) {
        match (self.shape(), value) {
            (Shape::List(item), Json::Array(items)) => items.iter_mut().for_each(|value| item.tidy(value)),
            (Shape::Map(_), Json::Object(map)) => map.sort_keys(),
            (Shape::Block, Json::Object(map)) => {
                for (name, schema) in self.fields() {
                    if let Some(mut value) = map.shift_remove(name) {
                        schema.tidy(&mut value);
                        map.insert(name.to_owned(), value);
                    }
                }
            }
            _ => {}
        }
    }
}

/// The literal field that a ref or a selector stands in for: `subnetIdRefs` gives `subnetIds`.
pub fn literal_of(name: &str) -> Option<String> {
    let stem = ["Ref", "Refs", "Selector"].iter().find_map(|suffix| name.strip_suffix(suffix))?;
    Some(if stem.ends_with("Id") || stem == "instanceType" { format!("{stem}s") } else { stem.to_owned() })
}

/// The entry of the field table for a path below `forProvider`, be it a literal's, a ref's or a selector's.
pub fn field_of(path: &str) -> Option<Field> {
    Field::holding(path).or_else(|| Field::holding(&literal_of(path.split(['.', '[']).next()?)?))
}

/// The same, for what a source calls a field of `forProvider`.
pub fn field_named(key: &str, renames: Renames) -> Option<Field> {
    field_of(Schema::root().at("spec.forProvider")?.field(key, renames)?.0)
}
