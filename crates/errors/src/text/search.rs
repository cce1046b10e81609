//! Searches within one line. On so few bytes, the searchers of `std` and `memchr` take longer to
//! start than to run.

use std::ops::RangeInclusive;

use wide::u8x16;

/// Up to 16 bytes, then zeros. Two reads that may overlap are quicker than a copy of any length.
#[inline(always)]
fn padded(bytes: &[u8]) -> [u8; 16] {
    let length = bytes.len();
    let joined = if let Some((&head, &tail)) = bytes.first_chunk::<8>().zip(bytes.last_chunk()) {
        let tail = u128::from(u64::from_le_bytes(tail)) << (8 * (length - 8));
        u128::from(u64::from_le_bytes(head)) | tail
    } else if let Some((&head, &tail)) = bytes.first_chunk::<4>().zip(bytes.last_chunk()) {
        let tail = u64::from(u32::from_le_bytes(tail)) << (8 * (length - 4));
        u128::from(u64::from(u32::from_le_bytes(head)) | tail)
    } else {
        bytes.iter().rfold(0, |all, &byte| all << 8 | u32::from(byte)).into()
    };
    joined.to_le_bytes()
}

/// The first byte of `bytes` whose lane `test` sets.
#[inline(always)]
pub(super) fn position(bytes: &[u8], test: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    let first_in = |block| {
        let found = test(u8x16::from_array(block)).to_bitmask();
        (found != 0).then(|| found.trailing_zeros() as usize)
    };
    let Some(&last) = bytes.last_chunk() else {
        return first_in(padded(bytes)).filter(|&at| at < bytes.len());
    };
    for (index, &block) in bytes.as_chunks().0.iter().enumerate() {
        if let Some(at) = first_in(block) {
            return Some(16 * index + at);
        }
    }
    first_in(last).map(|at| bytes.len() - 16 + at)
}

/// How many bytes at the start of `text` pass the `test`.
#[inline(always)]
pub(super) fn count_leading(text: &str, test: impl Fn(u8x16) -> u8x16) -> usize {
    position(text.as_bytes(), |block| !test(block)).unwrap_or(text.len())
}

/// Like [`position`], from the end.
#[inline(always)]
pub(super) fn last_position(bytes: &[u8], test: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    let (head, blocks) = bytes.as_rchunks();
    for (index, &block) in blocks.iter().enumerate().rev() {
        if let Some(at) = test(u8x16::from_array(block)).to_bitmask().checked_ilog2() {
            return Some(head.len() + 16 * index + at as usize);
        }
    }
    let found = test(u8x16::from_array(padded(head))).to_bitmask() & ((1 << head.len()) - 1);
    found.checked_ilog2().map(|at| at as usize)
}

/// Sets the lanes that are in `range`.
#[inline(always)]
pub(super) fn within(bytes: u8x16, range: RangeInclusive<u8>) -> u8x16 {
    let above_start = bytes - u8x16::splat(*range.start());
    above_start.min(u8x16::splat(range.end() - range.start())).simd_eq(above_start)
}

#[inline]
pub(crate) fn find_byte(text: &str, byte: u8) -> Option<usize> {
    position(text.as_bytes(), |block| block.simd_eq(u8x16::splat(byte)))
}

/// Where the line starts that has the byte at `at`.
#[inline]
pub(crate) fn line_start(text: &str, at: usize) -> usize {
    find_last_byte(&text[..at], b'\n').map_or(0, |end| end + 1)
}

pub(crate) fn find_last_byte(text: &str, byte: u8) -> Option<usize> {
    last_position(text.as_bytes(), |block| block.simd_eq(u8x16::splat(byte)))
}

/// Compares the whole needle only where its first and last byte are right.
pub(crate) fn find(text: &str, needle: &str) -> Option<usize> {
    let text = text.as_bytes();
    let needle = needle.as_bytes();
    let Some((&first, &last)) = needle.first().zip(needle.last()) else { return Some(0) };
    let lasts = text.get(needle.len() - 1..)?;
    let firsts = &text[..lasts.len()];
    let find_in = |from: usize, firsts, lasts| {
        let has = |block, byte| u8x16::from_array(block).simd_eq(u8x16::splat(byte));
        let starts = (has(firsts, first) & has(lasts, last)).to_bitmask();
        (starts != 0).then(|| first_real(text, needle, from, starts)).flatten()
    };
    let (Some(&last_firsts), Some(&last_lasts)) = (firsts.last_chunk(), lasts.last_chunk()) else {
        return find_in(0, padded(firsts), padded(lasts));
    };
    let mut blocks = firsts.as_chunks().0.iter().zip(lasts.as_chunks().0).enumerate();
    blocks
        .find_map(|(index, (&firsts, &lasts))| find_in(16 * index, firsts, lasts))
        .or_else(|| find_in(firsts.len() - 16, last_firsts, last_lasts))
}

/// `starts` has a bit for each position after `from` where the needle may start.
#[inline(never)]
fn first_real(text: &[u8], needle: &[u8], from: usize, mut starts: u32) -> Option<usize> {
    while starts != 0 {
        let start = from + starts.trailing_zeros() as usize;
        let found = text.get(start..start + needle.len())?;
        if needle.len() <= 2 || found == needle {
            return Some(start);
        }
        starts &= starts - 1;
    }
    None
}

#[inline]
pub(crate) fn contains(text: &str, needle: &str) -> bool {
    find(text, needle).is_some()
}

#[inline]
pub(crate) fn contains_any(text: &str, needles: &[&str]) -> bool {
    needles.iter().any(|needle| contains(text, needle))
}

#[inline]
pub(crate) fn split_once<'a>(text: &'a str, needle: &str) -> Option<(&'a str, &'a str)> {
    let start = find(text, needle)?;
    Some((&text[..start], &text[start + needle.len()..]))
}

/// Where the needle starts, each time.
pub(crate) fn find_all(text: &str, needle: &str) -> impl Iterator<Item = usize> {
    std::iter::successors(find(text, needle), move |start| {
        let end = start + needle.len();
        Some(end + find(&text[end..], needle)?)
    })
}

#[test]
fn agrees_with_std() {
    let random = &mut fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        let mut text_of = |length: std::ops::Range<usize>, rare: u8| -> String {
            let pick = |it: u8| if it == 0 { 'b' } else { ['a', 'é'][usize::from(it % 2)] };
            (0..random.usize(length)).map(|_| pick(random.u8(..rare))).collect()
        };
        let text = text_of(0..60, 30);
        let needle = text_of(1..7, 8);
        let starts: Vec<usize> = text.match_indices(&needle).map(|(at, _)| at).collect();
        assert_eq!(find_all(&text, &needle).collect::<Vec<_>>(), starts, "{needle} in {text}");
        assert_eq!(find_byte(&text, b'b'), text.find('b'), "{text}");
        assert_eq!(find_last_byte(&text, b'b'), text.rfind('b'), "{text}");
    }
}
