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
        let mut index = first;
        let mut add = |bits: u64, value: &mut T| {
            index += 1;
            2 * bits + u64::from(!keep(index - 1, value))
        };
        // In fours, because a loop around one small `keep` runs at half speed at some code addresses.
        let (fours, rest) = values.as_chunks_mut::<4>();
        for four in fours {
            doomed = doomed << 4 | four.iter_mut().fold(0, &mut add);
        }
        doomed = rest.iter_mut().fold(doomed, add);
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
    /// This many words are passed over together if they doom nothing.
    const GROUP: usize = 16;

    let (mut batch, mut len) = ([0; BATCH + WORD], 0);
    let groups = verdicts.chunks(GROUP).enumerate().rev();
    for (group, words) in groups.filter(|(_, words)| words.iter().fold(0, |a, b| a | b) != 0) {
        for (index, &word) in words.iter().enumerate().rev() {
            len += list(word, first + (group * GROUP + index) * WORD, &mut batch[len..]);
            if len >= BATCH {
                remove(&batch[..mem::take(&mut len)]);
            }
        }
    }
    remove(&batch[..len]);
}

/// Writes the indices that `word` dooms, highest first, and returns their number. It may write up to a word's worth.
#[inline(always)]
fn list(mut word: u64, first: usize, indices: &mut [u32]) -> usize {
    /// This many bits are read whether or not they are there, since how many a word has cannot be predicted.
    const AT_ONCE: usize = 8;

    let (highest, count) = ((first + WORD - 1) as u32, word.count_ones() as usize);
    for indices in &mut indices.as_chunks_mut::<AT_ONCE>().0[..count.div_ceil(AT_ONCE)] {
        for index in indices {
            *index = highest.wrapping_sub((word | 1 << 63).trailing_zeros());
            word &= word.wrapping_sub(1);
        }
    }
    count
}
