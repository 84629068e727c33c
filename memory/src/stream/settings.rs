//! How large a streaming heap is, and how much upkeep it does in a frame.

use crate::PageSettings;

/// The settings of a [`StreamingHeap`](crate::StreamingHeap). Sizes are in bytes.
///
/// ```
/// use bevy_frame_memory::{StreamSettings, StreamingHeap};
///
/// let settings = StreamSettings { compaction_budget: 8 << 20, ..StreamSettings::with_capacity(1 << 30) };
/// assert_eq!(StreamingHeap::new(settings).unwrap().stats().retained, 0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamSettings {
    /// The size of the block. It is only address space until it is used.
    pub capacity: usize,
    /// The most that compaction moves in a frame: 4 MB by default, and 0 turns it off. Larger segments
    /// are moved only by [`StreamingHeap::compact`](crate::StreamingHeap::compact).
    pub compaction_budget: usize,
    /// Trimming, pre-faulting and huge pages.
    pub pages: PageSettings,
}

impl StreamSettings {
    /// The defaults, for a block of `capacity` bytes.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { capacity, compaction_budget: 4 << 20, pages: PageSettings::default() }
    }
}
