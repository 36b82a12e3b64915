//! The settings in which a launch template's version is not what the spec asks for.

use super::Difference;
use crate::engine::resolve::clipped;
use crate::model::template_data::{Edit, edits};
use crate::model::{Field, TemplateContent, TemplateVersion};

/// They go into status, and a template can have a thousand.
const MOST_NAMED: usize = 32;

/// Never empty: it is asked only where the group is to run another version than `number`.
pub fn template(number: &str, live: Option<&TemplateVersion>, wanted: Option<&TemplateContent>) -> Vec<Difference> {
    let all = live.zip(wanted).map(|(live, wanted)| edits(&live.data.to_json(), &wanted.data)).unwrap_or_default();
    let whole =
        |words: String| Difference::new(Field::LaunchTemplateData, Some(format!("version {number}")), Some(words));
    let rest = match all.len().checked_sub(MOST_NAMED) {
        None if all.is_empty() => Some(whole("the spec's data".into())),
        None | Some(0) => None,
        Some(more) => Some(whole(format!("one with {more} more changes"))),
    };
    let named = |(path, from, to): Edit| {
        let [from, to] = [from, to].map(|value| value.map(|value| clipped(&value, 256)));
        Difference { key: Some(clipped(&path, 256)), ..Difference::new(Field::LaunchTemplateData, from, to) }
    };
    all.into_iter().take(MOST_NAMED).map(named).chain(rest).collect()
}
