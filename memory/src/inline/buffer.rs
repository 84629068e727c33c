//! The bytes of an inline arena, handed out and taken back newest first.
//!
//! Invariant: every live block lies below the cursor's top, and outside every gap. Each gap but the
//! oldest begins with a record of the one before it.

use std::{alloc::Layout, cell::Cell, marker::PhantomData, mem::MaybeUninit, ptr::NonNull};

use crate::{
    poison,
    stack::{Cursor, Span, padding},
};

/// The bytes skipped to align a block, as offsets. Without them, freeing that block would leave the
/// top above the one before it, which could then never be reclaimed.
#[derive(Clone, Copy)]
struct Gap {
    start: u32,
    end: u32,
}

pub(super) struct Buffer<'b> {
    cursor: Cursor,
    start: NonNull<u8>,
    live_blocks: Cell<usize>,
    gaps: Cell<usize>,
    /// Meaningless while there are no gaps.
    newest_gap: Cell<Gap>,
    _bytes: PhantomData<&'b mut [MaybeUninit<u8>]>,
}

// SAFETY: the pointers are to plain bytes that the buffer has borrowed exclusively.
unsafe impl Send for Buffer<'_> {}

impl<'b> Buffer<'b> {
    #[inline]
    pub fn new(bytes: &'b mut [MaybeUninit<u8>]) -> Self {
        let len = bytes.len().min(u32::MAX as usize);
        let start = NonNull::from(bytes).cast();
        Self {
            // SAFETY: the bytes are ours alone for `'b`.
            cursor: Cursor::new(unsafe { Span::new(start, len) }),
            start,
            live_blocks: Cell::new(0),
            gaps: Cell::new(0),
            newest_gap: Cell::new(Gap { start: 0, end: 0 }),
            _bytes: PhantomData,
        }
    }

    #[inline]
    fn base(&self) -> usize {
        self.start.addr().get()
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.cursor.end() - self.base()
    }

    #[inline]
    pub fn used(&self) -> usize {
        self.cursor.top() - self.base()
    }

    #[inline]
    pub fn holds(&self, block: NonNull<u8>) -> bool {
        (self.base()..self.cursor.end()).contains(&block.addr().get())
    }

    /// `layout` has a size.
    #[inline]
    pub fn push(&self, layout: Layout) -> Option<NonNull<u8>> {
        let block = match padding(self.cursor.top(), layout.align()) {
            0 => self.cursor.bump(layout),
            _ => self.push_after_gap(layout),
        }?;
        self.live_blocks.update(|count| count + 1);
        Some(block)
    }

    fn push_after_gap(&self, layout: Layout) -> Option<NonNull<u8>> {
        let (start, gaps) = (self.used(), self.gaps.get());
        let record = if gaps == 0 { 0 } else { size_of::<Gap>() };
        let skipped = padding(self.cursor.top().wrapping_add(record), layout.align()) + record;
        let whole = Layout::array::<u8>(skipped.checked_add(layout.size())?).ok()?;
        let gap = self.cursor.bump(whole)?;
        // The capacity fits a `u32`.
        let older =
            self.newest_gap.replace(Gap { start: start as u32, end: (start + skipped) as u32 });
        self.gaps.set(gaps + 1);
        // SAFETY: the bytes are fresh, and the first `skipped` of them have room for the record.
        unsafe {
            if gaps > 0 {
                gap.cast().write_unaligned(older);
            }
            Some(gap.add(skipped))
        }
    }

    /// Returns whether the bytes were reclaimed. If not, they are once no block is left.
    ///
    /// # Safety
    /// The block must be a live one of this buffer, of `len` bytes, and must not be used again.
    #[inline]
    pub unsafe fn pop(&self, block: NonNull<u8>, len: usize) -> bool {
        // SAFETY: the caller gives up the block. It stays open, since its bytes are the user's again
        // if the arena is forgotten.
        unsafe { poison::fill(block, len) };
        let (offset, gap) = (block.addr().get() - self.base(), self.newest_gap.get());
        self.live_blocks.update(|count| count - 1);
        let top = if self.live_blocks.get() == 0 {
            self.gaps.set(0);
            0
        } else if offset + len != self.used() {
            return false;
        } else if self.gaps.get() > 0 && gap.end as usize == offset {
            self.gaps.update(|count| count - 1);
            if self.gaps.get() > 0 {
                // SAFETY: the gap is not the oldest, so it begins with a record.
                let older = unsafe { self.start.add(gap.start as usize).cast().read_unaligned() };
                self.newest_gap.set(older);
            }
            gap.start as usize
        } else {
            offset
        };
        // SAFETY: no live block is left above `top`.
        unsafe { self.cursor.rewind(self.base() + top) };
        true
    }

    /// A pointer to the block that is good for `new` bytes, if it need not move.
    ///
    /// # Safety
    /// The block must be a live one of this buffer, of `old` bytes. Those past `new`, which is not
    /// zero, are given up.
    #[inline]
    pub unsafe fn resize(&self, block: NonNull<u8>, old: usize, new: usize) -> Option<NonNull<u8>> {
        let address = block.addr().get();
        match (address + old == self.cursor.top(), new > old) {
            (true, true) => _ = self.cursor.bump(Layout::array::<u8>(new - old).ok()?)?,
            // SAFETY: the caller gives up these bytes, which are the newest.
            (true, false) => unsafe { self.cursor.rewind(address + new) },
            (false, true) => return None,
            (false, false) => {}
        }
        // The caller's pointer may be good for the old bytes only.
        Some(self.start.with_addr(block.addr()))
    }
}
