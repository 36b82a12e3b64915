//! Instance types as EC2 describes them, and choosing among them by shape.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use wildmatch::WildMatch;

use super::ami::{Accelerator, Architecture, Hardware};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstanceType {
    pub name: String,
    pub hardware: Hardware,
    pub size: Size,
    pub gpus: i64,
    pub neuron_devices: i64,
    pub neuron_cores: i64,
    pub ipv4_per_interface: i64,
    pub is_current: bool,
    pub is_burstable: bool,
    pub is_metal: bool,
    pub has_spot: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    pub vcpus: i64,
    pub memory_mib: i64,
}

/// The names of the zones that offer each instance type.
pub type Offerings = BTreeMap<String, BTreeSet<String>>;

/// What an `instanceTypeSelector` asks for, with its defaults filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub size: Size,
    pub architecture: Architecture,
    pub gpus: i64,
    pub is_spot: bool,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
}

impl Shape {
    /// The types of this shape, in order of priority.
    pub fn choose<'a>(&self, catalogue: &'a [InstanceType]) -> Vec<&'a InstanceType> {
        let denied: Vec<_> = self.deny.iter().map(|pattern| WildMatch::new(pattern)).collect();
        let fitting = || catalogue.iter().filter(|it| self.fits(it));
        let mut chosen: Vec<&InstanceType> = match self.allow.is_empty() {
            true => fitting().filter(|it| !self.oddities(it).contains(&true)).collect(),
            false => {
                let matching = |pattern: &String| {
                    let pattern = WildMatch::new(pattern);
                    self.plainest(fitting().filter(|it| pattern.matches(&it.name)).collect())
                };
                self.allow.iter().flat_map(matching).collect()
            }
        };
        chosen.retain(|it| !denied.iter().any(|pattern| pattern.matches(&it.name)));
        chosen.sort_by_key(|it| priority(&it.name));
        chosen.dedup();
        chosen
    }

    fn fits(&self, it: &InstanceType) -> bool {
        it.size == self.size
            && it.hardware.architecture == self.architecture
            && (self.gpus == 0 || it.gpus == self.gpus)
            && (it.has_spot || !self.is_spot)
    }

    /// What keeps a type out unless it is asked for.
    fn oddities(&self, it: &InstanceType) -> [bool; 4] {
        let asked = (self.gpus > 0).then_some(Accelerator::Nvidia);
        [it.hardware.accelerator != asked, it.is_metal, it.is_burstable, !it.is_current]
    }

    /// A pattern that matches nothing but odd types asks for them.
    fn plainest<'a>(&self, mut matches: Vec<&'a InstanceType>) -> Vec<&'a InstanceType> {
        let least = matches.iter().map(|it| self.oddities(it)).min();
        matches.retain(|it| Some(self.oddities(it)) == least);
        matches
    }
}

/// Types with local disks or faster networks cost more, so the plain ones come first, and of those the newest.
fn priority(name: &str) -> (usize, Reverse<u32>, &str) {
    let family = name.split(['.', '-']).next().unwrap_or_default();
    let rest = family.trim_start_matches(|letter: char| !letter.is_ascii_digit());
    let options = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let generation = rest.strip_suffix(options).and_then(|digits| digits.parse().ok()).unwrap_or(0);
    (options.strip_prefix(['a', 'g', 'i']).unwrap_or(options).len(), Reverse(generation), name)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size { vcpus: 8, memory_mib: 32 << 10 };

    fn described(name: &str) -> InstanceType {
        let hardware = Hardware::from_name(name).unwrap();
        InstanceType {
            name: name.into(),
            hardware,
            size: if name.starts_with('c') { Size { memory_mib: 16 << 10, ..SIZE } } else { SIZE },
            gpus: (name.starts_with('g') && !name.starts_with("g6f")).into(),
            neuron_devices: 0,
            neuron_cores: 0,
            ipv4_per_interface: 15,
            is_current: !name.starts_with("m4"),
            is_burstable: name.starts_with("t3"),
            is_metal: name.contains("metal"),
            has_spot: name != "m6a.2xlarge",
        }
    }

    #[test]
    fn odd_types_are_chosen_only_where_they_are_asked_for() {
        let families = "m4 m5 m5d m6a m7i m7g c7i t3 trn1 g5 g4ad g6f".split(' ');
        let names = families.map(|family| format!("{family}.2xlarge")).chain(["m5.metal".into()]);
        let catalogue: Vec<_> = names.map(|name| described(&name)).collect();
        let table = [
            ("", "", "m7i m6a m5 m5d"),
            ("spot", "", "m7i m5 m5d"),
            ("arm", "", "m7g"),
            ("gpu", "", "g5"),
            ("gpu", "g4ad.*", "g4ad"),
            ("", "m*", "m7i m6a m5 m5d"),
            ("", "* -m5* -m7i.2xlarge", "m6a"),
            ("", "m4.* m7*", "m7i m4"),
            ("", "t*", "t3"),
            ("", "trn1.*", "trn1"),
            ("", "*.metal", "m5.metal"),
            ("", "m5.* -m5.2xlarge", ""),
        ];
        for (kind, patterns, expected) in table {
            let (deny, allow): (Vec<_>, Vec<_>) = patterns.split_whitespace().partition(|it| it.starts_with('-'));
            let shape = Shape {
                size: SIZE,
                architecture: if kind == "arm" { Architecture::Arm64 } else { Architecture::X86_64 },
                gpus: (kind == "gpu").into(),
                is_spot: kind == "spot",
                allow: allow.into_iter().map(Into::into).collect(),
                deny: deny.into_iter().map(|it| it[1..].into()).collect(),
            };
            let chosen: Vec<_> = shape.choose(&catalogue).iter().map(|it| it.name.replace(".2xlarge", "")).collect();
            assert_eq!(chosen.join(" "), expected, "{kind} {patterns}");
        }
    }
}
