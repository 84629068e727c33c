//! The free bytes that one thread keeps at hand, so that most of its lanes take no lock.
//!
//! Other threads may read its atomics, through [`Stash::spare`], [`Stash::surplus`] and the tab, but never its cells.

use std::{
    alloc::Layout,
    cell::Cell,
    iter,
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::free_list::SMALLEST_GAP;
use crate::{
    frame::room::SMALLEST_DRAW,
    stack::{Span, padding},
    stats::{Tab, Users},
};

/// A stash is stocked with as much as it has lent in the frame, within these bounds.
const SMALLEST_STOCK: usize = 16 << 10;
pub(super) const LARGEST_STOCK: usize = 256 << 10;
/// Scratch beyond this goes back to the blocks, or each thread that it visits would keep a copy's worth.
const LARGEST_RETURN: usize = 32 << 10;
/// Lanes that overlap on a thread leave their room in pieces.
const SHELVES: usize = 7;

/// A reference to it cannot leave the thread.
#[derive(Default)]
#[repr(C)]
pub(super) struct Stash {
    /// The piece that it lends from.
    front: Cell<Span>,
    /// The bytes of all its pieces.
    spare: AtomicUsize,
    /// The least that `spare` has been since the stash was last stocked.
    never_lent: AtomicUsize,
    pub tab: Tab,
    shelves: [Cell<Span>; SHELVES],
    /// What it has been stocked with in this frame, less what has gone back to the blocks.
    stocked: Cell<usize>,
    /// How far its last stock raised the blocks' peak.
    raised: AtomicUsize,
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

    /// The part of the blocks' peak that is here, and that no lane has needed. The least that a lane is lent
    /// is no sign of need, if it has come back.
    pub fn surplus(&self) -> usize {
        let unneeded = self.spare().min(self.never_lent.load(Relaxed) + SMALLEST_DRAW);
        unneeded.min(self.raised.load(Relaxed))
    }

    /// The bytes of the front piece, if it begins at `address`.
    pub fn room_at(&self, address: usize) -> Option<usize> {
        let front = addresses(&self.front);
        (front.start == address).then_some(front.len())
    }

    /// Brings a piece in which `layout` fits to the front, and returns the bytes that it would take there.
    pub fn find(&self, layout: Layout) -> Option<usize> {
        self.pieces().find_map(|piece| {
            let room = addresses(piece);
            let cost = padding(room.start, layout.align()) + layout.size();
            (cost <= room.len()).then(|| self.front.swap(piece))?;
            Some(cost)
        })
    }

    /// The first `bytes` of the front piece, or all if it has fewer.
    #[inline(always)]
    pub fn lend(&self, bytes: usize) -> Span {
        let (lent, rest) = self.front.take().split(bytes);
        self.front.set(rest);
        let spare = self.spare() - lent.len();
        self.spare.store(spare, Relaxed);
        if spare < self.never_lent.load(Relaxed) {
            self.never_lent.store(spare, Relaxed);
        }
        lent
    }

    /// Makes `span` the start of the front piece, unless it is too large, or there is no shelf for the old front.
    ///
    /// # Safety
    /// It must have been drawn from the same supply.
    #[inline(always)]
    pub unsafe fn put_back(&self, span: Span) -> Result<(), Span> {
        let spare = self.spare() + span.len();
        if span.len() > LARGEST_RETURN || spare > LARGEST_STOCK + LARGEST_RETURN {
            return Err(span);
        }
        // SAFETY: spans of a supply's different blocks never touch.
        match unsafe { span.join(self.front.take()) } {
            Ok(whole) => self.front.set(whole),
            Err((span, front)) => {
                self.front.set(front);
                return self.put_in_front(span);
            }
        }
        self.spare.store(spare, Relaxed);
        Ok(())
    }

    #[inline(never)]
    fn put_in_front(&self, span: Span) -> Result<(), Span> {
        let is_useless = |piece: &&Cell<Span>| addresses(piece).len() < SMALLEST_GAP;
        match self.pieces().find(is_useless) {
            _ if span.is_empty() => {}
            Some(place) if span.len() >= SMALLEST_GAP => {
                self.spare.store(self.spare() + span.len() - addresses(place).len(), Relaxed);
                place.set(span);
                self.front.swap(place);
            }
            _ => return Err(span),
        }
        Ok(())
    }

    /// Notes that the thread has given `bytes` back to the blocks.
    pub fn note_return(&self, bytes: usize) {
        self.stocked.update(|stocked| stocked.saturating_sub(bytes));
    }

    /// How much to stock it with next.
    pub fn appetite(&self) -> usize {
        self.stocked.get().clamp(SMALLEST_STOCK, LARGEST_STOCK).next_multiple_of(SMALLEST_STOCK)
    }

    /// Adds `stock` to the front piece, which it must follow unless that is empty.
    ///
    /// # Safety
    /// It must have been drawn from the same supply.
    pub unsafe fn restock(&self, Stock { span, raised }: Stock) {
        let spare = self.spare() + span.len();
        self.stocked.update(|stocked| stocked.saturating_add(span.len()));
        // SAFETY: spans of a supply's different blocks never touch.
        self.front.set(unsafe { self.front.take().join(span) }.unwrap_or_else(|(front, span)| {
            debug_assert!(front.is_empty());
            span
        }));
        self.spare.store(spare, Relaxed);
        self.never_lent.store(spare, Relaxed);
        self.raised.store(raised, Relaxed);
    }

    pub fn empty_into(&self, take: impl FnMut(Span)) {
        self.note_return(self.spare());
        self.spare.store(0, Relaxed);
        self.never_lent.store(0, Relaxed);
        self.pieces().map(Cell::take).filter(|piece| !piece.is_empty()).for_each(take);
    }

    /// Forgets its bytes and closes its tab. Returns what [`Self::begin_frame`] will.
    pub fn end_frame(&self, users: &mut Users) -> usize {
        self.tab.close(users);
        let lent = self.stocked.get().saturating_sub(self.never_lent.load(Relaxed));
        self.empty_into(drop);
        self.stocked.set(lent);
        self.first_stock()
    }

    /// The stock that it wants for a new frame.
    pub fn begin_frame(&self) -> usize {
        let wanted = self.first_stock();
        self.stocked.set(0);
        wanted
    }

    fn first_stock(&self) -> usize {
        if self.stocked.get() > 0 { self.appetite() } else { 0 }
    }

    #[inline]
    fn pieces(&self) -> impl Iterator<Item = &Cell<Span>> {
        iter::once(&self.front).chain(&self.shelves)
    }
}

#[inline(always)]
fn addresses(piece: &Cell<Span>) -> Range<usize> {
    let span = piece.take();
    let addresses = span.addresses();
    piece.set(span);
    addresses
}
