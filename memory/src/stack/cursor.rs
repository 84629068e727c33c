//! Invariant: the bytes from `top` to `end` belong to the cursor alone, as those of a [`Span`] do.

use std::{alloc::Layout, cell::Cell, num::NonZero, ptr::NonNull};

use super::Span;
use crate::poison;

/// The bytes to skip from `address` to a multiple of `align`, which is a power of two.
#[inline(always)]
pub(crate) fn padding(address: usize, align: usize) -> usize {
    (address.wrapping_add(align - 1) & !(align - 1)).wrapping_sub(address)
}

/// Hands out a span's bytes from low to high, so that the newest allocation can grow in place.
#[derive(Debug)]
pub(crate) struct Cursor {
    /// A plain address, since the compiler makes slower code of rounding a pointer.
    top: Cell<usize>,
    end: Cell<NonNull<u8>>,
}

impl Cursor {
    #[inline(always)]
    pub fn new(span: Span) -> Self {
        Self { top: Cell::new(span.addresses().start), end: Cell::new(span.end()) }
    }

    /// The address of the first free byte.
    #[inline(always)]
    pub fn top(&self) -> usize {
        self.top.get()
    }

    /// The address after the last free byte.
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.end.get().addr().get()
    }

    #[inline(always)]
    pub fn remaining(&self) -> usize {
        self.end() - self.top()
    }

    /// The bytes that [`Self::bump`] would take for `layout`. A `Layout` keeps this from overflowing.
    #[inline(always)]
    pub fn cost(&self, layout: Layout) -> usize {
        padding(self.top(), layout.align()) + layout.size()
    }

    #[inline(always)]
    pub fn bump(&self, layout: Layout) -> Option<NonNull<u8>> {
        (self.cost(layout) <= self.remaining()).then(|| self.advance(layout))
    }

    /// [`Self::bump`] with a cheaper test, which allows for the most padding that there could be.
    #[inline(always)]
    pub fn bump_if_ample(&self, layout: Layout) -> Option<NonNull<u8>> {
        (layout.size() + (layout.align() - 1) <= self.remaining()).then(|| self.advance(layout))
    }

    /// The callers have checked that `layout` fits.
    #[inline(always)]
    fn advance(&self, layout: Layout) -> NonNull<u8> {
        let (size, mask) = (layout.size(), layout.align() - 1);
        // Rounding last leaves two steps, not three, between one allocation and the next.
        let after = ((self.top() + ((size & !mask) + mask)) & !mask) + (size & mask);
        self.top.set(after);
        let start = self.pointer(after - size);
        poison::open(start, size);
        start
    }

    /// `address` is at most the end, and in its allocation.
    #[inline(always)]
    fn pointer(&self, address: usize) -> NonNull<u8> {
        // SAFETY: the top starts above zero, and never moves below its allocation.
        self.end.get().with_addr(unsafe { NonZero::new_unchecked(address) })
    }

    /// Moves the top down to `address`.
    ///
    /// # Safety
    /// The bytes from `address` to the top must be in the cursor's allocation, and the caller's to give up.
    #[inline]
    pub unsafe fn rewind(&self, address: usize) {
        debug_assert!(address <= self.top());
        self.top.set(address);
    }

    /// Takes the free bytes away, and leaves the top where it is.
    #[inline]
    pub fn take(&self) -> Span {
        let len = self.remaining();
        self.end.set(self.pointer(self.top()));
        // SAFETY: the bytes were the cursor's, and it has just given them up.
        unsafe { Span::new(self.end.get(), len) }
    }

    /// Moves to `span`, and returns what was left of the old one.
    #[inline]
    pub fn replace(&self, span: Span) -> Span {
        let old = self.take();
        self.top.set(span.addresses().start);
        self.end.set(span.end());
        old
    }

    /// Adds `span` if it begins where the cursor ends, and otherwise returns it.
    ///
    /// # Safety
    /// If the two touch, they must be in the same allocation.
    #[inline]
    pub unsafe fn append(&self, span: Span) -> Result<(), Span> {
        if span.addresses().start != self.end() {
            return Err(span);
        }
        self.end.set(span.end());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::padding;

    #[test]
    fn padding_reaches_the_next_multiple() {
        assert_eq!([0, 1, 7, 8, 9].map(|address| padding(address, 8)), [0, 7, 1, 0, 7]);
        assert_eq!(padding(13, 1), 0);
    }

    #[test]
    fn padding_is_right_at_the_top_of_the_address_space() {
        assert_eq!(padding(usize::MAX - 2, 4096), 3);
    }
}
