//! Invariant: every call reaches the wrapped allocator unchanged, and counting never allocates.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    ops::Sub,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// Wraps any global allocator and counts its calls. The library never installs it for you.
///
/// With the `audit` feature it also charges each call to the system that made it: see `HeapAuditPlugin`.
///
/// ```
/// use bevy_frame_memory::CountingAllocator;
///
/// #[global_allocator]
/// static HEAP: CountingAllocator = CountingAllocator::new(std::alloc::System);
///
/// let before = HEAP.calls_on_this_thread();
/// drop(std::hint::black_box(vec![0_u8; 100]));
/// let calls = HEAP.calls_on_this_thread() - before;
/// assert_eq!((calls.allocations, calls.frees, calls.bytes), (1, 1, 100));
/// ```
#[derive(Debug, Default)]
pub struct CountingAllocator<A = System> {
    inner: A,
    allocations: AtomicU64,
    frees: AtomicU64,
    bytes: AtomicU64,
}

/// Running totals of a [`CountingAllocator`]. Subtract an earlier reading from a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapCalls {
    /// Calls that ask for memory, reallocations included.
    pub allocations: u64,
    /// Calls that free memory.
    pub frees: u64,
    /// The bytes asked for. A reallocation counts its whole new size.
    pub bytes: u64,
}

impl HeapCalls {
    /// No calls at all.
    pub const NONE: Self = Self { allocations: 0, frees: 0, bytes: 0 };
}

impl Sub for HeapCalls {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            allocations: self.allocations.wrapping_sub(earlier.allocations),
            frees: self.frees.wrapping_sub(earlier.frees),
            bytes: self.bytes.wrapping_sub(earlier.bytes),
        }
    }
}

thread_local! {
    // Constant and without a destructor, so it is usable at any point in a thread's life.
    static THIS_THREAD: Cell<HeapCalls> = const { Cell::new(HeapCalls::NONE) };
}

impl<A> CountingAllocator<A> {
    /// Counts the calls that are passed to `inner`.
    pub const fn new(inner: A) -> Self {
        Self {
            inner,
            allocations: AtomicU64::new(0),
            frees: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
        }
    }

    /// The calls of all threads so far.
    pub fn calls(&self) -> HeapCalls {
        HeapCalls {
            allocations: self.allocations.load(Relaxed),
            frees: self.frees.load(Relaxed),
            bytes: self.bytes.load(Relaxed),
        }
    }

    /// This thread's calls so far, which tests that run beside each other can rely on.
    pub fn calls_on_this_thread(&self) -> HeapCalls {
        THIS_THREAD.get()
    }

    fn count_allocation(&self, bytes: usize) {
        #[cfg(feature = "audit")]
        super::audit::charge(bytes);
        self.allocations.fetch_add(1, Relaxed);
        self.bytes.fetch_add(bytes as u64, Relaxed);
        let calls = THIS_THREAD.get();
        let bytes = calls.bytes.wrapping_add(bytes as u64);
        THIS_THREAD.set(HeapCalls { allocations: calls.allocations + 1, bytes, ..calls });
    }
}

// SAFETY: each method passes its arguments to `inner` and returns its answer.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CountingAllocator<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.count_allocation(layout.size());
        // SAFETY: the caller's contract is the same.
        unsafe { self.inner.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.count_allocation(layout.size());
        // SAFETY: the caller's contract is the same.
        unsafe { self.inner.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, ptr: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        self.count_allocation(new_size);
        // SAFETY: the caller's contract is the same.
        unsafe { self.inner.realloc(ptr, layout, new_size) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        self.frees.fetch_add(1, Relaxed);
        let calls = THIS_THREAD.get();
        THIS_THREAD.set(HeapCalls { frees: calls.frees + 1, ..calls });
        // SAFETY: the caller's contract is the same.
        unsafe { self.inner.dealloc(ptr, layout) }
    }
}
