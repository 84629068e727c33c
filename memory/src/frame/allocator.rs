//! `&Region` as an `allocator-api2` allocator.
//!
//! Invariant: as for [`Region`]. A collection borrows the region, so it frees into the one that it
//! allocated from, on the thread that holds it.

use std::{alloc::Layout, ptr::NonNull};

use allocator_api2::alloc::{AllocError, Allocator};

use super::Region;
use crate::{OutOfMemory, error::fail};

/// Whether a collection's next request may fail. Collections answer a failure that they did not
/// expect by aborting the process, so by default the region panics first.
#[derive(Clone, Copy, Default)]
pub(super) enum Attempt {
    #[default]
    MustSucceed,
    MayFail,
    Failed(OutOfMemory),
}

impl Region<'_> {
    /// The region as an allocator, for any collection that takes one from `allocator-api2`.
    ///
    /// Running out panics, even in such a collection's own `try_reserve`. To get an error instead, use
    /// [`FrameVec`](crate::FrameVec), [`FrameMap`](crate::FrameMap) and their like.
    ///
    /// ```
    /// use bevy_frame_memory::{FrameArena, allocator_api2::boxed::Box};
    ///
    /// let arena = FrameArena::default();
    /// let lane = arena.lane();
    /// assert_eq!(*Box::new_in(5, lane.allocator()), 5);
    /// ```
    #[inline]
    pub fn allocator(&self) -> &Region<'_> {
        self
    }

    /// Runs a collection's `try_reserve` of about `bytes`, and returns the reason if it fails.
    pub(super) fn attempt<E>(
        &self,
        bytes: usize,
        reserve: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), OutOfMemory> {
        struct Disarm<'a, 'm>(&'a Region<'m>);
        impl Drop for Disarm<'_, '_> {
            fn drop(&mut self) {
                self.0.attempt.set(Attempt::MustSucceed);
            }
        }
        let _disarm = Disarm(self);
        self.attempt.set(Attempt::MayFail);
        reserve().map_err(|_| match self.attempt.get() {
            Attempt::Failed(error) => error,
            _ => self.source().overflow(bytes),
        })
    }

    #[cold]
    fn refuse(&self, error: OutOfMemory) -> AllocError {
        match self.attempt.get() {
            Attempt::MayFail => self.attempt.set(Attempt::Failed(error)),
            _ => fail(error),
        }
        AllocError
    }

    /// # Safety
    /// As for [`Allocator::grow`], without the condition on the sizes.
    #[inline]
    unsafe fn relocate(
        &self,
        from: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Result<NonNull<[u8]>, AllocError> {
        let to = self.allocate(new)?;
        // SAFETY: both are live allocations of at least this size, and the caller gives up the old one.
        unsafe {
            from.copy_to_nonoverlapping(to.cast(), old.size().min(new.size()));
            self.free(from, old.size());
        }
        Ok(to)
    }
}

fn is_aligned(start: NonNull<u8>, layout: Layout) -> bool {
    start.addr().get() & (layout.align() - 1) == 0
}

// SAFETY: allocations are disjoint, do not move with the region, and last at least as long as it does.
unsafe impl Allocator for Region<'_> {
    #[inline]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let start = self.allocate_layout(layout).map_err(|error| self.refuse(error))?;
        Ok(NonNull::slice_from_raw_parts(start, layout.size()))
    }

    #[inline]
    unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller gives up an allocation of this region.
        unsafe { self.free(start, layout.size()) }
    }

    #[inline]
    unsafe fn grow(
        &self,
        start: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Result<NonNull<[u8]>, AllocError> {
        if is_aligned(start, new)
            && let Some(added) =
                self.grow_in_place(start.addr().get() + old.size(), new.size() - old.size())
        {
            // The caller's pointer may be good for the old bytes only.
            return Ok(NonNull::slice_from_raw_parts(added.with_addr(start.addr()), new.size()));
        }
        // SAFETY: the caller's contract is the same.
        unsafe { self.relocate(start, old, new) }
    }

    #[inline]
    unsafe fn shrink(
        &self,
        start: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Result<NonNull<[u8]>, AllocError> {
        // SAFETY: the caller gives up the bytes past the new size, or all of them if they move.
        unsafe {
            if !is_aligned(start, new) {
                return self.relocate(start, old, new);
            }
            self.free(start.add(new.size()), old.size() - new.size());
        }
        Ok(NonNull::slice_from_raw_parts(start, new.size()))
    }
}
