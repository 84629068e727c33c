//! Requests that are too large for any class, which go to the global allocator.
//!
//! Invariant: each is followed in its allocation by a reference to the counters that it is charged to.

use std::{
    alloc::{self, Layout},
    ptr::NonNull,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use triomphe::Arc;

use crate::{Counters, Shortage};

#[derive(Default)]
pub(super) struct Large {
    requests: AtomicUsize,
    used: AtomicUsize,
    peak: AtomicUsize,
    pub refusals: AtomicUsize,
}

/// The whole allocation, and the offset of the reference in it.
fn with_trailer(layout: Layout) -> Option<(Layout, usize)> {
    layout.extend(Layout::new::<Arc<Large>>()).ok()
}

impl Large {
    pub fn allocate(this: &Arc<Self>, layout: Layout) -> Result<NonNull<u8>, Shortage> {
        let (whole, trailer) = with_trailer(layout).ok_or(Shortage::Overflow)?;
        // SAFETY: the trailer makes the size non-zero.
        let start = NonNull::new(unsafe { alloc::alloc(whole) }).ok_or(Shortage::System)?;
        start.expose_provenance();
        // SAFETY: the layout has aligned room for the reference at that offset.
        unsafe { start.add(trailer).cast().write(Arc::clone(this)) };
        this.requests.fetch_add(1, Relaxed);
        this.peak.fetch_max(this.used.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        Ok(start)
    }

    /// # Safety
    /// `start` must have come from [`Self::allocate`] with this layout, and must not be used again.
    pub unsafe fn free(start: NonNull<u8>, layout: Layout) {
        // A pointer that has been through a reference has lost its claim on the trailer.
        let start = NonNull::<u8>::with_exposed_provenance(start.addr());
        // SAFETY: the same layout was extended before, and the reference was written there.
        unsafe {
            let (whole, trailer) = with_trailer(layout).unwrap_unchecked();
            start.add(trailer).cast::<Arc<Self>>().read().used.fetch_sub(layout.size(), Relaxed);
            alloc::dealloc(start.as_ptr(), whole);
        }
    }

    pub fn stats(&self) -> Counters {
        let used = self.used.load(Relaxed);
        Counters {
            used,
            peak: self.peak.load(Relaxed),
            retained: used,
            fallbacks: self.requests.load(Relaxed) as u64,
            refusals: self.refusals.load(Relaxed) as u64,
            ..Counters::default()
        }
    }
}
