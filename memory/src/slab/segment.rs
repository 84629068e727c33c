//! A slab's address space: segments, cut into pages, cut into blocks.
//!
//! Invariant: a segment is aligned to its size, and its first page holds a `Header` until it is
//! released. So a block's address alone leads to its depot.

use std::{ops::Range, ptr::NonNull, sync::atomic::Ordering::Relaxed};

use triomphe::Arc;

use super::{class::Class, depot::Depot, sync::AtomicUsize};
use crate::{pages::Reservation, stats::tracy::Ledger};

/// The unit that a class takes and gives back. No supported system has larger pages.
pub(super) const PAGE: usize = 64 << 10;
/// Every free reads a header, and all headers compete for one set of the processor's cache. So
/// segments are large wherever address space is plentiful.
const SEGMENT: usize = if usize::BITS < 64 || cfg!(miri) { 2 << 20 } else { 64 << 20 };

/// The key of a segment whose slab is gone.
pub(super) const CLOSED: usize = 0;

struct Header {
    /// The depot's key, or [`CLOSED`]. A free that misses the change only leaves its block in a cache.
    key: AtomicUsize,
    depot: Arc<Depot>,
}

/// The address of a block.
#[derive(Clone, Copy)]
pub(super) struct Block(NonNull<u8>);

// SAFETY: it is only an address; whoever owns the block may use it on any thread.
unsafe impl Send for Block {}

impl Block {
    /// Fills the slots that hold no block.
    pub const NONE: Self = Self(NonNull::dangling());

    #[inline(always)]
    pub fn at(start: NonNull<u8>) -> Self {
        // A pointer that has been through a reference may have lost its claim on the rest of the segment.
        Self(NonNull::with_exposed_provenance(start.addr()))
    }

    #[inline(always)]
    pub fn start(self) -> NonNull<u8> {
        self.0
    }

    /// Starts to fetch a freed block, which is the next of its class to be written.
    #[inline(always)]
    pub fn prefetch(self) {
        // SAFETY: it is a hint, with no effect that a program can see, and every x86-64 processor has it.
        #[cfg(all(target_arch = "x86_64", not(miri)))]
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.0.as_ptr().cast());
        }
    }

    /// A number that the blocks of one page share. It is never zero.
    pub fn page(self) -> usize {
        self.0.addr().get() / PAGE
    }

    /// # Safety
    /// The caller must own every block of this block's page, and gives them all up.
    pub unsafe fn into_page(self) -> Page {
        // SAFETY: the page's start is in the same segment.
        Page(Self(unsafe { self.0.sub(self.0.addr().get() % PAGE) }))
    }

    #[inline(always)]
    fn header(self) -> *const Header {
        self.0.as_ptr().map_addr(|address| address & !(SEGMENT - 1)).cast()
    }

    /// # Safety
    /// The block must be lent, which keeps its segment.
    #[inline(always)]
    pub unsafe fn key(self) -> usize {
        // SAFETY: the invariant.
        unsafe { (*self.header()).key.load(Relaxed) }
    }

    /// # Safety
    /// As for [`Self::key`].
    pub unsafe fn depot(self) -> Arc<Depot> {
        // SAFETY: the invariant.
        Arc::clone(unsafe { &(*self.header()).depot })
    }
}

/// The only claim on one page.
pub(super) struct Page(Block);

impl Page {
    fn addresses(&self) -> Range<usize> {
        let start = self.0.0.addr().get();
        start..start + PAGE
    }

    pub fn into_blocks(self, class: Class) -> impl DoubleEndedIterator<Item = Block> {
        let (start, size) = (self.0.0, class.size());
        // SAFETY: each block lies within the page.
        (0..PAGE / size).map(move |index| Block(unsafe { start.add(index * size) }))
    }
}

/// All of a depot's segments. Their headers keep the depot alive until they are released.
pub(super) struct Segments {
    all: Vec<Reservation>,
    /// The pages that are not committed.
    vacant: Vec<Page>,
    /// Has the pages that are committed.
    pub ledger: Ledger,
}

impl Segments {
    pub fn new(ledger: Ledger) -> Self {
        Self { all: Vec::new(), vacant: Vec::new(), ledger }
    }

    /// Commits a page, unless the system refuses.
    pub fn take_page(&mut self, depot: &Arc<Depot>) -> Option<Page> {
        if self.vacant.is_empty() {
            self.grow(depot)?;
        }
        let (segment, offsets) = self.locate(self.vacant.last()?, 1);
        segment.commit(offsets).ok()?;
        self.vacant.pop().inspect(|page| self.ledger.take(page.addresses()))
    }

    fn grow(&mut self, depot: &Arc<Depot>) -> Option<()> {
        let segment = Reservation::new(SEGMENT, SEGMENT, false).ok()?;
        segment.commit(0..PAGE).ok()?;
        self.all.try_reserve(1).ok()?;
        self.vacant.try_reserve((self.all.len() + 1) * (SEGMENT / PAGE)).ok()?;
        let start = self.all.push_mut(segment).start();
        start.expose_provenance();
        let header = Header { key: AtomicUsize::new(Depot::key(depot)), depot: Arc::clone(depot) };
        // SAFETY: the first page is committed and aligned, and the other pages lie within the segment.
        unsafe {
            start.cast().write(header);
            let pages = (1..SEGMENT / PAGE).map(|index| Page(Block(start.add(index * PAGE))));
            self.vacant.extend(pages.rev());
        }
        Some(())
    }

    /// Where `count` pages from `first` lie.
    fn locate(&self, first: &Page, count: usize) -> (&Reservation, Range<usize>) {
        let base = first.0.header().addr();
        let segment = self.all.iter().find(|segment| segment.start().addr().get() == base);
        let offset = first.0.0.addr().get() - base;
        (segment.expect("a page is in a segment"), offset..offset + count * PAGE)
    }

    /// Gives pages to the system, with one call for each run of them.
    pub fn give_back(&mut self, pages: impl Iterator<Item = Page>) {
        let before = self.vacant.len();
        self.vacant.extend(pages.inspect(|page| self.ledger.give_back(page.addresses())));
        self.vacant[before..].sort_unstable_by_key(|page| page.0.page());
        // Headers part the segments, so a run lies within one.
        for run in self.vacant[before..].chunk_by(|a, b| a.0.page() + 1 == b.0.page()) {
            let (segment, offsets) = self.locate(&run[0], run.len());
            // SAFETY: these are the only claims on the pages, and `take_page` commits them again.
            // If the system refuses, they merely stay resident.
            _ = unsafe { segment.decommit(offsets) };
        }
        self.vacant[before..].reverse();
    }

    /// Makes later frees go straight to the depot.
    pub fn close(&self) {
        for segment in &self.all {
            // SAFETY: the invariant.
            unsafe { segment.start().cast::<Header>().as_ref() }.key.store(CLOSED, Relaxed);
        }
    }

    /// # Safety
    /// No block or page may be used again, and the caller must hold a reference of its own to the depot.
    pub unsafe fn release(&mut self) {
        self.ledger.discard(|_| false);
        self.vacant = Vec::new();
        for segment in std::mem::take(&mut self.all) {
            // SAFETY: the header was written, and nothing can reach it now.
            unsafe { segment.start().cast::<Header>().drop_in_place() }
        }
    }
}
