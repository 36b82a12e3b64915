//! EC2's XML, in which a list is a row of `item` elements.

use roxmltree::Node;
use serde_json::Value;

/// No member of a launch template lies as deep.
const DEEPEST: usize = 12;

pub trait Element: Sized {
    fn child(self, name: &str) -> Option<Self>;
    /// The items of the list `name`; none if it is missing.
    fn items(self, name: &str) -> impl Iterator<Item = Self>;
    /// The text of the child `name`, unless it is missing or empty.
    fn string(self, name: &str) -> Option<String>;

    fn number(self, name: &str) -> Option<i64> {
        self.string(name)?.trim().parse().ok()
    }
}

impl Element for Node<'_, '_> {
    fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.tag_name().name() == name)
    }

    fn items(self, name: &str) -> impl Iterator<Item = Self> {
        self.child(name).into_iter().flat_map(|list| list.children().filter(Node::is_element))
    }

    fn string(self, name: &str) -> Option<String> {
        self.child(name)?.text().filter(|text| !text.is_empty()).map(str::to_owned)
    }
}

/// An element with the member names of a request, and text for every value.
pub fn as_request(element: Node, depth: usize) -> Value {
    let children: Vec<Node> = element.children().filter(|child| child.is_element() && depth < DEEPEST).collect();
    let member = |child: &Node| (member_name(child.tag_name().name()), as_request(*child, depth + 1));
    if element.tag_name().name().ends_with("Set") || children.iter().any(|child| child.has_tag_name("item")) {
        children.iter().map(|item| member(item).1).collect()
    } else if children.is_empty() {
        element
            .text()
            .filter(|text| !text.trim().is_empty() || element.has_tag_name("value"))
            .unwrap_or_default()
            .into()
    } else {
        Value::Object(
            children.iter().map(member).filter(|(_, value)| value.as_array().is_none_or(|it| !it.is_empty())).collect(),
        )
    }
}

/// A reply calls the list of tags `tagSet`, where a request has `Tags`.
pub fn member_name(element: &str) -> String {
    let mut name = match element.strip_suffix("Set") {
        Some("license") => "licenseSpecifications".into(),
        Some(stem) if stem.ends_with('x') => format!("{stem}es"),
        Some(stem) if !stem.ends_with('s') => format!("{stem}s"),
        stem => stem.unwrap_or(element).to_owned(),
    };
    name.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    name
}
