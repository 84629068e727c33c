//! Where the segments of one end lie. This is arithmetic only: it never touches the memory.
//!
//! A *depth* is a distance from the end's own edge of the block, so that both ends grow the same way.

use std::{
    alloc::Layout,
    collections::{TryReserveError, VecDeque},
    ops::Range,
};

use super::{End, EndStats};
use crate::{Counters, stack::padding};

/// A segment's claim on the block. It is never empty.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub slot: usize,
    pub depth: usize,
    pub layout: Layout,
}

impl Entry {
    pub fn depths(&self) -> Range<usize> {
        self.depth..self.depth + self.layout.size()
    }
}

#[derive(Debug)]
pub(super) struct Row {
    end: End,
    /// The addresses of the whole block.
    block: Range<usize>,
    /// In order of depth, and none overlapping.
    entries: VecDeque<Entry>,
    live: usize,
    stranded: usize,
}

impl Row {
    pub fn new(end: End, block: Range<usize>) -> Self {
        Self { end, block, entries: VecDeque::new(), live: 0, stranded: 0 }
    }

    pub fn entries(&self) -> &VecDeque<Entry> {
        &self.entries
    }

    /// Of the counters, a row knows only `used`.
    #[inline]
    pub fn stats(&self) -> EndStats {
        let Self { live, stranded, .. } = *self;
        let counters = Counters { used: self.top(), ..Counters::default() };
        EndStats { counters, live, stranded, segments: self.entries.len() }
    }

    /// The depth after the last entry.
    pub fn top(&self) -> usize {
        self.floor(self.entries.len())
    }

    /// The offsets in the block of the bytes at `depths`.
    pub fn offsets(&self, depths: Range<usize>) -> Range<usize> {
        match self.end {
            End::Level => depths,
            End::Character => self.block.len() - depths.end..self.block.len() - depths.start,
        }
    }

    /// The depths of the bytes at `offsets`. A mirror is its own inverse.
    pub fn depths(&self, offsets: Range<usize>) -> Range<usize> {
        self.offsets(offsets)
    }

    /// The index of the first entry at `depth` or beyond.
    pub fn index_from(&self, depth: usize) -> usize {
        self.entries.partition_point(|entry| entry.depth < depth)
    }

    /// The depths between the entry at `index` and the one before it.
    pub fn hole(&self, index: usize) -> Range<usize> {
        self.floor(index)..self.entries[index].depth
    }

    /// The least depth within `room` at which `layout` is aligned and fits.
    pub fn fit(&self, room: Range<usize>, layout: Layout) -> Option<usize> {
        let spare = room.len().checked_sub(layout.size())?;
        let skipped = match self.end {
            End::Level => padding(self.block.start + room.start, layout.align()),
            End::Character => (self.block.end - room.start - layout.size()) % layout.align(),
        };
        (skipped <= spare).then(|| room.start + skipped)
    }

    /// A depth for `layout`: in the smallest hole that takes it, or else on top and short of `limit`.
    ///
    /// Holes come first because a load pins the top. If each went above the last, then with one
    /// always under way the top could never come down.
    pub fn find_room(&self, layout: Layout, limit: usize) -> Option<usize> {
        let searched = if self.stranded > 0 { self.entries.len() } else { 0 };
        let fits = (0..searched).map(|index| self.hole(index));
        let best = fits.filter_map(|hole| Some((hole.len(), self.fit(hole, layout)?))).min();
        best.map(|(_, depth)| depth).or_else(|| self.fit(self.top()..limit, layout))
    }

    /// The least depth that the entry at `index` could have without passing another.
    pub fn settled_depth(&self, index: usize) -> usize {
        let entry = &self.entries[index];
        self.fit(self.floor(index)..entry.depths().end, entry.layout).unwrap_or(entry.depth)
    }

    /// Makes room for one more entry.
    pub fn try_reserve(&mut self) -> Result<(), TryReserveError> {
        self.entries.try_reserve(1)
    }

    /// # Panics
    /// If `entry` overlaps another.
    pub fn insert(&mut self, entry: Entry) {
        let index = self.index_from(entry.depth);
        assert!(self.floor(index) <= entry.depth);
        assert!(self.entries.get(index).is_none_or(|next| entry.depths().end <= next.depth));
        self.stranded -= self.slack(index);
        self.entries.insert(index, entry);
        self.stranded += self.slack(index) + self.slack(index + 1);
        self.live += entry.layout.size();
    }

    pub fn remove(&mut self, index: usize) -> Entry {
        self.stranded -= self.slack(index) + self.slack(index + 1);
        let entry = self.entries.remove(index).expect("the index is an entry's");
        self.stranded += self.slack(index);
        self.live -= entry.layout.size();
        entry
    }

    /// Moves the entry at `index` to a lesser `depth`.
    ///
    /// # Panics
    /// If it would overlap another there.
    pub fn lower(&mut self, index: usize, depth: usize) {
        assert!(depth < self.entries[index].depth);
        if depth < self.floor(index) {
            let entry = self.remove(index);
            return self.insert(Entry { depth, ..entry });
        }
        self.stranded -= self.slack(index) + self.slack(index + 1);
        self.entries[index].depth = depth;
        self.stranded += self.slack(index) + self.slack(index + 1);
    }

    /// The depth after the entry before `index`.
    fn floor(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.entries[before].depths().end)
    }

    /// The bytes stranded just before the entry at `index`, if there is one.
    fn slack(&self, index: usize) -> usize {
        self.entries.get(index).map_or(0, |entry| entry.depth - self.settled_depth(index))
    }
}
