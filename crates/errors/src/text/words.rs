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
    /// Sorted by their bytes.
    grams: Vec<Gram>,
    /// Whether any word's gram has this hash.
    table: Box<[bool; 1 << TABLE_BITS]>,
}

/// The four bytes by which a word is searched for.
struct Gram {
    bytes: u32,
    word: usize,
    offset: usize,
}

/// Where the word's four bytes are that ordinary text has least often.
fn rarest_offset(word: &[u8]) -> usize {
    let commonness = |byte: &u8| match byte {
        b' ' | b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' => 4,
        b'a'..=b'z' => 3,
        b'0'..=b'9' | b'.' | b':' | b'/' | b'-' => 2,
        _ => 1,
    };
    (0..=word.len() - GRAM)
        .min_by_key(|&at| word[at..at + GRAM].iter().map(commonness).sum::<u32>())
        .unwrap_or(0)
}

fn gram(bytes: &[u8]) -> u32 {
    bytes.first_chunk().map_or(0, |&start| u32::from_le_bytes(start))
}

fn slot(gram: u32) -> usize {
    (gram.wrapping_mul(0x9e37_79b1) >> (u32::BITS - TABLE_BITS)) as usize
}

impl Words {
    pub(crate) const MIN_BYTES: usize = GRAM;

    /// Each word has [`Words::MIN_BYTES`] or more.
    pub(crate) fn new(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let words: Vec<Box<[u8]>> = words.into_iter().map(|word| word.as_ref().into()).collect();
        assert!(words.iter().all(|word| word.len() >= GRAM));
        let gram_of = |(index, word): (usize, &[u8])| {
            let offset = rarest_offset(word);
            Gram { bytes: gram(&word[offset..]), word: index, offset }
        };
        let mut grams: Vec<Gram> =
            words.iter().map(|word| &**word).enumerate().map(gram_of).collect();
        grams.sort_by_key(|gram| gram.bytes);
        let mut table = Box::new([false; 1 << TABLE_BITS]);
        grams.iter().for_each(|gram| table[slot(gram.bytes)] = true);
        Self { words, grams, table }
    }

    pub(crate) fn get(&self, index: usize) -> &[u8] {
        &self.words[index]
    }

    /// The start of a word in `text`, on the first line that has one, that `wanted` accepts, given that start and its index.
    pub(crate) fn find(
        &self,
        text: &[u8],
        mut wanted: impl FnMut(usize, usize) -> bool,
    ) -> Option<usize> {
        let may_start = |text: &[u8]| self.table[slot(gram(text))];
        let mut first_in = |positions: std::ops::Range<usize>| {
            let mut candidates = positions.filter(|&at| may_start(&text[at..]));
            let accepted = |at| self.words_at(text, at).find(|&(start, word)| wanted(start, word));
            candidates.find_map(accepted).map(|(start, _)| start)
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

    /// The start and index of each word whose gram is at `at`.
    fn words_at(&self, text: &[u8], at: usize) -> impl Iterator<Item = (usize, usize)> {
        let bytes = gram(&text[at..]);
        let first = self.grams.partition_point(|gram| gram.bytes < bytes);
        let alike = self.grams[first..].iter().take_while(move |gram| gram.bytes == bytes);
        let placed = alike.filter_map(move |gram| Some((at.checked_sub(gram.offset)?, gram.word)));
        placed.filter(|&(start, word)| text[start..].starts_with(&self.words[word]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_plain_search() {
        let list = ["abab", "ababc", "bbbbb", "cabca"];
        let words = Words::new(list);
        let random = &mut fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let text: Vec<u8> = (0..random.usize(..70)).map(|_| random.u8(b'a'..=b'd')).collect();
            let starts = |&at: &usize| list.iter().any(|it| text[at..].starts_with(it.as_bytes()));
            let mut found = std::collections::BTreeSet::new();
            words.find(&text, |start, _| {
                found.insert(start);
                false
            });
            assert_eq!(found, (0..text.len()).filter(starts).collect());
        }
    }
}
