//! The bytes of a streaming heap.
//!
//! Invariant: each spot's bytes are committed, initialised and claimed by its entry in a row. No two
//! entries overlap, in a row or across the two. While a spot is lent, only its [`Window`] reaches its
//! bytes, and it is neither moved nor removed.

use std::{alloc::Layout, mem, ops::Range, slice};

use triomphe::Arc;

use super::{
    End,
    row::{Entry, Row},
};
use crate::{
    PageSettings, Shortage,
    pages::{Pages, Reservation},
    stack::Span,
    stats::tracy::Ledger,
};

pub(super) struct Block {
    pages: Pages,
    rows: [Row; 2],
    /// By slot.
    spots: Vec<Option<Spot>>,
    pub ledger: Ledger,
}

struct Spot {
    end: End,
    depth: usize,
    offsets: Range<usize>,
    lent: bool,
}

/// The bytes of one segment, lent to a load. They stay valid even if the block is dropped.
pub(super) struct Window {
    span: Span,
    slot: usize,
    memory: Arc<Reservation>,
}

impl Window {
    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised and this window's alone, and `memory` keeps them mapped.
        unsafe { slice::from_raw_parts_mut(self.span.start().as_ptr(), self.span.len()) }
    }
}

impl Block {
    pub fn new(capacity: usize, settings: PageSettings, ledger: Ledger) -> Result<Self, Shortage> {
        let pages = Pages::new(capacity, 1, settings)?;
        let start = pages.start().addr().get();
        let rows = End::BOTH.map(|end| Row::new(end, start..start + capacity));
        Ok(Self { pages, rows, spots: Vec::new(), ledger })
    }

    pub fn row(&self, end: End) -> &Row {
        &self.rows[end as usize]
    }

    pub fn committed(&self) -> usize {
        self.pages.committed()
    }

    pub fn committed_below(&self, offset: usize) -> usize {
        self.pages.committed_below(offset)
    }

    /// The offsets between the two ends.
    pub fn middle(&self) -> Range<usize> {
        self.row(End::Level).top()..self.pages.len() - self.row(End::Character).top()
    }

    /// Gives `slot` bytes at `end`, which are initialised but may hold anything.
    ///
    /// # Panics
    /// If the slot has bytes already, or `layout` is empty.
    pub fn place(&mut self, slot: usize, end: End, layout: Layout) -> Result<(), Shortage> {
        assert!(self.spot(slot).is_none() && layout.size() > 0);
        let limit = self.pages.len() - self.row(end.other()).top();
        let depth = self.row(end).find_room(layout, limit).ok_or_else(|| self.ends_meet())?;
        let entry = Entry { slot, depth, layout };
        let offsets = self.row(end).offsets(entry.depths());
        let spots = (slot + 1).saturating_sub(self.spots.len());
        let reserved = self.spots.try_reserve(spots).and(self.rows[end as usize].try_reserve());
        reserved.map_err(|_| Shortage::System)?;
        self.pages.commit(offsets.clone())?;
        self.pages.open(&offsets);
        self.spots.resize_with(self.spots.len().max(slot + 1), || None);
        self.rows[end as usize].insert(entry);
        self.ledger.take(self.pages.addresses(&offsets));
        self.spots[slot] = Some(Spot { end, depth, offsets, lent: false });
        Ok(())
    }

    fn ends_meet(&self) -> Shortage {
        let [level, character] = self.rows.each_ref().map(Row::stats);
        Shortage::EndsMeet {
            capacity: self.pages.len(),
            level: level.used,
            character: character.used,
            stranded: level.stranded + character.stranded,
        }
    }

    /// Frees the bytes of `slot`, if it has any.
    ///
    /// # Panics
    /// If they are lent.
    pub fn remove(&mut self, slot: usize) {
        assert!(!self.is_lent(slot));
        if let Some(Spot { end, depth, offsets, .. }) =
            self.spots.get_mut(slot).and_then(Option::take)
        {
            self.ledger.give_back(self.pages.addresses(&offsets));
            // SAFETY: the bytes were the spot's, and not lent, and `&mut self` rules out views.
            unsafe { self.pages.poison(offsets) };
            let row = &mut self.rows[end as usize];
            row.remove(row.index_from(depth));
        }
    }

    #[inline]
    fn spot(&self, slot: usize) -> Option<&Spot> {
        self.spots.get(slot)?.as_ref()
    }

    pub fn is_lent(&self, slot: usize) -> bool {
        self.spot(slot).is_some_and(|spot| spot.lent)
    }

    /// The address and length of the bytes of `slot`, unless they are lent.
    #[inline]
    fn locate(&self, slot: usize) -> Option<(*mut u8, usize)> {
        let Spot { offsets, .. } = self.spot(slot).filter(|spot| !spot.lent)?;
        Some((self.pages.start().as_ptr().wrapping_add(offsets.start), offsets.len()))
    }

    #[inline]
    pub fn bytes(&self, slot: usize) -> Option<&[u8]> {
        // SAFETY: the bytes are initialised and not lent, and all that changes them takes `&mut self`.
        self.locate(slot).map(|(start, len)| unsafe { slice::from_raw_parts(start, len) })
    }

    #[inline]
    pub fn bytes_mut(&mut self, slot: usize) -> Option<&mut [u8]> {
        // SAFETY: the bytes are initialised and not lent, and every other view borrows `self`.
        self.locate(slot).map(|(start, len)| unsafe { slice::from_raw_parts_mut(start, len) })
    }

    /// Pins the bytes of `slot` until [`Self::take_back`]. A slot with none gives an empty window.
    ///
    /// # Panics
    /// If they are lent already.
    pub fn lend(&mut self, slot: usize) -> Window {
        let span = self.spots.get_mut(slot).and_then(Option::as_mut).map_or(Span::EMPTY, |spot| {
            assert!(!spot.lent);
            spot.lent = true;
            // SAFETY: the bytes are in the reservation, which the window keeps, and are now marked as lent.
            unsafe { Span::new(self.pages.start().add(spot.offsets.start), spot.offsets.len()) }
        });
        Window { span, slot, memory: Arc::clone(self.pages.reservation()) }
    }

    /// # Panics
    /// If the window is another block's.
    pub fn take_back(&mut self, window: Window) {
        assert!(Arc::ptr_eq(&window.memory, self.pages.reservation()));
        if !window.span.is_empty() {
            self.spots[window.slot].as_mut().expect("a lent spot is not removed").lent = false;
        }
    }

    /// Moves an entry of the row at `end`, with its bytes, to a lesser `depth`.
    ///
    /// # Panics
    /// If it is lent, or would overlap another there.
    pub fn lower(&mut self, end: End, index: usize, depth: usize) -> Result<(), Shortage> {
        let row = &mut self.rows[end as usize];
        let entry = Entry { depth, ..row.entries()[index] };
        let spot = self.spots[entry.slot].as_mut().expect("an entry has a spot");
        assert!(!spot.lent);
        let to = row.offsets(entry.depths());
        self.pages.commit(to.clone())?;
        self.pages.open(&to);
        row.lower(index, depth);
        let start = self.pages.start();
        // SAFETY: both ranges are committed, and the row has checked that no other entry has any of
        // the new one. `&mut self` rules out views, and the copy allows for overlap.
        unsafe { start.add(spot.offsets.start).copy_to(start.add(to.start), to.len()) };
        self.ledger.give_back(self.pages.addresses(&spot.offsets));
        self.ledger.take(self.pages.addresses(&to));
        let from = mem::replace(&mut spot.offsets, to.clone());
        let left = match end {
            End::Level => to.end.max(from.start)..from.end,
            End::Character => from.start..to.start.min(from.end),
        };
        // SAFETY: these are the spot's old bytes that are not among its new ones.
        unsafe { self.pages.poison(left) };
        spot.depth = depth;
        Ok(())
    }

    /// Makes about `most` more of the bytes at `depths` resident, and returns how many that was.
    pub fn warm(&mut self, end: End, depths: Range<usize>, most: usize) -> Result<usize, Shortage> {
        self.pages.warm(self.rows[end as usize].offsets(depths), most)
    }

    /// Gives the system about `wanted` idle bytes: from between the ends, and then from holes, except
    /// at the depths that are `spared` at each end. Returns the bytes that went.
    pub fn trim(&mut self, wanted: usize, spared: [Range<usize>; 2]) -> usize {
        let middle = self.middle();
        let holes = self.rows.iter().zip(spared).flat_map(|(row, spared)| {
            (0..row.entries().len()).rev().map(move |index| {
                let mut hole = row.hole(index);
                if hole.contains(&spared.start) {
                    hole.start = spared.end.min(hole.end);
                }
                row.offsets(hole)
            })
        });
        let mut gone = 0;
        for idle in [middle].into_iter().chain(holes).filter(|idle| !idle.is_empty()) {
            // SAFETY: no entry has these bytes, and they are committed again before one does.
            gone += unsafe { self.pages.decommit(idle, wanted - gone) };
            if gone >= wanted {
                break;
            }
        }
        gone
    }
}
