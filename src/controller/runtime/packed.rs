//! An object's JSON, compressed. It holds its spec three times, and shares most of its field names with every other.

use std::sync::OnceLock;

use lz4_flex::block::{compress_with_dict, decompress_with_dict};

/// The dictionary is read at each compression, so it is kept short.
const LONGEST_DICTIONARY: usize = 8 * 1024;

/// The start of the first settled object that this process saw. Any text would be correct, and a typical one saves most.
static DICTIONARY: OnceLock<Box<[u8]>> = OnceLock::new();

#[derive(Clone, Debug, Default)]
pub struct Packed {
    bytes: Box<[u8]>,
    size: usize,
    /// Empty if there was none yet.
    dictionary: &'static [u8],
}

impl Packed {
    pub fn new(text: &[u8], is_settled: bool) -> Self {
        if is_settled {
            DICTIONARY.get_or_init(|| text[..text.len().min(LONGEST_DICTIONARY)].into());
        }
        Self::against(DICTIONARY.get().map_or(&[], |dictionary| dictionary), text)
    }

    fn against(dictionary: &'static [u8], text: &[u8]) -> Self {
        // A copy of the exact size: shrinking in place would leave a hole after every object.
        Self { bytes: compress_with_dict(text, dictionary).as_slice().into(), size: text.len(), dictionary }
    }

    pub fn text(&self) -> Vec<u8> {
        decompress_with_dict(&self.bytes, self.size, self.dictionary).unwrap_or_default()
    }

    /// That of the text, in bytes.
    pub fn size(&self) -> usize {
        self.size
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OBJECT: &[u8] = br#"{"metadata":{"name":"web","namespace":"shop"},"spec":{"forProvider":{"diskSize":50}}}"#;

    #[test]
    fn any_text_comes_back_whatever_the_dictionary() {
        let mut rng = fastrand::Rng::with_seed(1);
        for dictionary in [&OBJECT[..0], &OBJECT[..3], OBJECT] {
            for parts in [0, 1, 2, 30, 5000] {
                let part = |_| OBJECT.iter().skip(rng.usize(..OBJECT.len())).take(rng.usize(..OBJECT.len()));
                let text: Vec<u8> = (0..parts).flat_map(part).copied().collect();
                assert_eq!(Packed::against(dictionary, &text).text(), text);
            }
        }
    }

    #[test]
    fn what_is_in_the_dictionary_takes_little_room() {
        let [alone, against] = [&[], OBJECT].map(|dictionary| Packed::against(dictionary, OBJECT).bytes.len());
        assert!(against * 4 < alone, "{against} of {alone}");
    }
}
