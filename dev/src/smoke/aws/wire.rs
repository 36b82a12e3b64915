//! Requests and replies of the query protocols, and refusals of any protocol, as JSON.

use std::fmt;

use roxmltree::{Document, Node};
use serde_json::Value;

use crate::json::Lenient;

const LONGEST_MESSAGE: usize = 600;
/// What follows these describes the caller or quotes a session token, and the report is meant to be shared.
const BEFORE_SECRETS: [&str; 2] = ["Encoded authorization failure message", "The Canonical String"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub status: u16,
    pub code: String,
    pub message: String,
}

impl Refusal {
    /// `error_type` is the header in which EKS names the type.
    pub(super) fn read(status: u16, error_type: Option<&str>, body: &str) -> Self {
        let body = parse(body).unwrap_or_default();
        let error = [&body["Errors"]["Error"], &body["Error"]].into_iter().find(|it| it.is_object()).unwrap_or(&body);
        let member = |names: [&str; 2]| names.into_iter().find_map(|name| error[name].as_str());
        // A type may be written `namespace#Type:url`.
        let code = error_type.or(member(["Code", "__type"])).and_then(|it| it.split(':').next()?.rsplit('#').next());
        let whole = member(["Message", "message"]).unwrap_or_default();
        let secret = BEFORE_SECRETS.iter().filter_map(|words| whole.find(words)).min();
        let message = whole[..secret.unwrap_or(whole.len())].chars().take(LONGEST_MESSAGE).collect();
        Self { status, code: code.unwrap_or_default().into(), message }
    }

    pub(super) fn is_throttle(&self) -> bool {
        self.status == 429 || self.code.starts_with("Throttl") || self.code == "RequestLimitExceeded"
    }

    /// It is about the caller, and says nothing of the request.
    pub fn is_denial(&self) -> bool {
        matches!(self.status, 401 | 403) || self.code.starts_with("AccessDenied") || self.code.contains("Expired")
    }

    pub fn is_not_found(&self) -> bool {
        self.code.contains("NotFound")
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.status, self.code, self.message)
    }
}

impl std::error::Error for Refusal {}

/// `{"Filter": [{"Name": "a"}]}` becomes `Filter.1.Name=a`.
pub(super) fn form(request: &Value) -> String {
    fn add(form: &mut form_urlencoded::Serializer<String>, key: &str, value: &Value) {
        match value {
            Value::Object(members) => members.iter().for_each(|(name, it)| add(form, &format!("{key}.{name}"), it)),
            Value::Array(items) => (1..).zip(items).for_each(|(place, it)| add(form, &format!("{key}.{place}"), it)),
            Value::String(text) => _ = form.append_pair(key, text),
            other => _ = form.append_pair(key, &other.to_string()),
        }
    }
    let mut form = form_urlencoded::Serializer::new(String::new());
    request.entries().for_each(|(key, value)| add(&mut form, key, value));
    form.finish()
}

/// JSON, XML or nothing at all. The leaves of XML are text.
pub(super) fn parse(body: &str) -> Option<Value> {
    match body.trim() {
        "" => Some(Value::Null),
        xml if xml.starts_with('<') => Some(element(Document::parse(xml).ok()?.root_element())),
        json => serde_json::from_str(json).ok(),
    }
}

fn element(node: Node) -> Value {
    let children = node.children().filter(Node::is_element);
    match node.first_element_child().map(|first| first.tag_name().name()) {
        None => node.text().unwrap_or_default().into(),
        Some("item" | "member") => children.map(element).collect(),
        Some(_) => children.map(|child| (child.tag_name().name(), element(child))).collect(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_form_numbers_its_lists_from_one() {
        let request = json!({"Filter": [{"Name": "tag:a", "Value": ["b c"]}], "On": true});
        assert_eq!(form(&request), "Filter.1.Name=tag%3Aa&Filter.1.Value.1=b+c&On=true");
    }

    #[test]
    fn a_refusal_is_read_in_each_protocol() {
        let cases = [
            (Some("Busy:http://example.com/"), r#"{"message": "no"}"#, "400 Busy: no"),
            (None, r#"{"__type": "com.amazonaws#Busy", "Message": "no"}"#, "400 Busy: no"),
            (None, "<R><Errors><Error><Code>Busy</Code><Message>no</Message></Error></Errors></R>", "400 Busy: no"),
            (None, "<R xmlns='a'>\n <Error><Code>Busy</Code><Message>no</Message></Error></R>", "400 Busy: no"),
            (None, r#"{"message": "no. Encoded authorization failure message: Zm9v"}"#, "400 : no. "),
            (None, "<html>Bad Gateway", "400 : "),
            (None, "[1]", "400 : "),
        ];
        for (error_type, body, read) in cases {
            assert_eq!(Refusal::read(400, error_type, body).to_string(), read, "{body}");
        }
    }
}
