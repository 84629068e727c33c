//! The slab itself, and the choice between a block and the heap.
//!
//! Invariant: a request's layout alone decides where its memory comes from, so the same layout finds
//! the way back. Memory is handed out only through a borrow of the slab.

use std::{alloc::Layout, fmt, ptr::NonNull, sync::atomic::Ordering::Relaxed};

use triomphe::Arc;
use web_time::Instant;

use super::{
    SlabStats,
    class::{Class, LARGEST},
    depot::Depot,
    large::Large,
    local,
    segment::Block,
};
use crate::{
    ArenaVec, Counters, Measured, OutOfMemory, Shortage, Trim,
    backing::{Backing, impl_allocator},
    error::OrPanic,
    poison,
    stats::tracy::Plots,
    zone,
};

const NAME: &str = "the slab";

/// An allocator for small values of mixed sizes that are freed one at a time, in any order and on any thread.
///
/// Its [`SlabBox`](super::SlabBox)es borrow nothing, and may outlive it. `&Slab` is also an
/// `allocator-api2` allocator for other crates' collections, which are only as sound as those crates make them.
///
/// ```
/// use bevy_frame_memory::prelude::*;
///
/// let mut slab = Slab::default();
/// let path = slab.boxed_slice(&[[0.0_f32, 0.0], [3.0, 4.0]]);
/// assert_eq!(slab.stats().used, 16);
///
/// std::thread::spawn(move || drop(path)).join().unwrap();
/// slab.trim();
/// assert_eq!(slab.stats().retained, 0);
/// ```
#[cfg_attr(feature = "bevy", derive(bevy_ecs::resource::Resource))]
pub struct Slab {
    pub(super) depot: Arc<Depot>,
    large: Arc<Large>,
    plots: Plots,
}

impl Default for Slab {
    fn default() -> Self {
        Self::with_trim(Trim::default())
    }
}

impl Slab {
    /// The largest size that has a class. Larger requests go to the global allocator, and are counted.
    pub const LARGEST_CLASS: usize = LARGEST;

    /// An empty slab, whose [`end_frame`](Self::end_frame) gives back pages as `trim` says.
    ///
    /// # Panics
    /// If the system is out of memory.
    #[track_caller]
    pub fn with_trim(trim: Trim) -> Self {
        Self::try_with_trim(trim).or_panic()
    }

    /// [`Self::with_trim`], or an error.
    pub fn try_with_trim(trim: Trim) -> Result<Self, OutOfMemory> {
        let refused = |_| OutOfMemory::of_system(size_of::<(Depot, Large)>(), NAME);
        Ok(Self {
            depot: Arc::try_new(Depot::new(trim)).map_err(refused)?,
            large: Arc::try_new(Large::default()).map_err(refused)?,
            plots: Plots::new(Self::path),
        })
    }

    /// Gives the system the empty pages that recent frames have not needed. Call it once a frame, as
    /// `SlabPlugin` does. Values are not affected.
    pub fn end_frame(&mut self) {
        zone!("memory: end slab frame");
        self.plots.plot(|| self.counters());
        // SAFETY: the slab is borrowed uniquely.
        unsafe { self.depot.lock().end_frame(Instant::now()) }
    }

    /// Empties every thread's cache and gives the system every empty page now, as after unloading a level.
    pub fn trim(&mut self) {
        // SAFETY: the slab is borrowed uniquely.
        unsafe { self.depot.lock().trim() }
    }

    /// An empty vector, which borrows the slab. It grows in place within a size class.
    #[inline]
    pub fn vec<T>(&self) -> ArenaVec<'_, T, Self> {
        ArenaVec::new(self)
    }

    crate::backing::sized_vec_calls!();

    /// The use and peak of each class, and the memory held.
    pub fn stats(&self) -> SlabStats {
        let mut shelves = self.depot.lock();
        let (classes, large) = (shelves.class_stats(), self.large.stats());
        let sums = classes.iter().map(|class| class.counters).fold(large, Counters::plus);
        let counters = Counters { retained: shelves.committed() + large.retained, ..sums };
        SlabStats { counters, classes, large, threads: shelves.threads() }
    }

    /// # Safety
    /// `start` must have come from [`Backing::take_any`] with this layout, and must not be used again.
    #[inline(always)]
    pub(super) unsafe fn give_back(start: NonNull<u8>, layout: Layout) {
        // SAFETY: the layout leads the same way as it did in `take_any`.
        unsafe {
            match Class::of(layout) {
                Some(class) => {
                    poison::free(Block::at(start).start(), class.size());
                    local::free(Block::at(start), class)
                }
                None if layout.size() == 0 => {}
                None => Large::free(start, layout),
            }
        }
    }
}

// SAFETY: a block stays valid until it is freed, wherever the slab moves.
unsafe impl Backing for Slab {
    #[inline]
    fn take(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        self.take_any(layout)
    }

    /// A size of zero has no class, so it needs no test of its own on the way to one.
    #[inline(always)]
    fn take_any(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        match Class::of(layout) {
            Some(class) => {
                let start = local::allocate(&self.depot, class).map(Block::start);
                start.inspect(|&start| poison::open(start, layout.size())).ok_or(Shortage::System)
            }
            None if layout.size() == 0 => Ok(layout.dangling_ptr()),
            None => Large::allocate(&self.large, layout),
        }
        .map_err(|shortage| self.shortage(layout.size(), shortage))
    }

    #[inline]
    unsafe fn give_back(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { Slab::give_back(start, layout) }
    }

    #[inline]
    unsafe fn resize_in_place(
        &self,
        start: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Option<NonNull<u8>> {
        // The caller's pointer may be good for the old bytes only.
        let start = (Class::of(old)? == Class::of(new)?).then(|| Block::at(start).start());
        start.inspect(|&start| poison::open(start, new.size()))
    }

    #[cold]
    fn shortage(&self, requested: usize, shortage: Shortage) -> OutOfMemory {
        OutOfMemory { requested, used: self.stats().used, shortage, allocator: NAME, setting: "" }
    }

    #[cold]
    fn count_refusal(&self, error: OutOfMemory) -> OutOfMemory {
        match Layout::array::<u8>(error.requested).ok().and_then(Class::of) {
            Some(class) => self.depot.lock().count_refusal(class),
            None => _ = self.large.refusals.fetch_add(1, Relaxed),
        }
        error
    }
}

// A slab has no limit, so it fails only where the global allocator would, and in the same way.
impl_allocator!(Slab, |_| Err(allocator_api2::alloc::AllocError));

impl Drop for Slab {
    fn drop(&mut self) {
        // SAFETY: nothing allocates without the slab.
        unsafe { self.depot.lock().close() };
        local::forget(&self.depot);
    }
}

impl fmt::Debug for Slab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stats = self.stats();
        f.debug_struct("Slab")
            .field("used", &stats.used)
            .field("retained", &stats.retained)
            .finish_non_exhaustive()
    }
}
