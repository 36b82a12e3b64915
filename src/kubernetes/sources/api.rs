//! The plain requests that both sources make: discovery, and getting one object.

use std::time::Duration;

use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use kube::Client;

use crate::kubernetes::catalogue::{Kind, Scope};
use crate::kubernetes::error::{code, describe};
use crate::kubernetes::json::Json;
use crate::kubernetes::path::Collection;
use crate::kubernetes::rest::{self, Part};
use crate::ports::objects::{Unreadable, is_name};

const DEADLINE: Duration = Duration::from_secs(15);

/// Why a kind cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// By the word of discovery or of the list of CRDs, and never by a 404 alone.
    NotServed,
    /// A person must act. Searches go on without the kind.
    Refused(Unreadable),
    /// It may pass, and until then a search would be partial.
    Failing(Unreadable),
}

impl Trouble {
    pub fn of(title: &str, error: &kube::Error) -> Self {
        match error {
            kube::Error::Api(status) if status.code == 403 => {
                Self::Refused(Unreadable(format!("RBAC forbids reading {title}; grant get, list and watch on it")))
            }
            kube::Error::Api(_) | kube::Error::SerdeError(_) => Self::failing(title, &describe(error)),
            _ => Self::failing(title, "the API server does not answer"),
        }
    }

    pub fn failing(title: &str, why: &str) -> Self {
        Self::Failing(Unreadable(format!("{title} cannot be read: {why}")))
    }
}

/// Gives a request a deadline, since the client would go on retrying.
pub async fn ask<T>(title: &str, request: impl Future<Output = kube::Result<T>>) -> Result<T, Trouble> {
    match tokio::time::timeout(DEADLINE, request).await {
        Ok(reply) => reply.map_err(|error| Trouble::of(title, &error)),
        Err(_) => Err(Trouble::failing(title, "the API server does not answer")),
    }
}

/// The kind's objects at one version, as far as a reader in `namespace` may see them.
pub fn collection(kind: &Kind, version: &str, namespace: Option<&str>) -> Collection {
    Collection {
        group: kind.group.clone(),
        version: version.into(),
        plural: kind.plural.clone(),
        kind: kind.kind.clone(),
        namespace: namespace.filter(|_| kind.scope == Scope::Namespaced).map(Into::into),
    }
}

/// The most preferred version that serves the kind. A group's kinds need not share their versions.
pub async fn discover(client: &Client, kind: &Kind) -> Result<String, Trouble> {
    if kind.is_config_map() {
        return Ok(Collection::of::<ConfigMap>().version);
    }
    let title = &*kind.title;
    let versions = async {
        match rest::document::<APIGroup>(client, &["apis", &kind.group]).await {
            Err(error) if code(&error) == Some(404) && !rest::serves_group(client, &kind.group).await? => {
                Ok(Vec::new())
            }
            group => group.map(|group| group.versions),
        }
    };
    for version in ask(title, versions).await?.into_iter().map(|it| it.version) {
        let served: APIResourceList = ask(title, rest::document(client, &["apis", &kind.group, &version])).await?;
        let Some(found) = served.resources.iter().find(|found| found.name == kind.plural) else { continue };
        let scope = if found.namespaced { Scope::Namespaced } else { Scope::Cluster };
        if scope != kind.scope {
            let why = format!("{title} has the scope {scope:?}; correct its entry in --reference-kinds");
            return Err(Trouble::Refused(Unreadable(why)));
        }
        return Ok(version);
    }
    Err(Trouble::NotServed)
}

/// What `take` makes of the object, which is null if it does not exist. None has a name that Kubernetes refuses.
pub async fn get<T>(
    client: &Client,
    collection: &Collection,
    name: &str,
    take: impl Fn(Json<'_>) -> T,
) -> Result<T, Unreadable> {
    if !is_name(name) {
        return Ok(take(Json::default()));
    }
    let request = async {
        match collection.get(client, name, Part::Whole, |object| take(object.whole)).await {
            Err(error) if code(&error) == Some(404) => Ok(None),
            found => Ok(Some(found?.unwrap_or_else(|| take(Json::default())))),
        }
    };
    match ask(&format!("{} {name}", collection.kind), request).await {
        Ok(Some(taken)) => Ok(taken),
        Ok(None) | Err(Trouble::NotServed) => {
            Err(Unreadable(format!("{} is not served as {}", collection.kind, collection.api_version())))
        }
        Err(Trouble::Refused(why) | Trouble::Failing(why)) => Err(why),
    }
}
