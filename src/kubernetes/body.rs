//! Reads a reply a value at a time, so that a list takes the memory of its largest item and not of its page.

use std::io;
use std::pin::Pin;
use std::time::Duration;

use futures::{AsyncBufRead, AsyncBufReadExt};
use serde::de::{Error as _, IgnoredAny};

use super::json::Json;

/// The buffer goes back to this size after a large value.
pub const USUAL_BYTES: usize = 32 * 1024;
/// Well above the largest object that an API server stores, with every byte of it escaped.
const MOST_BYTES: usize = 32 << 20;

pub struct Body {
    source: Pin<Box<dyn AsyncBufRead + Send>>,
    /// How long the server may be silent.
    patience: Duration,
    buffer: Vec<u8>,
    /// Where the part that has not been taken starts.
    start: usize,
    has_ended: bool,
}

impl Body {
    pub fn new(source: impl AsyncBufRead + Send + 'static, patience: Duration) -> Self {
        Self { source: Box::pin(source), patience, buffer: Vec::new(), start: 0, has_ended: false }
    }

    /// Reads until so many bytes wait to be taken. False if the reply is shorter.
    pub async fn reaches(&mut self, bytes: usize) -> kube::Result<bool> {
        while self.rest().len() < bytes && !self.has_ended {
            self.read().await?;
        }
        Ok(self.rest().len() >= bytes)
    }

    /// Takes the next value.
    pub async fn value<T>(&mut self, take: impl FnOnce(Json<'_>) -> T) -> kube::Result<T> {
        loop {
            let mut values = serde_json::Deserializer::from_slice(self.rest()).into_iter::<IgnoredAny>();
            let next = values.next();
            let end = values.byte_offset();
            match next {
                // A number may go on in the next chunk.
                Some(Ok(IgnoredAny)) if end < self.rest().len() || self.has_ended => {
                    // The API server passes on bytes that are not UTF-8 within `managedFields`.
                    let taken = take(Json::checked(String::from_utf8_lossy(&self.rest()[..end]).trim_start()));
                    self.start += end;
                    return Ok(taken);
                }
                Some(Err(error)) if !error.is_eof() => return Err(kube::Error::SerdeError(error)),
                _ if self.has_ended => return Err(malformed("it ends early")),
                // Growing by a share keeps the parsing that is thrown away linear.
                _ => _ = self.reaches(self.rest().len() * 3 / 2 + 1).await?,
            }
        }
    }

    /// Takes the value on the next line, without waiting for any that follow. `None` at the end.
    pub async fn line<T>(&mut self, take: impl FnOnce(Json<'_>) -> T) -> kube::Result<Option<T>> {
        let mut searched = 0;
        while !self.rest()[searched..].contains(&b'\n') && !self.has_ended {
            searched = self.rest().len();
            self.read().await?;
        }
        if self.rest().is_empty() {
            return Ok(None);
        }
        let taken = self.value(take).await?;
        self.start += self.rest().iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        Ok(Some(taken))
    }

    /// Takes a list object, showing each of its `items`, and gives what `metadata` makes of its metadata.
    pub async fn list<T: Default>(
        &mut self,
        mut item: impl FnMut(Json<'_>),
        metadata: impl Fn(Json<'_>) -> T,
    ) -> kube::Result<T> {
        let (mut about, mut has_items) = (T::default(), false);
        self.expect(b'{').await?;
        while !self.skip(b'}').await? {
            let key = self.value(|key| key.text()).await?;
            self.expect(b':').await?;
            has_items |= key.as_deref() == Some("items");
            match key.as_deref() {
                Some("items") if self.skip(b'[').await? => {
                    while !self.skip(b']').await? {
                        self.value(&mut item).await?;
                        self.skip(b',').await?;
                    }
                }
                Some("metadata") => about = self.value(&metadata).await?,
                _ => self.value(|_| ()).await?,
            }
            self.skip(b',').await?;
        }
        // Reading to the end lets the connection be used again.
        self.reaches(USUAL_BYTES).await?;
        if has_items { Ok(about) } else { Err(malformed("it is not a list")) }
    }

    async fn expect(&mut self, sign: u8) -> kube::Result<()> {
        if self.skip(sign).await? { Ok(()) } else { Err(malformed("it is not a list")) }
    }

    /// Takes this sign, if it is the next.
    async fn skip(&mut self, sign: u8) -> kube::Result<bool> {
        while self.reaches(1).await? && self.rest()[0].is_ascii_whitespace() {
            self.start += 1;
        }
        let is_next = self.rest().first() == Some(&sign);
        self.start += usize::from(is_next);
        Ok(is_next)
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    async fn read(&mut self) -> kube::Result<()> {
        if self.start > 0 {
            self.buffer.drain(..std::mem::take(&mut self.start));
            self.buffer.shrink_to(USUAL_BYTES);
        }
        if self.buffer.len() > MOST_BYTES {
            return Err(malformed(&format!("it holds a value of over {} MiB", MOST_BYTES >> 20)));
        }
        let chunk = tokio::time::timeout(self.patience, self.source.fill_buf()).await;
        let chunk = chunk.map_err(|_| silence(self.patience))?.map_err(kube::Error::ReadEvents)?;
        let length = chunk.len().min(USUAL_BYTES);
        self.buffer.extend_from_slice(&chunk[..length]);
        self.source.consume_unpin(length);
        self.has_ended = length == 0;
        Ok(())
    }
}

impl Drop for Body {
    /// Once glibc has freed a large block it serves all smaller ones from its heap, which it seldom gives back.
    fn drop(&mut self) {
        self.buffer.clear();
        self.buffer.shrink_to(USUAL_BYTES);
    }
}

pub fn silence(patience: Duration) -> kube::Error {
    let message = format!("the API server did not answer within {patience:.1?}");
    kube::Error::ReadEvents(io::Error::new(io::ErrorKind::TimedOut, message))
}

pub fn malformed(why: &str) -> kube::Error {
    kube::Error::SerdeError(serde_json::Error::custom(format!("the reply cannot be read: {why}")))
}

#[cfg(test)]
mod tests {
    use futures::TryStreamExt;

    use super::*;

    fn in_chunks(text: &str, size: usize) -> Body {
        let chunks: Vec<_> = text.as_bytes().chunks(size).map(|chunk| Ok(chunk.to_vec())).collect();
        Body::new(futures::stream::iter(chunks).into_async_read(), Duration::from_secs(1))
    }

    async fn listed(mut body: Body) -> kube::Result<(Vec<String>, String)> {
        let mut items = Vec::new();
        let metadata = body.list(|item| items.push(item.to_string()), |metadata| metadata.to_string()).await?;
        Ok((items, metadata))
    }

    #[tokio::test]
    async fn a_list_reads_the_same_wherever_it_is_cut_and_half_of_one_is_an_error() {
        let text = r#"{"n": 123, "items": [{"a":"]é\""}, {"items":[1]}] ,"metadata":{"continue":""}}"#;
        for size in 1..text.len() {
            let (items, metadata) = listed(in_chunks(text, size)).await.unwrap();
            assert_eq!(items, [r#"{"a":"]é\""}"#, r#"{"items":[1]}"#]);
            assert_eq!(metadata, r#"{"continue":""}"#);
            assert!(listed(in_chunks(&text[..text.floor_char_boundary(size)], 7)).await.is_err());
        }
        assert!(listed(in_chunks(r#"{"message": "signed out"}"#, 7)).await.is_err());
    }

    #[tokio::test]
    async fn a_list_is_never_held_whole() {
        let item = format!(r#"{{"data":"{}"}}"#, "x".repeat(100_000));
        let text = format!(r#"{{"items":[{}]}}"#, vec![item; 50].join(","));
        let mut body = in_chunks(&text, 8192);
        let mut sizes = Vec::new();
        let read = body.list(|item| sizes.push(item.size()), |_| ());
        let used = allocation_counter::measure(|| futures::FutureExt::now_or_never(read).unwrap().unwrap());
        assert_eq!(sizes, [100_011; 50]);
        assert!(used.bytes_max < 500_000, "{used:?}");
    }

    #[tokio::test]
    async fn each_line_is_one_value() {
        for size in 1..12 {
            let mut body = in_chunks("{\"a\":1}\n{}\n", size);
            for expected in [Some("{\"a\":1}"), Some("{}"), None] {
                assert_eq!(body.line(|value| value.to_string()).await.unwrap().as_deref(), expected);
            }
        }
    }
}
