//! The address of one instance of a resource, such as `module.eks.module.pool["a"].aws_eks_node_group.this[0]`.

use std::fmt;

use serde_json::Value as Json;

use crate::input::Node;

#[derive(Clone, Debug)]
pub struct Address {
    /// As Terraform writes it; empty for the root module.
    pub module: String,
    pub kind: String,
    name: String,
    /// With its brackets; empty without `count` or `for_each`.
    key: String,
}

impl Address {
    pub fn new(module: &str, resource: &Node, key: Option<&Node>) -> Self {
        let text = |key: &str| resource.text_at(key).unwrap_or_default().to_owned();
        let key = match key.map(Node::to_json) {
            Some(Json::String(text)) => format!("[{}]", quoted(&text)),
            Some(Json::Number(index)) => format!("[{index}]"),
            _ => String::new(),
        };
        Self { module: module.to_owned(), kind: text("type"), name: text("name"), key }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.module.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}.{}{}", self.module, self.kind, self.name, self.key)
    }
}

/// HCL's escapes are JSON's, and two more for what would start a template.
fn quoted(text: &str) -> String {
    Json::from(text).to_string().replace("${", "$${").replace("%{", "%%{")
}

/// A module instance and each that holds it, outermost first. A key may hold `.module.` too.
pub fn enclosing(module: &str) -> Vec<&str> {
    let (mut found, mut is_quoted, mut is_escaped) = (Vec::new(), false, false);
    for (at, letter) in module.char_indices() {
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            '.' if !is_quoted && module[at..].starts_with(".module.") => found.push(&module[..at]),
            _ => {}
        }
    }
    found.extend(Some(module).filter(|module| !module.is_empty()));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_never_taken_for_a_module() {
        for (module, expected) in [
            ("", &[][..]),
            ("module.a", &["module.a"]),
            ("module.a[0].module.b", &["module.a[0]", "module.a[0].module.b"]),
            (r#"module.a["\".module.x"]"#, &[r#"module.a["\".module.x"]"#]),
        ] {
            assert_eq!(enclosing(module), expected);
        }
    }
}
