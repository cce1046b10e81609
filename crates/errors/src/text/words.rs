//! Finds the first of many words in a long text, at about one cycle a byte.
//!
//! The vectorised searchers of the regex crates share 16 buckets among all words, and with this
//! many they spend most of their time on false candidates. Here every position's next four bytes
//! are hashed into a table so sparse that a candidate is nearly always real.

const GRAM: usize = 4;
const TABLE_BITS: u32 = 16;
/// Positions that are tested together, without a branch.
const STRIDE: usize = 16;

pub(crate) struct Words {
    words: Vec<Box<[u8]>>,
    /// Each word's first four bytes and its index, sorted.
    grams: Vec<(u32, usize)>,
    /// Whether any word's start has this hash.
    table: Box<[bool; 1 << TABLE_BITS]>,
}

fn gram(bytes: &[u8]) -> u32 {
    bytes.first_chunk().map_or(0, |&start| u32::from_le_bytes(start))
}

fn slot(gram: u32) -> usize {
    (gram.wrapping_mul(0x9e37_79b1) >> (u32::BITS - TABLE_BITS)) as usize
}

impl Words {
    pub(crate) const MIN_BYTES: usize = GRAM;

    /// Each word has [`Words::MIN_BYTES`] or more, and is found fastest if its first ones are rare.
    pub(crate) fn new(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let words: Vec<Box<[u8]>> = words.into_iter().map(|word| word.as_ref().into()).collect();
        assert!(words.iter().all(|word| word.len() >= GRAM));
        let mut grams: Vec<(u32, usize)> = words.iter().map(|word| gram(word)).zip(0..).collect();
        grams.sort_unstable();
        let mut table = Box::new([false; 1 << TABLE_BITS]);
        grams.iter().for_each(|&(gram, _)| table[slot(gram)] = true);
        Self { words, grams, table }
    }

    pub(crate) fn get(&self, index: usize) -> &[u8] {
        &self.words[index]
    }

    /// The start of the first word in `text` that `wanted` accepts, given that start and its index.
    pub(crate) fn find(
        &self,
        text: &[u8],
        mut wanted: impl FnMut(usize, usize) -> bool,
    ) -> Option<usize> {
        let may_start = |text: &[u8]| self.table[slot(gram(text))];
        let mut first_in = |mut positions: std::ops::Range<usize>| {
            positions.find(|&at| {
                may_start(&text[at..]) && self.starting(&text[at..]).any(|word| wanted(at, word))
            })
        };
        let mut start = 0;
        while let Some(window) = text[start..].first_chunk::<{ STRIDE + GRAM - 1 }>() {
            if (0..STRIDE).fold(false, |any, at| any | may_start(&window[at..]))
                && let Some(hit) = first_in(start..start + STRIDE)
            {
                return Some(hit);
            }
            start += STRIDE;
        }
        first_in(start..text.len().saturating_sub(GRAM - 1))
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.find(text.as_bytes(), |_, _| true).is_some()
    }

    /// The indexes of the words that `text` starts with.
    fn starting(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        let start = gram(text);
        let first = self.grams.partition_point(|&(gram, _)| gram < start);
        let alike = self.grams[first..].iter().take_while(move |&&(gram, _)| gram == start);
        alike.map(|&(_, index)| index).filter(|&index| text.starts_with(&self.words[index]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_plain_search() {
        let list = ["abab", "ababc", "bbbbb", "cabca"];
        let (words, random) = (Words::new(list), &mut fastrand::Rng::with_seed(3));
        for _ in 0..5000 {
            let text: Vec<u8> = (0..random.usize(..70)).map(|_| random.u8(b'a'..=b'd')).collect();
            let starts = |&at: &usize| list.iter().any(|it| text[at..].starts_with(it.as_bytes()));
            assert_eq!(words.find(&text, |_, _| true), (0..text.len()).find(starts));
        }
    }
}
