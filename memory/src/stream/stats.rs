//! A streaming heap's counters.

/// The counters of a [`StreamingHeap`](crate::StreamingHeap). Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamStats {
    /// The size of the block.
    pub capacity: usize,
    /// The low end.
    pub level: EndStats,
    /// The high end.
    pub character: EndStats,
    /// The room between the ends, which either may take.
    pub free: usize,
    /// The memory that the system is asked to keep behind the block.
    pub committed: usize,
    /// The loads that have not been collected, cancelled ones included.
    pub loads: usize,
    /// All that compaction has moved so far.
    pub moved: u64,
    /// The requests that did not get their memory.
    pub refusals: u64,
}

/// The counters of one [`End`](crate::End). Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EndStats {
    /// How far the end reaches into the block, with its holes and padding.
    pub used: usize,
    /// What its segments hold, those that are loading included.
    pub live: usize,
    /// What its holes hold. Padding for alignment is not counted.
    pub stranded: usize,
    /// How many segments have bytes here.
    pub segments: usize,
}

impl StreamStats {
    /// What the segments at both ends hold.
    pub fn live(&self) -> usize {
        self.level.live + self.character.live
    }

    /// What the holes at both ends hold.
    pub fn stranded(&self) -> usize {
        self.level.stranded + self.character.stranded
    }
}
