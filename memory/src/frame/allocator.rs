//! `&Region` as an `allocator-api2` allocator.
//!
//! Invariant: as for [`Region`]. A collection borrows the region, so it frees into the one that it
//! allocated from, on the thread that holds it.

use std::{alloc::Layout, ptr::NonNull};

use super::Region;
use crate::{
    OutOfMemory, Shortage,
    backing::{Backing, impl_allocator},
};

impl Region<'_> {
    /// The region as an allocator, for any collection that takes one from `allocator-api2`.
    ///
    /// Running out panics, even in such a collection's own `try_reserve`. To get an error instead, use
    /// [`FrameVec`](crate::FrameVec), [`FrameMap`](crate::FrameMap) and their like. Another crate's
    /// collection is only as sound as that crate makes it, and `allocator-api2`'s own `Vec` and `Box` have known faults.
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
}

// SAFETY: allocations are disjoint, and last at least as long as the region does.
unsafe impl Backing for Region<'_> {
    #[inline(always)]
    fn take(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        self.room.allocate(layout).inspect(|&start| self.log_take(start, layout))
    }

    /// The room takes a size of zero with no test of its own.
    #[inline(always)]
    fn take_any(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        self.take(layout)
    }

    #[inline]
    unsafe fn give_back(&self, start: NonNull<u8>, layout: Layout) {
        self.log_free(start);
        // SAFETY: the caller gives up an allocation of this region.
        unsafe { self.room.free(start, layout.size()) }
    }

    #[inline]
    unsafe fn resize_in_place(
        &self,
        start: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Option<NonNull<u8>> {
        if let Some(extra @ 1..) = new.size().checked_sub(old.size()) {
            let added = self.room.grow_in_place(start.addr().get() + old.size(), extra)?;
            self.log_take(start, new);
            // The caller's pointer may be good for the old bytes only.
            return Some(added.with_addr(start.addr()));
        }
        // SAFETY: the caller gives up the bytes past the new size.
        unsafe { self.room.free(start.add(new.size()), old.size() - new.size()) };
        Some(start)
    }

    #[inline(always)]
    unsafe fn grow_at_once(
        &self,
        start: NonNull<u8>,
        old_size: usize,
        new: Layout,
    ) -> Option<NonNull<u8>> {
        let start = if old_size == 0 {
            self.room.allocate_at_once(new)?
        } else {
            let extra = Layout::array::<u8>(new.size() - old_size).ok()?;
            let is_newest = start.addr().get() + old_size == self.room.top();
            is_newest.then(|| self.room.allocate_at_once(extra))??.with_addr(start.addr())
        };
        self.log_take(start, new);
        Some(start)
    }

    #[inline(always)]
    fn shortage(&self, requested: usize, shortage: Shortage) -> OutOfMemory {
        self.source().shortage(requested, shortage)
    }

    #[inline(always)]
    fn count_refusal(&self, error: OutOfMemory) -> OutOfMemory {
        self.source().count_refusal(error)
    }
}

impl_allocator!(Region<'_>);
