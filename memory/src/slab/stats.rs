//! What a slab reports about itself.

use super::{Slab, class::CLASSES};
use crate::{Counters, Measured, Part, stats::deref_to_counters};

/// The [`Counters`] of a [`Slab`], which it dereferences to, and those of its classes. They are exact if
/// no other thread is using the slab.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlabStats {
    /// The sums over the classes and the large requests, so `peak` is as if all had peaked together.
    /// `retained` also has the empty pages that no class holds.
    pub counters: Counters,
    pub(super) classes: [ClassStats; CLASSES],
    /// The requests above [`Slab::LARGEST_CLASS`]. Each goes to the global allocator, and is a fallback.
    pub large: Counters,
    /// The threads that have a cache.
    pub threads: usize,
}

impl SlabStats {
    /// Every size class, smallest first.
    pub fn classes(&self) -> &[ClassStats] {
        &self.classes
    }
}

/// The [`Counters`] of the blocks of one size, which it dereferences to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassStats {
    /// Each growth is a page. `peak` is sampled at each refill of a cache, each frame's end and each
    /// snapshot, so it can miss a brief rise that the caches covered.
    pub counters: Counters,
    /// The bytes in each block.
    pub size: usize,
}

deref_to_counters!(SlabStats, ClassStats);

impl Measured for Slab {
    fn path() -> String {
        "slab".into()
    }

    fn counters(&self) -> Counters {
        self.stats().counters
    }

    fn parts(&self, visit: &mut dyn FnMut(Part, Counters)) {
        let stats = self.stats();
        stats.classes.iter().for_each(|class| visit(Part::Class(class.size), class.counters));
        visit(Part::Large, stats.large);
    }
}
