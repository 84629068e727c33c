//! What an arena reports about itself.

/// An arena's counters. Sizes are in bytes.
///
/// They are updated when a lane draws or returns a run of bytes, never for a single allocation, so
/// while a lane is leased its unused room (4 to 128 KB) counts as used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArenaStats {
    /// In use now.
    pub used: usize,
    /// The most that any frame has needed, gaps between allocations included, times the number of
    /// frames that the arena keeps. Gaps vary with timing, so set a limit a quarter or more above it.
    pub peak: usize,
    /// Written to and not yet trimmed: the arena's share of resident memory.
    pub retained: usize,
    /// Taken from the global allocator, including pages that are not resident.
    pub reserved: usize,
    /// The hard limit, if there is one.
    pub limit: Option<usize>,
    /// Blocks taken from the global allocator.
    pub growths: u64,
    /// Requests that ended in [`OutOfMemory`](crate::OutOfMemory).
    pub refusals: u64,
    /// Frames that ended having passed the soft budget.
    pub overruns: u64,
    /// Look-ups of a stale, default or foreign handle.
    pub stale_lookups: u64,
}

impl ArenaStats {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            used: self.used + other.used,
            peak: self.peak.max(other.peak),
            retained: self.retained + other.retained,
            reserved: self.reserved + other.reserved,
            limit: [self.limit, other.limit].into_iter().flatten().reduce(usize::saturating_add),
            growths: self.growths + other.growths,
            refusals: self.refusals + other.refusals,
            overruns: self.overruns + other.overruns,
            stale_lookups: self.stale_lookups + other.stale_lookups,
        }
    }
}
