//! What is kept of an object that parameters read: all of a small one, and of a large one the fields that are used.

use std::collections::HashMap;

use kube::Client;
use serde_json::value::RawValue;
use tokio::sync::Mutex;

use super::api;
use super::field::{Field, Picked};
use crate::kubernetes::json::Json;
use crate::kubernetes::path::Collection;
use crate::ports::objects::Unreadable;
use crate::quota::{Quota, Share};

/// Up to this size an object is kept whole, so that each further key of it needs no request.
const SMALL_BYTES: usize = 8 * 1024;
/// What does not fit is read again at each pass.
const BYTES_PER_NAMESPACE: u32 = 4 << 20;
/// What an entry costs beside its text.
const BYTES_PER_ENTRY: usize = 256;
/// Each takes a connection, and that a buffer.
const REQUESTS_PER_NAMESPACE: u32 = 4;

/// One version of one object. It is locked during a request, so that those who ask at once share it.
#[derive(Default)]
pub struct Fetched(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    /// Null if the object does not exist.
    whole: Option<(Box<RawValue>, Share)>,
    fields: HashMap<Field, (Picked, Share)>,
}

impl Fetched {
    pub fn is_empty(&self) -> bool {
        self.0.try_lock().is_ok_and(|kept| kept.whole.is_none() && kept.fields.is_empty())
    }
}

pub struct Fetcher {
    client: Client,
    bytes: Quota,
    requests: Quota,
}

impl Fetcher {
    pub fn new(client: Client) -> Self {
        Self { client, bytes: Quota::new(BYTES_PER_NAMESPACE), requests: Quota::new(REQUESTS_PER_NAMESPACE) }
    }

    /// The reader's `namespace` pays for the request and for what is kept.
    pub async fn read(
        &self,
        fetched: &Fetched,
        namespace: &str,
        (collection, name): (&Collection, &str),
        field: Field,
    ) -> Result<Picked, Unreadable> {
        if let Some(picked) = fetched.0.lock().await.known(&field) {
            return Ok(picked);
        }
        // Taken before the lock, which readers in other namespaces may be waiting for.
        let _request = self.requests.take(namespace, 1).await;
        let mut kept = fetched.0.lock().await;
        if let Some(picked) = kept.known(&field) {
            return Ok(picked);
        }
        let take = |object: Json<'_>| {
            let whole = (object.size() <= SMALL_BYTES).then(|| object.decode::<Box<RawValue>>().ok());
            (field.pick(object), whole.flatten())
        };
        let (picked, whole) = api::get(&self.client, collection, name, take).await?;
        let room = |bytes: usize| self.bytes.try_take(namespace, BYTES_PER_ENTRY + bytes);
        match whole {
            Some(text) => kept.whole = room(text.get().len()).map(|share| (text, share)),
            None => {
                kept.fields.extend(room(field.size() + picked.size()).map(|share| (field, (picked.clone(), share))))
            }
        }
        Ok(picked)
    }
}

impl Kept {
    fn known(&self, field: &Field) -> Option<Picked> {
        match &self.whole {
            Some((text, _)) => Some(field.pick(Json::from(&**text))),
            None => self.fields.get(field).map(|(picked, _)| picked.clone()),
        }
    }
}
