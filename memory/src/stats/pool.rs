//! What a pool reports about itself.

use super::{Counters, deref_to_counters};

/// A pool's [`Counters`], which it dereferences to, and the same sizes as numbers of values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    /// A value's bytes include its share of the pool's tables. `fallbacks` are the values that were
    /// dropped to make room for newer ones, and a pool that grows has no `limit`.
    pub counters: Counters,
    /// The values in the pool now.
    pub len: usize,
    /// The most values that it has held.
    pub peak_len: usize,
    /// The values that it has room for now.
    pub capacity: usize,
}

deref_to_counters!(PoolStats);
