//! What only a pool with handles can do.

use super::{
    Pool, PoolHandle,
    keys::Table,
    verdicts::{WORD, doom, judge},
};

impl<T> Pool<T> {
    /// The value of `handle`, or `None` if it has been removed, or the handle is another pool's.
    #[inline]
    pub fn get(&self, handle: PoolHandle<T>) -> Option<&T> {
        self.index_of(handle).map(|index| &self.values[index])
    }

    /// [`Self::get`], for changing the value.
    #[inline]
    pub fn get_mut(&mut self, handle: PoolHandle<T>) -> Option<&mut T> {
        self.index_of(handle).map(|index| &mut self.values[index])
    }

    /// Several values at once, or `None` if any handle is refused or repeated.
    ///
    /// ```
    /// # let mut pool = bevy_frame_memory::Pool::with_capacity(2);
    /// let [a, b] = [1, 2].map(|speed| pool.insert(speed).unwrap());
    /// let [first, second] = pool.get_disjoint_mut([a, b]).unwrap();
    /// std::mem::swap(first, second);
    /// assert_eq!(pool.get(a), Some(&2));
    /// assert_eq!(pool.get_disjoint_mut([a, a]), None);
    /// ```
    #[inline]
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        handles: [PoolHandle<T>; N],
    ) -> Option<[&mut T; N]> {
        let indices = handles.map(|handle| self.index_of(handle).unwrap_or(usize::MAX));
        self.values.get_disjoint_mut(indices).ok()
    }

    /// Whether `handle` names a value here.
    #[inline]
    pub fn contains(&self, handle: PoolHandle<T>) -> bool {
        self.index_of(handle).is_some()
    }

    /// Where the value of `handle` is in [`Self::as_slice`], until the next removal.
    #[inline]
    pub fn index_of(&self, handle: PoolHandle<T>) -> Option<usize> {
        self.table.find(handle, self.values.len())
    }

    /// Takes the value of `handle` out of the pool.
    #[inline(always)]
    pub fn remove(&mut self, handle: PoolHandle<T>) -> Option<T> {
        let len = self.values.len();
        let index = self.table.remove(handle, len)?;
        self.note_peak();
        let value = self.values.swap_remove(index);
        self.ages.iter_mut().for_each(|ages| ages.swap_remove_one(index, len));
        Some(value)
    }

    /// Drops the values of `handles`, passing over those that are refused, and returns how many there
    /// were. For more than a few in a hundred, it is faster than one at a time.
    pub fn remove_batch(&mut self, handles: impl IntoIterator<Item = PoolHandle<T>>) -> usize {
        let len = self.values.len();
        let verdicts = &mut self.verdicts[..len.div_ceil(WORD)];
        verdicts.fill(0);
        for index in handles.into_iter().filter_map(|handle| self.table.find(handle, len)) {
            doom(verdicts, index);
        }
        self.remove_judged();
        len - self.values.len()
    }

    /// The handles, in the order of [`Self::as_slice`].
    #[inline]
    pub fn handles(&self) -> impl DoubleEndedIterator<Item = PoolHandle<T>> + ExactSizeIterator {
        (0..self.values.len()).map(|index| self.table.handle_at(index))
    }

    /// Each value with its handle.
    #[inline]
    pub fn iter_with_handles(
        &self,
    ) -> impl DoubleEndedIterator<Item = (PoolHandle<T>, &T)> + ExactSizeIterator {
        self.handles().zip(&self.values)
    }

    /// Each value with its handle.
    #[inline]
    pub fn iter_mut_with_handles(
        &mut self,
    ) -> impl DoubleEndedIterator<Item = (PoolHandle<T>, &mut T)> + ExactSizeIterator {
        self.values
            .iter_mut()
            .enumerate()
            .map(|(index, value)| (self.table.handle_at(index), value))
    }

    /// [`Self::retain_mut`], with each value's handle.
    #[inline]
    pub fn retain_mut_with_handles(&mut self, mut keep: impl FnMut(PoolHandle<T>, &mut T) -> bool) {
        judge(&mut self.values, &mut self.verdicts, |index, value| {
            keep(self.table.handle_at(index), value)
        });
        self.remove_judged();
    }
}
