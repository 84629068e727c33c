//! The parent of a slab's caches, which owns its memory.
//!
//! Invariant: every block is in exactly one place: in use, in a cache, or in its stock. The segments
//! are released only once the slab is gone and every block is in its stock.

use std::iter;

use triomphe::Arc;
use web_time::Instant;

use super::{
    ClassStats, Slab,
    cache::{Cache, CacheView},
    class::{CLASSES, Class},
    segment::{Block, PAGE, Page, Segments},
    stock::Stock,
    sync::{Mutex, MutexGuard},
};
use crate::{Counters, Measured, Trim, stats::tracy::Ledger, sync::unpoisoned};

pub(super) struct Depot(Mutex<Shelves>);

/// What a depot's lock guards.
pub(super) struct Shelves {
    stocks: [Stock; CLASSES],
    caches: Vec<CacheView>,
    /// Resident pages that belong to no class.
    empty: Vec<Page>,
    segments: Segments,
    /// Once the slab is gone: sweep again when no more than this many bytes are lent.
    closed: Option<usize>,
}

impl Depot {
    pub fn new(trim: Trim) -> Self {
        let now = Instant::now();
        Self(Mutex::new(Shelves {
            stocks: Class::all().map(|class| Stock::new(class, trim, now)),
            caches: Vec::new(),
            empty: Vec::new(),
            segments: Segments::new(Ledger::new(Slab::path)),
            closed: None,
        }))
    }

    /// Tells this depot from any other that is alive. It is never zero.
    #[inline(always)]
    pub fn key(this: &Arc<Self>) -> usize {
        this.heap_ptr().addr()
    }

    pub fn lock(&self) -> MutexGuard<'_, Shelves> {
        // No code of the user's runs under the lock.
        unpoisoned(self.0.lock())
    }

    /// Takes a block, and refills the caller's empty bin if it has a cache.
    pub fn take(this: &Arc<Self>, class: Class, cache: Option<&Cache>) -> Option<Block> {
        let mut shelves = this.lock();
        if shelves.stock(class).free.is_empty() {
            let page = shelves.empty_page().or_else(|| shelves.segments.take_page(this))?;
            let added = shelves.stock(class).add(page);
            added.map_err(|page| shelves.segments.give_back(iter::once(page))).ok()?;
        }
        let block = shelves.stock(class).free.pop();
        if shelves.stock(class).lent() > shelves.stock(class).peak {
            shelves.sample_use(class);
        }
        if let Some(cache) = cache {
            cache.bin(class).refill(&mut shelves.stock(class).free);
        }
        shelves.stock(class).note_demand();
        block
    }

    /// Takes a block back, or if the caller has a cache, makes room for it in its full bin.
    pub fn give(&self, class: Class, block: Block, cache: Option<&Cache>) {
        let mut shelves = self.lock();
        let free = &mut shelves.stock(class).free;
        if !cache.is_some_and(|cache| {
            cache.bin(class).spill(free);
            cache.bin(class).push(block)
        }) {
            free.push(block);
        }
        shelves.wind_down();
    }
}

impl Shelves {
    fn stock(&mut self, class: Class) -> &mut Stock {
        &mut self.stocks[class.index()]
    }

    /// A page that another class no longer needs, so that the slab need not grow.
    fn empty_page(&mut self) -> Option<Page> {
        for stock in &mut self.stocks {
            if self.empty.is_empty() && stock.is_worth_sweeping() {
                stock.sweep(usize::MAX, &mut self.empty);
            }
        }
        self.empty.pop()
    }

    /// A cache for the calling thread, which lasts until it is retired, unless the heap is full.
    pub fn add_cache(&mut self) -> Option<*const Cache> {
        self.caches.try_reserve(1).ok()?;
        Some(self.caches.push_mut(Cache::create()?).cache())
    }

    /// Takes back all that a cache holds, and frees it.
    ///
    /// # Safety
    /// The cache must be the calling thread's, and must not be used again.
    pub unsafe fn retire(&mut self, cache: *const Cache) {
        for view in self.caches.extract_if(.., |view| view.cache() == cache) {
            for class in Class::all() {
                // SAFETY: the cache's thread is this one.
                unsafe { view.reclaim(class, &mut self.stocks[class.index()].free) }
            }
        }
        self.wind_down();
    }

    /// # Safety
    /// The caller must have the slab borrowed uniquely, so that no thread allocates.
    unsafe fn reclaim(&mut self, class: Class) {
        for view in &self.caches {
            // SAFETY: the caller's promise.
            unsafe { view.reclaim(class, &mut self.stocks[class.index()].free) }
        }
    }

    /// Gives back the pages that recent frames have not needed.
    ///
    /// # Safety
    /// As for [`Self::reclaim`].
    pub unsafe fn end_frame(&mut self, now: Instant) {
        self.segments.ledger.catch_up();
        let mut owed = 0;
        for class in Class::all() {
            if self.stock(class).is_untouched() {
                continue;
            }
            self.sample_use(class);
            let wanted = self.stock(class).end_frame(now);
            if self.stock(class).is_due_a_trim(wanted) {
                // One block in an idle thread's cache would keep a whole page.
                // SAFETY: the caller's promise.
                unsafe { self.reclaim(class) };
                self.stocks[class.index()].trim(wanted, &mut self.empty);
            }
            // A class whose pages were taken for another may soon want them again.
            owed += wanted.saturating_sub(self.stock(class).pages());
        }
        self.segments.give_back(self.empty.drain(owed.min(self.empty.len())..));
    }

    /// Gives back every page that has no block in use.
    ///
    /// # Safety
    /// As for [`Self::reclaim`].
    pub unsafe fn trim(&mut self) {
        // SAFETY: the caller's promise.
        Class::all().into_iter().for_each(|class| unsafe { self.reclaim(class) });
        self.sweep();
    }

    fn sweep(&mut self) {
        self.stocks.iter_mut().for_each(|stock| stock.sweep(usize::MAX, &mut self.empty));
        self.segments.give_back(self.empty.drain(..));
    }

    /// Leaves the memory to the boxes that remain.
    ///
    /// # Safety
    /// Nothing may allocate from the slab now or later.
    pub unsafe fn close(&mut self) {
        self.segments.close();
        // SAFETY: the caller's promise.
        Class::all().into_iter().for_each(|class| unsafe { self.reclaim(class) });
        self.closed = Some(usize::MAX);
        self.wind_down();
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_some()
    }

    /// A slab that is gone has no frames, so it is trimmed each time that its use halves.
    fn wind_down(&mut self) {
        let Some(threshold) = self.closed else { return };
        let lent: usize =
            Class::all().map(|class| self.stock(class).lent() * class.size()).iter().sum();
        if lent == 0 {
            self.stocks.iter_mut().for_each(Stock::clear);
            self.empty = Vec::new();
            // SAFETY: no block is lent, and the lists of blocks and pages are gone.
            unsafe { self.segments.release() };
        } else if lent <= threshold {
            self.closed = Some(lent / 2);
            self.sweep();
        }
    }

    /// The blocks in use, which also count towards the peak.
    fn sample_use(&mut self, class: Class) -> usize {
        let cached = self.caches.iter().map(|view| view.held(class)).sum();
        let stock = self.stock(class);
        let used = stock.lent().saturating_sub(cached);
        stock.peak = stock.peak.max(used);
        used
    }

    pub fn class_stats(&mut self) -> [ClassStats; CLASSES] {
        Class::all().map(|class| {
            let (size, used, stock) = (class.size(), self.sample_use(class), self.stock(class));
            let counters = Counters {
                used: used * size,
                peak: stock.peak * size,
                retained: stock.pages() * PAGE,
                growths: stock.growths,
                refusals: stock.refusals,
                ..Counters::default()
            };
            ClassStats { counters, size }
        })
    }

    pub fn count_refusal(&mut self, class: Class) {
        self.stock(class).refusals += 1;
    }

    /// The bytes of all pages that have not been given back.
    pub fn committed(&self) -> usize {
        (self.stocks.iter().map(Stock::pages).sum::<usize>() + self.empty.len()) * PAGE
    }

    pub fn threads(&self) -> usize {
        self.caches.len()
    }
}
