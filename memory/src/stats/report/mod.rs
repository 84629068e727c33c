//! A snapshot of any number of allocators, to print or to save.

mod suggestion;
mod text;

use super::{Counters, Measured, Share};

pub use suggestion::{Suggestion, Unit};

/// The peaks of a game's allocators, who caused them, and a size for each budget. It displays as a table,
/// and with the default `serde` feature it serialises. Sizes are in bytes, unless a [`Unit`] says otherwise.
///
/// In Bevy, `Meters::report` makes one of every allocator that a plugin has inserted.
///
/// ```
/// use bevy_frame_memory::{MemoryReport, prelude::*};
///
/// let arena = FrameArena::default();
/// arena.lane().alloc_filled(800 << 10, 0_u8);
///
/// let report = MemoryReport::default().with(&arena).with(&Slab::default());
/// assert_eq!(report.allocators[0].suggestion.unwrap().suggested, 1 << 20);
/// println!("{report}");
/// # #[cfg(feature = "serde")]
/// println!("{}", serde_json::to_string(&report).unwrap());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct MemoryReport {
    /// In the order in which they were added.
    pub allocators: Vec<AllocatorReport>,
}

/// One allocator in a [`MemoryReport`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct AllocatorReport {
    /// See [`Measured::path`].
    pub path: String,
    /// Those of the whole allocator.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub counters: Counters,
    /// Its ends, or those of its classes that have been asked for anything.
    pub parts: Vec<PartReport>,
    /// Who has taken its memory, with the highest peak first.
    pub users: Vec<Share>,
    /// A size for the setting that bounds it.
    pub suggestion: Option<Suggestion>,
}

/// One heap end or slab class in a [`MemoryReport`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct PartReport {
    /// The allocator's path, and then the [`Part`](crate::Part).
    pub path: String,
    /// Those of this part alone.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub counters: Counters,
}

impl MemoryReport {
    /// Adds `allocator` as it is now.
    #[must_use]
    pub fn with<M: Measured>(self, allocator: &M) -> Self {
        self.with_named(M::path(), allocator)
    }

    /// [`Self::with`] under another path, to tell allocators of one type apart.
    #[must_use]
    pub fn with_named(mut self, path: impl Into<String>, allocator: &dyn Measured) -> Self {
        let (path, mut parts) = (path.into(), Vec::new());
        allocator.parts(&mut |part, counters| {
            if counters != Counters::default() {
                parts.push(PartReport { path: format!("{path}/{part}"), counters });
            }
        });
        self.allocators.push(AllocatorReport {
            path,
            counters: allocator.counters(),
            parts,
            users: allocator.users(),
            suggestion: allocator.suggestion(),
        });
        self
    }
}

impl AllocatorReport {
    /// The path and counters of the whole allocator, and then of each part.
    pub fn rows(&self) -> impl Iterator<Item = (&str, &Counters)> {
        let parts = self.parts.iter().map(|part| (&*part.path, &part.counters));
        [(&*self.path, &self.counters)].into_iter().chain(parts)
    }
}
