//! Invariant: a live block is in the buffer or else came from the global allocator, and has an
//! owner that borrows the arena, drops its values and frees it.

use std::{alloc::Layout, cell::Cell, fmt, mem::MaybeUninit, ptr::NonNull};

use allocator_api2::alloc::{Allocator, Global};

use super::buffer::Buffer;
use crate::{
    ArenaVec, Counters, OutOfMemory, Shortage,
    backing::{Backing, impl_allocator},
    stats::deref_to_counters,
};

/// A stack over a buffer of yours, such as a local array.
///
/// Its boxes and vectors drop their values and free their blocks, like any others. Freeing the newest
/// block reclaims it. Any other free is counted, and its bytes come back when the buffer is empty.
///
/// ```
/// use std::mem::MaybeUninit;
///
/// let mut buffer = [MaybeUninit::uninit(); 256];
/// let arena = bevy_frame_memory::InlineArena::new(&mut buffer);
/// let mut open = arena.vec();
/// open.extend([3, 1, 2]);
/// open.sort_unstable();
/// assert_eq!(open, [1, 2, 3]);
/// drop(open);
/// assert_eq!(arena.stats().used, 0);
/// ```
///
/// Nothing outlives the arena, and the arena does not outlive the buffer:
///
/// ```compile_fail,E0505
/// let mut buffer = [std::mem::MaybeUninit::uninit(); 256];
/// let arena = bevy_frame_memory::InlineArena::new(&mut buffer);
/// let value = arena.boxed(1);
/// drop(arena);
/// ```
/// ```compile_fail,E0597
/// let arena = {
///     let mut buffer = [std::mem::MaybeUninit::uninit(); 256];
///     bevy_frame_memory::InlineArena::new(&mut buffer)
/// };
/// arena.boxed(1);
/// ```
///
/// `&InlineArena` is an `allocator-api2` allocator. Running out through it panics, even in a
/// collection's own `try_reserve`, and another crate's collection is only as sound as that crate
/// makes it. [`Self::vec`] and [`Self::boxed`] have neither drawback. For just one vector of a fixed
/// capacity, the `arrayvec` crate is simpler.
pub struct InlineArena<'b> {
    buffer: Buffer<'b>,
    falls_back: bool,
    /// All but what the buffer knows.
    stats: Cell<InlineStats>,
}

/// An inline arena's [`Counters`], which it dereferences to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InlineStats {
    /// `used` is what is not free in the buffer, with padding and the blocks freed out of order.
    /// `retained` and `limit` are the buffer's size, and `fallbacks` are the blocks that went to the heap.
    pub counters: Counters,
    /// Frees that reclaimed nothing, because the block was not at the top.
    pub out_of_order_frees: u64,
}

deref_to_counters!(InlineStats);

impl<'b> InlineArena<'b> {
    /// An arena that fails when `buffer` is full. It uses at most `u32::MAX` bytes of it.
    #[inline]
    pub fn new(buffer: &'b mut [MaybeUninit<u8>]) -> Self {
        Self { buffer: Buffer::new(buffer), falls_back: false, stats: Cell::default() }
    }

    /// An arena that sends what does not fit in `buffer` to the global allocator, and counts it.
    #[inline]
    pub fn with_heap_fallback(buffer: &'b mut [MaybeUninit<u8>]) -> Self {
        Self { falls_back: true, ..Self::new(buffer) }
    }

    /// An empty vector. It grows in place while it is the newest block.
    #[inline]
    pub fn vec<T>(&self) -> ArenaVec<'_, T, Self> {
        ArenaVec::new(self)
    }

    crate::backing::sized_vec_calls!();

    /// The counters.
    pub fn stats(&self) -> InlineStats {
        let (stats, used, size) = (self.stats.get(), self.buffer.used(), self.buffer.capacity());
        let counters = Counters { used, retained: size, limit: Some(size), ..stats.counters };
        InlineStats { counters, ..stats }
    }

    #[inline]
    fn count(&self, change: impl FnOnce(&mut InlineStats)) {
        let mut stats = self.stats.get();
        change(&mut stats);
        self.stats.set(stats);
    }

    #[inline]
    fn note_peak(&self) {
        self.count(|stats| stats.counters.peak = stats.peak.max(self.buffer.used()));
    }

    #[cold]
    fn take_from_heap(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        if !self.falls_back {
            return Err(self.shortage(layout.size(), Shortage::Limit(self.buffer.capacity())));
        }
        let block =
            Global.allocate(layout).map_err(|_| self.shortage(layout.size(), Shortage::System))?;
        self.count(|stats| stats.counters.fallbacks += 1);
        Ok(block.cast())
    }
}

// SAFETY: the buffer and the heap each give a byte to one caller, and the buffer outlives the arena.
unsafe impl Backing for InlineArena<'_> {
    #[inline]
    fn take(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        let Some(block) = self.buffer.push(layout) else { return self.take_from_heap(layout) };
        self.note_peak();
        Ok(block)
    }

    #[inline]
    unsafe fn give_back(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller gives up the block, and its address says where it came from.
        unsafe {
            if !self.buffer.holds(start) {
                Global.deallocate(start, layout);
            } else if !self.buffer.pop(start, layout.size()) {
                self.count(|stats| stats.out_of_order_frees += 1);
            }
        }
    }

    #[inline]
    unsafe fn resize_in_place(
        &self,
        start: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Option<NonNull<u8>> {
        if !self.buffer.holds(start) {
            return None;
        }
        // SAFETY: the block is the buffer's, and the caller's contract is the same.
        unsafe { self.buffer.resize(start, old.size(), new.size()) }.inspect(|_| self.note_peak())
    }

    #[inline(always)]
    unsafe fn grow_at_once(
        &self,
        start: NonNull<u8>,
        old_size: usize,
        new: Layout,
    ) -> Option<NonNull<u8>> {
        if old_size == 0 {
            return self.buffer.push(new).inspect(|_| self.note_peak());
        }
        // SAFETY: the caller's block has this layout, and no bytes are given up.
        unsafe {
            self.resize_in_place(start, Layout::from_size_align(old_size, new.align()).ok()?, new)
        }
    }

    #[cold]
    fn count_refusal(&self, error: OutOfMemory) -> OutOfMemory {
        self.count(|stats| stats.counters.refusals += 1);
        error
    }

    #[cold]
    fn shortage(&self, requested: usize, shortage: Shortage) -> OutOfMemory {
        let (allocator, setting) = ("the inline arena", "buffer.len()");
        OutOfMemory { requested, used: self.buffer.used(), shortage, allocator, setting }
    }
}

impl_allocator!(InlineArena<'_>);

impl fmt::Debug for InlineArena<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("InlineArena").field(&self.stats()).finish()
    }
}
