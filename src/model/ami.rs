//! AMI families, and the hardware that decides the type within one.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Al2023,
    Al2,
    Bottlerocket,
    Windows { year: u16, full: bool },
}

impl Family {
    /// Reads `amiFamily`.
    pub fn parse(text: &str) -> Option<Self> {
        match text {
            "AL2023" => Some(Self::Al2023),
            "AL2" => Some(Self::Al2),
            "Bottlerocket" => Some(Self::Bottlerocket),
            _ => {
                let (year, edition) = text.strip_prefix("WindowsServer")?.split_at_checked(4)?;
                let full = matches!(edition, "Core" | "Full").then_some(edition == "Full")?;
                Some(Self::Windows { year: year.parse().ok()?, full })
            }
        }
    }

    /// The family of an AMI type; `None` for CUSTOM and for what AWS adds later.
    pub fn of(ami_type: &str) -> Option<Self> {
        let mut words = ami_type.split('_');
        match words.next()? {
            "AL2023" => Some(Self::Al2023),
            "AL2" => Some(Self::Al2),
            "BOTTLEROCKET" => Some(Self::Bottlerocket),
            "WINDOWS" => Some(Self::Windows { full: words.next()? == "FULL", year: words.next()?.parse().ok()? }),
            _ => None,
        }
    }
}

impl Family {
    /// The device of the disk that holds images and pods' files.
    pub fn pod_device(self) -> &'static str {
        match self {
            Self::Al2 | Self::Al2023 => "/dev/xvda",
            Self::Bottlerocket => "/dev/xvdb",
            Self::Windows { .. } => "/dev/sda1",
        }
    }

    /// The size of that disk in GiB, where nothing sets one.
    pub fn default_disk_size(self) -> i32 {
        if matches!(self, Self::Windows { .. }) { 50 } else { 20 }
    }
}

/// What `Family::pod_device` can be.
pub const POD_DEVICES: [&str; 3] = ["/dev/xvda", "/dev/xvdb", "/dev/sda1"];

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Al2023 => f.write_str("AL2023"),
            Self::Al2 => f.write_str("AL2"),
            Self::Bottlerocket => f.write_str("Bottlerocket"),
            Self::Windows { year, full } => write!(f, "WindowsServer{year}{}", if *full { "Full" } else { "Core" }),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hardware {
    pub architecture: Architecture,
    pub accelerator: Option<Accelerator>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    X86_64,
    Arm64,
}

impl Architecture {
    /// As EC2 spells it.
    pub fn name(self) -> &'static str {
        if self == Self::Arm64 { "arm64" } else { "x86_64" }
    }

    pub fn parse(text: &str) -> Option<Self> {
        [Self::X86_64, Self::Arm64].into_iter().find(|it| it.name() == text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accelerator {
    Nvidia,
    Neuron,
    /// One for which EKS has no AMI of its own.
    Other,
}

impl Hardware {
    /// That of t3.medium, which EKS uses where no instance type is named.
    pub const PLAIN: Self = Self { architecture: Architecture::X86_64, accelerator: None };

    /// What an AMI type is built for.
    pub fn of_ami_type(ami_type: &str) -> Self {
        let architecture = if ami_type.contains("_ARM_64") { Architecture::Arm64 } else { Architecture::X86_64 };
        let accelerators =
            [("_NVIDIA", Accelerator::Nvidia), ("_GPU", Accelerator::Nvidia), ("_NEURON", Accelerator::Neuron)];
        Self { architecture, accelerator: accelerators.iter().find(|(word, _)| ami_type.contains(word)).map(|it| it.1) }
    }

    /// Reads an instance type's name by AWS's naming convention: series, generation, options, size.
    /// A name outside it is unknown, never guessed.
    pub fn from_name(instance_type: &str) -> Option<Self> {
        use Accelerator::{Neuron, Nvidia, Other};
        use Architecture::{Arm64, X86_64};

        let (family, _size) = instance_type.split_once('.').filter(|(_, size)| !size.is_empty())?;
        let (family, variant) = family.split_once('-').unwrap_or((family, ""));
        if family == "u" {
            return variant.ends_with("tb1").then_some(Self::PLAIN);
        }
        let (series, rest) = family.split_at(family.find(|letter: char| letter.is_ascii_digit())?);
        let options = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let accelerator = match series {
            "a" | "c" | "d" | "h" | "hpc" | "i" | "im" | "is" | "m" | "r" | "t" | "u" | "x" | "z" => None,
            "g" if options.starts_with('a') => Some(Other),
            "g" | "gr" | "p" => Some(Nvidia),
            "inf" | "trn" => Some(Neuron),
            "dl" | "f" | "vt" => Some(Other),
            _ => return None,
        };
        let architecture = match (series, options.chars().next()) {
            ("a", None) if rest == "1" => Arm64,
            ("a", _) => return None,
            // NVIDIA's Grace processors.
            ("p", _) if variant.starts_with("gb") => Arm64,
            ("p", _) if !(variant.is_empty() || variant.starts_with('b') || variant == "rubin") => return None,
            (_, Some('g')) => Arm64,
            (_, None | Some('a' | 'b' | 'd' | 'e' | 'f' | 'i' | 'n' | 'q' | 's' | 'u' | 'z')) => X86_64,
            _ => return None,
        };
        Some(Self { architecture, accelerator })
    }
}

impl Family {
    /// The AMI type of this family on which all these instance types run.
    pub fn ami_type(self, types: &[(&str, Hardware)]) -> Result<String, String> {
        let built_for =
            |wanted| types.iter().find(|(_, hardware)| hardware.architecture == wanted).map(|found| found.0);
        let having =
            |wanted| types.iter().find(|(_, hardware)| hardware.accelerator == Some(wanted)).map(|found| found.0);
        let (arm, nvidia, neuron) =
            (built_for(Architecture::Arm64), having(Accelerator::Nvidia), having(Accelerator::Neuron));
        if let (Some(x86), Some(arm)) = (built_for(Architecture::X86_64), arm) {
            return Err(format!(
                "{x86} is x86_64 and {arm} is arm64, but a group has one AMI; give each architecture its own group"
            ));
        }
        let processor = if arm.is_some() { "ARM_64" } else { "x86_64" };
        match (self, arm, nvidia, neuron) {
            (Self::Windows { .. }, Some(arm), ..) => {
                Err(format!("{arm} is arm64, on which {self} does not run; use an x86_64 type"))
            }
            (Self::Windows { year, full }, ..) => {
                Ok(format!("WINDOWS_{}_{year}_x86_64", if full { "FULL" } else { "CORE" }))
            }
            (Self::Al2, None, Some(_), _) | (Self::Al2, None, _, Some(_)) => Ok("AL2_x86_64_GPU".into()),
            (Self::Al2, ..) => Ok(format!("AL2_{processor}")),
            (_, _, Some(nvidia), Some(neuron)) => Err(format!(
                "{nvidia} needs NVIDIA's drivers and {neuron} needs Neuron's, but a group has one AMI; give each its own group"
            )),
            (Self::Al2023, _, Some(_), _) => Ok(format!("AL2023_{processor}_NVIDIA")),
            (Self::Al2023, None, _, Some(_)) => Ok("AL2023_x86_64_NEURON".into()),
            (Self::Al2023, ..) => Ok(format!("AL2023_{processor}_STANDARD")),
            (Self::Bottlerocket, _, Some(_), _) => Ok(format!("BOTTLEROCKET_{processor}_NVIDIA")),
            (Self::Bottlerocket, ..) => Ok(format!("BOTTLEROCKET_{processor}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn inferred(family: &str, names: &[&str]) -> Result<String, String> {
        let types: Vec<_> = names.iter().map(|name| (*name, Hardware::from_name(name).unwrap())).collect();
        Family::parse(family).unwrap().ami_type(&types)
    }

    #[test]
    fn the_name_rule_agrees_with_every_listed_instance_type() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/instance-types.tsv");
        let Ok(table) = std::fs::read_to_string(path) else {
            // Written directly, since the test runner hides what a passing test prints.
            return writeln!(std::io::stderr(), "skipped the test of the name rule: there is no {path}").unwrap();
        };
        assert!(table.lines().count() > 1000);
        for row in table.lines().skip(1) {
            let [name, architectures, accelerator] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
            let architecture = match architectures {
                "arm64" => Some(Architecture::Arm64),
                "x86_64" | "i386,x86_64" => Some(Architecture::X86_64),
                // Macs, which EKS does not run.
                _ => None,
            };
            let accelerator = match accelerator {
                "none" => None,
                "nvidia" => Some(Accelerator::Nvidia),
                "neuron" => Some(Accelerator::Neuron),
                _ => Some(Accelerator::Other),
            };
            assert_eq!(
                Hardware::from_name(name),
                architecture.map(|architecture| Hardware { architecture, accelerator }),
                "{name}"
            );
        }
    }

    #[test]
    fn a_name_outside_the_convention_is_unknown() {
        for name in [
            "",
            "m5",
            "m5.",
            ".large",
            "$(size)",
            "q1.large",
            "a2.large",
            "m9x.large",
            "p8-vr.large",
            "u-p6e-gb200x72",
            "é1.é",
        ] {
            assert_eq!(Hardware::from_name(name), None, "{name}");
        }
    }

    #[test]
    fn every_family_has_a_type_for_every_kind_of_hardware() {
        let types = ["t3.small", "a1.large", "g5.xlarge", "p6e-gb200.36xlarge", "inf2.xlarge", "g4ad.xlarge"];
        for (family, prefix, wanted) in [
            (
                "AL2023",
                "AL2023_",
                "x86_64_STANDARD ARM_64_STANDARD x86_64_NVIDIA ARM_64_NVIDIA x86_64_NEURON x86_64_STANDARD",
            ),
            ("AL2", "AL2_", "x86_64 ARM_64 x86_64_GPU ARM_64 x86_64_GPU x86_64"),
            ("Bottlerocket", "BOTTLEROCKET_", "x86_64 ARM_64 x86_64_NVIDIA ARM_64_NVIDIA x86_64 x86_64"),
            ("WindowsServer2025Full", "WINDOWS_FULL_2025_", "x86_64 refused x86_64 refused x86_64 x86_64"),
        ] {
            let suffix = |name| inferred(family, &[name]).map_or("refused".into(), |it| it.replacen(prefix, "", 1));
            assert_eq!(types.map(suffix).join(" "), wanted);
        }
    }

    #[test]
    fn types_that_cannot_share_an_image_are_refused_by_name() {
        assert_eq!(inferred("AL2023", &["t3.small", "g5.xlarge"]).unwrap(), "AL2023_x86_64_NVIDIA");
        for names in [["t3.small", "m7g.large"], ["g5.xlarge", "inf2.xlarge"]] {
            let error = inferred("AL2023", &names).unwrap_err();
            assert!(names.iter().all(|name| error.contains(name)), "{error}");
        }
    }
}
