//! Compares the node groups of two inputs by meaning, whatever their formats.

mod meaning;

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::schema::field_of;
use super::{Conversion, Options, cloudformation, composition};
use crate::input::Document;
use crate::model::{Effect, Field};
use meaning::Facts;
pub(super) use meaning::Meaning;

#[derive(Debug, Serialize)]
pub struct GroupDiff {
    /// The source's name for the group: a logical ID or an object's name.
    pub name: String,
    pub status: Status,
    pub changes: Vec<Difference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Status {
    Same,
    Changed,
    Added,
    Removed,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    pub field: String,
    pub from: Option<String>,
    pub to: Option<String>,
    /// `None` where the change is to no field of the live group.
    pub effect: Option<Effect>,
}

/// The old groups in their order, then those that are added.
pub fn compare(old: &Conversion, new: &Conversion, options: &Options) -> Vec<GroupDiff> {
    let [old, new] = [old, new].map(|conversion| -> Vec<_> {
        conversion.objects.iter().flat_map(|object| &object.groups).map(|group| Meaning::of(group, options)).collect()
    });
    let partners = pair(&old, &new);
    let entry = |meaning: &Meaning<'_>, status, changes| GroupDiff {
        name: meaning.group.origin.message.clone(),
        status,
        changes,
    };
    let mut diffs = Vec::new();
    for (index, before) in old.iter().enumerate() {
        diffs.push(match partners.get(&index).and_then(|&partner| new.get(partner)) {
            Some(after) => {
                let changes = differences(before, after);
                entry(after, if changes.is_empty() { Status::Same } else { Status::Changed }, changes)
            }
            None => entry(before, Status::Removed, Vec::new()),
        });
    }
    let paired: BTreeSet<_> = partners.into_values().collect();
    let added = new.iter().enumerate().filter(|(index, _)| !paired.contains(index));
    diffs.extend(added.map(|(_, after)| entry(after, Status::Added, Vec::new())));
    diffs
}

/// Pairs groups by their identity in EKS, then by name, then by the source's name. Two lone groups are a pair.
fn pair(old: &[Meaning<'_>], new: &[Meaning<'_>]) -> HashMap<usize, usize> {
    if old.len() == 1 && new.len() == 1 {
        return HashMap::from([(0, 0)]);
    }
    let keys: [fn(&Meaning<'_>) -> String; 4] = [
        |meaning| format!("{:?} {}", meaning.fields, meaning.group.origin.message),
        |meaning| format!("{:?}", ["region", "clusterName", "nodeGroupName"].map(|path| meaning.field(path))),
        |meaning| meaning.field("nodeGroupName").to_owned(),
        |meaning| meaning.group.origin.message.clone(),
    ];
    let mut partners = HashMap::new();
    let mut free: BTreeSet<_> = (0..new.len()).collect();
    for key in keys {
        let mut candidates: HashMap<_, Vec<_>> = HashMap::new();
        free.iter().rev().for_each(|&index| candidates.entry(key(&new[index])).or_default().push(index));
        candidates.remove("");
        for (index, before) in old.iter().enumerate() {
            if !partners.contains_key(&index)
                && let Some(partner) = candidates.get_mut(&key(before)).and_then(Vec::pop)
            {
                free.remove(&partner);
                partners.insert(index, partner);
            }
        }
    }
    partners
}

fn differences(old: &Meaning<'_>, new: &Meaning<'_>) -> Vec<Difference> {
    let mut found = unequal(&old.fields, &new.fields);
    // To other tools, leaving it out means on demand. To Paddock it means not managed.
    let is_implied = |change: &Difference| match (change.from.as_deref(), change.to.as_deref()) {
        (None, Some("ON_DEMAND")) => !old.is_native(),
        (Some("ON_DEMAND"), None) => !new.is_native(),
        _ => false,
    };
    found.retain(|change| change.field != "capacityType" || !is_implied(change));
    // `convert` leaves out what a source does not establish, and its result is still the same group.
    let is_unmanaged =
        |meaning: &Meaning<'_>, field: &str| meaning.group.unmanaged.iter().any(|path| field.starts_with(path));
    found.retain(|change| match (&change.from, &change.to) {
        _ if old.group.format == new.group.format => true,
        (_, None) => !is_unmanaged(old, &change.field),
        (None, _) => !is_unmanaged(new, &change.field),
        _ => true,
    });
    for change in &mut found {
        change.effect = effect(change, new);
    }
    if old.group.format == new.group.format {
        let values =
            |meaning: &Meaning<'_>| meaning.omitted.iter().map(|(path, (v, _))| (path.clone(), v.clone())).collect();
        let counts = |change: &Difference| !composition::is_made_by_converting(old.group, new.group, &change.field);
        for mut change in unequal(&values(old), &values(new)).into_iter().filter(counts) {
            let entry = new.omitted.get(&change.field).or_else(|| old.omitted.get(&change.field));
            change.effect = entry.and_then(|(_, affects)| affects.map(Field::effect));
            found.push(change);
        }
    }
    if old.group.format == new.group.format {
        found.extend(unequal(&old.settings, &new.settings));
    }
    found
}

fn unequal(old: &Facts, new: &Facts) -> Vec<Difference> {
    let paths: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let difference = |path: &String| Difference {
        field: path.clone(),
        from: old.get(path).cloned(),
        to: new.get(path).cloned(),
        effect: None,
    };
    paths.into_iter().filter(|path| old.get(*path) != new.get(*path)).map(difference).collect()
}

fn effect(change: &Difference, new: &Meaning<'_>) -> Option<Effect> {
    let field = field_of(&change.field)?;
    let is_exact = matches!(field, Field::Labels | Field::Taints | Field::Tags | Field::AutoScalingGroupTags);
    let is_inside_kept_block = matches!(field, Field::LaunchTemplateData | Field::RemoteAccess | Field::LaunchTemplate)
        && new.fields.range(field.path().to_owned()..).any(|(path, _)| field_of(path) == Some(field));
    if change.to.is_none() && new.is_native() && !is_exact && !is_inside_kept_block {
        // Paddock stops managing the field, and the group keeps its value.
        return None;
    }
    let [from, to] = [&change.from, &change.to].map(|size| size.as_deref()?.parse::<i64>().ok());
    let grows = from.zip(to).is_some_and(|(from, to)| to > from);
    Some(if field.effect() == Effect::RemovesNodes && grows { Effect::InPlace } else { field.effect() })
}

/// Where both inputs are templates, the logical IDs of the other resources that differ.
pub fn other_resources(old: &[Document], new: &[Document], options: &Options) -> Vec<String> {
    if ![old, new].iter().all(|documents| documents.iter().any(cloudformation::is_template)) {
        return Vec::new();
    }
    let [old, new] = [old, new].map(|documents| cloudformation::other_resources(documents, options));
    unequal(&old, &new).into_iter().map(|difference| difference.field).collect()
}
