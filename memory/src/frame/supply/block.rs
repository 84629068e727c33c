//! Invariant: each byte of a block is in its free list or in at most one span that is out, and
//! those below the larger of `reach` and `resident` are committed.

use std::{alloc::Layout, ops::Range, ptr::NonNull};

use bumpalo::Bump;

use super::free_list::FreeList;
use crate::{
    PageSettings,
    pages::{self, Pages},
    poison,
    stack::Span,
};

/// Lanes on different threads are kept this far apart.
pub(in crate::frame) const CACHE_LINE: usize = 64;

enum Memory {
    /// One bumpalo arena, taken whole. bumpalo's own cursor runs downwards and cannot rewind, so it
    /// could neither grow a vector in place nor take a span back. Its footer follows the bytes.
    Heap { _arena: Bump },
    /// The only block of an arena with a limit, committed as it is reached.
    Reserved(Pages),
}

/// Memory that is dealt out in spans. Spans of an arena's different blocks never touch.
pub(super) struct Block {
    memory: Memory,
    start: NonNull<u8>,
    len: usize,
    free: FreeList,
    /// How far into the block this frame has reached.
    reach: usize,
    /// How far into the block pages may be resident.
    resident: usize,
}

// SAFETY: `start` points into `memory`, which is `Send` and moves with it.
unsafe impl Send for Block {}

impl Block {
    /// `None` if the system refuses the memory.
    pub fn new(len: usize) -> Option<Self> {
        let layout = Layout::from_size_align(len, CACHE_LINE).ok()?;
        let memory = Bump::try_with_capacity(len.checked_add(2 * CACHE_LINE)?).ok()?;
        let start = memory.try_alloc_layout(layout).ok()?;
        Self::on(Memory::Heap { _arena: memory }, start, len, 0)
    }

    /// `None` if the system refuses the address space, or the memory to pre-fault.
    pub fn reserved(len: usize, settings: PageSettings) -> Option<Self> {
        let pages = Pages::new(len, CACHE_LINE, settings).ok()?;
        let (start, resident) = (pages.start(), pages.committed().min(len));
        Self::on(Memory::Reserved(pages), start, len, resident)
    }

    fn on(memory: Memory, start: NonNull<u8>, len: usize, resident: usize) -> Option<Self> {
        let mut block = Self { memory, start, len, free: FreeList::new()?, reach: 0, resident };
        block.free.reset(block.addresses());
        Some(block)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn reach(&self) -> usize {
        self.reach
    }

    pub fn resident(&self) -> usize {
        self.resident.max(self.reach)
    }

    pub fn addresses(&self) -> Range<usize> {
        self.start.addr().get()..self.start.addr().get() + self.len
    }

    pub fn has_room(&self, layout: Layout) -> bool {
        self.free.find(layout).is_some()
    }

    /// `None` if there is no room, or the system will not commit it.
    pub fn draw(&mut self, layout: Layout, preferred: usize) -> Option<Span> {
        self.free.take(layout, preferred).and_then(|range| self.lend(range))
    }

    pub fn draw_at(&mut self, address: usize, needed: usize, preferred: usize) -> Option<Span> {
        self.free.take_at(address, needed, preferred).and_then(|range| self.lend(range))
    }

    fn lend(&mut self, taken: Range<usize>) -> Option<Span> {
        let offset = taken.start - self.addresses().start;
        let fresh = self.resident()..offset + taken.len();
        if let Memory::Reserved(pages) = &mut self.memory
            && !fresh.is_empty()
            && pages.commit(fresh).is_err()
        {
            self.free.insert(taken);
            return None;
        }
        self.reach = self.reach.max(offset + taken.len());
        // SAFETY: the range has just left the free list, so it is in the block and nobody else's.
        let span = unsafe { Span::new(self.start.add(offset), taken.len()) };
        poison::close(span.start(), span.len());
        Some(span)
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
        // SAFETY: the caller gives up all that was lent.
        unsafe { poison::rewind(self.start, self.reach, self.len) };
        self.resident = self.resident();
        self.reach = 0;
        self.free.reset(self.addresses());
    }

    /// Gives the system the pages past `kept` bytes, as far as this frame has not reached them.
    pub fn discard_past(&mut self, kept: usize) {
        let kept = kept.max(self.reach);
        if kept >= self.resident {
            return;
        }
        // SAFETY: nothing past `reach` has been lent, and `lend` commits what is past `resident`.
        unsafe {
            match &mut self.memory {
                Memory::Heap { .. } => {
                    pages::discard(&mut Span::new(self.start.add(kept), self.resident - kept))
                }
                Memory::Reserved(pages) => _ = pages.decommit(kept..self.len, usize::MAX),
            }
        }
        self.resident = kept;
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Memory::Heap { .. } = self.memory {
            poison::open(self.start, self.len);
        }
    }
}
