//! What EKS's own list of a group's updates says, where status may not know.

use jiff::Timestamp;

use crate::model::Update;

/// Newest first.
fn of_kind<'a>(history: &'a [Update], kind: &str) -> Vec<&'a Update> {
    let mut updates: Vec<_> = history.iter().filter(|update| update.kind == kind).collect();
    updates.sort_by_key(|update| std::cmp::Reverse(update.created_at));
    updates
}

/// The latest rolls, newest first, for as long as each asked for all of `params`.
pub fn past_rolls<'a>(history: &'a [Update], params: &[(&str, Option<&String>)]) -> Vec<&'a Update> {
    let is_same = |update: &&Update| params.iter().all(|(name, value)| update.params.get(*name) == *value);
    of_kind(history, "VersionUpdate").into_iter().take_while(is_same).collect()
}

/// The rolls since the last one that succeeded, newest first. Each may have replaced some nodes.
pub fn unfinished_rolls(history: &[Update]) -> Vec<&Update> {
    of_kind(history, "VersionUpdate").into_iter().take_while(|update| update.status != "Successful").collect()
}

/// The update that set `size`, if it is the last to set any and came after all that status knows of.
pub fn size_was_sent(history: &[Update], size: i32, known_until: Option<Timestamp>) -> Option<&Update> {
    let mut updates = of_kind(history, "ConfigUpdate").into_iter().filter(|update| update.status == "Successful");
    let (last, sent) = updates.find_map(|update| Some((update, update.params.get("DesiredSize")?)))?;
    (sent.parse() == Ok(size) && last.created_at > known_until).then_some(last)
}
