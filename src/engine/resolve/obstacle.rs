//! Why a value is not known, and the wording that such messages share.

use std::fmt::Display;

use crate::api::{Hold, Reason};
use crate::ports::cloud;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub reason: Reason,
    pub message: String,
    /// The index of the parameter whose declaration or source is the cause.
    pub parameter: Option<usize>,
}

impl Obstacle {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), parameter: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Reason::InvalidSpec, message)
    }

    /// `what` could not be read from AWS.
    pub fn unreadable(what: impl Display, error: cloud::Error) -> Self {
        let Hold { reason, message } = error.into();
        Self::new(reason, format!("{what} cannot be read: {message}"))
    }

    /// `path` lies below `forProvider`.
    pub fn at(&self, path: &str) -> Hold {
        self.reason.because(format!("forProvider.{path}: {}", self.message))
    }
}

/// The first few items, so that a message stays short however many there are.
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 12;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(MOST).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub fn clipped(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
