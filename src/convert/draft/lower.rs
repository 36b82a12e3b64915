//! Gives a source's value the shape that the manifest needs, field by field.

use serde_json::{Map, Value as Json};

use super::{Draft, NO_FIELD};
use crate::convert::parameters::News;
use crate::convert::schema::{Schema, Shape, field_of, literal_of};
use crate::convert::value::{Field, Value};
use crate::convert::{Format, Level};

impl Draft<'_> {
    /// `None` if there is nothing to write, or if it could not be written, which has then been said.
    pub(super) fn lower(&mut self, field: &Field, to: &str, schema: Schema) -> Option<Json> {
        if field.value.is_absent() || is_unset(to, &field.value) || self.withholds(field, to) {
            return None;
        }
        if let Some(name @ ("clusterName" | "nodeGroupName")) = to.strip_prefix("spec.forProvider.") {
            self.names.insert(name.to_owned(), field.value.settle().to_string());
        }
        let part = |key: String, value: &Value| Field { key: key.into(), value: value.clone(), span: field.span };
        let shape = schema.shape();
        let value = match (shape, &field.value) {
            (Shape::Text | Shape::Number, value) if takes_placeholders(to) => value.clone(),
            (Shape::List(_), value @ Value::List(_)) | (Shape::Map(_) | Shape::Block, value @ Value::Map(_)) => {
                value.clone()
            }
            (Shape::List(_), Value::Call(name, _)) if &**name == "Split" && takes_placeholders(to) => {
                field.value.clone()
            }
            (_, value) => value.settle(),
        };
        match (shape, &value) {
            (_, Value::Absent) => None,
            (Shape::Block, Value::Map(fields)) => self.block(field, fields, to, schema),
            // Terraform's providers write a block as a list of one.
            (Shape::Block, Value::List(items)) if items.len() < 2 => {
                self.lower(&part(format!("{}[0]", field.key), items.first()?), to, schema)
            }
            (Shape::Map(_), Value::Map(fields)) => {
                let entries = in_order(fields).map(|entry| {
                    let named = Field { key: format!("{}[{}]", field.key, entry.key).into(), ..entry.clone() };
                    Some((self.text(&named, &entry.key, to)?, self.text(&named, &entry.value, to)?.into()))
                });
                entries.collect::<Vec<_>>().into_iter().collect::<Option<Map<_, _>>>().map(Json::Object)
            }
            (Shape::List(item), Value::List(items)) => {
                let lower = |(index, value)| self.lower(&part(format!("{}[{index}]", field.key), value), to, item);
                // Half a list would be taken for the whole.
                let items: Vec<_> =
                    items.iter().enumerate().map(lower).collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
                (!items.is_empty() || to.ends_with("taints")).then(|| items.into())
            }
            (Shape::List(item), open)
                if matches!(item.shape(), Shape::Text) && is_open(open) && takes_placeholders(to) =>
            {
                let placeholder = self.parameters.list(open);
                self.tell_news(field);
                Some(vec![placeholder].into())
            }
            // What `--parameter` gave for a whole list.
            (Shape::List(item), Value::Text(text)) if matches!(item.shape(), Shape::Text) => {
                let items = text.trim_matches(['[', ']']).split(',').map(str::trim).filter(|item| !item.is_empty());
                self.lower(&Field { value: Value::list(items.map(Value::from)), ..field.clone() }, to, schema)
            }
            (Shape::Text, _) => self.text(field, &value, to).map(Json::from),
            (Shape::Number, _) => self.text(field, &value, to).map(number),
            (Shape::Boolean, Value::Text(text)) if let Ok(boolean) = text.to_ascii_lowercase().parse::<bool>() => {
                Some(boolean.into())
            }
            (_, open) if is_open(open) => {
                self.refuse(field, to, &format!("it cannot be late-bound, and {}", self.explain(open)))
            }
            (Shape::Boolean, _) => self.refuse(field, to, "it must be true or false"),
            (Shape::List(_), _) => self.refuse(field, to, "it must be a list"),
            _ => self.refuse(field, to, "it must be a map"),
        }
    }

    fn block(&mut self, parent: &Field, fields: &[Field], to: &str, schema: Schema) -> Option<Json> {
        let mut block = Map::new();
        for field in in_order(fields) {
            let key = field.key.to_string();
            let dot = if parent.key.as_text() == Some("") { "" } else { "." };
            let field = Field { key: format!("{}{dot}{key}", parent.key).into(), ..field.clone() };
            let name = if self.format == Format::Terraform { key.replace('_', "") } else { key.clone() };
            match schema.field(&name, self.renames) {
                Some((name, schema)) => {
                    let value = self.lower(&field, &format!("{to}.{name}"), schema);
                    block.extend(value.map(|value| (name.to_owned(), value)));
                }
                None if key == "namespace" && literal_of(to).is_some() => {
                    if field.value.as_text() != self.manifest["metadata"]["namespace"].as_str() {
                        self.refuse(&field, to, "Paddock looks for targets in the NodeGroup's own namespace only");
                    }
                }
                None => _ = self.refuse(&field, to, NO_FIELD),
            }
        }
        (!block.is_empty() || to.ends_with("Selector")).then(|| block.into())
    }

    fn text(&mut self, field: &Field, value: &Value, to: &str) -> Option<String> {
        if matches!(value, Value::List(_) | Value::Map(_)) {
            self.refuse(field, to, "it must be a single value");
            return None;
        }
        if takes_placeholders(to) {
            let text = self.parameters.text(value);
            self.tell_news(field);
            return Some(text);
        }
        Some(match value.settle() {
            Value::Text(text) => {
                let is_label = || text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
                if to.ends_with(".matchLabels") && !is_label() {
                    let message = format!("{}: no label can be {text:?}, so the selector matches nothing", field.key);
                    self.remark(Level::Incomplete, field.span, message);
                }
                text.to_string()
            }
            open => {
                let why = self.explain(&open);
                self.remark(
                    Level::Incomplete,
                    field.span,
                    format_args!("{} cannot be late-bound, and {why}", field.key),
                );
                open.to_string()
            }
        })
    }

    fn refuse(&mut self, field: &Field, to: &str, why: &str) -> Option<Json> {
        self.leave_out(Level::Incomplete, field, to.strip_prefix("spec.forProvider.").and_then(field_of), why);
        None
    }

    fn tell_news(&mut self, field: &Field) {
        for news in std::mem::take(&mut self.parameters.news) {
            let (level, message) = match news {
                News::Unknown(key, value) => {
                    let (why, config_map) = (self.explain(&value), &self.parameters.config_map);
                    (Level::Incomplete, format!("{why}, or set the key {key} in the ConfigMap {config_map}"))
                }
                News::FollowsSsm => {
                    (Level::Note, "Paddock follows the SSM parameter as it changes, not at a stack update".to_owned())
                }
            };
            self.remark(level, field.span, format_args!("{}: {message}", field.key));
        }
    }

    /// Names an open value and the way to settle it.
    pub fn explain(&self, open: &Value) -> String {
        let flags = open.flags();
        let stack = if self.format == Format::CloudFormation { " or --stack NAME" } else { "" };
        if flags.is_empty() {
            format!("{open} cannot be evaluated; write its value in")
        } else {
            format!("{open} is not known from the file; pass {flags}{stack}")
        }
    }
}

/// Parameters are declared as they are met, and the order of a source's keys must not show in the result.
fn in_order(fields: &[Field]) -> impl Iterator<Item = &Field> {
    let mut sorted: Vec<_> = fields.iter().collect();
    sorted.sort_by_cached_key(|field| field.key.to_string());
    sorted.into_iter()
}

/// Tools that print their defaults write an unset field as empty text.
fn is_unset(to: &str, value: &Value) -> bool {
    const OPTIONAL: [&str; 10] = [
        "amiType",
        "capacityType",
        "launchTemplate.id",
        "launchTemplate.name",
        "launchTemplate.version",
        "nodeRoleArn",
        "region",
        "releaseVersion",
        "remoteAccess.ec2SshKey",
        "version",
    ];
    value.as_text() == Some("") && to.strip_prefix("spec.forProvider.").is_some_and(|path| OPTIONAL.contains(&path))
}

fn is_open(value: &Value) -> bool {
    matches!(value, Value::Ref(_) | Value::Parameter(_) | Value::Call(..))
}

/// Refs, selectors, the region and all that is outside `forProvider` are literal.
fn takes_placeholders(to: &str) -> bool {
    to.strip_prefix("spec.forProvider.")
        .is_some_and(|path| path != "region" && path.split('.').all(|name| literal_of(name).is_none()))
}

fn number(text: String) -> Json {
    // Terraform's providers keep whole numbers as floats.
    let whole = text.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
    whole.map_or(text.as_str(), |(whole, _)| whole).parse::<i32>().map_or_else(|_| text.into(), Json::from)
}
