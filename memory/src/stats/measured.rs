//! The one way in which reports and diagnostics read any allocator.

use std::fmt;

use disqualified::ShortName;

use super::{Counters, Share, Suggestion};

/// An allocator that a [`MemoryReport`](crate::MemoryReport) or a diagnostic can read.
pub trait Measured {
    /// Its name in reports, diagnostics and Tracy, such as `arena/MainFrame` or `pool/Bullet`.
    fn path() -> String
    where
        Self: Sized;

    /// Its counters. An arena's `used` is here the most that this frame has needed, scratch included.
    fn counters(&self) -> Counters;

    /// Visits the counters of each of its parts, always in the same order, and without allocating.
    fn parts(&self, _visit: &mut dyn FnMut(Part, Counters)) {}

    /// Who has taken its memory, with the highest peak first.
    fn users(&self) -> Vec<Share> {
        Vec::new()
    }

    /// A size for the setting that bounds it, if it has one.
    fn suggestion(&self) -> Option<Suggestion> {
        None
    }
}

/// A part of an allocator that has [`Counters`] of its own. It displays as the last step of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// The low end of a streaming heap.
    Level,
    /// The high end of a streaming heap.
    Character,
    /// A slab's blocks of this many bytes.
    Class(usize),
    /// A slab's requests that are too large for any class.
    Large,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Level => f.write_str("level"),
            Self::Character => f.write_str("character"),
            Self::Class(size) => write!(f, "{size}"),
            Self::Large => f.write_str("large"),
        }
    }
}

/// `kind/T`, without the modules of `T`, so that moving the type does not change the path.
pub(crate) fn typed_path<T>(kind: &str) -> String {
    format!("{kind}/{}", ShortName::of::<T>())
}
