//! `cluster-name:nodegroup-name`. It is built only from two valid halves, so an ID with one missing cannot exist.

use std::fmt;

pub const MAX_GROUP_NAME: usize = 63;
const MAX_CLUSTER_NAME: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExternalId {
    cluster: String,
    name: String,
}

impl ExternalId {
    pub fn new(cluster: &str, name: &str) -> Result<Self, String> {
        check_name("cluster name", cluster, MAX_CLUSTER_NAME)?;
        check_name("node group name", name, MAX_GROUP_NAME)?;
        Ok(Self { cluster: cluster.into(), name: name.into() })
    }

    /// The ID that an object asks for: its `nodeGroupName`, else its external-name annotation, else its own name.
    pub fn wanted(
        cluster: &str,
        written: Option<&str>,
        external_name: Option<&str>,
        object_name: &str,
    ) -> Result<Self, String> {
        let annotated = external_name.filter(|text| !text.is_empty()).map(halves);
        if let Some((Some(other), _)) = annotated
            && other != cluster
        {
            return Err(format!(
                "the annotation crossplane.io/external-name names the cluster {other:?}, but the spec names {cluster:?}; make them agree"
            ));
        }
        let name = written.or(annotated.map(|(_, name)| name)).unwrap_or(object_name);
        Self::new(cluster, name)
    }

    pub fn cluster(&self) -> &str {
        &self.cluster
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Another group of the same cluster.
    pub fn sibling(&self, name: &str) -> Result<Self, String> {
        Self::new(&self.cluster, name)
    }
}

/// A name that EKS takes for a cluster, and that is therefore one step of a URL's path.
#[derive(Clone, Copy)]
pub struct ClusterName<'a>(&'a str);

impl<'a> ClusterName<'a> {
    pub fn new(name: &'a str) -> Result<Self, String> {
        check_name("cluster name", name, MAX_CLUSTER_NAME).map(|()| Self(name))
    }

    pub fn as_str(self) -> &'a str {
        self.0
    }
}

impl fmt::Display for ExternalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.cluster, self.name)
    }
}

/// The cluster, if given, and the name in a bare name, `cluster:name`, `cluster/name` or an ARN.
pub fn halves(external_name: &str) -> (Option<&str>, &str) {
    let in_arn =
        external_name.strip_prefix("arn:").and_then(|arn| arn.split_once(":nodegroup/")).and_then(|(_, path)| {
            let mut parts = path.split('/');
            parts.next().zip(parts.next())
        });
    match in_arn.or_else(|| external_name.split_once([':', '/'])) {
        Some((cluster, name)) => (Some(cluster), name),
        None => (None, external_name),
    }
}

fn check_name(what: &str, name: &str, longest: usize) -> Result<(), String> {
    let valid = name.len() <= longest
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-' || letter == '_');
    if valid {
        return Ok(());
    }
    let field = if longest == MAX_GROUP_NAME { "nodeGroupName" } else { "clusterName" };
    Err(format!(
        "EKS refuses the {what} {name:?}: set forProvider.{field} to at most {longest} letters, digits, - and _, starting with a letter or digit"
    ))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_spelling_of_an_external_name_gives_one_id(cluster in "[a-zA-Z0-9][a-z0-9_-]{0,99}", name in "[a-zA-Z0-9][a-z0-9_-]{0,62}") {
            let arn = format!("arn:aws:eks:eu-north-1:111122223333:nodegroup/{cluster}/{name}/0a1b");
            for spelling in [name.clone(), format!("{cluster}:{name}"), format!("{cluster}/{name}"), arn] {
                let id = ExternalId::wanted(&cluster, None, Some(&spelling), "object").unwrap();
                prop_assert_eq!(id.to_string(), format!("{cluster}:{name}"));
            }
        }

        #[test]
        fn any_text_gives_an_error_or_two_whole_halves(cluster in "[a:/é]{0,3}", text in "(arn:)?[a:/é ]{0,5}(:nodegroup/)?[a:/]{0,5}") {
            if let Ok(id) = ExternalId::wanted(&cluster, None, Some(&text), "object") {
                let shown = id.to_string();
                let parts: Vec<_> = shown.split(':').collect();
                prop_assert!(parts.len() == 2 && parts.iter().all(|part| !part.is_empty() && !part.contains('/')));
            }
        }
    }

    #[test]
    fn halves_that_disagree_are_refused() {
        let error = ExternalId::wanted("prod", None, Some("dev:workers"), "object").unwrap_err();
        assert!(error.contains("\"dev\"") && error.contains("\"prod\""), "{error}");
    }
}
