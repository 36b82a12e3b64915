//! User data, in the form in which EKS can merge it with its own. No error quotes it.

use serde::Serialize;

use crate::model::ami::Family;

/// EC2's limit, which applies before base64.
const MAX_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrapping {
    None,
    Mime,
    Powershell,
}

/// Its fields are hashed rather than the wrapped text, so that a better wrapper would roll no nodes.
#[derive(Serialize)]
pub struct UserData<'a> {
    text: &'a str,
    wrapping: Wrapping,
}

impl<'a> UserData<'a> {
    /// Without a `family`, as for a custom image, with which EKS merges nothing, the text goes as it is.
    pub fn new(text: &'a str, family: Option<Family>) -> Result<Self, String> {
        let start = significant(text);
        let is_powershell = start.to_ascii_lowercase().contains("<powershell>");
        let is_for_linux =
            start.starts_with("#!") || start.starts_with("#cloud-") || is_mime(start) || is_node_config(start);
        let misfit = |family, wanted| Err(format!("it is written for another AMI family: {family} takes {wanted}"));
        let wrapping = match family {
            None => Wrapping::None,
            Some(family @ Family::Bottlerocket) if is_for_linux || start.starts_with('<') => {
                return misfit(family, "settings in TOML");
            }
            Some(Family::Bottlerocket) => Wrapping::None,
            Some(Family::Windows { .. }) if is_powershell => Wrapping::None,
            Some(family @ Family::Windows { .. }) if is_for_linux || is_toml(start) => {
                return misfit(family, "PowerShell commands");
            }
            Some(Family::Windows { .. }) => Wrapping::Powershell,
            Some(_) if is_mime(start) => Wrapping::None,
            Some(family @ Family::Al2) if is_node_config(start) => return misfit(family, "a script or cloud-config"),
            Some(family) if !is_for_linux && (is_powershell || is_toml(start)) => {
                return misfit(family, "a script or cloud-config; set amiFamily if another is meant");
            }
            Some(_) => Wrapping::Mime,
        };
        Ok(Self { text, wrapping })
    }

    pub fn wrapped(&self) -> Result<String, String> {
        let wrapped = match self.wrapping {
            Wrapping::None => self.text.to_owned(),
            Wrapping::Mime => mime(significant(self.text)),
            Wrapping::Powershell => format!("<powershell>\n{}\n</powershell>\n", self.text),
        };
        match wrapped.len() {
            0..=MAX_BYTES => Ok(wrapped),
            size => Err(format!(
                "it is {size} bytes once wrapped, and EC2 takes at most {MAX_BYTES}; shorten it, or have it download the rest"
            )),
        }
    }
}

/// A script runs only if `#!` is its very first bytes.
fn significant(text: &str) -> &str {
    text.trim_start_matches(['\u{feff}', '\r', '\n'])
}

fn is_mime(text: &str) -> bool {
    let is_header = |line: &&str| {
        line.starts_with([' ', '\t']) || line.split_once(':').is_some_and(|(name, _)| !name.contains([' ', '#']))
    };
    text.lines()
        .take_while(is_header)
        .any(|line| line.to_ascii_lowercase().replace(' ', "").starts_with("content-type:multipart/"))
}

/// The first line that is no comment. A script may hold any other format further down.
fn first_statement(text: &str) -> &str {
    text.lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#') && *line != "---")
        .unwrap_or_default()
}

fn is_node_config(text: &str) -> bool {
    let is_object = ["apiVersion:", "kind:", "spec:", "metadata:", "{"]
        .iter()
        .any(|start| first_statement(text).starts_with(start));
    is_object && text.contains("node.eks.aws/")
}

fn is_toml(text: &str) -> bool {
    ["[settings", "settings."].iter().any(|start| first_statement(text).starts_with(start))
}

fn mime(text: &str) -> String {
    let (content_type, interpreter) = match text {
        _ if text.starts_with("#!") => ("text/x-shellscript", ""),
        _ if text.starts_with("#cloud-config") => ("text/cloud-config", ""),
        _ if text.starts_with("#cloud-boothook") => ("text/cloud-boothook", ""),
        _ if text.starts_with("#include") => ("text/x-include-url", ""),
        _ if is_node_config(text) => ("application/node.eks.aws", ""),
        _ => ("text/x-shellscript", "#!/bin/bash\n"),
    };
    let charset = match (content_type.starts_with("text/"), text.is_ascii()) {
        (false, _) => "",
        (true, true) => "; charset=\"us-ascii\"",
        (true, false) => "; charset=\"utf-8\"",
    };
    // A text cannot hold its own hash, so the boundary occurs nowhere in it.
    let boundary = format!("paddock-{}", crate::model::digest(&text, 16));
    format!(
        "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"{boundary}\"\n\n\
         --{boundary}\nContent-Type: {content_type}{charset}\n\n{interpreter}{text}\n--{boundary}--\n"
    )
}
