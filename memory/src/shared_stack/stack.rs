//! Invariant: every block borrows the stack, so none is left at a reset. A value with a destructor
//! is in the drop list, which runs before the memory is reused.

#![allow(clippy::mut_from_ref, reason = "each call returns a fresh block")]

use std::{
    alloc::Layout,
    fmt,
    mem::{self, MaybeUninit, needs_drop},
    ptr::NonNull,
    sync::{
        Mutex,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
};

use allocator_api2::alloc::{Allocator, Global};

use super::cursor::SharedCursor;
use crate::{
    ArenaStats, ArenaVec, Counters, Measured, OutOfMemory, Shortage, Suggestion,
    backing::{Backing, impl_allocator},
    error::OrPanic,
    poison,
    stack::{DropEntry, DropList, Span},
    stats::tracy::{Ledger, Plots},
    sync::{lock, unpoisoned},
    zone,
};

/// One fixed block that any number of threads allocate from at once, for fork/join work.
///
/// Each allocation is an atomic operation on one shared word, so for many small ones a
/// [`Lane`](crate::Lane) for each task is much faster. Use this when the memory must be one piece,
/// as with [`Self::gather`].
///
/// ```
/// let mut stack = bevy_frame_memory::SharedStack::with_capacity(4096);
/// let (left, right) = rayon::join(|| stack.alloc_filled(3, 1), || stack.alloc_slice(&[2, 3]));
/// assert_eq!(left.iter().chain(&*right).sum::<i32>(), 8);
/// stack.reset();
/// ```
///
/// Nothing outlives a reset:
///
/// ```compile_fail,E0502
/// let mut stack = bevy_frame_memory::SharedStack::with_capacity(4096);
/// let value = stack.alloc(1);
/// stack.reset();
/// *value = 2;
/// ```
///
/// `&SharedStack` is an `allocator-api2` allocator. Running out through it panics, even in a
/// collection's own `try_reserve`, and another crate's collection is only as sound as that crate
/// makes it. [`Self::vec`] has neither drawback.
#[cfg_attr(feature = "bevy", derive(bevy_ecs::resource::Resource))]
pub struct SharedStack {
    cursor: SharedCursor,
    layout: Layout,
    drops: Mutex<DropList>,
    /// The highest top that has since been lowered, so that allocating need not keep it.
    peak: AtomicUsize,
    refusals: AtomicU64,
    ledger: Ledger,
    plots: Plots,
}

impl SharedStack {
    const ALIGN: usize = 64;

    /// A stack of `bytes`, which start on a cache line.
    #[track_caller]
    pub fn with_capacity(bytes: usize) -> Self {
        Self::try_with_capacity(bytes).or_panic()
    }

    /// [`Self::with_capacity`], returning an error if the system has no such block.
    pub fn try_with_capacity(bytes: usize) -> Result<Self, OutOfMemory> {
        let layout = Layout::from_size_align(bytes, Self::ALIGN)
            .map_err(|_| out_of_memory(bytes, 0, Shortage::Overflow))?;
        let block =
            Global.allocate(layout).map_err(|_| out_of_memory(bytes, 0, Shortage::System))?;
        poison::close(block.cast(), bytes);
        // SAFETY: the block is fresh, and is freed only when the stack is dropped.
        let cursor = SharedCursor::new(unsafe { Span::new(block.cast(), bytes) });
        Ok(Self {
            cursor,
            layout,
            drops: Mutex::default(),
            peak: 0.into(),
            refusals: 0.into(),
            ledger: Ledger::new(Self::path),
            plots: Plots::new(Self::path),
        })
    }

    /// Moves `value` into the stack. Its destructor, if it has one, runs at the reset, newest first,
    /// and registering it takes a lock. So it cannot hold references:
    ///
    /// ```compile_fail,E0597
    /// let stack = bevy_frame_memory::SharedStack::with_capacity(4096);
    /// let local = 1;
    /// stack.alloc(vec![&local]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn alloc<T: Send + 'static>(&self, value: T) -> &mut T {
        self.try_alloc(value).or_panic()
    }

    /// [`Self::alloc`], returning an error when memory runs out.
    #[inline]
    pub fn try_alloc<T: Send + 'static>(&self, value: T) -> Result<&mut T, OutOfMemory> {
        if !needs_drop::<T>() {
            return Ok(self.slot()?.write(value));
        }
        let (entry, value) = self.slot()?.write((MaybeUninit::<DropEntry>::uninit(), value));
        let mut value = NonNull::from(value);
        let mut drops = lock(&self.drops);
        // SAFETY: both stay in place until the list runs, by when the reference has ended.
        unsafe {
            drops.push(NonNull::from(entry).cast(), NonNull::slice_from_raw_parts(value, 1));
            Ok(value.as_mut())
        }
    }

    #[inline]
    fn slot<T>(&self) -> Result<&mut MaybeUninit<T>, OutOfMemory> {
        // SAFETY: the block is fresh, and fits a `T`.
        Ok(unsafe { self.try_allocate(Layout::new::<T>())?.cast().as_mut() })
    }

    /// Copies `values` into the stack.
    #[inline]
    #[track_caller]
    pub fn alloc_slice<T: Copy>(&self, values: &[T]) -> &mut [T] {
        self.try_alloc_slice(values).or_panic()
    }

    /// [`Self::alloc_slice`], returning an error when memory runs out.
    #[inline]
    pub fn try_alloc_slice<T: Copy>(&self, values: &[T]) -> Result<&mut [T], OutOfMemory> {
        // SAFETY: this is the only reference to the new values.
        Ok(unsafe { self.place_slice(values)?.as_mut() })
    }

    /// A slice of `len` copies of `value`.
    #[inline]
    #[track_caller]
    pub fn alloc_filled<T: Copy>(&self, len: usize, value: T) -> &mut [T] {
        self.try_alloc_filled(len, value).or_panic()
    }

    /// [`Self::alloc_filled`], returning an error when memory runs out.
    #[inline]
    pub fn try_alloc_filled<T: Copy>(&self, len: usize, value: T) -> Result<&mut [T], OutOfMemory> {
        // SAFETY: this is the only reference to the new values.
        Ok(unsafe { self.place_filled(len, value)?.as_mut() })
    }

    /// An empty vector. While it is the newest block it grows in place, and dropping it frees its bytes.
    #[inline]
    pub fn vec<T>(&self) -> ArenaVec<'_, T, Self> {
        ArenaVec::new(self)
    }

    crate::backing::sized_vec_calls!();

    /// Drops every value, and frees every byte. If a destructor panics, so does this, once it has finished.
    pub fn reset(&mut self) {
        zone!("memory: reset shared stack");
        self.plots.plot(|| self.counters());
        // Allocating takes no lock, so Tracy learns of the frame's bytes only now.
        self.ledger.catch_up();
        let start = self.cursor.start().addr().get();
        self.ledger.take(start..start + self.cursor.used());
        self.ledger.discard(|_| false);

        let panic = self.take_drops().run();
        self.peak.fetch_max(self.cursor.used(), Relaxed);
        // SAFETY: every block borrowed the stack, and the destructors have run.
        unsafe {
            poison::rewind(self.cursor.start(), self.cursor.used(), self.cursor.capacity());
            self.cursor.rewind();
        }
        panic.resume();
    }

    fn take_drops(&mut self) -> DropList {
        mem::take(unpoisoned(self.drops.get_mut()))
    }

    /// The counters. `used` and `peak` are exact, and `limit` is the capacity.
    pub fn stats(&self) -> ArenaStats {
        let (used, capacity) = (self.cursor.used(), self.cursor.capacity());
        let peak = self.peak.load(Relaxed).max(used);
        let counters = Counters {
            used,
            peak,
            retained: peak,
            limit: Some(capacity),
            growths: u64::from(capacity > 0),
            refusals: self.refusals.load(Relaxed),
            fallbacks: 0,
        };
        ArenaStats { counters, frame_peak: used, reserved: capacity, ..ArenaStats::default() }
    }

    /// # Safety
    /// As for [`SharedCursor::move_end`].
    #[inline]
    unsafe fn move_end(&self, start: NonNull<u8>, old: usize, new: usize) -> bool {
        if new < old {
            // SAFETY: the caller gives up these bytes, and no other thread can have them yet.
            unsafe { poison::free(start.add(new), old - new) };
        }
        // SAFETY: the caller's contract is the same.
        let top = unsafe { self.cursor.move_end(start, old, new) };
        top.inspect(|&top| _ = self.peak.fetch_max(top, Relaxed)).is_some()
    }
}

fn out_of_memory(requested: usize, used: usize, shortage: Shortage) -> OutOfMemory {
    let (allocator, setting) = ("the shared stack", "SharedStack::with_capacity");
    OutOfMemory { requested, used, shortage, allocator, setting }
}

// SAFETY: the cursor gives each byte to one caller, and only `&mut self` takes them all back.
unsafe impl Backing for SharedStack {
    #[inline]
    fn take(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        let full = || self.shortage(layout.size(), Shortage::Limit(self.cursor.capacity()));
        self.cursor
            .bump(layout)
            .inspect(|&start| poison::open(start, layout.size()))
            .ok_or_else(full)
    }

    #[inline]
    unsafe fn give_back(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller gives up the whole block.
        unsafe { self.move_end(start, layout.size(), 0) };
    }

    #[inline]
    unsafe fn resize_in_place(
        &self,
        start: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Option<NonNull<u8>> {
        let (old, new) = (old.size(), new.size());
        // SAFETY: the caller's contract is the same.
        let fits = unsafe { self.move_end(start, old, new) } || new <= old;
        // The caller's pointer may be good for the old bytes only.
        fits.then(|| self.cursor.start().with_addr(start.addr()))
            .inspect(|&start| poison::open(start, new))
    }

    #[cold]
    fn shortage(&self, requested: usize, shortage: Shortage) -> OutOfMemory {
        out_of_memory(requested, self.cursor.used(), shortage)
    }

    #[cold]
    fn count_refusal(&self, error: OutOfMemory) -> OutOfMemory {
        self.refusals.fetch_add(1, Relaxed);
        error
    }
}

impl_allocator!(SharedStack);

impl Drop for SharedStack {
    fn drop(&mut self) {
        let panic = self.take_drops().run();
        poison::open(self.cursor.start(), self.layout.size());
        // SAFETY: the block came from `Global` with this layout, and nothing borrows it.
        unsafe { Global.deallocate(self.cursor.start(), self.layout) };
        panic.resume();
    }
}

impl Measured for SharedStack {
    fn path() -> String {
        "shared_stack".into()
    }

    fn counters(&self) -> Counters {
        self.stats().counters
    }

    fn suggestion(&self) -> Option<Suggestion> {
        Some(Suggestion::for_limit("SharedStack::with_capacity", &self.stats()))
    }
}

impl fmt::Debug for SharedStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SharedStack").field(&self.stats()).finish()
    }
}
