//! Invariant: the slots in `left` hold values that the iterator owns. The vector's length is zero, so
//! it only frees the memory.

use std::{iter::FusedIterator, ops::Range, ptr};

use super::FrameVec;

/// Moves the elements out of a [`FrameVec`].
#[derive(Debug)]
pub struct IntoIter<'r, T> {
    vec: FrameVec<'r, T>,
    left: Range<usize>,
}

impl<'r, T> IntoIter<'r, T> {
    #[inline]
    pub(super) fn new(mut vec: FrameVec<'r, T>) -> Self {
        let left = 0..vec.len();
        // SAFETY: the elements pass to the iterator.
        unsafe { vec.0.set_len(0) };
        Self { vec, left }
    }
}

impl<T> Iterator for IntoIter<'_, T> {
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

impl<T> DoubleEndedIterator for IntoIter<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        // SAFETY: as in `next`.
        self.left.next_back().map(|index| unsafe { self.vec.0.as_ptr().add(index).read() })
    }
}

impl<T> ExactSizeIterator for IntoIter<'_, T> {}

impl<T> FusedIterator for IntoIter<'_, T> {}

impl<T> Drop for IntoIter<'_, T> {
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
