//! Which group of the new side each group of the old side has become.

use std::collections::{BTreeSet, HashMap};

use super::meaning::Meaning;

/// Pairs a NodeGroup with the same object. Then it goes by identity in EKS, by name, and by the source's name. Two lone
/// groups are a pair.
pub fn pair(old: &[Meaning<'_>], new: &[Meaning<'_>]) -> HashMap<usize, usize> {
    if old.len() == 1 && new.len() == 1 {
        return HashMap::from([(0, 0)]);
    }
    // One input may hold the folders of several clusters, and so one name several times.
    let keys: [fn(&Meaning<'_>) -> String; 7] = [
        |it| as_object(it, &it.fields),
        |it| as_object(it, &it.identity()),
        |it| as_object(it, &()),
        |it| format!("{:?} {}", it.fields, it.name()),
        |it| format!("{:?}", it.identity()),
        |it| it.field("nodeGroupName").to_owned(),
        |it| it.name().to_owned(),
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

fn as_object(group: &Meaning<'_>, more: &dyn std::fmt::Debug) -> String {
    if group.is_native() { format!("{:?}", (group.namespace, group.name(), more)) } else { String::new() }
}
