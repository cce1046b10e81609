//! Finds many words at once in a text.
//!
//! aho-corasick has no vectorised search for hundreds of words. Here the four bytes at every second
//! position, a gram, are hashed into a table. A position gets a closer look only if its gram and
//! those before may be of one word.

use wide::bytemuck::cast;
use wide::{u8x16, u16x8};

const GRAM: usize = 4;
/// The most grams in a row by which a word is looked up.
const MAX_GRAMS: usize = 3;
/// The bytes that those cover, at an even and at an odd start.
const SPAN: usize = GRAM + 2 * MAX_GRAMS - 1;
/// The bits of a gram's first byte that count. With few, "any byte" fills few slots.
const FIRST_BYTE_BITS: u8 = 0b111;
/// The grams that are looked up together, without a branch.
const BLOCK_GRAMS: usize = 64;
const BLOCK_BYTES: usize = 2 * BLOCK_GRAMS;
const SLOTS_PER_GROUP: usize = 16;
const LAST_ROLES: u8 = role(1, 0) | role(2, 0) | role(3, 0);

/// The last gram reaches into the next block.
type Block = [u8; BLOCK_BYTES + 2];
/// Of a block's grams, after those of the two grams before it.
type Roles = [u8; 2 + BLOCK_GRAMS];
type Wanted<'a> = &'a mut dyn FnMut(usize, usize) -> bool;

pub(crate) struct Words {
    words: Vec<Box<[u8]>>,
    /// By slot: the [`role`]s that its grams have.
    table: Box<[u8; 1 << u16::BITS]>,
    /// The words' last grams, sorted by their slots.
    anchors: Vec<Anchor>,
    /// Where in `anchors` each group of slots starts.
    groups: Vec<u32>,
}

struct Anchor {
    slot: u16,
    /// Where in the word the gram's second byte is. Its first may be before the word.
    offset: u16,
    word: u32,
    /// The word's first and last four bytes, which rule out most candidates cheaply.
    ends: Option<Ends>,
    length: usize,
}

type Ends = ([u8; 4], [u8; 4]);

fn ends(word: &[u8]) -> Option<Ends> {
    Some((*word.first_chunk()?, *word.last_chunk()?))
}

/// The bit for a gram that is `distance` before the last, in a word with this many `grams`.
///
/// | Distance | 3 grams | 2 grams | 1 gram |
/// |---|---|---|---|
/// | 0 | bit 0 | bit 1 | bit 2 |
/// | 1 | bit 3 | bit 4 | |
/// | 2 | bit 6 | | |
const fn role(grams: usize, distance: usize) -> u8 {
    1 << (MAX_GRAMS * distance + MAX_GRAMS - grams)
}

/// Where the part of a word starts that ordinary text has least often. `None` for a short word.
/// `is_taken` says whether another word is looked up by the gram at an offset.
fn rarest_offset(word: &[u8], is_taken: impl Fn(usize) -> bool) -> Option<usize> {
    let commonness = |byte: &u8| match byte {
        // The later bytes of a character add little.
        0x80..0xc0 | b'e' | b't' | b'a' | b'o' | b'i' | b'n' | b's' | b'r' => 4,
        b'a'..=b'z' => 3,
        b' ' | b'0'..=b'9' | b'.' | b':' | b'/' | b'-' => 2,
        _ => 1,
    };
    let spans = word.windows(SPAN).take(u8::MAX.into()).enumerate();
    let rarest = spans.min_by_key(|&(offset, span)| {
        let last_grams = [offset + SPAN - GRAM, offset + SPAN - GRAM + 1];
        (last_grams.into_iter().any(&is_taken), span[1..].iter().map(commonness).sum::<u32>())
    });
    rarest.map(|(offset, _)| offset)
}

/// The slots of the eight grams at the even positions of `bytes`.
#[inline(always)]
fn hash(bytes: &[u8; 18]) -> [u16; 8] {
    let [first_halves @ .., _, _] = *bytes;
    let [_, _, second_halves @ ..] = *bytes;
    let bits = u16x8::splat(u16::from_ne_bytes([FIRST_BYTE_BITS, u8::MAX]));
    let first_halves = cast::<_, u16x8>(first_halves) & bits;
    (first_halves * 0x9e37 + cast::<_, u16x8>(second_halves) * 0x79b1).to_array()
}

/// The slots of the gram whose second byte is at `offset` in the word.
fn slots_of_gram(word: &[u8], offset: usize) -> impl Iterator<Item = u16> {
    let firsts = offset.checked_sub(1).map_or(0..=FIRST_BYTE_BITS, |at| word[at]..=word[at]);
    firsts.map(move |first| {
        let mut bytes = [first; 18];
        bytes[1..GRAM].copy_from_slice(&word[offset..offset + GRAM - 1]);
        hash(&bytes)[0]
    })
}

/// A bit for each of 16 grams that may be a word's last. `roles` starts two grams before them.
#[inline(always)]
fn candidates(roles: &[u8; 18]) -> u64 {
    let [two_back @ .., _, _] = *roles;
    let [_, one_back @ .., _] = *roles;
    let [_, _, own @ ..] = *roles;
    let as_last = |roles, distance: usize| {
        cast::<_, u8x16>(cast::<_, u16x8>(roles) >> (MAX_GRAMS * distance) as u32)
    };
    // A word with fewer grams asks nothing of the earlier ones.
    let one_back = as_last(one_back, 1) | u8x16::splat(role(1, 0));
    let two_back = as_last(two_back, 2) | u8x16::splat(role(1, 0) | role(2, 0));
    let own = as_last(own, 0) & u8x16::splat(LAST_ROLES);
    u64::from((own & one_back & two_back).simd_eq(u8x16::ZERO).to_bitmask() ^ 0xffff)
}

impl Words {
    pub(crate) const MIN_BYTES: usize = GRAM;

    /// Each word has [`Words::MIN_BYTES`] or more.
    pub(crate) fn new(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let words: Vec<Box<[u8]>> = words.into_iter().map(|word| word.as_ref().into()).collect();
        assert!(words.iter().all(|word| word.len() >= GRAM));
        let mut table = Box::new([0; 1 << u16::BITS]);
        let mut anchors = Vec::new();
        let mut shortest_first: Vec<_> = words.iter().enumerate().collect();
        shortest_first.sort_by_key(|(_, word)| word.len());
        for (index, word) in shortest_first {
            let is_last = |slot| table[usize::from(slot)] & LAST_ROLES != 0;
            let is_taken = |offset| slots_of_gram(word, offset).any(is_last);
            let start = rarest_offset(word, is_taken).map_or(0, |offset| offset + 1);
            for first in [start, start + 1] {
                let offsets = (first..=word.len() + 1 - GRAM).step_by(2).take(MAX_GRAMS);
                let grams = offsets.clone().count();
                for (distance, offset) in (0..grams).rev().zip(offsets) {
                    for slot in slots_of_gram(word, offset) {
                        table[usize::from(slot)] |= role(grams, distance);
                        anchors.extend((distance == 0).then(|| Anchor {
                            slot,
                            offset: offset as u16,
                            word: index as u32,
                            ends: ends(word),
                            length: word.len(),
                        }));
                    }
                }
            }
        }
        anchors.sort_unstable_by_key(|anchor| (anchor.slot, anchor.word));
        let mut groups = Vec::new();
        for (index, anchor) in anchors.iter().enumerate() {
            groups.resize(usize::from(anchor.slot) / SLOTS_PER_GROUP + 1, index as u32);
        }
        groups.resize(table.len() / SLOTS_PER_GROUP + 1, anchors.len() as u32);
        Self { words, table, anchors, groups }
    }

    /// The start of a word on the first line of `text` that has one which `wanted` accepts.
    /// `wanted` is given the word's start and its index.
    pub(crate) fn find(&self, text: &str, wanted: Wanted) -> Option<usize> {
        self.find_in_start(text, text.len(), wanted)
    }

    /// Searches only the first `length` bytes. With more after them, none need be copied.
    pub(crate) fn find_in_start(
        &self,
        whole: &str,
        length: usize,
        wanted: Wanted,
    ) -> Option<usize> {
        let text = &whole.as_bytes()[..length];
        let mut slots = [[0; 8]; BLOCK_GRAMS / 8];
        let mut roles = [0; _];
        let mut padded = None;
        for number in 0..text.len().saturating_sub(2).div_ceil(BLOCK_BYTES) {
            let start = number * BLOCK_BYTES;
            let rest = &text[start..];
            let block = whole.as_bytes()[start..].first_chunk().unwrap_or_else(|| {
                let padded = padded.insert([0; _]);
                padded[..rest.len()].copy_from_slice(rest);
                padded
            });
            let mut left = self.look_up(block, rest.len() - 2, &mut slots, &mut roles);
            while left != 0 {
                let index = left.trailing_zeros() as usize;
                left &= left - 1;
                let slot = slots.as_flattened()[index];
                if let Some(hit) = self.check(text, start + 2 * index, slot, wanted) {
                    return Some(hit);
                }
            }
        }
        None
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.find(text, &mut |_, _| true).is_some()
    }

    /// A bit for each gram that starts in the block's first `length` bytes and may end a word.
    #[inline(always)]
    fn look_up(
        &self,
        block: &Block,
        length: usize,
        slots: &mut [[u16; 8]; BLOCK_GRAMS / 8],
        roles: &mut Roles,
    ) -> u64 {
        let steps = length.div_ceil(32).min(BLOCK_GRAMS / 16);
        for (index, slots) in slots.iter_mut().enumerate() {
            *slots = block[16 * index..].first_chunk().map(hash).unwrap_or_default();
        }
        // Reading the slots back from memory is faster than taking them out of vectors.
        let slots = std::hint::black_box(slots).as_flattened().as_chunks::<16>().0;
        roles.copy_within(BLOCK_GRAMS.., 0);
        for (roles, slots) in roles[2..].as_chunks_mut::<16>().0.iter_mut().zip(slots).take(steps) {
            for (role, &slot) in roles.iter_mut().zip(slots) {
                *role = self.table[usize::from(slot)];
            }
        }
        let mut found = 0;
        for step in 0..steps {
            found |= roles[16 * step..].first_chunk().map_or(0, candidates) << (16 * step);
        }
        let grams_past_the_end = BLOCK_GRAMS.saturating_sub(length.div_ceil(2));
        found & (u64::MAX >> grams_past_the_end)
    }

    /// Looks for a word whose last gram is the one at `at`.
    #[inline(never)]
    fn check(&self, text: &[u8], at: usize, slot: u16, wanted: Wanted) -> Option<usize> {
        let group = usize::from(slot) / SLOTS_PER_GROUP;
        let anchors = self.groups[group] as usize..self.groups[group + 1] as usize;
        for anchor in self.anchors[anchors].iter().filter(|anchor| anchor.slot == slot) {
            let word = anchor.word as usize;
            if let Some(start) = (at + 1).checked_sub(anchor.offset.into())
                && let Some(found) = text.get(start..start + anchor.length)
                && ends(found) == anchor.ends
                && (found.len() <= 8 || *found == *self.words[word])
                && wanted(start, word)
            {
                return Some(start);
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
        let random = &mut fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let mut text_of = |length: std::ops::Range<usize>| -> String {
                (0..random.usize(length)).map(|_| random.char('a'..='b')).collect()
            };
            let list = [(); 6].map(|()| text_of(GRAM..14));
            let words = Words::new(&list);
            for text in [text_of(0..20), text_of(100..140), text_of(0..600)] {
                let mut found = Vec::new();
                let more = text.repeat(1 + text.len() % 3);
                words.find_in_start(&more, text.len(), &mut |start, word| {
                    found.push((start, word));
                    false
                });
                found.sort_unstable();
                let pairs = (0..text.len()).flat_map(|at| (0..list.len()).map(move |it| (at, it)));
                let is_there = |&(at, word): &(usize, usize)| text[at..].starts_with(&list[word]);
                assert_eq!(found, pairs.filter(is_there).collect::<Vec<_>>(), "{list:?} {text}");
            }
        }
    }
}
