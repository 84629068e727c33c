//! What an arena reports about itself.

use super::{Counters, deref_to_counters};

/// An arena's [`Counters`], which it dereferences to, and what only arenas count. Sizes are in bytes.
///
/// They are updated when a lane draws or returns a run of bytes, never for a single allocation, so
/// while a lane is leased its unused room (4 to 128 KB) counts as used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArenaStats {
    /// `peak` is the most that any frame has needed, gaps between allocations included, times the number
    /// of frames that the arena keeps. Gaps vary with timing, so set a limit a quarter or more above it.
    /// Without a limit, scratch of up to 32 KB counts once for each thread that it runs on.
    /// `retained` has been written to and not yet trimmed: it is the arena's share of resident memory.
    pub counters: Counters,
    /// The most that this frame has needed so far. Unlike `used`, it includes scratch that has been rewound.
    pub frame_peak: usize,
    /// The size of its blocks, including pages that are not resident.
    pub reserved: usize,
    /// Frames that ended having passed the soft budget.
    pub overruns: u64,
    /// Look-ups of a stale, default or foreign handle.
    pub stale_lookups: u64,
}

deref_to_counters!(ArenaStats);

impl ArenaStats {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            counters: Counters {
                peak: self.peak.max(other.peak),
                ..self.counters.plus(other.counters)
            },
            frame_peak: self.frame_peak + other.frame_peak,
            reserved: self.reserved + other.reserved,
            overruns: self.overruns + other.overruns,
            stale_lookups: self.stale_lookups + other.stale_lookups,
        }
    }

    /// The counters for a sample that is taken once a frame, which would otherwise miss all scratch.
    pub(crate) fn over_the_frame(&self) -> Counters {
        Counters { used: self.used.max(self.frame_peak), ..self.counters }
    }
}
