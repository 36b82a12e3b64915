//! MIME multi-part: reading it as strictly as nodeadm and cloud-init do, and writing it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mail_parser::{Encoding, MessageParser, MimeHeaders};

use super::Fault;

const DEEPEST: usize = 3;
/// cloud-init looks for `MIME-Version` in so many bytes.
const SEARCHED_BYTES: usize = 4096;
/// How the names of real headers begin. Any other line above the blank one is content that has slipped up there.
const HEADERS: [&str; 10] = [
    "content-",
    "mime-version",
    "merge-type",
    "launch-index",
    "number-attachments",
    "x-",
    "from",
    "to",
    "subject",
    "date",
];

pub struct Part<'a> {
    /// Its headers and body, as written.
    pub raw: &'a str,
    /// In lower case. Without one, cloud-init goes by the content's mark.
    pub content_type: Option<String>,
    /// `None` where it is not text, once decoded.
    pub content: Option<String>,
    pub is_encoded: bool,
    pub header_line: usize,
    pub body_line: usize,
}

/// The parts of a whole document, with nested ones in their places. Lines count from 1.
pub fn parts(text: &str) -> Result<Vec<Part<'_>>, Fault> {
    let head = String::from_utf8_lossy(text.as_bytes().get(..SEARCHED_BYTES).unwrap_or(text.as_bytes())).to_lowercase();
    let mut parts = Vec::new();
    read(text, 1, 0, &mut parts)?;
    if !head.contains("mime-version:") {
        return Err(Fault::at(1, "cloud-init reads MIME only under the header `MIME-Version: 1.0`; add it"));
    }
    Ok(parts)
}

fn read<'a>(raw: &'a str, line: usize, depth: usize, parts: &mut Vec<Part<'a>>) -> Result<(), Fault> {
    let (body, body_line) = body(raw, line)?;
    let message = MessageParser::default().parse(raw);
    let entity = message.as_ref().and_then(|message| message.parts.first()).filter(|_| body_line > line + 1);
    let declared = entity.and_then(MimeHeaders::content_type);
    let content_type = declared.map(|it| format!("{}/{}", it.ctype(), it.subtype().unwrap_or_default()).to_lowercase());
    if content_type.as_ref().is_some_and(|it| it.starts_with("multipart/")) {
        let boundary = declared.and_then(|it| it.attribute("boundary"));
        let boundary = boundary.ok_or_else(|| Fault::at(line, "this Content-Type names no boundary"))?;
        if depth >= DEEPEST {
            return Err(Fault::at(line, format!("parts are nested deeper than the limit of {DEEPEST} levels")));
        }
        let sections = sections(body, body_line, boundary)?;
        return sections.into_iter().try_for_each(|(raw, line)| read(raw, line, depth + 1, parts));
    }
    if depth == 0 {
        let advice = "write the content alone, or several in userDataParts, and Paddock adds the MIME";
        return Err(Fault::at(line, format!("the Content-Type is not multipart/mixed, which EKS needs; {advice}")));
    }
    let encoding = entity.and_then(MimeHeaders::content_transfer_encoding).unwrap_or_default().to_lowercase();
    let is_encoded = matches!(encoding.as_str(), "base64" | "quoted-printable");
    let decoded = entity.filter(|it| it.encoding != Encoding::None && !it.is_encoding_problem);
    let content = match decoded {
        Some(entity) => String::from_utf8(entity.contents().into()).ok(),
        None if is_encoded && !body.trim().is_empty() => {
            return Err(Fault::at(body_line, format!("this part is not {encoding}, as its header says")));
        }
        None => Some(body.into()),
    };
    parts.push(Part { raw, content_type, content, is_encoded, header_line: line, body_line });
    Ok(())
}

/// What follows the headers, and its first line. The library passes over a line that is no header; a node does not.
fn body(raw: &str, first_line: usize) -> Result<(&str, usize), Fault> {
    let mut rest = raw;
    for (number, line) in (first_line..).zip(raw.split_inclusive('\n')) {
        rest = rest.get(line.len()..).unwrap_or_default();
        if matches!(line, "\n" | "\r\n") {
            return Ok((rest, number + 1));
        }
        let name = line.split_once(':').map(|(name, _)| name.to_ascii_lowercase()).filter(|it| !it.contains(' '));
        let is_header = name.is_some_and(|name| HEADERS.iter().any(|start| name.starts_with(start)));
        let continues = number > first_line && line.starts_with([' ', '\t']) && !line.trim().is_empty();
        if !is_header && !continues {
            let message = "this is no MIME header; headers come first, and an empty line must follow them";
            return Err(Fault::at(number, message));
        }
    }
    Ok(("", first_line + raw.lines().count() + 1))
}

/// The text between each two boundaries, and its first line.
fn sections<'a>(body: &'a str, first_line: usize, boundary: &str) -> Result<Vec<(&'a str, usize)>, Fault> {
    let (opening, closing) = (format!("--{boundary}"), format!("--{boundary}--"));
    let (mut sections, mut open, mut offset) = (Vec::new(), None, 0);
    for (number, line) in (first_line..).zip(body.split_inclusive('\n')) {
        let (start, end) = (offset, offset + line.len());
        offset = end;
        let is_closing = line.trim_end() == closing;
        if !is_closing && line.trim_end() != opening {
            if line.trim() == opening || line.trim() == closing {
                return Err(Fault::at(number, "a boundary must start its line"));
            }
            continue;
        }
        if let Some((from, first)) = open.replace((end, number + 1)) {
            // The line break before a boundary belongs to the boundary.
            let text = body.get(from..start).unwrap_or_default();
            sections.push((text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text), first));
        }
        if is_closing {
            let rest = body.get(end..).unwrap_or_default();
            let is_lost = |line: &str| line.trim_end() == opening || line.trim_end() == closing;
            return match rest.lines().any(is_lost) {
                true => Err(Fault::at(number, "this boundary ends in --, so the parts after it are never read")),
                false => Ok(sections),
            };
        }
    }
    Err(match open {
        Some(_) => {
            Fault::at(first_line + body.lines().count() - 1, "the last boundary, with -- at its end, is missing")
        }
        None => Fault::at(first_line, "no line is the boundary that Content-Type names, with -- before it"),
    })
}

/// Headers and body. cloud-init keeps only ASCII as it is, and takes a last carriage return for part of the boundary.
pub fn part(content_type: &str, content: &str) -> String {
    if !content_type.starts_with("text/") {
        return format!("Content-Type: {content_type}\n\n{content}");
    }
    if content.is_ascii() && !content.replace("\r\n", "").contains(|it: char| it.is_control() && !"\t\n".contains(it)) {
        return format!("Content-Type: {content_type}; charset=\"us-ascii\"\n\n{content}");
    }
    // 57 bytes make a line of 76.
    let lines: Vec<String> = content.as_bytes().chunks(57).map(|chunk| STANDARD.encode(chunk)).collect();
    format!(
        "Content-Type: {content_type}; charset=\"utf-8\"\nContent-Transfer-Encoding: base64\n\n{}",
        lines.join("\n")
    )
}

pub fn document(boundary: &str, parts: &[String]) -> String {
    let parts: String = parts.iter().map(|part| format!("--{boundary}\n{part}\n")).collect();
    format!("MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"{boundary}\"\n\n{parts}--{boundary}--\n")
}
