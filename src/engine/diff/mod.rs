//! The only comparer: a desired group and an observed one, to typed differences. It reads nothing and changes nothing.

mod configure;
mod immutable;
mod maps;
mod size;
mod software;
mod template;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use configure::Configure;
pub use immutable::{immutable_field, same_immutables, show_access};
pub use maps::{MapEdit, asg_tags, others_asg_tags, others_tags, tags};
pub use size::{Resize, Sizing, resize};
pub use software::software;
pub use template::template;

use crate::api::memory::Applied;
use crate::model::{Change, Desired, Effect, Field, Group, Roll, Tags};

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub field: Field,
    /// The entry, in a field that is a map; the setting, in a launch template.
    pub key: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub effect: Effect,
}

impl Difference {
    pub fn new(field: Field, from: Option<impl ToString>, to: Option<impl ToString>) -> Self {
        let (from, to) = (from.map(|value| value.to_string()), to.map(|value| value.to_string()));
        Self { field, key: None, from, to, effect: field.effect() }
    }

    /// As status and `plan` show it.
    pub fn change(&self) -> Change {
        let path = self.field.path();
        let field = match &self.key {
            Some(setting) if self.field == Field::LaunchTemplateData => format!("{path}.{setting}"),
            Some(key) => format!("{path}[{key}]"),
            None => path.into(),
        };
        Change { field, from: self.from.clone(), to: self.to.clone(), effect: self.effect }
    }
}

#[derive(Clone, Copy)]
pub struct Comparer<'a> {
    pub desired: &'a Desired,
    /// The name of the launch template that the object owns, or would.
    pub template_name: &'a str,
}

impl Comparer<'_> {
    /// The fields in which EKS's description of `group` is not what the spec writes.
    /// It leaves out those that take another call: the Auto Scaling group's tags, and a template's content.
    pub fn differing_fields(&self, group: &Group) -> BTreeSet<Field> {
        let (wanted, nothing) = (&self.desired.config, Applied::default());
        let roll = Roll {
            version: wanted.version.clone(),
            release_version: wanted.release_version.clone(),
            launch_template: wanted.launch_template.clone(),
            force: false,
        };
        let differences = [
            self.immutable(group),
            software(&roll, &group.config),
            size::as_written(wanted.scaling_config, group.config.scaling_config),
            tags(self.desired, group, &nothing, &Tags::new()).0.differences(),
            self.configure(group, &nothing, Resize::default(), false).0.differences,
        ];
        differences.into_iter().flatten().map(|difference| difference.field).collect()
    }
}

/// The first few changes in words.
pub fn summary(changes: impl IntoIterator<Item = Change>) -> String {
    const SHOWN: usize = 5;
    let words = |change: Change| match (change.from, change.to) {
        (Some(from), Some(to)) => format!("{} from {from} to {to}", change.field),
        (None, Some(to)) => format!("{} to {to}", change.field),
        (Some(from), None) => format!("{} from {from} to none", change.field),
        (None, None) => change.field,
    };
    let mut changes = changes.into_iter();
    let mut parts: Vec<String> = changes.by_ref().take(SHOWN).map(words).collect();
    match changes.count() {
        0 => {}
        more => parts.push(format!("and {more} more in status.pendingChanges")),
    }
    parts.join(", ")
}

pub fn in_words<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> String {
    summary(differences.into_iter().map(Difference::change))
}
