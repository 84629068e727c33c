//! Closing holes by moving whole segments.
//!
//! A sweep runs from an end's edge to its top, pushing the holes that it meets ahead of it. It carries
//! on from frame to frame, so that new holes behind it cannot keep it from finishing.

use std::ops::Range;

use super::{End, block::Block};

/// Faulting a byte in takes about as long as copying this many.
const FAULT_COST: usize = 8;
/// Bounds a frame's work where the segments are tiny.
const MOST_MOVES: usize = 1024;

#[derive(Default)]
pub(super) struct Compactor {
    /// For each end, the depths that its next move will fill. Its sweep has reached their start.
    next: [Range<usize>; 2],
    /// The ends take turns to go first, so that neither starves.
    character_first: bool,
}

struct Move {
    index: usize,
    to: Range<usize>,
}

impl Compactor {
    /// What trimming should leave alone, as it is about to be written.
    pub fn destinations(&self) -> [Range<usize>; 2] {
        self.next.clone()
    }

    /// Whether a sweep is waiting for its next frame.
    pub fn is_under_way(&self) -> bool {
        self.next.iter().any(|next| !next.is_empty())
    }

    /// Closes every hole that no load pins, and returns the bytes moved. Filling a trimmed hole takes
    /// fresh pages, so idle ones are given back on the way, to stay near `most_committed`.
    pub fn finish(&mut self, block: &mut Block, most_committed: usize) -> usize {
        self.next = Default::default();
        let mut moved = 0;
        for end in End::BOTH {
            let mut reached = 0;
            while let Some(Move { index, to }) = next_move(block, end, reached, usize::MAX)
                && block.lower(end, index, to.start).is_ok()
            {
                moved += to.len();
                reached = to.end;
                if block.committed() > most_committed {
                    block.trim(block.committed() - most_committed, Default::default());
                }
            }
        }
        moved
    }

    /// Does a frame's work, and returns the bytes moved. Other upkeep has `spent` some of the `budget`.
    pub fn step(&mut self, block: &mut Block, budget: usize, spent: usize) -> usize {
        let first = if self.character_first { End::Character } else { End::Level };
        self.character_first ^= true;
        let (mut left, mut moved) = (budget.saturating_sub(spent), 0);
        for end in [first, first.other()] {
            let next = &mut self.next[end as usize];
            let mut reached = next.start;
            for count in 0.. {
                let found = next_move(block, end, reached, budget)
                    .or_else(|| next_move(block, end, 0, budget));
                *next = found.as_ref().map_or(0..0, |found| found.to.clone());
                let Some(Move { index, to }) = found else { break };
                if to.len() > left || count == MOST_MOVES {
                    break;
                }
                // A move must be whole, but its page faults can be spread over the frames before it.
                let Ok(warmed) = block.warm(end, to.clone(), left.div_ceil(FAULT_COST)) else {
                    break;
                };
                left = left.saturating_sub(warmed.saturating_mul(FAULT_COST));
                if to.len() > left || block.lower(end, index, to.start).is_err() {
                    break;
                }
                left -= to.len();
                moved += to.len();
                reached = to.end;
            }
        }
        moved
    }
}

/// The first move past the depth `reached`, of a segment of at most `largest` bytes.
fn next_move(block: &Block, end: End, reached: usize, largest: usize) -> Option<Move> {
    let row = block.row(end);
    if row.stats().stranded == 0 {
        return None;
    }
    let entries = row.entries();
    let movable = |index: usize| {
        entries[index].layout.size() <= largest && !block.is_lent(entries[index].slot)
    };
    let to = |index: usize, depth| Move { index, to: depth..depth + entries[index].layout.size() };
    let last = entries.len() - 1;
    // Filling a hole with the top segment saves moving all those between, but reorders the entries,
    // which must not cost more than the copy.
    let fills =
        movable(last) && entries[last].layout.size() >= entries.len() * size_of_val(&entries[0]);
    (row.index_from(reached)..entries.len()).find_map(|index| {
        if fills && let Some(depth) = row.fit(row.hole(index), entries[last].layout) {
            return Some(to(last, depth));
        }
        let depth = row.settled_depth(index);
        (depth < entries[index].depth && movable(index)).then(|| to(index, depth))
    })
}
