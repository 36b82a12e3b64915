//! The paths of the API server. A [`Path`] is made of checked names only, so no text can lead a request elsewhere.

use kube::Resource;
use kube::core::{Request, Status};

use crate::ports::objects::is_name;

/// The objects of one kind, in one namespace or in all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Collection {
    /// Empty for the core group.
    pub group: String,
    pub version: String,
    pub plural: String,
    pub kind: String,
    pub namespace: Option<String>,
}

impl Collection {
    pub fn of<K: Resource<DynamicType = ()>>() -> Self {
        let [group, version, plural, kind] = [K::group, K::version, K::plural, K::kind].map(|name| name(&()).into());
        Self { group, version, plural, kind, namespace: None }
    }

    pub fn within(self, namespace: Option<&str>) -> Self {
        Self { namespace: namespace.map(Into::into), ..self }
    }

    pub fn api_version(&self) -> String {
        format!("{}/{}", self.group, self.version).trim_start_matches('/').into()
    }

    pub fn path(&self) -> kube::Result<Path> {
        self.path_to(&[])
    }

    /// `below` is an object's name, and then perhaps a subresource.
    pub fn path_to(&self, below: &[&str]) -> kube::Result<Path> {
        let mut names = if self.group.is_empty() { vec!["api"] } else { vec!["apis", &self.group] };
        names.push(&self.version);
        names.extend(self.namespace.iter().flat_map(|namespace| ["namespaces", namespace]));
        names.push(&self.plural);
        names.extend(below);
        Path::new(&names)
    }

    /// Whether this is the API server saying that this very object does not exist. A 404 alone may come from any
    /// proxy on the way, or be about the version or the namespace.
    pub fn lacks(&self, name: &str, status: &Status) -> bool {
        let is_about_it = status.details.as_ref().is_some_and(|details| {
            (details.name.as_str(), &details.group, &details.kind) == (name, &self.group, &self.plural)
        });
        status.code == 404 && status.reason == "NotFound" && is_about_it
    }
}

pub struct Path(String);

impl Path {
    pub fn new(names: &[&str]) -> kube::Result<Self> {
        match names.iter().find(|name| !is_name(name)) {
            Some(name) => Err(kube::Error::Service(format!("{name:?} is not a Kubernetes name").into())),
            None => Ok(Self(format!("/{}", names.join("/")))),
        }
    }

    /// For kube's builders of lists and watches, which encode the query.
    pub fn builder(&self) -> Request {
        Request::new(&self.0)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::ConfigMap;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const TEXT: &str = r"(a|v1|\.|\.\.|/|%2F|%2e|\?|#|@|\\| |é){0,4}";

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() })]

        #[test]
        fn no_text_leads_out_of_the_namespace(text in TEXT, is_version: bool) {
            let (version, name) = if is_version { (text.as_str(), "a") } else { ("v1", text.as_str()) };
            let maps = Collection { version: version.into(), ..Collection::of::<ConfigMap>().within(Some("mine")) };
            if let Ok(path) = maps.path_to(&[name]) {
                let uri: http::Uri = path.as_str().parse().unwrap();
                let steps: Vec<_> = uri.path().split('/').collect();
                prop_assert_eq!(steps, ["", "api", version, "namespaces", "mine", "configmaps", name]);
                prop_assert!(!text.contains('%') && !text.trim_matches('.').is_empty());
            }
        }
    }
}
