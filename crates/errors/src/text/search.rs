//! Searches within one line. On so few bytes, the searchers of `std` and `memchr` take longer to
//! start than to run.

use wide::u8x16;

/// The first byte of `bytes` whose lane `test` sets.
#[inline(always)]
pub(super) fn position(bytes: &[u8], test: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    let first_in = |block| {
        let found = test(u8x16::from_array(block)).to_bitmask();
        (found != 0).then(|| found.trailing_zeros() as usize)
    };
    let Some(&last) = bytes.last_chunk() else {
        return bytes.iter().position(|&byte| test(u8x16::splat(byte)).any());
    };
    for (index, &block) in bytes.as_chunks().0.iter().enumerate() {
        if let Some(at) = first_in(block) {
            return Some(16 * index + at);
        }
    }
    first_in(last).map(|at| bytes.len() - 16 + at)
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
    head.iter().rposition(|&byte| test(u8x16::splat(byte)).any())
}

pub(crate) fn find_byte(text: &str, byte: u8) -> Option<usize> {
    position(text.as_bytes(), |block| block.simd_eq(u8x16::splat(byte)))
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
    let is_start = |at: usize| text[at..].iter().zip(needle).all(|(a, b)| a == b);
    let Some(last_block) = firsts.len().checked_sub(16) else {
        return (0..firsts.len()).find(|&at| firsts[at] == first && is_start(at));
    };
    let mut from = 0;
    loop {
        let has = |bytes: &[u8], byte| {
            Some(u8x16::from_array(*bytes[from..].first_chunk()?).simd_eq(u8x16::splat(byte)))
        };
        let mut starts = (has(firsts, first)? & has(lasts, last)?).to_bitmask();
        while starts != 0 {
            let at = from + starts.trailing_zeros() as usize;
            if is_start(at) {
                return Some(at);
            }
            starts &= starts - 1;
        }
        if from == last_block {
            return None;
        }
        from = last_block.min(from + 16);
    }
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
