//! The plain bumpalo arenas that lanes lend to code that takes a `&Bump`.

use std::mem;

use bumpalo::Bump;
use web_time::Instant;

use crate::{ArenaStats, Trim, pages::RecentPeak};

/// An arena that holds less than this is not worth trimming.
const SMALLEST_TRIM: usize = 256 << 10;

pub(super) struct Bumps {
    /// Empty arenas, largest last, so that the work of one large task keeps landing on the same one.
    idle: Vec<Bump>,
    /// The bytes that this frame's finished leases allocated.
    used: usize,
    recent: RecentPeak,
}

impl Bumps {
    pub fn new(trim: Trim, now: Instant) -> Self {
        Self { idle: Vec::new(), used: 0, recent: RecentPeak::new(trim, now) }
    }

    pub fn used(&self) -> usize {
        self.used
    }

    /// An empty arena that may hold `room` bytes.
    pub fn lend(&mut self, room: Option<usize>) -> Bump {
        let bump = self.idle.pop().unwrap_or_default();
        // bumpalo ignores a limit that is below what an arena already holds.
        bump.set_allocation_limit(room.map(|room| room.max(bump.allocated_bytes())));
        bump
    }

    pub fn take_back(&mut self, mut bump: Bump) {
        self.used += bump.iter_allocated_chunks().map(<[_]>::len).sum::<usize>();
        bump.reset();
        if bump.allocated_bytes() > 0 && self.idle.try_reserve(1).is_ok() {
            let index =
                self.idle.partition_point(|idle| idle.allocated_bytes() <= bump.allocated_bytes());
            self.idle.insert(index, bump);
        }
    }

    pub fn end_frame(&mut self, now: Instant) {
        let peak = self.recent.observe(mem::take(&mut self.used), now);
        // bumpalo doubles its chunks, so one that is up to four times the need is not a spike's.
        self.idle
            .retain(|bump| bump.allocated_bytes() <= peak.saturating_mul(4).max(SMALLEST_TRIM));
    }

    pub fn stats(&self) -> ArenaStats {
        let held = self.idle.iter().map(Bump::allocated_bytes).sum();
        ArenaStats { used: self.used, retained: held, reserved: held, ..ArenaStats::default() }
    }
}
