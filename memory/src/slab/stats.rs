//! What a slab reports about itself.

use super::class::CLASSES;

/// A snapshot of a [`Slab`](super::Slab). It is exact if no other thread is using the slab.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlabStats {
    pub(super) classes: [ClassStats; CLASSES],
    /// The requests that went to the global allocator.
    pub large: LargeStats,
    /// The bytes of the pages that the slab holds, in use or not.
    pub committed: usize,
    /// The threads that have a cache.
    pub threads: usize,
}

impl SlabStats {
    /// Every size class, smallest first.
    pub fn classes(&self) -> &[ClassStats] {
        &self.classes
    }

    /// The bytes in use: whole blocks, and large requests.
    pub fn used(&self) -> usize {
        self.classes.iter().map(|class| class.used * class.size).sum::<usize>() + self.large.used
    }
}

/// The blocks of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassStats {
    /// The bytes in each block.
    pub size: usize,
    /// The blocks in use.
    pub used: usize,
    /// The most blocks seen in use. It is sampled at each refill of a cache, each frame's end and each
    /// snapshot, so it can miss a brief rise that the caches covered.
    pub peak: usize,
}

/// The requests above [`Slab::LARGEST_CLASS`](super::Slab::LARGEST_CLASS).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LargeStats {
    /// How many have ever been granted.
    pub requests: usize,
    /// The bytes in use.
    pub used: usize,
    /// The most bytes that have been in use.
    pub peak: usize,
}
