//! Writes rules into a CRD's schema, as CEL.
//!
//! No expression may fail at run time: the API server forgives a stored object a rule that is false, but not one
//! that fails. It also prices each rule at the largest input that the schema allows, so all that is read gets a bound.

use serde_json::{Value, json};

use super::rule::{DURATION, EACH, KEY, PLACEHOLDER, Rule, Test, digits, join, segments};

const MOST_CHARACTERS: u64 = 1024;
const MOST_ITEMS: u64 = 64;
const MOST_ENTRIES: u64 = 128;

pub fn add(rule: &Rule, spec: &mut Value) {
    if let [("", Test::NoNumber(least, most, spelling))] = rule.facts.as_slice()
        && rule.scope.contains(EACH)
    {
        // Before Kubernetes 1.34 an int-or-string is priced at 3 MB whatever its bound, which no list of them can afford.
        let schema = locate(spec, &rule.scope);
        schema["minimum"] = json!(least);
        schema["maximum"] = json!(most);
        schema["pattern"] = json!(format!(r"{spelling}|\$\("));
        return;
    }
    let on_keys = rule.scope.ends_with(KEY);
    let subject = if on_keys { "key" } else { "self" };
    let mut terms = Vec::new();
    for (operand, test) in &rule.facts {
        for term in fact(rule, spec, subject, operand, test) {
            if !terms.contains(&term) {
                terms.push(term);
            }
        }
    }
    let broken = terms.join(" && ");
    let mut validation = json!({"rule": format!("!({broken})"), "message": rule.message});
    if on_keys {
        let message = Value::from(format!("\"%s\" {}", rule.message));
        validation["rule"] = json!(format!("!self.exists(key, {broken})"));
        validation["messageExpression"] = json!(format!("{message}.format([self.filter(key, {broken})[0]])"));
    }
    if !rule.blame.is_empty() {
        validation["fieldPath"] = json!(format!(".{}", rule.blame));
    }
    match &mut locate(spec, &rule.scope)["x-kubernetes-validations"] {
        Value::Array(validations) => validations.push(validation),
        none => *none = json!([validation]),
    }
}

/// Terms that are all true when `test` holds of `operand`.
fn fact(rule: &Rule, spec: &mut Value, subject: &str, operand: &str, test: &Test) -> Vec<String> {
    let path = join(&rule.scope, operand);
    let it = join(subject, operand);
    let schema = locate(spec, &path);
    let is_text = schema["type"] == "string" || path.ends_with(KEY);
    let is_number = schema["x-kubernetes-int-or-string"] == true;
    let waits = rule.late && (is_text || is_number);
    if waits || !matches!(test, Test::Set | Test::Unset | Test::Longer(_) | Test::Empty | Test::NotOneOf(_)) {
        bound(spec, &path, None);
    }

    let mut terms = presence(subject, operand);
    let known = match (waits, is_number) {
        (false, _) => None,
        (true, false) => Some(format!("!{it}.contains('{PLACEHOLDER}')")),
        (true, true) => Some(format!("(type({it}) == int || !{it}.contains('{PLACEHOLDER}'))")),
    };
    let text = if is_number { format!("type({it}) == string && ") } else { String::new() };
    let number = |it: &str, spelling: &str| format!("(type({it}) == int || {it}.matches(r'{spelling}'))");
    let term = match test {
        Test::Unset => return vec![format!("!({})", terms.join(" && "))],
        Test::Set => return terms.into_iter().chain(known).collect(),
        Test::Is(wanted) => format!("{it} == {wanted}"),
        Test::Like(pattern) => format!("{text}{it}.matches(r'{pattern}')"),
        Test::Unlike(pattern) => format!("{text}!{it}.matches(r'{pattern}')"),
        Test::Longer(most) => format!("size({it}) > {most}"),
        Test::Empty => format!("size({it}) == 0"),
        Test::Holds(wanted) => format!("'{wanted}' in {it}"),
        Test::Lacks(wanted) => format!("!('{wanted}' in {it})"),
        Test::Below(least) if is_number => format!("type({it}) == int && {it} < {least}"),
        Test::Below(least) => format!("{it} < {least}"),
        Test::NoNumber(least, most, spelling) => {
            format!("!({} && int({it}) >= {least} && int({it}) <= {most})", number(&it, spelling.as_str()))
        }
        Test::Exceeds(other) => {
            terms.extend(presence(subject, other));
            let other = join(subject, other);
            terms.extend([number(&it, digits(0)), number(&other, digits(0)), format!("int({it}) > int({other})")]);
            return terms;
        }
        Test::Outlasts(hours) => {
            // CEL's durations have no days.
            let days = format!("({it}.contains('d') ? int({it}.substring(0, {it}.indexOf('d'))) : 0)");
            let rest = format!("duration('0s' + {it}.substring({it}.indexOf('d') + 1)).getSeconds()");
            format!("{it}.matches(r'{DURATION}') && {days} * 86400 + {rest} > {}", hours * 3600)
        }
        Test::NotOneOf(fields) => {
            let present: Vec<_> = fields.iter().map(|field| format!("has({it}.{field})")).collect();
            format!("![{}].exists_one(set, set)", present.join(", "))
        }
        Test::Repeats(field) => {
            bound(spec, &format!("{path}.{EACH}.{field}"), None);
            format!("{it}.exists(a, !{it}.exists_one(b, a.{field} == b.{field}))")
        }
        Test::RepeatsAmong(field, other, values) => {
            bound(spec, &format!("{path}.{EACH}.{field}"), None);
            let among = format!("{other} in ['{}']", values.join("', '"));
            format!("{it}.exists(a, a.{among} && !{it}.exists_one(b, b.{among} && a.{field} == b.{field}))")
        }
    };
    terms.into_iter().chain(known).chain([term]).collect()
}

fn presence(subject: &str, operand: &str) -> Vec<String> {
    let deeper = |path: &mut String, field| {
        *path = join(path, field);
        Some(format!("has({path})"))
    };
    segments(operand).scan(subject.to_owned(), deeper).collect()
}

/// The schema at `path`; for keys, that of their map. Each list and map on the way gets a bound.
fn locate<'a>(spec: &'a mut Value, path: &str) -> &'a mut Value {
    segments(path).fold(spec, |schema, segment| {
        limit(schema, None);
        match segment {
            KEY => schema,
            EACH if schema["type"] == "array" => &mut schema["items"],
            EACH => &mut schema["additionalProperties"],
            field => &mut schema["properties"][field],
        }
    })
}

/// Bounds the size of what is at `path`, unless it has a bound.
pub fn bound(spec: &mut Value, path: &str, most: Option<u64>) {
    limit(locate(spec, path), most);
}

fn limit(schema: &mut Value, most: Option<u64>) {
    let (keyword, usual) = match schema["type"].as_str() {
        Some("array") => ("maxItems", MOST_ITEMS),
        Some("object") if schema.get("additionalProperties").is_some() => ("maxProperties", MOST_ENTRIES),
        Some("string") | None if schema.get("enum").is_none() => ("maxLength", MOST_CHARACTERS),
        _ => return,
    };
    if schema.get(keyword).is_none() {
        schema[keyword] = json!(most.unwrap_or(usual));
    }
}
