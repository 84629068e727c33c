//! Making handles.
//!
//! Invariant: a handle is made only for a value in a lane's own region, to which no reference is left.

use std::ptr::NonNull;

use super::{ArenaLabel, FrameMut, FrameRef, FrameVec, Lane};
use crate::{OutOfMemory, error::OrPanic};

impl<L: ArenaLabel> Lane<'_, L> {
    /// Moves `value` into the arena, and returns a handle that later systems can read it through.
    /// Its destructor runs at the reset.
    ///
    /// ```
    /// # let mut arena = bevy_frame_memory::FrameArena::default();
    /// let wind = arena.lane().keep([1.0, 0.0]);
    /// assert_eq!(arena.get(wind), Some(&[1.0, 0.0]));
    /// arena.reset();
    /// assert_eq!(arena.get(wind), None);
    /// ```
    #[inline]
    #[track_caller]
    pub fn keep<T: Send + Sync + 'static>(&self, value: T) -> FrameRef<T, L> {
        self.try_keep(value).or_panic()
    }

    /// [`Self::keep`], returning an error when memory runs out.
    #[inline]
    pub fn try_keep<T: Send + Sync + 'static>(
        &self,
        value: T,
    ) -> Result<FrameRef<T, L>, OutOfMemory> {
        self.try_keep_unique(value).map(FrameMut::share)
    }

    /// [`Self::keep`] for a clone of `values`.
    #[inline]
    #[track_caller]
    pub fn keep_slice<T: Clone + Send + Sync + 'static>(&self, values: &[T]) -> FrameRef<[T], L> {
        self.try_keep_slice(values).or_panic()
    }

    /// [`Self::keep_slice`], returning an error when memory runs out.
    #[inline]
    pub fn try_keep_slice<T: Clone + Send + Sync + 'static>(
        &self,
        values: &[T],
    ) -> Result<FrameRef<[T], L>, OutOfMemory> {
        self.try_keep_iter(values.iter().cloned())
    }

    /// [`Self::keep`] for the items of an iterator, as a slice.
    #[inline]
    #[track_caller]
    pub fn keep_iter<T: Send + Sync + 'static>(
        &self,
        values: impl IntoIterator<Item = T>,
    ) -> FrameRef<[T], L> {
        self.try_keep_iter(values).or_panic()
    }

    /// [`Self::keep_iter`], returning an error when memory runs out.
    #[inline]
    pub fn try_keep_iter<T: Send + Sync + 'static>(
        &self,
        values: impl IntoIterator<Item = T>,
    ) -> Result<FrameRef<[T], L>, OutOfMemory> {
        self.try_keep_unique_iter(values).map(FrameMut::share)
    }

    /// [`Self::keep`] for a vector's elements. They stay where they are if it is this lane's vector.
    #[inline]
    #[track_caller]
    pub fn keep_vec<T: Send + Sync + 'static>(&self, values: FrameVec<'_, T>) -> FrameRef<[T], L> {
        self.try_keep_vec(values).or_panic()
    }

    /// [`Self::keep_vec`], returning an error when memory runs out.
    #[inline]
    pub fn try_keep_vec<T: Send + Sync + 'static>(
        &self,
        values: FrameVec<'_, T>,
    ) -> Result<FrameRef<[T], L>, OutOfMemory> {
        // SAFETY: the values are in this lane's region, and the vector is gone.
        Ok(unsafe { FrameMut::new(self.place_vec(values)?, self.epoch) }.share())
    }

    /// [`Self::keep`] for a copy of `text`.
    #[inline]
    #[track_caller]
    pub fn keep_str(&self, text: &str) -> FrameRef<str, L> {
        self.try_keep_str(text).or_panic()
    }

    /// [`Self::keep_str`], returning an error when memory runs out.
    #[inline]
    pub fn try_keep_str(&self, text: &str) -> Result<FrameRef<str, L>, OutOfMemory> {
        let copy = NonNull::from(self.try_alloc_str(text)?);
        // SAFETY: the copy is in this lane's region, and the only reference to it has been given up.
        Ok(unsafe { FrameMut::new(copy, self.epoch) }.share())
    }

    /// [`Self::keep`], with a handle that later systems can change the value through.
    #[inline]
    #[track_caller]
    pub fn keep_unique<T: Send + Sync + 'static>(&self, value: T) -> FrameMut<T, L> {
        self.try_keep_unique(value).or_panic()
    }

    /// [`Self::keep_unique`], returning an error when memory runs out.
    #[inline]
    pub fn try_keep_unique<T: Send + Sync + 'static>(
        &self,
        value: T,
    ) -> Result<FrameMut<T, L>, OutOfMemory> {
        // SAFETY: the value is new, and in this lane's region.
        Ok(unsafe { FrameMut::new(self.place(value)?, self.epoch) })
    }

    /// [`Self::keep_unique`] for the items of an iterator, as a slice.
    #[inline]
    #[track_caller]
    pub fn keep_unique_iter<T: Send + Sync + 'static>(
        &self,
        values: impl IntoIterator<Item = T>,
    ) -> FrameMut<[T], L> {
        self.try_keep_unique_iter(values).or_panic()
    }

    /// [`Self::keep_unique_iter`], returning an error when memory runs out.
    #[inline]
    pub fn try_keep_unique_iter<T: Send + Sync + 'static>(
        &self,
        values: impl IntoIterator<Item = T>,
    ) -> Result<FrameMut<[T], L>, OutOfMemory> {
        // SAFETY: the values are new, and in this lane's region.
        Ok(unsafe { FrameMut::new(self.place_all(values)?, self.epoch) })
    }
}
