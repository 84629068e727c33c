//! Invariant: the slots in `left` hold values that the iterator owns. The vector's length is zero, so
//! it only frees the memory.

use std::{fmt, iter::FusedIterator, ops::Range, ptr};

use super::{ArenaVec, Backing};

/// Moves the elements out of an [`ArenaVec`].
pub struct IntoIter<'a, T, A: Backing> {
    vec: ArenaVec<'a, T, A>,
    left: Range<usize>,
}

impl<'a, T, A: Backing> IntoIter<'a, T, A> {
    #[inline]
    pub(super) fn new(mut vec: ArenaVec<'a, T, A>) -> Self {
        let left = 0..vec.len();
        // SAFETY: the elements pass to the iterator.
        unsafe { vec.0.set_len(0) };
        Self { vec, left }
    }
}

impl<T, A: Backing> Iterator for IntoIter<'_, T, A> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // SAFETY: the index has just left `left`, so its value is read once.
        self.left.next().map(|index| unsafe { self.vec.0.as_ptr().add(index).read() })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl<T, A: Backing> DoubleEndedIterator for IntoIter<'_, T, A> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        // SAFETY: as in `next`.
        self.left.next_back().map(|index| unsafe { self.vec.0.as_ptr().add(index).read() })
    }
}

impl<T, A: Backing> ExactSizeIterator for IntoIter<'_, T, A> {}

impl<T, A: Backing> FusedIterator for IntoIter<'_, T, A> {}

impl<T, A: Backing> Drop for IntoIter<'_, T, A> {
    fn drop(&mut self) {
        // SAFETY: these are the values that the iterator still owns.
        unsafe {
            ptr::slice_from_raw_parts_mut(
                self.vec.0.as_mut_ptr().add(self.left.start),
                self.left.len(),
            )
            .drop_in_place()
        }
    }
}

impl<T, A: Backing> fmt::Debug for IntoIter<'_, T, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IntoIter").field("left", &self.left.len()).finish_non_exhaustive()
    }
}
