//! Invariant: each byte of a block is in its free list or in at most one span that is out.

use std::{alloc::Layout, ops::Range, ptr::NonNull};

use bumpalo::Bump;

use super::free_list::FreeList;
use crate::{pages, stack::Span};

/// Lanes on different threads are kept this far apart.
pub(in crate::frame) const CACHE_LINE: usize = 64;

/// One bumpalo arena, taken whole and dealt out in spans. bumpalo's own cursor runs downwards and
/// cannot rewind, so it could neither grow a vector in place nor take a span back.
///
/// The arena's footer follows the bytes, so spans of different blocks never touch.
pub(super) struct Block {
    _memory: Bump,
    start: NonNull<u8>,
    len: usize,
    free: FreeList,
    /// How far into the block this frame has reached.
    reach: usize,
    /// How far into the block pages may be resident.
    resident: usize,
}

// SAFETY: `start` points into `_memory`, which is `Send` and moves with it.
unsafe impl Send for Block {}

impl Block {
    /// `None` if the system refuses the memory.
    pub fn new(len: usize) -> Option<Self> {
        let layout = Layout::from_size_align(len, CACHE_LINE).ok()?;
        let memory = Bump::try_with_capacity(len.checked_add(2 * CACHE_LINE)?).ok()?;
        let start = memory.try_alloc_layout(layout).ok()?;
        let mut block =
            Self { _memory: memory, start, len, free: FreeList::new()?, reach: 0, resident: 0 };
        block.free.reset(block.addresses());
        Some(block)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn reach(&self) -> usize {
        self.reach
    }

    pub fn resident(&self) -> usize {
        self.resident.max(self.reach)
    }

    pub fn addresses(&self) -> Range<usize> {
        self.start.addr().get()..self.start.addr().get() + self.len
    }

    pub fn draw(&mut self, layout: Layout, preferred: usize) -> Option<Span> {
        self.free.take(layout, preferred).map(|range| self.lend(range))
    }

    pub fn draw_at(&mut self, address: usize, needed: usize, preferred: usize) -> Option<Span> {
        self.free.take_at(address, needed, preferred).map(|range| self.lend(range))
    }

    fn lend(&mut self, taken: Range<usize>) -> Span {
        let offset = taken.start - self.addresses().start;
        self.reach = self.reach.max(offset + taken.len());
        // SAFETY: the range has just left the free list, so it is in the block and nobody else's.
        unsafe { Span::new(self.start.add(offset), taken.len()) }
    }

    /// Returns how many free bytes are lost until the next rewind.
    pub fn give_back(&mut self, span: Span) -> usize {
        assert!(
            self.addresses().start <= span.addresses().start
                && span.addresses().end <= self.addresses().end
        );
        self.free.insert(span.addresses())
    }

    /// Frees every byte.
    ///
    /// # Safety
    /// No span of this block, and nothing allocated from one, may be used again.
    pub unsafe fn rewind(&mut self) {
        self.resident = self.resident();
        self.reach = 0;
        self.free.reset(self.addresses());
    }

    /// Gives the system the pages past `kept` bytes, as far as this frame has not reached them.
    pub fn discard_past(&mut self, kept: usize) {
        let kept = kept.max(self.reach);
        if kept < self.resident {
            pages::discard(&mut self.unreached(kept..self.resident));
            self.resident = kept;
        }
    }

    pub fn prefault(&mut self) {
        pages::prefault(&mut self.unreached(self.reach..self.len));
        self.resident = self.len;
    }

    /// A span for the moment of a call to the system.
    fn unreached(&mut self, offsets: Range<usize>) -> Span {
        assert!(
            self.reach <= offsets.start && offsets.start <= offsets.end && offsets.end <= self.len
        );
        // SAFETY: nothing past `reach` has been lent, and the callers drop the span before more is.
        unsafe { Span::new(self.start.add(offsets.start), offsets.len()) }
    }
}
