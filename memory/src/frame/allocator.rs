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
    /// [`FrameVec`](crate::FrameVec), [`FrameMap`](crate::FrameMap) and their like. Another crate's collection is as
    /// sound as that crate makes it.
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

    /// Has a collection make room for `wanted` more items of `item_size` bytes or, if memory is short,
    /// for fewer, down to `needed`. `reserve` is its `try_reserve`.
    #[inline]
    pub(super) fn make_room<R, E>(
        &self,
        needed: usize,
        mut wanted: usize,
        item_size: usize,
        mut reserve: impl FnMut(usize) -> Result<R, E>,
    ) -> Result<R, OutOfMemory> {
        struct Disarm<'a, 'm>(&'a Region<'m>);
        impl Drop for Disarm<'_, '_> {
            #[inline]
            fn drop(&mut self) {
                self.0.attempt.set(Attempt::MustSucceed);
            }
        }
        let _disarm = Disarm(self);
        loop {
            self.attempt.set(Attempt::MayFail);
            match (reserve(wanted.max(needed)), self.attempt.get()) {
                (Ok(room), _) => return Ok(room),
                _ if wanted > needed => wanted /= 2,
                (_, Attempt::Failed(error)) => return Err(self.source().count_refusal(error)),
                _ => return Err(self.source().overflow(needed.saturating_mul(item_size))),
            }
        }
    }

    #[cold]
    fn refuse(&self, error: OutOfMemory) -> AllocError {
        match self.attempt.get() {
            Attempt::MayFail => self.attempt.set(Attempt::Failed(error)),
            _ => fail(self.source().count_refusal(error)),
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
            self.room.free(from, old.size());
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
        let start = self.room.allocate(layout).map_err(|error| self.refuse(error))?;
        // A table hashes its keys once it has its memory, and those calls do not expect a failure.
        self.attempt.set(Attempt::MustSucceed);
        Ok(NonNull::slice_from_raw_parts(start, layout.size()))
    }

    #[inline]
    unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller gives up an allocation of this region.
        unsafe { self.room.free(start, layout.size()) }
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
                self.room.grow_in_place(start.addr().get() + old.size(), new.size() - old.size())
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
            self.room.free(start.add(new.size()), old.size() - new.size());
        }
        Ok(NonNull::slice_from_raw_parts(start, new.size()))
    }
}
