//! The tables of `docs/api.md`. That of the effects stands above the mark, and is `src/model/field_docs.rs`'s.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use super::{assert_current, head, plain, refusals, schemas};
use crate::support::*;

const MARK: &str = "<!-- The rest is generated from the CRDs: PADDOCK_BLESS=1 cargo test -->\n";

#[test]
fn the_api_reference_describes_every_field() {
    let mut page = Page { text: head("docs/api.md", MARK), shapes: HashMap::new() };
    let mut refused = refusals::HEAD.to_owned();
    for (kind, schema) in ["NodeGroup", "ProviderConfig", "RolloutPlan", "Freeze"].into_iter().zip(schemas()) {
        write!(page.text, "\n## {kind}\n\n{}\n", schema["description"].text()).unwrap();
        page.shapes.clear();
        for part in ["spec", "status"].into_iter().filter(|part| schema["properties"].get(part).is_some()) {
            page.block(kind, part, &schema["properties"][part]);
        }
        refused += &refusals::table(kind, &schema["properties"]["spec"]);
    }
    assert_current("docs/api.md", &(page.text + &refused));
}

struct Page {
    text: String,
    /// The heading under which each set of fields stands. Refs and selectors recur.
    shapes: HashMap<String, String>,
}

impl Page {
    fn block(&mut self, kind: &str, path: &str, block: &Value) {
        let table = "| Field | Type | Description |\n| --- | --- | --- |";
        write!(self.text, "\n### {}\n\n{table}\n", heading(kind, path)).unwrap();
        let mut later = Vec::new();
        for (name, field) in block["properties"].entries() {
            let path = format!("{path}.{name}");
            let description = field["description"].text().replace('\n', " ");
            assert!(!description.is_empty(), "{path} has no description");
            let inner = element(field);
            let mut shown = type_name(inner).to_owned();
            if inner.get("properties").is_some() {
                let heading = self.shapes.entry(shape(inner)).or_insert_with(|| {
                    later.push((path.clone(), inner));
                    heading(kind, &path)
                });
                shown = format!("[{shown}](#{})", heading.to_lowercase().replace('.', "").replace(' ', "-"));
            }
            let list = if field["type"] == "array" { "list of " } else { "" };
            let map = if field.get("additionalProperties").is_some() { "map of " } else { "" };
            let required = if block["required"].texts().contains(&name.as_str()) { ", required" } else { "" };
            let words = inner["enum"].texts().iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
            let shown = if words.is_empty() { shown } else { words };
            writeln!(self.text, "| `{name}` | {list}{map}{shown}{required} | {} |", plain(&description)).unwrap();
        }
        later.into_iter().for_each(|(path, block)| self.block(kind, &path, block));
    }
}

fn heading(kind: &str, path: &str) -> String {
    if kind == "NodeGroup" { path.to_owned() } else { format!("{kind} {path}") }
}

fn element(field: &Value) -> &Value {
    field.get("items").or(field.get("additionalProperties")).unwrap_or(field)
}

fn shape(block: &Value) -> String {
    let fields: BTreeSet<_> =
        block["properties"].entries().map(|(name, it)| (name, it["description"].text())).collect();
    format!("{fields:?}")
}

fn type_name(schema: &Value) -> &str {
    schema["type"].as_str().unwrap_or("integer or string")
}
