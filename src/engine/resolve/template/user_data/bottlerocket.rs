//! Bottlerocket's settings, which are TOML.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use toml::{Table, Value};

use super::{Fault, Joining};

const CLUSTER_KEYS: [&str; 3] = ["cluster-name", "api-server", "cluster-certificate"];

/// The parser's own messages may quote the text.
pub fn read(text: &str) -> Result<Table, Fault> {
    let line_at = |offset: usize| 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        let what = if error.message().contains("duplicate") { "is given twice" } else { "is not valid TOML" };
        Fault::at(line_at(error.span().map_or(0, |span| span.start)), format!("this {what}"))
    })?;
    match table.iter().find(|(key, value)| *key != "settings" || !value.is_table()) {
        Some((key, _)) => {
            let is_it = |line: &str| line.trim_start_matches([' ', '\t', '[', '"']).starts_with(key.as_str());
            let line = 1 + text.lines().position(is_it).unwrap_or(0);
            Err(Fault::at(line, "Bottlerocket reads only what lies under `settings`, as in [settings.kubernetes]"))
        }
        None => Ok(table),
    }
}

/// Adds what `all` lacks. False if it has another value for one of the keys, which then stays.
pub fn merge(all: &mut Table, more: Table) -> bool {
    let add = |(key, value)| match (all.get_mut(&key), value) {
        (Some(Value::Table(known)), Value::Table(value)) => merge(known, value),
        (Some(known), value) => *known == value,
        (None, value) => all.insert(key, value).is_none(),
    };
    more.into_iter().map(add).filter(|agrees| !agrees).count() == 0
}

pub fn lacking(all: &Table) -> Vec<&'static str> {
    let kubernetes = all.get("settings").and_then(|settings| settings.get("kubernetes"));
    CLUSTER_KEYS.into_iter().filter(|key| kubernetes.and_then(|it| it.get(key)).is_none()).collect()
}

pub fn settings(joining: &Joining) -> Table {
    let values = [&joining.name, &joining.endpoint, &joining.certificate_authority].map(String::clone);
    let dns = dns_address(&joining.service_cidr).map(|address| ("cluster-dns-ip", address.to_string()));
    let entries = CLUSTER_KEYS.into_iter().zip(values).chain(dns).map(|(key, value)| (key.into(), value.into()));
    let below = |key: &str, table: Table| Table::from_iter([(key.into(), table.into())]);
    below("settings", below("kubernetes", entries.collect()))
}

/// EKS gives its DNS service the tenth address.
fn dns_address(service_cidr: &str) -> Option<IpAddr> {
    Some(match service_cidr.split('/').next()?.parse().ok()? {
        IpAddr::V4(first) => Ipv4Addr::from_bits(first.to_bits().checked_add(10)?).into(),
        IpAddr::V6(first) => Ipv6Addr::from_bits(first.to_bits().checked_add(10)?).into(),
    })
}
