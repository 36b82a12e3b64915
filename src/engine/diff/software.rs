//! Differences that a roll removes.

use super::Difference;
use crate::model::{Config, Field, Roll, TemplateRef};

/// What `roll` would change. A member that it leaves out, or that EKS has left out, is no difference.
pub fn software(roll: &Roll, live: &Config) -> Vec<Difference> {
    let number = |template: &Option<TemplateRef>| template.as_ref()?.version.clone();
    [
        (Field::Version, live.version.clone(), roll.version.clone()),
        (Field::ReleaseVersion, live.release_version.clone(), roll.release_version.clone()),
        (Field::LaunchTemplateVersion, number(&live.launch_template), number(&roll.launch_template)),
    ]
    .into_iter()
    .filter(|(_, from, to)| from.is_some() && to.is_some() && from != to)
    .map(|(field, from, to)| Difference::new(field, from, to))
    .collect()
}
