//! Invariant: the span's bytes from `top` on are in no block. Lowering `top` releases the writes to
//! the bytes that it gives up, and raising it acquires them.

#[cfg(not(loom))]
use std::sync::atomic::AtomicUsize;
use std::{
    alloc::Layout,
    ptr::NonNull,
    sync::atomic::Ordering::{AcqRel, Acquire, Relaxed},
};

#[cfg(loom)]
use loom::sync::atomic::AtomicUsize;

use crate::stack::{Span, padding};

/// A bump cursor for any number of threads. It has a cache line to itself, which they fight over.
#[repr(align(64))]
pub(super) struct SharedCursor {
    /// An offset into the span.
    top: AtomicUsize,
    span: Span,
}

// SAFETY: the span's bytes are reached only through `top`, which gives each to one caller.
unsafe impl Sync for SharedCursor {}

impl SharedCursor {
    pub fn new(span: Span) -> Self {
        Self { top: AtomicUsize::new(0), span }
    }

    #[inline]
    pub fn start(&self) -> NonNull<u8> {
        self.span.start()
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.span.len()
    }

    #[inline]
    pub fn used(&self) -> usize {
        self.top.load(Relaxed)
    }

    /// It compares and swaps, since with `fetch_add` a request that does not fit would take the
    /// room of later ones that do.
    #[inline]
    pub fn bump(&self, layout: Layout) -> Option<NonNull<u8>> {
        let mut top = self.used();
        loop {
            let skipped = padding(self.start().addr().get() + top, layout.align());
            // A `Layout` keeps this from overflowing.
            let cost = skipped + layout.size();
            if cost > self.capacity() - top {
                return None;
            }
            match self.top.compare_exchange_weak(top, top + cost, Acquire, Relaxed) {
                // SAFETY: the offset has just been checked to be within the span.
                Ok(_) => return Some(unsafe { self.start().add(top + skipped) }),
                Err(moved) => top = moved,
            }
        }
    }

    /// Moves the end of a block, if it is the newest and there is room. Returns the old top.
    ///
    /// # Safety
    /// The block must be a live one of this cursor, of `old` bytes. Those past `new` are given up.
    #[inline]
    pub unsafe fn move_end(&self, start: NonNull<u8>, old: usize, new: usize) -> Option<usize> {
        let offset = start.addr().get() - self.start().addr().get();
        if new > self.capacity() - offset {
            return None;
        }
        // Whatever came and went meanwhile, a top at the block's end has no live block above it.
        self.top.compare_exchange(offset + old, offset + new, AcqRel, Relaxed).ok()
    }

    /// # Safety
    /// No block may be used again.
    pub unsafe fn rewind(&mut self) {
        self.top.store(0, Relaxed);
    }
}
