//! The free bytes that each thread keeps at hand, so that most of its lanes take no lock.
//!
//! Invariant: a stash's cells are used only by the thread in its seat, or by the `unsafe` methods of
//! [`Stashes`]. One that is not open is empty.

use std::{
    alloc::Layout,
    cell::Cell,
    iter,
    sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use crate::{
    frame::thread::{self, OwnCacheLine, SEATS},
    stack::{Span, padding},
    stats::{Tab, Users},
};

/// A stash is stocked with as much as it has lent in the frame, within these bounds.
const SMALLEST_STOCK: usize = 16 << 10;
pub(super) const LARGEST_STOCK: usize = 256 << 10;

pub(super) struct Stashes {
    /// One for each seat, or none.
    places: Vec<OwnCacheLine<Stash>>,
    /// A bit for each that is open.
    open: AtomicU64,
}

// SAFETY: by the invariant no two threads use a cell at once, and what the cells hold is `Send`.
unsafe impl Sync for Stashes {}

/// One thread's. A reference to it cannot leave the thread.
#[repr(C)]
pub(super) struct Stash {
    is_open: AtomicBool,
    span: Cell<Span>,
    /// The length of `span`, for other threads to read.
    spare: AtomicUsize,
    /// The least that `spare` has been since the stash was last stocked.
    never_lent: AtomicUsize,
    pub tab: Tab,
    /// What it has been stocked with in this frame, less what it has given up.
    stocked: Cell<usize>,
    /// How far its last stock raised the blocks' peak.
    raised: AtomicUsize,
}

impl Default for Stash {
    fn default() -> Self {
        Self {
            is_open: AtomicBool::new(false),
            span: Cell::new(Span::EMPTY),
            spare: AtomicUsize::new(0),
            never_lent: AtomicUsize::new(0),
            tab: Tab::default(),
            stocked: Cell::new(0),
            raised: AtomicUsize::new(0),
        }
    }
}

/// Bytes for a stash, and how far drawing them raised the blocks' peak.
pub(super) struct Stock {
    pub span: Span,
    pub raised: usize,
}

impl Stash {
    #[inline(always)]
    pub fn spare(&self) -> usize {
        self.spare.load(Relaxed)
    }

    /// The address of its first byte.
    #[inline(always)]
    pub fn start(&self) -> usize {
        let span = self.span.replace(Span::EMPTY);
        let start = span.addresses().start;
        self.span.set(span);
        start
    }

    /// The bytes that `layout` would take, if it has that many.
    #[inline]
    pub fn cost(&self, layout: Layout) -> Option<usize> {
        Some(padding(self.start(), layout.align()) + layout.size())
            .filter(|&cost| cost <= self.spare())
    }

    /// Its first `bytes`, or all if it has fewer.
    #[inline(always)]
    pub fn lend(&self, bytes: usize) -> Span {
        let (lent, rest) = self.span.replace(Span::EMPTY).split(bytes);
        self.set(rest);
        if self.spare() < self.never_lent.load(Relaxed) {
            self.never_lent.store(self.spare(), Relaxed);
        }
        lent
    }

    /// Takes `span` back if it is empty or joins on, and the whole is not too large.
    ///
    /// # Safety
    /// It must be from the same supply.
    #[inline(always)]
    pub unsafe fn put_back(&self, span: Span) -> Result<(), Span> {
        let ours = self.span.replace(Span::EMPTY);
        let (kept, refused) = if span.len() + ours.len() > LARGEST_STOCK {
            (ours, span)
        } else {
            // SAFETY: spans of a supply's different blocks never touch.
            match unsafe { span.join(ours) } {
                Ok(whole) => (whole, Span::EMPTY),
                Err((span, ours)) if ours.is_empty() => (span, ours),
                Err((span, ours)) => (ours, span),
            }
        };
        self.set(kept);
        if refused.is_empty() { Ok(()) } else { Err(refused) }
    }

    /// How much to stock it with next.
    pub fn appetite(&self) -> usize {
        self.stocked.get().clamp(SMALLEST_STOCK, LARGEST_STOCK).next_multiple_of(SMALLEST_STOCK)
    }

    /// Adds `stock` after what it has, or else in its place, and then returns that.
    ///
    /// # Safety
    /// It must be from the same supply.
    pub unsafe fn restock(&self, Stock { span, raised }: Stock) -> Span {
        let stocked = self.stocked.get().saturating_add(span.len());
        // SAFETY: spans of a supply's different blocks never touch.
        let (new, old) = match unsafe { self.span.replace(Span::EMPTY).join(span) } {
            Ok(whole) => (whole, Span::EMPTY),
            Err((old, new)) => (new, old),
        };
        self.stocked.set(stocked.saturating_sub(old.len()));
        self.never_lent.store(new.len(), Relaxed);
        self.raised.store(raised, Relaxed);
        self.set(new);
        old
    }

    #[inline(always)]
    fn set(&self, span: Span) {
        let spare = span.len();
        self.span.set(span);
        self.spare.store(spare, Relaxed);
    }
}

impl Stashes {
    /// There are none unless they are `wanted`, or if the system refuses the memory.
    pub fn new(wanted: bool) -> Self {
        let mut places = Vec::new();
        if wanted && places.try_reserve_exact(SEATS).is_ok() {
            places.resize_with(SEATS, OwnCacheLine::default);
        }
        Self { places, open: AtomicU64::new(0) }
    }

    /// This thread's, if it is open.
    #[inline(always)]
    pub fn own(&self) -> Option<&Stash> {
        let stash = self.places.get(thread::seat())?;
        stash.is_open.load(Relaxed).then_some(stash)
    }

    /// This thread's, if it can get a seat.
    pub fn open_own(&self) -> Option<&Stash> {
        let seat = if self.places.is_empty() { SEATS } else { thread::take_seat() };
        let stash = self.places.get(seat)?;
        if !stash.is_open.load(Relaxed) {
            stash.is_open.store(true, Relaxed);
            self.open.fetch_or(1 << seat, Relaxed);
        }
        Some(stash)
    }

    /// The bytes that were at hand a moment ago.
    pub fn spare(&self) -> usize {
        self.all_open().map(|(_, stash)| stash.spare()).sum()
    }

    /// The part of the blocks' peak that no lane has needed.
    pub fn surplus(&self) -> usize {
        let surplus =
            |stash: &Stash| stash.never_lent.load(Relaxed).min(stash.raised.load(Relaxed));
        self.all_open().map(|(_, stash)| surplus(stash)).sum()
    }

    /// Brings `users` up to date.
    pub fn settle(&self, users: &mut Users) {
        self.all_open().for_each(|(_, stash)| stash.tab.settle(users));
    }

    /// Empties every stash into `take`.
    ///
    /// # Safety
    /// As for [`Self::end_frame`].
    pub unsafe fn recall(&self, mut take: impl FnMut(Span)) {
        for (_, stash) in self.all_open() {
            take(stash.span.replace(Span::EMPTY));
            stash.set(Span::EMPTY);
        }
    }

    /// Forgets every stash's bytes and closes its tab. Returns the most that [`Self::deal`] will now draw.
    ///
    /// # Safety
    /// Every use of the stashes must have happened before this call, and any later one must happen after it.
    pub unsafe fn end_frame(&self, users: &mut Users) -> usize {
        let mut to_deal = 0;
        for (_, stash) in self.all_open() {
            stash.tab.close(users);
            let lent = stash.stocked.get().saturating_sub(stash.never_lent.load(Relaxed));
            stash.stocked.set(lent);
            stash.never_lent.store(0, Relaxed);
            stash.set(Span::EMPTY);
            to_deal += if lent > 0 { stash.appetite() } else { 0 };
        }
        to_deal
    }

    /// Stocks each with about what it lent in the last frame, and closes it if that was nothing, or `draw` has nothing.
    /// They are dealt in a fixed order, so a thread with a steady load gets bytes that are still in its cache.
    ///
    /// # Safety
    /// As for [`Self::end_frame`], and the stock must be this supply's.
    pub unsafe fn deal(&self, mut draw: impl FnMut(usize) -> Option<Stock>) {
        for (seat, stash) in self.all_open() {
            let wanted = stash.appetite();
            if stash.stocked.replace(0) > 0
                && let Some(stock) = draw(wanted)
            {
                // SAFETY: the caller's promise.
                unsafe { stash.restock(stock) };
            } else {
                stash.is_open.store(false, Relaxed);
                self.open.store(self.open.load(Relaxed) & !(1 << seat), Relaxed);
            }
        }
    }

    /// Its callers use other threads' cells only where they have the stashes to themselves.
    fn all_open(&self) -> impl Iterator<Item = (usize, &Stash)> {
        let masks = iter::successors(Some(self.open.load(Relaxed)), |mask| {
            Some(mask & mask.wrapping_sub(1))
        });
        let indices = masks.map(|mask| mask.trailing_zeros() as usize);
        indices.map_while(|index| Some((index, &**self.places.get(index)?)))
    }
}
