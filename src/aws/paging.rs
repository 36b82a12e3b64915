//! Reads a list to its end. Half a list is an error, never a short one.

use std::collections::HashSet;

use crate::ports::cloud::{Error, ErrorKind, Result};

/// Far beyond any quota, at a hundred items a page.
const MOST_PAGES: usize = 1000;

/// `page` takes a token, and gives its items and the next token.
pub async fn all<T, F: Future<Output = Result<(Vec<T>, Option<String>)>>>(
    operation: &'static str,
    page: impl Fn(Option<String>) -> F,
) -> Result<Vec<T>> {
    let (mut items, mut seen, mut token) = (Vec::new(), HashSet::new(), None);
    loop {
        let (more, next) = page(token).await?;
        items.extend(more);
        let Some(next) = next.filter(|next| !next.is_empty()) else { return Ok(items) };
        if !seen.insert(next.clone()) || seen.len() >= MOST_PAGES {
            return Err(Error { kind: ErrorKind::Retry, operation, message: "AWS's pages do not end".into() });
        }
        token = Some(next);
    }
}
