//! Which values a pass is to remove: a bit for each, from the top of each word down. Removing each at
//! once would cost a mispredicted branch.

use std::mem;

/// The values that one word covers.
pub(super) const WORD: usize = u64::BITS as usize;

/// Dooms each of `values` that is not kept.
#[inline]
pub(super) fn judge<T>(
    values: &mut [T],
    verdicts: &mut [u64],
    mut keep: impl FnMut(usize, &mut T) -> bool,
) {
    for ((values, verdict), first) in values.chunks_mut(WORD).zip(verdicts).zip((0..).step_by(WORD))
    {
        let (unused, mut doomed) = (WORD - values.len(), 0_u64);
        for (offset, value) in values.iter_mut().enumerate() {
            doomed = 2 * doomed + u64::from(!keep(first + offset, value));
        }
        *verdict = doomed << unused;
    }
}

#[inline]
pub(super) fn doom(verdicts: &mut [u64], index: usize) {
    verdicts[index / WORD] |= 1 << (WORD - 1 - index % WORD);
}

/// Calls `remove` with the doomed indices, a batch at a time and highest first, given that the
/// verdicts start at index `first`.
#[inline(never)]
pub(super) fn for_doomed(verdicts: &[u64], first: usize, remove: &mut dyn FnMut(&[u32])) {
    const BATCH: usize = 2 * WORD;
    /// This many bits are read whether or not they are there, since how many a word has cannot be predicted.
    const AT_ONCE: usize = 8;

    let (mut batch, mut len) = ([0; BATCH + WORD], 0);
    for (index, mut word) in verdicts.iter().copied().enumerate().rev() {
        let (highest, end) =
            ((first + index * WORD + WORD - 1) as u32, len + word.count_ones() as usize);
        while len < end {
            for slot in &mut batch[len..len + AT_ONCE] {
                *slot = highest.wrapping_sub((word | 1 << 63).trailing_zeros());
                word &= word.wrapping_sub(1);
            }
            len += AT_ONCE;
        }
        len = end;
        if len >= BATCH {
            remove(&batch[..mem::take(&mut len)]);
        }
    }
    remove(&batch[..len]);
}
