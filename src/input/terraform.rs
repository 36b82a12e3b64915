//! Terraform's files that are not JSON, each named with the command that gives the JSON.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Error, Source, Span};

pub const CONFIGURATION: &str = "this is a Terraform configuration, which does not say what runs; pass the output of \
                                 `terraform show -json` or `tofu show -json` as -";

pub fn refuse_saved_plan(name: &str, bytes: &[u8]) -> Result<(), Error> {
    let message =
        "this is a zip archive; if it is a saved Terraform plan, pass the output of `terraform show -json FILE`";
    if bytes.starts_with(b"PK\x03\x04") { Err(Error::in_file(name, message)) } else { Ok(()) }
}

/// Much HCL is also YAML, as one long text, so the YAML parser cannot be left to refuse it.
pub fn refuse_hcl(source: &Source) -> Result<(), Error> {
    static BLOCK: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"^(terraform|locals|(resource|data|module|provider|variable|output)( +"?[\w-]+"?){1,2}) *\{"#).ok()
    });
    let opens_block = |line: &str| line.contains('{') && BLOCK.as_ref().is_some_and(|block| block.is_match(line));
    let is_unindented = |line: &str| line.starts_with(|first: char| first.is_ascii_lowercase());
    let Some(line) = source.text.lines().position(|line| is_unindented(line) && opens_block(line)) else {
        return Ok(());
    };
    let span = Span { line: line + 1, column: 1, ..Span::default() };
    Err(Error { file: source.name.clone(), span: Some(span), message: CONFIGURATION.into() })
}
