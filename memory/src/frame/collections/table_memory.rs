//! A hash table's own way into a region, so that its `try_reserve` can fail and say why.
//!
//! Invariant: every call goes to the region. Only the table that owns it can reach it during an
//! attempt, so a `Hash` that allocates elsewhere is never handed a failure that it does not expect.

use std::{alloc::Layout, cell::Cell, ptr::NonNull};

use allocator_api2::alloc::{AllocError, Allocator};
use hashbrown::TryReserveError;

use crate::{OutOfMemory, Region, Shortage, backing::Backing, error::fail};

/// The allocator of a [`FrameMap`](crate::FrameMap) or a [`FrameSet`](crate::FrameSet).
#[derive(Clone, Debug)]
pub struct TableMemory<'r> {
    region: &'r Region<'r>,
    attempt: Cell<Attempt>,
}

/// Whether the table's next request may fail. It answers a failure that it did not expect by
/// aborting the process, so by default we panic first.
#[derive(Clone, Copy, Debug)]
enum Attempt {
    MustSucceed,
    MayFail,
    Failed(OutOfMemory),
}

impl<'r> TableMemory<'r> {
    #[inline]
    pub(super) fn new(region: &'r Region<'r>) -> Self {
        Self { region, attempt: Cell::new(Attempt::MustSucceed) }
    }

    /// Runs `reserve`, the `try_reserve` of the table that `memory` belongs to, for about `bytes`.
    pub(super) fn attempt<Table>(
        table: &mut Table,
        memory: fn(&Table) -> &Self,
        bytes: usize,
        reserve: impl FnOnce(&mut Table) -> Result<(), TryReserveError>,
    ) -> Result<(), OutOfMemory> {
        /// Ends the attempt, also if a `Hash` panics.
        struct Armed<'t, 'r, Table>(&'t mut Table, fn(&Table) -> &TableMemory<'r>);
        impl<Table> Drop for Armed<'_, '_, Table> {
            fn drop(&mut self) {
                self.1(self.0).attempt.set(Attempt::MustSucceed);
            }
        }

        memory(table).attempt.set(Attempt::MayFail);
        let armed = Armed(table, memory);
        reserve(armed.0).map_err(|_| {
            let Self { region, attempt } = memory(armed.0);
            match attempt.get() {
                Attempt::Failed(error) => error,
                _ => region.count_refusal(region.shortage(bytes, Shortage::Overflow)),
            }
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
}

// SAFETY: the blocks are the region's, which every clone shares.
unsafe impl Allocator for TableMemory<'_> {
    #[inline]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let start = self.region.try_allocate(layout).map_err(|error| self.refuse(error))?;
        Ok(NonNull::slice_from_raw_parts(start, layout.size()))
    }

    #[inline]
    unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { self.region.free(start, layout) }
    }
}
