//! What a text of user data is, by the marks that nodes go by.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// It starts with `#!`.
    Script,
    CloudConfig,
    /// Another of cloud-init's formats, with its MIME type.
    CloudInit(&'static str),
    NodeConfig,
    Mime,
    Toml,
    /// It has its `<powershell>` tags.
    PowerShell,
    Base64,
    /// It has no mark.
    Plain,
}

/// A longer mark comes before the one that it starts with.
const MARKS: [(&str, Format); 9] = [
    ("#!", Format::Script),
    ("#cloud-config-archive", Format::CloudInit("text/cloud-config-archive")),
    ("#cloud-config-jsonp", Format::CloudInit("text/cloud-config-jsonp")),
    ("#cloud-config", Format::CloudConfig),
    ("#cloud-boothook", Format::CloudInit("text/cloud-boothook")),
    ("#include-once", Format::CloudInit("text/x-include-once-url")),
    ("#include", Format::CloudInit("text/x-include-url")),
    ("#part-handler", Format::CloudInit("text/part-handler")),
    ("## template: jinja", Format::CloudInit("text/jinja2")),
];
pub const NODE_CONFIG_TYPE: &str = "application/node.eks.aws";
pub const SCRIPT_TYPE: &str = "text/x-shellscript";
pub const CLOUD_CONFIG_TYPE: &str = "text/cloud-config";

impl Format {
    pub fn of(text: &str) -> Self {
        let start = text.trim_start_matches('\u{feff}').trim_start();
        let statement = first_statement(start);
        let is_object = statement.starts_with('{')
            || yaml_key(statement).is_some_and(|key| ["apiVersion", "kind", "spec", "metadata"].contains(&key));
        match MARKS.into_iter().find(|(mark, _)| has_mark(start, mark)) {
            _ if is_mime_header(statement) => Self::Mime,
            Some((_, format)) => format,
            None if is_mime(start) || statement.starts_with("--") => Self::Mime,
            None if is_object && ["node.eks.aws/", "NodeConfig"].iter().any(|it| text.contains(it)) => Self::NodeConfig,
            None if ["[settings", "settings."].iter().any(|it| statement.starts_with(it)) => Self::Toml,
            None if text.to_ascii_lowercase().contains("<powershell>") => Self::PowerShell,
            None if is_base64(start) => Self::Base64,
            None => Self::Plain,
        }
    }

    /// cloud-init or nodeadm reads it.
    pub fn is_for_linux(self) -> bool {
        matches!(self, Self::Script | Self::CloudConfig | Self::CloudInit(_) | Self::NodeConfig | Self::Mime)
    }

    /// The type of the MIME part that holds it.
    pub fn content_type(self) -> &'static str {
        match self {
            Self::CloudConfig => CLOUD_CONFIG_TYPE,
            Self::CloudInit(content_type) => content_type,
            Self::NodeConfig => NODE_CONFIG_TYPE,
            _ => SCRIPT_TYPE,
        }
    }

    /// A mark counts only in the very first bytes, and a node takes no byte order mark.
    pub fn trim(self, text: &str) -> &str {
        let text = text.trim_start_matches('\u{feff}');
        match self {
            Self::Script | Self::CloudConfig | Self::CloudInit(_) | Self::Mime => text.trim_start(),
            _ => text,
        }
    }
}

fn has_mark(text: &str, mark: &str) -> bool {
    let Some((start, rest)) = text.split_at_checked(mark.len()) else { return false };
    // A comment may start with that word too.
    let names_url = || first_statement(rest).split_whitespace().next().is_some_and(|word| word.contains("://"));
    start.eq_ignore_ascii_case(mark) && (!mark.starts_with("#include") || names_url())
}

fn is_statement(line: &str) -> bool {
    !line.is_empty() && !line.starts_with('#') && line != "---"
}

/// The first line that is no comment. A script may hold any other format further down.
fn first_statement(text: &str) -> &str {
    text.lines().map(str::trim).find(|line| is_statement(line)).unwrap_or_default()
}

/// The line of the first statement, if that begins a YAML map, as no command does.
pub fn yaml_line(text: &str) -> Option<usize> {
    let (index, statement) = text.lines().map(str::trim).enumerate().find(|(_, line)| is_statement(line))?;
    yaml_key(statement).map(|_| index + 1)
}

/// Terraform's `yamlencode` quotes every key. One letter and a colon is a drive of Windows.
fn yaml_key(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = key.len() > 1 && key.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it));
    (is_word && (value.is_empty() || value.starts_with([' ', '\t']))).then_some(key)
}

fn is_mime_header(line: &str) -> bool {
    ["mime-version:", "content-type:"].iter().any(|name| has_mark(line, name))
}

/// Also where something stands before the headers, so that the parser can say so.
fn is_mime(text: &str) -> bool {
    let may_lead = |line: &&str| {
        line.starts_with([' ', '\t', '#'])
            || line.starts_with("From ")
            || line.split_once(':').is_some_and(|(name, _)| !name.contains(' '))
    };
    text.lines().take_while(may_lead).any(is_mime_header)
}

/// A command may happen to be valid base64, but then not of text or of a gzip file.
fn is_base64(text: &str) -> bool {
    let is_text = |bytes: &[u8]| {
        let is_readable = |text: &str| !text.contains(|it: char| it.is_control() && !it.is_whitespace());
        str::from_utf8(bytes).is_ok_and(|text| is_readable(text) && text.contains([' ', '\n', '#', '=']))
    };
    let decoded = STANDARD.decode(text.lines().map(str::trim).collect::<String>());
    decoded.is_ok_and(|bytes| bytes.starts_with(&[0x1f, 0x8b]) || (bytes.len() >= 4 && is_text(&bytes)))
}
