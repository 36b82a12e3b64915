//! The text of one scrape. For 10,000 groups it is about 8 MB, so it is kept in compressed pieces until each is sent.

use std::fmt;

use lz4_flex::block::{DecompressError, compress_prepend_size, decompress_size_prepended};

const PIECE_BYTES: usize = 32 * 1024;

#[derive(Default)]
pub struct Scrape {
    pieces: Vec<Box<[u8]>>,
    /// What follows the pieces.
    rest: String,
    size: usize,
}

impl Scrape {
    /// In bytes, as it is sent.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn into_pieces(self) -> impl Iterator<Item = Result<Vec<u8>, DecompressError>> {
        self.pieces.into_iter().map(|piece| decompress_size_prepended(&piece)).chain([Ok(self.rest.into_bytes())])
    }

    #[cfg(test)]
    pub fn into_text(self) -> String {
        String::from_utf8(self.into_pieces().flat_map(Result::unwrap).collect()).unwrap()
    }
}

impl fmt::Write for Scrape {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.rest.len() + text.len() > PIECE_BYTES {
            self.pieces.push(compress_prepend_size(self.rest.as_bytes()).as_slice().into());
            self.rest.clear();
        }
        self.rest.push_str(text);
        self.size += text.len();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;

    #[test]
    fn what_is_written_is_sent() {
        let lines = |count| (0..count).map(|line| format!("series{{name=\"grön-{line}\"}} 1\n")).collect();
        for parts in [vec![], lines(1), lines(10_000), vec!["x".repeat(3 * PIECE_BYTES), "y".into()]] {
            let mut scrape = Scrape::default();
            parts.iter().for_each(|part| scrape.write_str(part).unwrap());
            assert_eq!(scrape.size(), parts.concat().len());
            assert_eq!(scrape.into_text(), parts.concat());
        }
    }
}
