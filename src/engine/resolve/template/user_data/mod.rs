//! User data: read as the node will read it, and put in the form in which EKS can merge it with its own.
//! No message quotes it.

mod bottlerocket;
mod format;
mod linux;
mod mime;
#[cfg(test)]
mod tests;

use serde::Serialize;

use self::format::Format;
use self::linux::Reading;
use super::Findings;
use crate::api::launch_template::TemplateData;
use crate::engine::resolve::substitute::USER_DATA_TEMPLATE;
use crate::model::ami::Family;
use crate::model::checks::Problem;

/// EC2's limit, which applies before base64.
const MAX_BYTES: usize = 16 * 1024;
const DATA: &str = "launchTemplate.data";

/// What a node needs to know of its cluster.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Joining {
    pub name: String,
    pub endpoint: String,
    pub certificate_authority: String,
    pub service_cidr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Wrapping {
    None,
    Mime,
    Toml,
    Powershell,
}

/// What a node could not read, at a line of one text.
struct Fault {
    line: usize,
    message: String,
}

impl Fault {
    fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

struct Text<'a> {
    /// Below `forProvider`.
    path: String,
    format: Format,
    /// Without what would hide its mark.
    text: &'a str,
    lines_trimmed: usize,
}

impl Text<'_> {
    fn problem(&self, fault: Fault) -> Problem {
        self.whole(format!("line {}: {}", fault.line + self.lines_trimmed, fault.message))
    }

    fn whole(&self, message: impl Into<String>) -> Problem {
        Problem { path: self.path.clone(), message: message.into() }
    }
}

pub struct UserData<'a> {
    texts: Vec<Text<'a>>,
    /// `None` for a custom image of which nothing is known.
    family: Option<Family>,
    is_custom: bool,
    joining: Option<&'a Joining>,
}

/// Each text that is not blank, with its path.
pub fn written(data: &TemplateData) -> impl Iterator<Item = (String, &str)> {
    let parts = data.user_data_parts.iter().flatten().enumerate();
    let parts = parts.map(|(index, text)| (format!("{DATA}.userDataParts[{index}]"), text));
    let plain = data.user_data.iter().map(|text| (format!("{DATA}.userData"), text));
    let filled = data.user_data_template.iter().map(|text| (USER_DATA_TEMPLATE.to_owned(), text));
    parts.chain(plain).chain(filled).filter(|(_, text)| !text.trim().is_empty()).map(|(path, text)| (path, &**text))
}

impl<'a> UserData<'a> {
    pub fn new(data: &'a TemplateData, family: Option<Family>, joining: Option<&'a Joining>) -> Result<Self, Problem> {
        let size: usize = written(data).map(|(_, text)| text.len()).sum();
        if let Some((path, _)) = written(data).last().filter(|_| size > MAX_BYTES) {
            return Err(too_large(path, size, ""));
        }
        let text = |(path, whole): (String, &'a str)| {
            let format = Format::of(whole);
            let text = format.trim(whole);
            Text { path, format, text, lines_trimmed: whole.matches('\n').count() - text.matches('\n').count() }
        };
        Ok(Self { texts: written(data).map(text).collect(), family, is_custom: data.image_id.is_some(), joining })
    }

    /// What is hashed in place of the wrapped text, so that a better wrapper would roll no nodes.
    pub fn meaning(&self) -> impl Serialize {
        (self.texts.iter().map(|it| it.text).collect::<Vec<_>>(), self.wrapping(), self.joining)
    }

    fn wrapping(&self) -> Wrapping {
        let only = match (&self.texts[..], self.joining) {
            ([only], None) => Some(only.format),
            _ => None,
        };
        match (self.family, only) {
            (None | Some(Family::Bottlerocket), Some(_)) => Wrapping::None,
            (Some(Family::Bottlerocket), None) => Wrapping::Toml,
            (Some(Family::Windows { .. }), Some(Format::PowerShell)) => Wrapping::None,
            (Some(Family::Windows { .. }), _) => Wrapping::Powershell,
            (_, Some(Format::Mime)) => Wrapping::None,
            _ => Wrapping::Mime,
        }
    }

    /// The text for EC2, if there is any. It is made whatever is found, to be compared with a version that exists.
    pub fn wrapped(&self, findings: &mut Findings) -> Option<String> {
        let fitting = self.texts.iter().filter(|text| self.fits(text, findings)).collect::<Vec<_>>();
        let mut settings = None;
        match (self.family, self.texts.first().map(|text| text.format)) {
            (Some(Family::Bottlerocket), _) | (None, Some(Format::Toml)) => {
                settings = Some(self.read_settings(&fitting, findings));
            }
            (Some(Family::Windows { .. }), _) | (None, Some(Format::PowerShell)) => {
                self.read_powershell(&fitting, findings)
            }
            _ => self.read_linux(&fitting, findings),
        }
        if self.texts.is_empty() && self.joining.is_none() {
            return None;
        }
        let joined = || self.texts.iter().map(|it| it.text).collect::<Vec<_>>().join("\n");
        let wrapped = match self.wrapping() {
            Wrapping::None => joined(),
            Wrapping::Mime => {
                linux::join(&Vec::from_iter(self.texts.iter().map(|it| (it.text, it.format))), self.joining)
            }
            Wrapping::Toml => settings.and_then(|all| toml::to_string(&all).ok()).unwrap_or_default(),
            Wrapping::Powershell => format!("<powershell>\n{}\n</powershell>\n", joined()),
        };
        if wrapped.len() > MAX_BYTES {
            let path = self.texts.last().map_or(DATA.into(), |text| text.path.clone());
            findings.faults.push(too_large(path, wrapped.len(), " once wrapped"));
        }
        Some(wrapped)
    }

    fn fits(&self, text: &Text<'_>, findings: &mut Findings) -> bool {
        let wanted = match (self.family, text.format) {
            (Some(family @ (Family::Al2 | Family::Al2023 | Family::Windows { .. })), Format::Plain) => {
                let Some(line) = format::yaml_line(text.text) else { return true };
                let advice = match family {
                    Family::Windows { .. } => "write PowerShell commands",
                    _ => "start it with the line #cloud-config, or give a NodeConfig its apiVersion and kind",
                };
                findings
                    .faults
                    .push(text.problem(Fault::at(line, format!("this YAML would run as a script; {advice}"))));
                return false;
            }
            (family, Format::Base64) => {
                let problem = text.whole("it is base64, and Paddock encodes it again; write the plain text");
                // Some images decode it twice.
                if family.is_some() { &mut findings.faults } else { &mut findings.warnings }.push(problem);
                return family.is_none();
            }
            (Some(Family::Bottlerocket), format) if format.is_for_linux() || format == Format::PowerShell => {
                "settings in TOML"
            }
            (Some(Family::Windows { .. }), format) if format.is_for_linux() || format == Format::Toml => {
                "PowerShell commands"
            }
            (Some(Family::Al2 | Family::Al2023), Format::Toml | Format::PowerShell) => {
                "a script or cloud-config; set amiFamily if another is meant"
            }
            _ => return true,
        };
        findings.faults.extend(self.family.map(|family| text.whole(misfit(family, wanted))));
        false
    }

    fn read_linux(&self, texts: &[&Text<'_>], findings: &mut Findings) {
        let mut readings = Vec::new();
        for text in texts {
            let mut reading = match Reading::of(text.text, text.format) {
                Ok(reading) => reading,
                Err(fault) => {
                    findings.faults.push(text.problem(fault));
                    continue;
                }
            };
            findings.warnings.extend(reading.doubts.drain(..).map(|doubt| text.problem(doubt)));
            match (self.family, reading.node_config_line, reading.bootstrap_line) {
                (Some(family @ Family::Al2), Some(line), _) => {
                    findings.faults.push(text.problem(Fault::at(line, misfit(family, "a script or cloud-config"))));
                }
                (None | Some(Family::Al2023), _, Some(line)) => {
                    let advice = match (self.is_custom, self.family) {
                        (true, None) => "set joinCluster: true in its place or, if the image is AL2, amiFamily: AL2",
                        (true, Some(_)) => "set joinCluster: true in its place",
                        (false, _) => "EKS joins the node itself, and a NodeConfig sets the kubelet's flags",
                    };
                    let message = format!("bootstrap.sh does not work on AL2023; {advice}");
                    findings.warnings.push(text.problem(Fault::at(line, message)));
                }
                _ => {}
            }
            readings.push(reading);
        }
        let may_join = |reading: &Reading| reading.is_opaque || reading.bootstrap_line.is_some();
        let lacking = linux::lacking(&readings);
        if readings.len() == self.texts.len() && !readings.iter().any(may_join) && !lacking.is_empty() {
            match self.family {
                Some(Family::Al2) => self.cannot_join("no script calls /etc/eks/bootstrap.sh", findings),
                _ => self.cannot_join(&format!("no NodeConfig sets spec.cluster's {}", lacking.join(", ")), findings),
            }
        }
    }

    fn read_settings(&self, texts: &[&Text<'_>], findings: &mut Findings) -> toml::Table {
        let (mut all, faults) = (toml::Table::new(), findings.faults.len());
        for text in texts {
            match bottlerocket::read(text.text).map(|settings| bottlerocket::merge(&mut all, settings)) {
                Ok(true) => {}
                Ok(false) => {
                    findings.faults.push(text.whole("it gives a setting another value than an earlier part does"))
                }
                Err(fault) => findings.faults.push(text.problem(fault)),
            }
        }
        let lacking = bottlerocket::lacking(&all);
        if !lacking.is_empty() && findings.faults.len() == faults {
            self.cannot_join(&format!("settings.kubernetes lacks {}", lacking.join(", ")), findings);
        }
        if let Some(joining) = self.joining {
            // What is written wins.
            bottlerocket::merge(&mut all, bottlerocket::settings(joining));
        }
        all
    }

    fn read_powershell(&self, texts: &[&Text<'_>], findings: &mut Findings) {
        for text in texts {
            let lines: Vec<String> = text.text.lines().map(str::to_ascii_lowercase).collect();
            let [opening, closing] =
                ["<powershell>", "</powershell>"].map(|tag| lines.iter().rposition(|it| it.contains(tag)));
            let fault = match (opening, closing) {
                (Some(index), _) if self.texts.len() > 1 => {
                    (index, "leave the tags out, since Paddock puts all parts in one pair")
                }
                (Some(index), closing) if closing < opening => (index, "this <powershell> is never closed"),
                (None, Some(index)) => (index, "this </powershell> closes nothing"),
                _ => continue,
            };
            findings.faults.push(text.problem(Fault::at(fault.0 + 1, fault.1)));
        }
        if !texts.iter().any(|text| text.text.to_ascii_lowercase().contains("eksbootstrap")) {
            self.cannot_join("nothing calls Start-EKSBootstrap.ps1", findings);
        }
    }

    /// The image may join by itself, so it is only a warning.
    fn cannot_join(&self, cause: &str, findings: &mut Findings) {
        if !self.is_custom || self.joining.is_some() {
            return;
        }
        let advice = if matches!(self.family, Some(Family::Al2 | Family::Windows { .. })) {
            ""
        } else {
            "; for AL2023 or Bottlerocket, set joinCluster: true"
        };
        let message =
            format!("the nodes may never join: EKS adds no user data for a custom image, and {cause}{advice}");
        findings.warnings.push(Problem { path: format!("{DATA}.imageId"), message });
    }
}

fn misfit(family: Family, wanted: &str) -> String {
    format!("it is written for another AMI family: {family} takes {wanted}")
}

fn too_large(path: String, size: usize, when: &str) -> Problem {
    let advice = "shorten it, or have it download the rest";
    Problem { path, message: format!("it is {size} bytes{when}, and EC2 takes at most {MAX_BYTES}; {advice}") }
}
