//! How many nodes a batch takes, and which.

use std::collections::BTreeMap;

use crate::api::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Nodes(usize),
    Percent(usize),
}

impl Size {
    pub fn parse(written: Option<&Number>) -> Result<Self, String> {
        let size = match written {
            None => Some(Self::Percent(10)),
            Some(Number::Int(nodes)) => usize::try_from(*nodes).ok().map(Self::Nodes),
            Some(Number::String(text)) => match text.strip_suffix('%') {
                Some(percent) => percent.parse().ok().map(Self::Percent),
                None => text.parse().ok().map(Self::Nodes),
            },
        };
        size.ok_or_else(|| "write a number of nodes, or a percentage such as 10%".into())
    }

    pub fn of(self, nodes: usize) -> usize {
        match self {
            Self::Nodes(count) => count,
            Self::Percent(percent) => nodes.saturating_mul(percent) / 100,
        }
        .max(1)
    }
}

/// Takes `count` of the candidates, each a zone and a load: always the lightest of the fullest zone.
/// Auto Scaling terminates instances of its own choosing to level zones that are left uneven.
pub fn choose<T, Load: Ord + Copy>(candidates: Vec<(&str, Load, T)>, count: usize) -> Vec<T> {
    let mut zones: BTreeMap<&str, Vec<(Load, T)>> = BTreeMap::new();
    for (zone, load, item) in candidates.into_iter().rev() {
        zones.entry(zone).or_default().push((load, item));
    }
    zones.values_mut().for_each(|zone| zone.sort_by_key(|(load, _)| std::cmp::Reverse(*load)));
    let next = || {
        let lightest = |zone: &Vec<(Load, T)>| zone.last().map(|(load, _)| *load);
        zones.values_mut().min_by_key(|zone| (std::cmp::Reverse(zone.len()), lightest(zone)))?.pop()
    };
    std::iter::from_fn(next).take(count).map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_is_rounded_down_to_at_least_one() {
        let text = |text: &str| Some(Number::String(text.into()));
        let table =
            [(None, 9, 1), (None, 29, 2), (text("100%"), 7, 7), (text("3"), 7, 3), (Some(Number::Int(4)), 2, 4)];
        for (written, nodes, expected) in table {
            assert_eq!(Size::parse(written.as_ref()).unwrap().of(nodes), expected, "{written:?} of {nodes}");
        }
    }

    #[test]
    fn zones_stay_level_and_the_emptiest_go_first() {
        let nodes = [("a", 5, "a5"), ("a", 3, "a3"), ("a", 9, "a9"), ("b", 0, "b0"), ("b", 1, "b1"), ("c", 2, "c2")];
        assert_eq!(choose(nodes.into(), 4), ["a3", "b0", "a5", "b1"]);
        assert_eq!(choose(nodes.into(), 9).len(), 6);
    }
}
