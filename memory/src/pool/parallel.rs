//! A pool's passes on rayon.

use std::mem;

use rayon::{prelude::*, slice};
use spin::{Yield, mutex::SpinMutex};

use super::{
    Pool, PoolHandle, PoolKind,
    keys::Table,
    values::forget,
    verdicts::{WORD, for_doomed, judge},
};

/// The fewest values in a task. Fewer are done sooner than another thread can be reached.
const TASK: usize = 32 * WORD;
/// More would balance the threads better, and have them meet at the lock more often.
const TASKS_PER_THREAD: usize = 12;

impl<T: Send, K: PoolKind> Pool<T, K> {
    /// [`Self::retain_mut`], with `keep` called on the current rayon pool. The result is the same.
    pub fn par_retain_mut(&mut self, keep: impl Fn(&mut T) -> bool + Sync) {
        if self.values.len() <= TASK {
            return self.retain_mut(keep);
        }
        par_judge(&mut self.values, &mut self.verdicts, keep);
        self.note_inserts();

        // Once the doomed values near the end are gone, the rest pair off with the last values, in order.
        // The threads fill those gaps, since each has its part of the values in its own cache.
        let words =
            (self.values.len() - count(&self.verdicts[..self.values.len().div_ceil(WORD)])) / WORD;
        self.remove_judged_from(words);
        let kept = self.values.len() - count(&self.verdicts[..words]);
        let (values, spare) = self.values.split_at_mut(kept);
        let (mut len, verdicts) = (kept + spare.len(), &self.verdicts[..words]);
        let has_tables = K::BYTES > 0 || self.ages.is_some();
        let update_tables = &mut || {
            for_doomed(verdicts, 0, &mut |doomed| {
                forget(&mut self.table, &mut self.ages, doomed, len);
                len -= doomed.len();
            });
        };
        fill_gaps(
            &mut values[..words * WORD],
            verdicts,
            spare,
            has_tables.then_some(update_tables),
        );
        self.values.truncate(kept);
    }
}

/// This thread takes tasks from the end, where values are inserted and moved from, and the others from
/// the start. So each finds much the same values in its cache from frame to frame.
fn par_judge<T: Send>(
    values: &mut [T],
    verdicts: &mut [u64],
    keep: impl Fn(&mut T) -> bool + Sync,
) {
    let threads = rayon::current_num_threads();
    let len = (values.len() / (threads * TASKS_PER_THREAD)).max(TASK).next_multiple_of(WORD);
    let tasks = values.chunks_mut(len).zip(verdicts.chunks_mut(len / WORD));
    // On some systems the standard mutex would allocate.
    let (others, tasks) = (1..threads.min(tasks.len()), SpinMutex::<_, Yield>::new(tasks));
    let work = |from_end: bool| loop {
        let task = if from_end { tasks.lock().next_back() } else { tasks.lock().next() };
        let Some((values, verdicts)) = task else { return };
        judge(values, verdicts, |_, value| keep(value));
    };
    rayon::join(|| work(true), || others.into_par_iter().for_each(|_| work(false)));
}

fn count(verdicts: &[u64]) -> usize {
    verdicts.iter().map(|word| word.count_ones() as usize).sum()
}

/// Swaps each doomed value with one of `spare`, of which there are as many. This thread takes the end
/// that it judged, and goes on to `then` while the others finish.
fn fill_gaps<T: Send>(
    values: &mut [T],
    verdicts: &[u64],
    spare: &mut [T],
    then: Option<&mut (dyn FnMut() + Send)>,
) {
    if spare.len() <= 2 * TASK {
        let mut spare = spare.iter_mut().rev();
        for_doomed(verdicts, 0, &mut |gaps| {
            gaps.iter()
                .zip(&mut spare)
                .for_each(|(&gap, spare)| mem::swap(&mut values[gap as usize], spare));
        });
        return then.map_or((), |then| then());
    }
    // The side with more to do afterwards takes fewer.
    let low = if then.is_some() { verdicts.len() * 2 / 3 } else { verdicts.len() / 2 };
    let (low, high) = verdicts.split_at(low);
    let (values, spare) = (values.split_at_mut(low.len() * WORD), spare.split_at_mut(count(low)));
    rayon::join(
        || fill_gaps(values.1, high, spare.1, then),
        || fill_gaps(values.0, low, spare.0, None),
    );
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
