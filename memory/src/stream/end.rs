//! The two ends of the block, and places in their history.

use super::segment::Id;

/// The end of the block that a segment is put at. Data that comes and goes together shares an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    /// Grows up from the lowest address.
    Level,
    /// Grows down from the highest address.
    Character,
}

impl End {
    pub(super) const BOTH: [Self; 2] = [Self::Level, Self::Character];

    /// This end, for a segment that must start at a multiple of `align` wherever it is moved.
    ///
    /// # Panics
    /// Unless `align` is a power of two.
    #[track_caller]
    pub const fn aligned(self, align: usize) -> Placement {
        assert!(align.is_power_of_two(), "an alignment must be a power of two");
        Placement { end: self, align }
    }

    pub(super) fn other(self) -> Self {
        match self {
            Self::Level => Self::Character,
            Self::Character => Self::Level,
        }
    }
}

/// Where a segment goes: an [`End`], or [`End::aligned`] for more alignment than its type has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub(super) end: End,
    pub(super) align: usize,
}

impl From<End> for Placement {
    fn from(end: End) -> Self {
        end.aligned(1)
    }
}

/// A moment in the history of one end, for [`StreamingHeap::rewind`](crate::StreamingHeap::rewind).
/// It is not an address, so neither compaction nor unloading spoils it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    pub(super) heap: Id,
    pub(super) end: End,
    pub(super) moment: Id,
}
