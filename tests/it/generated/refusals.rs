//! "What is refused" in `docs/api.md`: the messages of the CRDs' rules, each once, with the fields that it is about.

use indexmap::{IndexMap, IndexSet};
use regex_lite::Regex;

use super::plain;
use crate::support::*;

pub const HEAD: &str = "
## What is refused

The API server checks literal values, without a webhook. A value with a placeholder passes, and the controller checks it
once it is resolved: a bad one stalls with `InvalidSpec`. A value that AWS adds to an enum later passes too.

Unless a row says otherwise, keep a list to 64 items, a map to 128 entries and a string to 1,024 characters. Numbers have
32 bits, so quote an account ID. Paths start at `spec` or `spec.forProvider`.
";

/// The starts of messages that say no more than a field's type and description do.
const EVIDENT: [&str; 4] = ["must be spelled as", "must be one ID", "must be one instance type", "must not be empty"];

/// Each keyword, the bound that [`HEAD`] states, and what it counts.
const BOUNDS: [(&str, u64, &str); 3] =
    [("maxItems", 64, "items"), ("maxProperties", 128, "entries"), ("maxLength", 1024, "characters")];

type Rows = IndexMap<String, IndexSet<String>>;

pub fn table(kind: &str, spec: &Value) -> String {
    let mut rows = Rows::new();
    collect(spec, "", &mut rows);
    let shared = Regex::new(r"^[\w.]*(?:Name|Arn|Id|\.id)(Selector|Ref)s?(\[\])?\.").unwrap();
    let mut lines = Vec::new();
    for (message, fields) in &rows {
        // Every ref and every selector has the same rules.
        let short = |field: &String| {
            if fields.len() > 1 { shared.replace(field, "…$1.").into_owned() } else { field.clone() }
        };
        let shown: IndexSet<_> = fields.iter().map(|field| format!("`{}`", short(field))).collect();
        lines.push(format!("| {} | {} |\n", Vec::from_iter(shown).join(", "), plain(message)));
    }
    lines.sort_by_key(|line| line.split('`').nth(1).map(str::to_owned));
    format!("\n### Refused in a {kind}\n\n| Field | Refusal |\n| --- | --- |\n{}", lines.concat())
}

fn collect(schema: &Value, path: &str, rows: &mut Rows) {
    let mut add = |message: String, field: &str| {
        let field = field.strip_prefix(".forProvider.").unwrap_or(field).trim_start_matches('.');
        rows.entry(message).or_default().insert(field.to_owned());
    };
    for rule in schema["x-kubernetes-validations"].items() {
        let (message, below) = (rule["message"].text(), rule["fieldPath"].text());
        if !EVIDENT.iter().any(|start| message.starts_with(start)) {
            let value = refused_word(rule["rule"].text(), below).map(|word| format!(": {word}")).unwrap_or_default();
            add(message.to_owned(), &format!("{path}{below}{value}"));
        }
    }
    for (keyword, usual, unit) in BOUNDS {
        if let Some(most) = schema[keyword].as_u64().filter(|most| *most != usual) {
            add(format!("must have at most {most} {unit}"), path);
        }
    }
    for (name, field) in schema["properties"].entries() {
        collect(field, &format!("{path}.{name}"), rows);
    }
    if let Some(element) = schema.get("items").or(schema.get("additionalProperties")) {
        collect(element, &format!("{path}[]"), rows);
    }
}

/// The one value that a rule is about, such as `CAPACITY_BLOCK`. Its message takes that as read.
fn refused_word<'a>(rule: &'a str, field: &str) -> Option<&'a str> {
    let (_, rest) = rule.split_once(&format!("&& self{field}.matches(r'^"))?;
    rest.split_once("$')").map(|(word, _)| word).filter(|word| word.chars().all(|it| it.is_alphanumeric() || it == '_'))
}
