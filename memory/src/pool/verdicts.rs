//! Which values a pass is to remove: a bit for each, from the top of each word down. Removing each at
//! once would cost a mispredicted branch.

use std::iter;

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

/// The doomed indices of the word at `index`, highest first.
#[inline]
pub(super) fn doomed_in(index: usize, mut word: u64) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(index * WORD + (WORD - 1) - bit)
    })
}
