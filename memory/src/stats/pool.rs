//! What a pool reports about itself.

/// A pool's counters. Sizes are numbers of values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    /// In the pool now.
    pub len: usize,
    /// The most that it has held.
    pub peak: usize,
    /// What it has room for now.
    pub capacity: usize,
    /// Values that it had no room for.
    pub refusals: u64,
    /// Times that it grew because it was full.
    pub growths: u64,
    /// Values that were dropped to make room for newer ones.
    pub replacements: u64,
}
