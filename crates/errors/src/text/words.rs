//! Finds the first of many words in a long text.
//!
//! The vectorised searchers of the regex crates share 16 buckets among all words, and with this
//! many they spend most of their time on false candidates. Here every position's next four bytes
//! are hashed into a table so sparse that a candidate is nearly always real.

const GRAM: usize = 4;
const TABLE_BITS: u32 = 16;
/// Positions that are tested together, without a branch.
const STRIDE: usize = 16;
const WINDOW: usize = STRIDE + GRAM - 1;

pub(crate) struct Words {
    words: Vec<Box<[u8]>>,
    /// Sorted by their slots.
    grams: Vec<Gram>,
    /// By slot: 0 if no gram has it, and else which group of `grams` to search from, counted from 1.
    table: Box<[u8; 1 << TABLE_BITS]>,
    grams_per_group: usize,
}

/// The four bytes by which a word is searched for.
struct Gram {
    bytes: u32,
    word: usize,
    offset: usize,
}

/// Where the word's four bytes are that ordinary text has least often.
fn rarest_offset(word: &[u8]) -> usize {
    let commonness = |(index, byte): (usize, &u8)| match byte {
        // The end of one word with the start of the next is rarer than a part of either.
        b' ' if index == 1 || index == 2 => -2,
        // The later bytes of a character add little.
        b' ' | 0x80..0xc0 | b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' => 4,
        b'a'..=b'z' => 3,
        b'0'..=b'9' | b'.' | b':' | b'/' | b'-' => 2,
        _ => 1,
    };
    let score = |&at: &usize| word[at..at + GRAM].iter().enumerate().map(commonness).sum::<i32>();
    (0..=word.len() - GRAM).rev().min_by_key(score).unwrap_or(0)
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
        grams.sort_by_key(|gram| slot(gram.bytes));
        let grams_per_group = grams.len() / usize::from(u8::MAX) + 1;
        let mut table = Box::new([0; 1 << TABLE_BITS]);
        for (index, gram) in grams.iter().enumerate().rev() {
            table[slot(gram.bytes)] = (index / grams_per_group + 1) as u8;
        }
        Self { words, grams, table, grams_per_group }
    }

    pub(crate) fn get(&self, index: usize) -> &[u8] {
        &self.words[index]
    }

    /// The start of a word on the first line of `text` that has one which `wanted` accepts.
    /// `wanted` is given the word's start and its index.
    pub(crate) fn find(
        &self,
        text: &[u8],
        mut wanted: impl FnMut(usize, usize) -> bool,
    ) -> Option<usize> {
        let mut start = 0;
        while let Some(window) = text[start..].first_chunk::<WINDOW>() {
            if (0..STRIDE).fold(0, |any, at| any | self.group(&window[at..])) != 0
                && let Some(hit) = self.find_in_window(window, text, start, &mut wanted)
            {
                return Some(hit);
            }
            start += STRIDE;
        }
        let mut padded = [0; WINDOW];
        padded[..text.len() - start].copy_from_slice(&text[start..]);
        self.find_in_window(&padded, text, start, &mut wanted)
    }

    fn group(&self, bytes: &[u8]) -> u8 {
        self.table[slot(gram(bytes))]
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.find(text.as_bytes(), |_, _| true).is_some()
    }

    /// `window` is the part of `text` from `first`.
    #[inline(never)]
    fn find_in_window(
        &self,
        window: &[u8; WINDOW],
        text: &[u8],
        first: usize,
        wanted: &mut impl FnMut(usize, usize) -> bool,
    ) -> Option<usize> {
        let groups: [u8; STRIDE] = std::array::from_fn(|at| self.group(&window[at..]));
        let mut left = u128::from_le_bytes(groups);
        while left != 0 {
            let index = left.trailing_zeros() as usize / 8;
            left &= !(0xff << (8 * index));
            let at = first + index;
            let bytes = gram(text.get(at..)?);
            let from = usize::from(groups[index] - 1) * self.grams_per_group;
            for gram in self.grams[from..].iter().take_while(|it| slot(it.bytes) <= slot(bytes)) {
                if gram.bytes == bytes
                    && let Some(start) = at.checked_sub(gram.offset)
                    && text[start..].starts_with(&self.words[gram.word])
                    && wanted(start, gram.word)
                {
                    return Some(start);
                }
            }
        }
        None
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
