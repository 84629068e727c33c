//! Invariant: a `Span` is the only claim on its bytes, which lie within one live allocation.

use std::{ops::Range, ptr::NonNull};

/// A run of unused bytes. It cannot be copied, so passing it on passes the bytes on.
#[derive(Debug)]
pub(crate) struct Span {
    start: NonNull<u8>,
    len: usize,
}

// SAFETY: a span is an exclusive claim on plain bytes, which any thread may use.
unsafe impl Send for Span {}
// SAFETY: its methods never touch the bytes.
unsafe impl Sync for Span {}

impl Default for Span {
    #[inline(always)]
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Span {
    pub const EMPTY: Self = Self { start: NonNull::dangling(), len: 0 };

    /// # Safety
    /// `start` must carry the provenance of a whole allocation that holds the `len` bytes and that
    /// outlives every use of the span, and nothing else may use those bytes from now on.
    #[inline]
    pub unsafe fn new(start: NonNull<u8>, len: usize) -> Self {
        Self { start, len }
    }

    #[inline]
    pub fn start(&self) -> NonNull<u8> {
        self.start
    }

    #[inline]
    pub fn end(&self) -> NonNull<u8> {
        // SAFETY: the span lies within one allocation.
        unsafe { self.start.add(self.len) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn addresses(&self) -> Range<usize> {
        let start = self.start.addr().get();
        start..start + self.len
    }

    /// The two as one, if `next` begins where this ends.
    ///
    /// # Safety
    /// If the two touch, they must be in the same allocation.
    #[inline(always)]
    pub unsafe fn join(self, next: Self) -> Result<Self, (Self, Self)> {
        if self.addresses().end != next.addresses().start {
            return Err((self, next));
        }
        Ok(Self { start: self.start, len: self.len + next.len })
    }

    /// The first `len` bytes, or all if there are fewer, and the rest.
    #[inline]
    pub fn split(self, len: usize) -> (Self, Self) {
        let len = len.min(self.len);
        // SAFETY: `len` is within the span.
        let middle = unsafe { self.start.add(len) };
        (Self { start: self.start, len }, Self { start: middle, len: self.len - len })
    }
}
