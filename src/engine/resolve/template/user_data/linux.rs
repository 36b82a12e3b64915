//! What cloud-init and nodeadm read: scripts, cloud-config and NodeConfig, alone or in MIME.

use std::collections::BTreeSet;

use super::format::{CLOUD_CONFIG_TYPE, Format, NODE_CONFIG_TYPE, SCRIPT_TYPE};
use super::{Fault, Joining, mime};
use crate::input::{self, Document, Node};
use crate::model::digest;

const CLUSTER_FIELDS: [&str; 4] = ["name", "apiServerEndpoint", "certificateAuthority", "cidr"];
/// The maps of a NodeConfig, each with the fields that nodeadm knows there.
const KNOWN: [(&str, &[&str]); 5] = [
    ("", &["apiVersion", "kind", "metadata", "spec"]),
    ("spec", &["cluster", "containerd", "instance", "kubelet", "featureGates"]),
    ("spec.cluster", &["name", "apiServerEndpoint", "certificateAuthority", "cidr", "enableOutpost", "id"]),
    ("spec.containerd", &["config", "baseRuntimeSpec"]),
    ("spec.kubelet", &["config", "flags", "maxPodsExpression"]),
];

/// What one text does on a node.
#[derive(Default)]
pub struct Reading {
    pub doubts: Vec<Fault>,
    pub node_config_line: Option<usize>,
    pub cluster_fields: BTreeSet<&'static str>,
    pub bootstrap_line: Option<usize>,
    /// It may join the node by means that cannot be read here.
    pub is_opaque: bool,
}

impl Reading {
    pub fn of(text: &str, format: Format) -> Result<Self, Fault> {
        let mut reading = Self::default();
        match format {
            Format::Mime => mime::parts(text)?.iter().try_for_each(|part| reading.part(part))?,
            _ => reading.content(text, format, 1)?,
        }
        Ok(reading)
    }

    fn part(&mut self, part: &mime::Part<'_>) -> Result<(), Fault> {
        let content_type = part.content_type.as_deref().unwrap_or("text/plain");
        let is_text = content_type.starts_with("text/");
        let Some(content) = part.content.as_deref().filter(|_| is_text || content_type == NODE_CONFIG_TYPE) else {
            if !content_type.contains("zip") && !content_type.contains("compress") && !is_text {
                self.doubts.push(Fault::at(part.header_line, "no node reads a part of this Content-Type"));
            }
            self.is_opaque = true;
            return Ok(());
        };
        let mangled = content.lines().position(|line| !line.is_ascii()).filter(|_| is_text && !part.is_encoded);
        if let Some(index) = mangled {
            let advice = "put the texts in userDataParts, and Paddock encodes them";
            let message = format!("cloud-init mangles what is not ASCII unless its part is base64; {advice}");
            return Err(Fault::at(part.body_line + index, message));
        }
        let marked = Format::of(content);
        let mut doubt = |message: &str| self.doubts.push(Fault::at(part.header_line, message));
        let format = match content_type {
            // nodeadm decodes that itself.
            NODE_CONFIG_TYPE if marked == Format::Base64 => Format::Base64,
            NODE_CONFIG_TYPE => Format::NodeConfig,
            _ if marked == Format::NodeConfig => {
                return Err(Fault::at(part.header_line, format!("a NodeConfig is read only as {NODE_CONFIG_TYPE}")));
            }
            CLOUD_CONFIG_TYPE => Format::CloudConfig,
            SCRIPT_TYPE | "text/plain" => {
                if marked.trim(content) != content || !marked.is_for_linux() {
                    doubt("this part may not run, since its first line is not one such as #!/bin/bash");
                }
                if marked == Format::Mime { Format::Script } else { marked }
            }
            other => {
                let known =
                    ["text/x-shellscript-per-", "text/cloud-", "text/x-include", "text/jinja", "text/part-handler"];
                if !known.iter().any(|start| other.starts_with(start)) {
                    doubt("no node reads a part of this Content-Type");
                }
                if other.starts_with("text/x-include") {
                    Format::CloudInit("text/x-include-url")
                } else {
                    Format::Script
                }
            }
        };
        // A line of decoded text is none of the spec's.
        let read = self.content(content, format, part.body_line);
        read.map_err(|fault| if part.is_encoded { Fault { line: part.body_line, ..fault } } else { fault })
    }

    fn content(&mut self, text: &str, format: Format, first_line: usize) -> Result<(), Fault> {
        let moved = |fault: Fault| Fault { line: fault.line + first_line - 1, ..fault };
        match format {
            Format::NodeConfig => {
                self.node_config_line.get_or_insert(first_line);
                let doubts = self.node_config(text).map_err(moved)?;
                self.doubts.extend(doubts.into_iter().map(moved));
                return Ok(());
            }
            Format::CloudConfig => drop(yaml_map(text, "cloud-config").map_err(moved)?),
            Format::Base64 => self.is_opaque = true,
            Format::CloudInit(content_type) => self.is_opaque |= content_type.contains("include"),
            _ => {}
        }
        let find = |words: &str| text.lines().position(|line| !line.trim().starts_with('#') && line.contains(words));
        self.bootstrap_line = self.bootstrap_line.or(find("/etc/eks/bootstrap.sh").map(|index| first_line + index));
        self.is_opaque |= find("nodeadm init").is_some();
        Ok(())
    }

    /// Gives the fields that nodeadm would pass over.
    fn node_config(&mut self, text: &str) -> Result<Vec<Fault>, Fault> {
        let root = yaml_map(text, "NodeConfig")?.ok_or_else(|| Fault::at(1, "this NodeConfig is empty"))?;
        let wrong = |path: &str, wanted: &str| Fault::at(root.nearest(path).0.line, format!("{path} must be {wanted}"));
        if root.text_at("apiVersion").is_none_or(|version| !version.starts_with("node.eks.aws/v")) {
            return Err(wrong("apiVersion", "node.eks.aws/v1alpha1"));
        }
        if root.text_at("kind") != Some("NodeConfig") {
            return Err(wrong("kind", "NodeConfig"));
        }
        let present = |path: &str| root.at(path).filter(|node| !node.is_null());
        let maps = KNOWN.iter().map(|(path, _)| *path).chain(["spec.kubelet.config", "spec.instance"]);
        if let Some(path) = maps.into_iter().find(|path| present(path).is_some_and(|node| !node.is_map())) {
            return Err(wrong(path, "a map"));
        }
        let is_flags = |node: &Node| node.as_list().is_some_and(|flags| flags.iter().all(|it| it.as_text().is_some()));
        if present("spec.kubelet.flags").is_some_and(|flags| !is_flags(flags)) {
            return Err(wrong("spec.kubelet.flags", "a list of texts"));
        }
        let is_toml = |node: &Node| node.as_text().is_some_and(|text| text.parse::<toml::Table>().is_ok());
        if present("spec.containerd.config").is_some_and(|config| !is_toml(config)) {
            return Err(wrong("spec.containerd.config", "a text of valid TOML"));
        }
        let is_set = |field: &&str| root.text_at(&format!("spec.cluster.{field}")).is_some();
        self.cluster_fields.extend(CLUSTER_FIELDS.into_iter().filter(is_set));

        let unknown = KNOWN.iter().flat_map(|(path, known)| {
            let entries = root.at(path).into_iter().flat_map(Node::entries);
            let message = format!("nodeadm may pass over this field; here it knows {}", known.join(", "));
            entries.filter(|it| !known.contains(&&*it.name)).map(move |it| Fault::at(it.key.span.line, &message))
        });
        Ok(unknown.collect())
    }
}

/// `None` where there are only comments. The parser's own messages may quote the text.
fn yaml_map(text: &str, what: &str) -> Result<Option<Node>, Fault> {
    let line = |error: &input::Error| error.span.map_or(1, |span| span.line);
    let invalid = |error| Fault::at(line(&error), format!("this {what} is not valid YAML"));
    let documents = input::parse("", text.as_bytes()).map_err(invalid)?;
    if let Some(second) = documents.get(1) {
        let message = format!("a node reads one YAML document of a {what}; make each its own part");
        return Err(Fault::at(second.root.span.line, message));
    }
    if let Some(twice) = documents.iter().flat_map(Document::duplicate_keys).next() {
        return Err(Fault::at(line(&twice), "this key is given twice, so one of its values would be lost"));
    }
    match documents.into_iter().next().map(|document| document.root) {
        Some(root) if !root.is_map() => Err(Fault::at(root.span.line, format!("a {what} must be a map"))),
        root => Ok(root),
    }
}

/// The fields of `spec.cluster` that no NodeConfig sets.
pub fn lacking(readings: &[Reading]) -> Vec<&'static str> {
    let is_set = |field: &&str| readings.iter().any(|reading| reading.cluster_fields.contains(field));
    CLUSTER_FIELDS.into_iter().filter(|field| !is_set(field)).collect()
}

/// One MIME document. nodeadm lets a later NodeConfig override an earlier one, so Paddock's comes first.
pub fn join(texts: &[(&str, Format)], joining: Option<&Joining>) -> String {
    let mut parts: Vec<String> = joining.iter().map(|it| mime::part(NODE_CONFIG_TYPE, &node_config(it))).collect();
    let mut all = Vec::new();
    for (text, format) in texts {
        let text = text.trim_start_matches(['\r', '\n']);
        all.push(text);
        match format {
            Format::Mime => parts.extend(mime::parts(text).iter().flatten().map(|part| part.raw.to_owned())),
            Format::Plain => parts.push(mime::part(SCRIPT_TYPE, &format!("#!/bin/bash\n{text}"))),
            _ => parts.push(mime::part(format.content_type(), text)),
        }
    }
    // A text cannot hold its own hash, so the boundary occurs nowhere in it.
    mime::document(&format!("paddock-{}", digest(&all.join("\n"), 16)), &parts)
}

fn node_config(joining: &Joining) -> String {
    let Joining { name, endpoint, certificate_authority, service_cidr } = joining;
    input::yaml::document(&serde_json::json!({
        "apiVersion": "node.eks.aws/v1alpha1",
        "kind": "NodeConfig",
        "spec": {"cluster": {
            "name": name,
            "apiServerEndpoint": endpoint,
            "certificateAuthority": certificate_authority,
            "cidr": service_cidr,
        }},
    }))
}
