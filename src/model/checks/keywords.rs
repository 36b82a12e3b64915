//! Writes the rules about one value into a JSON Schema, as its own keywords. Rules that relate fields are left out.

use serde_json::{Value, json};

use super::rule::{EACH, KEY, Rule, Test, segments};

pub fn add(rule: &Rule, spec: &mut Value) {
    let [("", test)] = rule.facts.as_slice() else { return };
    let schema = segments(&rule.scope).fold(spec, |schema, segment| match segment {
        KEY => {
            if schema.get("propertyNames").is_none() {
                schema["propertyNames"] = json!({"type": "string"});
            }
            &mut schema["propertyNames"]
        }
        EACH if schema["type"] == "array" => &mut schema["items"],
        EACH => &mut schema["additionalProperties"],
        field => &mut schema["properties"][field],
    });
    let or_placeholder = if rule.late { r"|\$\(" } else { "" };
    match (test, schema["type"].as_str()) {
        // JavaScript has no flags within a pattern.
        (Test::Unlike(pattern), _) if !pattern.as_str().contains("(?") => {
            add_pattern(schema, &format!("{pattern}{or_placeholder}"), &rule.message);
        }
        (Test::NoNumber(least, most, spelling), _) => {
            (schema["minimum"], schema["maximum"]) = (json!(least), json!(most));
            add_pattern(schema, &format!("{spelling}{or_placeholder}"), &rule.message);
        }
        (Test::Longer(most), Some("array")) => schema["maxItems"] = json!(most),
        (Test::Longer(most), Some("object")) => schema["maxProperties"] = json!(most),
        (Test::Empty, Some("array")) => schema["minItems"] = json!(1),
        (Test::Empty, Some("string")) => schema["minLength"] = json!(1),
        _ => {}
    }
}

/// Editors show `patternErrorMessage` in place of the pattern, and other validators pass it over.
pub fn add_pattern(mut schema: &mut Value, pattern: &str, message: &str) {
    // A schema holds one pattern, so each further one lies a level deeper.
    while schema.get("pattern").is_some_and(|other| other != pattern) {
        if schema.get("allOf").is_none() {
            schema["allOf"] = json!([{}]);
        }
        schema = &mut schema["allOf"][0];
    }
    (schema["pattern"], schema["patternErrorMessage"]) = (json!(pattern), json!(message));
}
