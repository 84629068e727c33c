//! The plain bumpalo arenas that lanes lend to code that takes a `&Bump`.

use std::mem;

use bumpalo::Bump;
use web_time::Instant;

use crate::{ArenaStats, Counters, Trim, pages::RecentPeak};

/// An arena that holds no more than this is not worth trimming.
const SMALL: usize = 64 << 10;

pub(in crate::frame) struct LentBump {
    pub bump: Bump,
    held_when_lent: usize,
}

pub(super) struct Bumps {
    /// Empty arenas, largest last, so that the work of one large task keeps landing on the same one.
    idle: Vec<Bump>,
    /// The bytes that this frame's finished leases left in them.
    used: usize,
    /// As `used`, but an arena that had to grow counts by its size: a collection that was freed again
    /// leaves no other trace.
    needed: usize,
    recent: RecentPeak,
    growths: u64,
}

impl Bumps {
    pub fn new(trim: Trim, now: Instant) -> Self {
        Self {
            idle: Vec::new(),
            used: 0,
            needed: 0,
            recent: RecentPeak::new(trim, now),
            growths: 0,
        }
    }

    pub fn used(&self) -> usize {
        self.used
    }

    /// An empty arena that may hold `room` bytes.
    pub fn lend(&mut self, room: Option<usize>) -> LentBump {
        let bump = self.idle.pop().unwrap_or_default();
        let held_when_lent = bump.allocated_bytes();
        // bumpalo ignores a limit that is below what an arena already holds.
        bump.set_allocation_limit(room.map(|room| room.max(held_when_lent)));
        LentBump { bump, held_when_lent }
    }

    /// Returns the bytes that were left in it.
    pub fn take_back(&mut self, LentBump { mut bump, held_when_lent }: LentBump) -> usize {
        let used: usize = bump.iter_allocated_chunks().map(<[_]>::len).sum();
        bump.reset();
        let held = bump.allocated_bytes();
        let grew = held > held_when_lent;
        self.used += used;
        self.needed += if grew { used.max(held / 2) } else { used };
        self.growths += u64::from(grew);
        if held > 0 && self.idle.try_reserve(1).is_ok() {
            self.idle
                .insert(self.idle.partition_point(|idle| idle.allocated_bytes() <= held), bump);
        }
        used
    }

    /// If not, the time makes no difference to [`Self::end_frame`].
    pub fn may_need_trimming(&self) -> bool {
        self.needed > 0 || self.recent.highest() > 0
    }

    pub fn end_frame(&mut self, now: Instant) {
        self.used = 0;
        // bumpalo doubles its chunks, so up to four times the need is not a spike's.
        let mut allowed = self.recent.observe(mem::take(&mut self.needed), now).saturating_mul(4);
        for index in (0..self.idle.len()).rev() {
            match self.idle[index].allocated_bytes() {
                ..=SMALL => break,
                held if held <= allowed => allowed -= held,
                _ => drop(self.idle.remove(index)),
            }
        }
    }

    pub fn stats(&self) -> ArenaStats {
        let held = self.idle.iter().map(Bump::allocated_bytes).sum();
        let Self { used, growths, .. } = *self;
        let counters = Counters { used, retained: held, growths, ..Counters::default() };
        ArenaStats { counters, reserved: held, ..ArenaStats::default() }
    }
}
