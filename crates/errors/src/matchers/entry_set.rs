//! A set of the registry's entries. It is built for each line that has a trigger, so it is bits.

/// A bit for each entry, 64 to an item.
#[derive(Clone, Default)]
pub(super) struct EntrySet(Vec<Bits>);

#[derive(Clone, Copy, Default)]
pub(super) struct Bits {
    /// Those whose block a line may start.
    pub(super) blocks: u64,
    /// Those whose sign it may be.
    pub(super) signs: u64,
}

impl EntrySet {
    pub(super) fn insert(&mut self, entry: usize, is_sign: bool) {
        self.0.resize(self.0.len().max(entry / 64 + 1), Bits::default());
        let Bits { blocks, signs } = &mut self.0[entry / 64];
        *if is_sign { signs } else { blocks } |= 1 << (entry % 64);
    }

    pub(super) fn clear(&mut self) {
        self.0.fill(Bits::default());
    }

    pub(super) fn add(&mut self, other: &Self) {
        if self.0.len() < other.0.len() {
            self.0.resize(other.0.len(), Bits::default());
        }
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            own.blocks |= other.blocks;
            own.signs |= other.signs;
        }
    }

    /// Tries the entries of one kind, the first in priority first.
    pub(super) fn find_map<T>(
        &self,
        kind: impl Fn(&Bits) -> u64,
        mut try_entry: impl FnMut(usize) -> Option<T>,
    ) -> Option<T> {
        for (item, mut left) in self.0.iter().map(kind).enumerate() {
            while left != 0 {
                if let Some(found) = try_entry(64 * item + left.trailing_zeros() as usize) {
                    return Some(found);
                }
                left &= left - 1;
            }
        }
        None
    }
}
