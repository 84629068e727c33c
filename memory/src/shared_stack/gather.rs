//! One slice, appended to by many threads.
//!
//! Invariant: the cursor starts aligned for `T` and hands out only whole `T`s, so it leaves no gaps.
//! Each append writes all that it took before it returns, and runs no code of the caller's between.

#![allow(clippy::mut_from_ref, reason = "each call returns a fresh block")]

use std::{alloc::Layout, fmt, marker::PhantomData, ops::Range, ptr::NonNull, slice};

use super::{SharedStack, cursor::SharedCursor};
use crate::{OutOfMemory, Shortage, backing::Backing, error::OrPanic, stack::Span};

/// The slice that [`SharedStack::gather`] is building. Any number of threads may append at once.
///
/// It takes no reference that ends before the slice does:
///
/// ```compile_fail,E0597
/// let stack = bevy_frame_memory::SharedStack::with_capacity(64);
/// let all = stack.gather::<&u8>(1, |out| {
///     let local = 1;
///     out.push(&local);
/// });
/// ```
pub struct Gather<'s, T> {
    cursor: SharedCursor,
    stack: &'s SharedStack,
    /// Invariant, since values go in through a shared reference.
    _values: PhantomData<fn(T) -> T>,
}

impl SharedStack {
    /// Sets aside room for `max_len` values, lets `work` append to it from any threads, and returns
    /// what they appended as one slice, with no copy. The order of their appends is not fixed.
    ///
    /// The room left over is freed unless something newer is in the stack. If `work` panics, it all
    /// stays in use until the reset.
    ///
    /// ```
    /// use rayon::prelude::*;
    ///
    /// let stack = bevy_frame_memory::SharedStack::with_capacity(4096);
    /// let thirds = stack.gather(10, |out| {
    ///     (0..10).into_par_iter().filter(|n| n % 3 == 0).for_each(|n| _ = out.push(n));
    /// });
    /// thirds.sort_unstable();
    /// assert_eq!(thirds, [0, 3, 6, 9]);
    /// ```
    ///
    /// A type of no size is refused when the program is built:
    ///
    /// ```compile_fail,E0080
    /// bevy_frame_memory::SharedStack::with_capacity(64).gather::<()>(1, |_| {});
    /// ```
    #[track_caller]
    pub fn gather<T: Copy + Send>(
        &self,
        max_len: usize,
        work: impl FnOnce(&Gather<'_, T>),
    ) -> &mut [T] {
        self.try_gather(max_len, work).or_panic()
    }

    /// [`Self::gather`], returning an error, without running `work`, if there is no room for `max_len` values.
    pub fn try_gather<T: Copy + Send>(
        &self,
        max_len: usize,
        work: impl FnOnce(&Gather<'_, T>),
    ) -> Result<&mut [T], OutOfMemory> {
        const { assert!(size_of::<T>() > 0, "values of no size cannot be gathered") };
        let room = self.array_layout::<T>(max_len).map_err(|error| self.count_refusal(error))?;
        let start = self.try_allocate(room)?;
        // SAFETY: the block is fresh, and outlives the cursor.
        let cursor = SharedCursor::new(unsafe { Span::new(start, room.size()) });
        let gather = Gather { cursor, stack: self, _values: PhantomData };
        work(&gather);
        let len = gather.cursor.used() / size_of::<T>();
        // SAFETY: every append has returned, so the first `len` values are written, and the rest unused.
        unsafe {
            let start = self.resize(start, room, self.array_layout::<T>(len)?)?;
            Ok(slice::from_raw_parts_mut(start.cast().as_ptr(), len))
        }
    }
}

impl<T: Copy + Send> Gather<'_, T> {
    /// Appends `value`, and returns its index in the finished slice.
    #[inline]
    #[track_caller]
    pub fn push(&self, value: T) -> usize {
        self.try_push(value).or_panic()
    }

    /// [`Self::push`], returning an error past `max_len`.
    #[inline]
    pub fn try_push(&self, value: T) -> Result<usize, OutOfMemory> {
        Ok(self.try_extend_from_slice(&[value])?.start)
    }

    /// Appends `values` side by side, for the price of one [`Self::push`], and returns their indices.
    #[inline]
    #[track_caller]
    pub fn extend_from_slice(&self, values: &[T]) -> Range<usize> {
        self.try_extend_from_slice(values).or_panic()
    }

    /// [`Self::extend_from_slice`], returning an error, and appending none, past `max_len`.
    #[inline]
    pub fn try_extend_from_slice(&self, values: &[T]) -> Result<Range<usize>, OutOfMemory> {
        let layout = Layout::for_value(values);
        let slots: NonNull<T> = self.cursor.bump(layout).ok_or_else(|| self.full(layout))?.cast();
        // SAFETY: the slots are fresh, fit that many values, and lie a whole number of them from the start.
        let index = unsafe {
            slots.as_ptr().copy_from_nonoverlapping(values.as_ptr(), values.len());
            slots.offset_from_unsigned(self.cursor.start().cast())
        };
        Ok(index..index + values.len())
    }

    #[cold]
    fn full(&self, layout: Layout) -> OutOfMemory {
        let error = self.stack.shortage(layout.size(), Shortage::Limit(self.cursor.capacity()));
        let error = self.stack.count_refusal(error);
        OutOfMemory {
            used: self.cursor.used(),
            allocator: "the gather",
            setting: "max_len",
            ..error
        }
    }
}

impl<T> fmt::Debug for Gather<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gather").finish_non_exhaustive()
    }
}
