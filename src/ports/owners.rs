//! The port for asking whether another NodeGroup exists. The answer must not come from a cache.

use async_trait::async_trait;

use super::store::Error;

#[async_trait]
pub trait Owners: Send + Sync {
    /// The names of the NodeGroups in a namespace.
    async fn names_in(&self, namespace: &str) -> Result<Vec<String>, Error>;
}
