//! One thread's free blocks: a stack of addresses for each class. The blocks themselves are never
//! touched, so a free costs no cache miss, and neither does moving a batch to another core.
//!
//! Invariant: a bin owns the blocks in `slots[floor..top]`. Only the cache's own thread writes `top`
//! and the slots. `floor` is written only under the depot's lock, and by another thread only while
//! no thread can allocate; that thread reads only slots below the `top` that it acquired.

use std::sync::{
    Arc,
    atomic::Ordering::{Acquire, Relaxed, Release},
};

use super::{
    class::{CLASSES, Class},
    segment::Block,
    sync::{AtomicUsize, Cell},
};

/// The most blocks that a thread keeps of one class. Half as many move at a time.
fn capacity(class: Class) -> usize {
    if cfg!(all(test, loom)) { 2 } else { ((64 << 10) / class.size()).min(512) }
}

/// It is not `Sync`, so a reference to it is proof of being on its thread.
pub(super) struct Cache([Bin; CLASSES]);

pub(super) struct Bin {
    top: AtomicUsize,
    floor: Cell<usize>,
    slots: Box<[Cell<Block>]>,
}

impl Cache {
    /// An empty cache for this thread, and the depot's view of it.
    #[expect(clippy::arc_with_non_send_sync, reason = "other threads get a `CacheView`")]
    pub fn new() -> (Arc<Self>, CacheView) {
        let cache = Arc::new(Self(Class::all().map(|class| Bin {
            top: AtomicUsize::new(0),
            floor: Cell::new(0),
            slots: (0..capacity(class)).map(|_| Cell::new(Block::NONE)).collect(),
        })));
        (Arc::clone(&cache), CacheView(cache))
    }

    #[inline(always)]
    pub fn bin(&self, class: Class) -> &Bin {
        // SAFETY: every class's index is below `CLASSES`.
        unsafe { self.0.get_unchecked(class.index()) }
    }
}

impl Bin {
    /// Only for a caller that borrows the slab.
    #[inline(always)]
    pub fn pop(&self) -> Option<Block> {
        let top = self.top.load(Relaxed);
        if top == self.floor.get() {
            return None;
        }
        // SAFETY: `floor < top <= slots.len()`.
        let block = unsafe { self.slots.get_unchecked(top - 1) }.get();
        self.top.store(top - 1, Relaxed);
        Some(block)
    }

    /// Takes the block, unless the bin is full.
    #[inline(always)]
    #[must_use]
    pub fn push(&self, block: Block) -> bool {
        let top = self.top.load(Relaxed);
        let Some(slot) = self.slots.get(top) else { return false };
        slot.set(block);
        // Publishes the slot, and the last use of the block, to `CacheView::reclaim`.
        self.top.store(top + 1, Release);
        true
    }

    /// Half fills an empty bin from the depot's list, or takes all that it has.
    pub fn refill(&self, free: &mut Vec<Block>) {
        let rest = free.len().saturating_sub(self.slots.len() / 2);
        self.slots.iter().zip(&free[rest..]).for_each(|(slot, &block)| slot.set(block));
        self.floor.set(0);
        self.top.store(free.len() - rest, Relaxed);
        free.truncate(rest);
    }

    /// Moves at least half of a full bin to the depot's list.
    pub fn spill(&self, free: &mut Vec<Block>) {
        let (from, kept) = match self.floor.replace(0) {
            0 => (self.slots.len() / 2, self.slots.len() / 2),
            floor => (floor, 0),
        };
        free.extend(self.slots[from..].iter().map(Cell::get));
        self.top.store(kept, Relaxed);
    }
}

/// What other threads may do with a cache. It is kept under the depot's lock.
pub(super) struct CacheView(Arc<Cache>);

// SAFETY: its methods keep to the invariant, and a cache may be dropped on any thread.
unsafe impl Send for CacheView {}

impl CacheView {
    pub fn is_of(&self, cache: &Cache) -> bool {
        std::ptr::eq(&*self.0, cache)
    }

    /// The blocks that the cache held a moment ago.
    pub fn held(&self, class: Class) -> usize {
        let bin = self.0.bin(class);
        bin.top.load(Relaxed).saturating_sub(bin.floor.get())
    }

    /// Moves a bin's blocks to the depot's list. Its thread may go on freeing meanwhile.
    ///
    /// # Safety
    /// The cache's thread must not be allocating from this slab, and must synchronise with this
    /// thread before it next does.
    pub unsafe fn reclaim(&self, class: Class, free: &mut Vec<Block>) {
        let bin = self.0.bin(class);
        let top = bin.top.load(Acquire);
        free.extend(bin.slots[bin.floor.replace(top)..top].iter().map(Cell::get));
    }
}
