//! One thread's free blocks: a stack of addresses for each class. The blocks themselves are never
//! read or written, so a free waits for no cache miss, and neither does moving a batch to another core.
//!
//! Invariant: `start <= floor <= top <= end` within the cache's slots, and a bin owns the blocks from
//! `floor` to `top`. Only the cache's own thread writes `top` and the slots. `floor` is written only
//! under the depot's lock, and by another thread only while no thread can allocate; that thread reads
//! only slots below the `top` that it acquired.

use std::{
    array, hint, slice,
    sync::atomic::Ordering::{Acquire, Relaxed, Release},
};

use allocator_api2::boxed::Box;

use super::{
    class::{CLASSES, Class},
    segment::Block,
    sync::{AtomicPtr, Cell},
};

/// The most blocks that a thread keeps of one class. Half as many move at a time.
fn capacity(class: Class) -> usize {
    if cfg!(all(test, loom)) { 2 } else { ((64 << 10) / class.size()).min(512) }
}

type Slot = Cell<Block>;

/// It is not `Sync`, so a reference to it is proof of being on its thread. Each field of the bins has an
/// array of its own, which a class indexes with no arithmetic.
pub(super) struct Cache {
    tops: [AtomicPtr<Slot>; CLASSES],
    floors: [Cell<*mut Slot>; CLASSES],
    /// Each bin ends where the next starts.
    starts: [*mut Slot; CLASSES + 1],
    /// The slots of each bin in turn.
    _slots: Vec<Slot>,
}

/// A cache's blocks of one class.
pub(super) struct Bin<'a> {
    top: &'a AtomicPtr<Slot>,
    floor: &'a Cell<*mut Slot>,
    start: *mut Slot,
    end: *mut Slot,
}

impl Cache {
    /// An empty cache for this thread, owned by the depot's view of it, unless the heap is full.
    pub fn create() -> Option<CacheView> {
        let count = Class::all().into_iter().map(capacity).sum::<usize>();
        let mut slots = Vec::new();
        slots.try_reserve_exact(count).ok()?;
        slots.resize_with(count, || Slot::new(Block::NONE));
        let mut starts = [slots.as_mut_ptr(); CLASSES + 1];
        for class in Class::all() {
            starts[class.index() + 1] = starts[class.index()].wrapping_add(capacity(class));
        }
        let tops = array::from_fn(|index| AtomicPtr::new(starts[index]));
        let floors = array::from_fn(|index| Cell::new(starts[index]));
        Box::try_new(Self { tops, floors, starts, _slots: slots }).ok().map(CacheView)
    }

    #[inline(always)]
    pub fn bin(&self, class: Class) -> Bin<'_> {
        let index = class.index();
        // SAFETY: every class's index is below `CLASSES`.
        unsafe { hint::assert_unchecked(index < CLASSES) };
        let (start, end) = (self.starts[index], self.starts[index + 1]);
        Bin { top: &self.tops[index], floor: &self.floors[index], start, end }
    }
}

impl Bin<'_> {
    /// Only for a caller that borrows the slab.
    #[inline(always)]
    pub fn pop(&self) -> Option<Block> {
        let top = self.top.load(Relaxed);
        if top == self.floor.get() {
            return None;
        }
        // SAFETY: the slot below `top` is the bin's.
        unsafe {
            let top = top.sub(1);
            self.top.store(top, Relaxed);
            Some((*top).get())
        }
    }

    /// Takes the block, unless the bin is full.
    #[inline(always)]
    #[must_use]
    pub fn push(&self, block: Block) -> bool {
        let top = self.top.load(Relaxed);
        if top == self.end {
            return false;
        }
        block.prefetch();
        // SAFETY: `top` is below `end`, so it is a slot of this bin.
        unsafe {
            (*top).set(block);
            // Publishes the slot, and the last use of the block, to `CacheView::reclaim`.
            self.top.store(top.add(1), Release);
        }
        true
    }

    fn slots(&self) -> &[Slot] {
        // SAFETY: the slots live as long as the bin.
        unsafe { slice::from_raw_parts(self.start, self.index_of(self.end)) }
    }

    fn index_of(&self, slot: *mut Slot) -> usize {
        (slot.addr() - self.start.addr()) / size_of::<Slot>()
    }

    fn reset(&self, len: usize) {
        self.floor.set(self.start);
        self.top.store(self.start.wrapping_add(len), Relaxed);
    }

    /// Half fills an empty bin from the depot's list, or takes all that it has.
    pub fn refill(&self, free: &mut Vec<Block>) {
        let rest = free.len().saturating_sub(self.slots().len() / 2);
        self.slots().iter().zip(&free[rest..]).for_each(|(slot, &block)| slot.set(block));
        self.reset(free.len() - rest);
        free.truncate(rest);
    }

    /// Moves the older half of a full bin to the depot's list. Blocks are thus reused strictly newest
    /// first, and one that has never been touched stays so for as long as possible.
    pub fn spill(&self, free: &mut Vec<Block>) {
        let floor = self.index_of(self.floor.get());
        let (older, newer) = self.slots().split_at(floor.max(self.slots().len().div_ceil(2)));
        free.extend(older[floor..].iter().map(Cell::get));
        older.iter().zip(newer).for_each(|(to, from)| to.set(from.get()));
        self.reset(newer.len());
    }
}

/// What other threads may do with a cache. It is kept under the depot's lock.
pub(super) struct CacheView(Box<Cache>);

// SAFETY: its methods keep to the invariant, and a cache may be dropped on any thread.
unsafe impl Send for CacheView {}

impl CacheView {
    /// It stays valid while the view lasts, wherever that moves.
    pub fn cache(&self) -> *const Cache {
        &raw const *self.0
    }

    /// The blocks that the cache held a moment ago.
    pub fn held(&self, class: Class) -> usize {
        let bin = self.0.bin(class);
        bin.index_of(bin.top.load(Relaxed)) - bin.index_of(bin.floor.get())
    }

    /// Moves a bin's blocks to the depot's list. Its thread may go on freeing meanwhile.
    ///
    /// # Safety
    /// The cache's thread must not be allocating from this slab, and must synchronise with this
    /// thread before it next does.
    pub unsafe fn reclaim(&self, class: Class, free: &mut Vec<Block>) {
        let bin = self.0.bin(class);
        let top = bin.top.load(Acquire);
        let held = bin.index_of(bin.floor.replace(top))..bin.index_of(top);
        free.extend(bin.slots()[held].iter().map(Cell::get));
    }
}
