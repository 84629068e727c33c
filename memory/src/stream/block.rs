//! The bytes of a streaming heap.
//!
//! Invariant: each spot's bytes are committed, initialised and claimed by its entry in a row. No two
//! entries overlap, in a row or across the two. While a spot is lent, only its [`Window`] reaches its
//! bytes, and it is neither moved nor removed.

use std::{alloc::Layout, mem, ops::Range, ptr::NonNull, slice};

use triomphe::Arc;

use super::{
    End, Segment,
    row::{Entry, Row},
    segment::Id,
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
    spots: Vec<Spot>,
    pub ledger: Ledger,
}

/// Where one segment's bytes are. A vacant spot has none.
struct Spot {
    /// The segment's id, or [`Id::NOBODY`] while the spot is vacant or lent. So one comparison
    /// lets a handle through.
    key: Id,
    start: NonNull<u8>,
    len: usize,
    end: End,
}

// SAFETY: it is only a record of an address. The block's borrows guard the bytes there.
unsafe impl Send for Spot {}
// SAFETY: as above.
unsafe impl Sync for Spot {}

impl Spot {
    const VACANT: Self =
        Self { key: Id::NOBODY, start: NonNull::dangling(), len: 0, end: End::Level };

    fn offsets(&self, pages: &Pages) -> Range<usize> {
        let first = self.start.addr().get() - pages.start().addr().get();
        first..first + self.len
    }
}

/// The bytes of one segment, lent to a load. They stay valid even if the block is dropped.
pub(super) struct Window {
    span: Span,
    slot: usize,
    key: Id,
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

    /// Gives the segment `id`, in `slot`, bytes at `end`, which are initialised but may hold anything.
    ///
    /// # Panics
    /// If the slot has bytes already, or `layout` is empty.
    pub fn place(&mut self, slot: usize, id: Id, end: End, layout: Layout) -> Result<(), Shortage> {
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
        self.spots.resize_with(self.spots.len().max(slot + 1), || Spot::VACANT);
        self.rows[end as usize].insert(entry);
        self.ledger.take(self.pages.addresses(&offsets));
        self.spots[slot] =
            Spot { key: id, start: self.pages.at(offsets.start), len: offsets.len(), end };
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
        if let Some(spot) = self.spot(slot) {
            let (end, offsets) = (spot.end, spot.offsets(&self.pages));
            self.spots[slot] = Spot::VACANT;
            self.ledger.give_back(self.pages.addresses(&offsets));
            // SAFETY: the bytes were the spot's, and not lent, and `&mut self` rules out views.
            unsafe { self.pages.poison(offsets.clone()) };
            let row = &mut self.rows[end as usize];
            row.remove(row.index_from(row.depths(offsets).start));
        }
    }

    fn spot(&self, slot: usize) -> Option<&Spot> {
        self.spots.get(slot).filter(|spot| spot.len > 0)
    }

    pub fn is_lent(&self, slot: usize) -> bool {
        self.spot(slot).is_some_and(|spot| spot.key == Id::NOBODY)
    }

    /// The address and length of the segment's bytes, if it has any here and they are not lent.
    #[inline]
    fn locate<T: ?Sized>(&self, segment: Segment<T>) -> Option<(*mut u8, usize)> {
        let spot = self.spots.get(segment.slot).filter(|spot| spot.key == segment.id)?;
        Some((spot.start.as_ptr(), spot.len))
    }

    #[inline]
    pub fn bytes<T: ?Sized>(&self, segment: Segment<T>) -> Option<&[u8]> {
        // SAFETY: the bytes are initialised and not lent, and all that changes them takes `&mut self`.
        self.locate(segment).map(|(start, len)| unsafe { slice::from_raw_parts(start, len) })
    }

    #[inline]
    pub fn bytes_mut<T: ?Sized>(&mut self, segment: Segment<T>) -> Option<&mut [u8]> {
        // SAFETY: the bytes are initialised and not lent, and every other view borrows `self`.
        self.locate(segment).map(|(start, len)| unsafe { slice::from_raw_parts_mut(start, len) })
    }

    /// Pins the bytes of `slot` until [`Self::take_back`]. A slot with none gives an empty window.
    ///
    /// # Panics
    /// If they are lent already.
    pub fn lend(&mut self, slot: usize) -> Window {
        assert!(!self.is_lent(slot));
        let (key, span) = self.spots.get_mut(slot).map_or((Id::NOBODY, Span::EMPTY), |spot| {
            let key = mem::replace(&mut spot.key, Id::NOBODY);
            // SAFETY: the bytes are in the reservation, which the window keeps, and are now marked as lent.
            (key, unsafe { Span::new(spot.start, spot.len) })
        });
        Window { span, slot, key, memory: Arc::clone(self.pages.reservation()) }
    }

    /// # Panics
    /// If the window is another block's.
    pub fn take_back(&mut self, window: Window) {
        assert!(Arc::ptr_eq(&window.memory, self.pages.reservation()));
        if !window.span.is_empty() {
            self.spots[window.slot].key = window.key;
        }
    }

    /// Moves an entry of the row at `end`, with its bytes, to a lesser `depth`.
    ///
    /// # Panics
    /// If it is lent, or would overlap another there.
    pub fn lower(&mut self, end: End, index: usize, depth: usize) -> Result<(), Shortage> {
        let row = &mut self.rows[end as usize];
        let entry = Entry { depth, ..row.entries()[index] };
        let spot = &mut self.spots[entry.slot];
        assert!(spot.key != Id::NOBODY);
        let (from, to) = (spot.offsets(&self.pages), row.offsets(entry.depths()));
        self.pages.commit(to.clone())?;
        self.pages.open(&to);
        row.lower(index, depth);
        let start = self.pages.at(to.start);
        // SAFETY: both ranges are committed, and the row has checked that no other entry has any of
        // the new one. `&mut self` rules out views, and the copy allows for overlap.
        unsafe { spot.start.copy_to(start, to.len()) };
        self.ledger.give_back(self.pages.addresses(&from));
        self.ledger.take(self.pages.addresses(&to));
        spot.start = start;
        let left = match end {
            End::Level => to.end.max(from.start)..from.end,
            End::Character => from.start..to.start.min(from.end),
        };
        // SAFETY: these are the spot's old bytes that are not among its new ones.
        unsafe { self.pages.poison(left) };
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
