//! How large an object may be. The API server allows ten times as much, which would take memory from other tenants.

use serde_json::Value;

/// In bytes of JSON as the API server writes it. Metadata is counted without `managedFields`.
const MOST_BYTES: [(&str, usize); 2] = [("spec", 128 << 10), ("metadata", 384 << 10)];

/// The first part that is too large, and what to say of it.
pub fn excess(size_of: impl Fn(&str) -> usize) -> Option<(&'static str, String)> {
    MOST_BYTES.into_iter().find_map(|(part, most)| {
        let size = size_of(part);
        (size > most).then(|| (part, format!("it takes {size} bytes as JSON, over the limit of {} KiB", most >> 10)))
    })
}

/// The API server spells `<`, `>` and `&` in six bytes each.
pub fn stored_size(value: &Value) -> usize {
    let text = value.to_string();
    text.len() + 5 * text.matches(['<', '>', '&']).count()
}
