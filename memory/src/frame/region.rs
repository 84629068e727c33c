//! Invariant: everything allocated in a region is valid for `'m`, and its destructors run after `'m`
//! and before its memory is reused.

use std::{
    cell::Cell,
    fmt,
    panic::{self, AssertUnwindSafe},
    ptr::NonNull,
};

use super::{room::Room, supply::Source};
use crate::{
    OutOfMemory,
    error::OrPanic,
    stack::{DropEntry, DropList},
    stats::Payer,
};

/// Memory that lasts for `'m`: the rest of the frame, or a [scope](Self::scope).
///
/// A [`Lane`](crate::Lane) and the `Frame` system parameter both dereference to it, so a function
/// that takes `&Region` works with any of the three.
///
/// # Running out
/// Every call that allocates has a `try_` twin that returns [`OutOfMemory`]. The plain call panics
/// with the same message. Either way the arena stays usable.
pub struct Region<'m> {
    pub(super) room: Room<'m>,
    drops: Cell<DropList>,
}

impl<'m> Region<'m> {
    #[inline(always)]
    fn new(room: Room<'m>) -> Self {
        Self { room, drops: Cell::default() }
    }

    /// A lane's region. It takes no lock. End it with [`Self::end_lane`].
    #[inline(always)]
    pub(super) fn for_lane(source: Source<'m>, payer: Payer) -> Self {
        Self::new(Room::for_lane(source, payer))
    }

    /// Returns the unused room, and leaves the destructors to the reset.
    #[inline(always)]
    pub(super) fn end_lane(&mut self) {
        self.room.end_lane();
        let drops = self.drops.take();
        if !drops.is_empty() {
            self.source().defer(drops);
        }
    }

    #[inline(always)]
    pub(super) fn source(&self) -> Source<'m> {
        self.room.source()
    }

    /// Runs `work` with scratch memory, which is rewound when it returns or panics, after the
    /// destructors of the values in it have run.
    ///
    /// Scopes nest, and the outer region stays usable inside one. Nothing allocated in a scope can
    /// leave it, and a scope makes no handles.
    ///
    /// ```
    /// # let arena = bevy_frame_memory::FrameArena::default();
    /// # let frame = arena.lane();
    /// let mut medians = frame.vec();
    /// for row in [[9, 1, 5], [2, 8, 3]] {
    ///     frame.scope(|scratch| {
    ///         let sorted = scratch.alloc_slice(&row);
    ///         sorted.sort_unstable();
    ///         medians.push(sorted[1]);
    ///     });
    /// }
    /// assert_eq!(medians, [5, 3]);
    /// ```
    #[inline(always)]
    pub fn scope<R>(&self, work: impl for<'s> FnOnce(&'s Region<'s>) -> R) -> R {
        let inner = Region::new(self.room.open_scope());
        // A guard's destructor would take the address of `inner`, which could then not stay in registers.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(&inner)));
        let drops = inner.drops.take();
        let held = (!drops.is_empty()).then(|| drops.run());
        inner.log_rewind();
        // SAFETY: the closure has ended, and nothing that it allocated could leave it.
        unsafe { self.room.close_scope(&inner.room) };
        match (outcome, held) {
            (Ok(result), None) => result,
            (Ok(result), Some(held)) => {
                held.resume();
                result
            }
            (Err(payload), _held) => panic::resume_unwind(payload),
        }
    }

    /// Sets `bytes` aside in one piece, so that allocations up to that take no lock, and do not alternate
    /// with other threads'. What is left unused goes back when the lane or scope ends.
    #[track_caller]
    pub fn reserve(&self, bytes: usize) {
        self.try_reserve(bytes).or_panic();
    }

    /// [`Self::reserve`], returning an error when memory runs out.
    pub fn try_reserve(&self, bytes: usize) -> Result<(), OutOfMemory> {
        self.room.reserve(bytes).map_err(|error| self.source().count_refusal(error))
    }

    /// Has `values` dropped when the region's memory is reused.
    ///
    /// # Safety
    /// `entry` and `values` must have been allocated from this region and never be freed, `entry`
    /// must be unused, and `values` initialised and dropped by nothing else.
    #[inline]
    pub(super) unsafe fn drop_later<T: Send + 'static>(
        &self,
        entry: NonNull<DropEntry>,
        values: NonNull<[T]>,
    ) {
        let mut drops = self.drops.take();
        // SAFETY: the list runs after `'m`, and before the memory is reused.
        unsafe { drops.push(entry, values) };
        self.drops.set(drops);
    }
}

impl fmt::Debug for Region<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Region").finish_non_exhaustive()
    }
}
