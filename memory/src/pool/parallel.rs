//! A pool's passes on rayon.

use rayon::{prelude::*, slice};

use super::{
    Pool, PoolHandle, PoolKind,
    keys::Table,
    verdicts::{WORD, doomed_in, judge},
};

/// The values in a task. Fewer are done sooner than another thread can be reached.
const TASK: usize = 32 * WORD;

impl<T: Send, K: PoolKind> Pool<T, K> {
    /// [`Self::retain_mut`], with `keep` called on the current rayon pool. The result is the same.
    pub fn par_retain_mut(&mut self, keep: impl Fn(&mut T) -> bool + Sync) {
        if self.values.len() <= TASK {
            return self.retain_mut(keep);
        }
        let tasks = self.values.par_chunks_mut(TASK).zip(self.verdicts.par_chunks_mut(TASK / WORD));
        tasks.for_each(|(values, verdicts)| judge(values, verdicts, |_, value| keep(value)));
        self.note_peak();

        // Once the doomed values near the end are gone, the rest pair off with the last values, in order.
        // The threads fill those gaps, since each has its part of the values in its own cache.
        let words =
            (self.values.len() - count(&self.verdicts[..self.values.len().div_ceil(WORD)])) / WORD;
        self.remove_judged_from(words);
        let kept = self.values.len() - count(&self.verdicts[..words]);
        let (values, spare) = self.values.split_at_mut(kept);
        fill_gaps(&mut values[..words * WORD], &self.verdicts[..words], spare);

        let mut last = self.values.len();
        for word in (0..words).rev() {
            for index in doomed_in(word, self.verdicts[word]) {
                last -= 1;
                self.forget(index, last);
            }
        }
        self.values.truncate(kept);
    }
}

fn count(verdicts: &[u64]) -> usize {
    verdicts.iter().map(|word| word.count_ones() as usize).sum()
}

/// Swaps each doomed value with one of `spare`, of which there are as many.
fn fill_gaps<T: Send>(values: &mut [T], verdicts: &[u64], spare: &mut [T]) {
    if spare.len() <= TASK / 2 {
        let gaps =
            verdicts.iter().enumerate().rev().flat_map(|(index, &word)| doomed_in(index, word));
        return gaps
            .zip(spare.iter_mut().rev())
            .for_each(|(gap, spare)| std::mem::swap(&mut values[gap], spare));
    }
    let (low, high) = verdicts.split_at(verdicts.len() / 2);
    let (values, spare) = (values.split_at_mut(low.len() * WORD), spare.split_at_mut(count(low)));
    rayon::join(|| fill_gaps(values.0, low, spare.0), || fill_gaps(values.1, high, spare.1));
}

impl<T> Pool<T> {
    /// Each value with its handle, on rayon.
    pub fn par_iter_with_handles(&self) -> impl IndexedParallelIterator<Item = (PoolHandle<T>, &T)>
    where
        T: Sync,
    {
        let table = &self.table;
        self.values.par_iter().enumerate().map(|(index, value)| (table.handle_at(index), value))
    }

    /// Each value with its handle, on rayon.
    pub fn par_iter_mut_with_handles(
        &mut self,
    ) -> impl IndexedParallelIterator<Item = (PoolHandle<T>, &mut T)>
    where
        T: Send,
    {
        let table = &self.table;
        self.values.par_iter_mut().enumerate().map(|(index, value)| (table.handle_at(index), value))
    }
}

impl<'a, T: Sync, K: PoolKind> IntoParallelIterator for &'a Pool<T, K> {
    type Item = &'a T;
    type Iter = slice::Iter<'a, T>;

    fn into_par_iter(self) -> Self::Iter {
        self.values.par_iter()
    }
}

impl<'a, T: Send, K: PoolKind> IntoParallelIterator for &'a mut Pool<T, K> {
    type Item = &'a mut T;
    type Iter = slice::IterMut<'a, T>;

    fn into_par_iter(self) -> Self::Iter {
        self.values.par_iter_mut()
    }
}
