//! A pool's passes on rayon.

use rayon::{prelude::*, slice};

use super::{
    Pool, PoolHandle, PoolKind,
    keys::Table,
    values::{WORD, judge},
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
        tasks.for_each(|(values, verdicts)| judge(values, verdicts, 0, |_, value| keep(value)));
        self.remove_judged();
    }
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
