//! Every thread's [`Stash`], by its seat.
//!
//! Invariant: a stash's cells are used only by the thread in its seat, or by the `unsafe` methods of
//! [`Stashes`]. One that is not open is empty.

use std::{
    iter,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::stash::{Stash, Stock};
use crate::{
    frame::thread::{self, SEATS},
    stack::Span,
    stats::Users,
    sync::OwnCacheLine,
};

pub(super) struct Stashes {
    /// One for each seat, or none.
    places: Vec<OwnCacheLine<Stash>>,
    /// A bit for each that is open.
    open: AtomicU64,
}

// SAFETY: by the invariant no two threads use a cell at once, and what the cells hold is `Send`.
unsafe impl Sync for Stashes {}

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
        let seat = thread::seat();
        let stash = self.places.get(seat)?;
        (self.open.load(Relaxed) & 1 << seat != 0).then_some(stash)
    }

    /// This thread's, if it can get a seat.
    pub fn open_own(&self) -> Option<&Stash> {
        self.own().or_else(|| {
            let seat = if self.places.is_empty() { SEATS } else { thread::take_seat() };
            let stash = self.places.get(seat)?;
            self.open.fetch_or(1 << seat, Relaxed);
            Some(stash)
        })
    }

    /// The bytes that were at hand a moment ago.
    pub fn spare(&self) -> usize {
        self.all_open().map(|(_, stash)| stash.spare()).sum()
    }

    /// The part of the blocks' peak that no lane has needed.
    pub fn surplus(&self) -> usize {
        self.all_open().map(|(_, stash)| stash.surplus()).sum()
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
        self.all_open().for_each(|(_, stash)| stash.empty_into(&mut take));
    }

    /// Forgets every stash's bytes and closes its tab. Returns the most that [`Self::deal`] will now draw.
    ///
    /// # Safety
    /// Every use of the stashes must have happened before this call, and any later one must happen after it.
    pub unsafe fn end_frame(&self, users: &mut Users) -> usize {
        self.all_open().map(|(_, stash)| stash.end_frame(users)).sum()
    }

    /// Stocks each with about what it lent in the last frame, and closes it if that was nothing, or `draw` has nothing.
    /// They are dealt in a fixed order, so a thread with a steady load gets bytes that are still in its cache.
    ///
    /// # Safety
    /// As for [`Self::end_frame`], and the stock must be this supply's.
    pub unsafe fn deal(&self, mut draw: impl FnMut(usize) -> Option<Stock>) {
        for (seat, stash) in self.all_open() {
            if let wanted @ 1.. = stash.begin_frame()
                && let Some(stock) = draw(wanted)
            {
                // SAFETY: the caller's promise.
                unsafe { stash.restock(stock) };
            } else {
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
