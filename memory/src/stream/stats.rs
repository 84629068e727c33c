//! A streaming heap's counters.

use super::{End, StreamingHeap};
use crate::{
    Counters, Measured, Part, Suggestion,
    stats::{deref_to_counters, tracy::Plots},
};

/// The [`Counters`] of a [`StreamingHeap`], which it dereferences to, and those of its ends. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamStats {
    /// Those of both ends together. `limit` is the size of the block, and `retained` is the memory that
    /// the system is asked to keep behind it.
    pub counters: Counters,
    /// The low end.
    pub level: EndStats,
    /// The high end.
    pub character: EndStats,
    /// The room between the ends, which either may take.
    pub free: usize,
    /// The loads that have not been collected, cancelled ones included.
    pub loads: usize,
    /// All that compaction has moved so far.
    pub moved: u64,
}

/// The [`Counters`] of one [`End`], which it dereferences to. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EndStats {
    /// `used` is how far the end reaches into the block, with its holes and padding, and `limit` is how
    /// far the other end now lets it. Idle pages are the level end's as far as that has ever reached.
    pub counters: Counters,
    /// What its segments hold, those that are loading included.
    pub live: usize,
    /// What its holes hold. Padding for alignment is not counted.
    pub stranded: usize,
    /// How many segments have bytes here.
    pub segments: usize,
}

deref_to_counters!(StreamStats, EndStats);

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

/// What a heap has to remember for its counters. The rest is read from its block.
pub(super) struct History {
    /// The peak, growths and refusals of each end.
    pub ends: [Counters; 2],
    /// The most that both have used at once.
    pub peak: usize,
    pub moved: u64,
    /// Of the whole heap, and then of each end.
    plots: [Plots; 3],
}

impl History {
    pub fn new() -> Self {
        let plots = [
            Plots::new(StreamingHeap::path),
            Plots::new(|| format!("{}/{}", StreamingHeap::path(), Part::Level)),
            Plots::new(|| format!("{}/{}", StreamingHeap::path(), Part::Character)),
        ];
        Self { ends: Default::default(), peak: 0, moved: 0, plots }
    }
}

impl StreamingHeap {
    #[inline]
    pub(super) fn plot(&self) {
        let [whole, level, character] = &self.history.plots;
        whole.plot(|| self.stats().counters);
        level.plot(|| self.stats().level.counters);
        character.plot(|| self.stats().character.counters);
    }

    /// The heap's counters.
    pub fn stats(&self) -> StreamStats {
        let (capacity, middle) = (self.settings().capacity, self.block.middle());
        let level_side = self.history.ends[End::Level as usize].peak.min(middle.end);
        let level_retained = self.block.committed_below(level_side);
        let end = |end: End, retained, limit| {
            let stats = self.block.row(end).stats();
            let past = self.history.ends[end as usize];
            let counters = Counters { used: stats.used, retained, limit: Some(limit), ..past };
            EndStats { counters, ..stats }
        };
        let level = end(End::Level, level_retained, middle.end);
        let character =
            end(End::Character, self.block.committed() - level_retained, capacity - middle.start);
        let both = level.counters.plus(character.counters);
        StreamStats {
            counters: Counters { peak: self.history.peak, limit: Some(capacity), ..both },
            level,
            character,
            free: middle.len(),
            loads: self.loads.len(),
            moved: self.history.moved,
        }
    }
}

impl Measured for StreamingHeap {
    fn path() -> String {
        "stream".into()
    }

    fn counters(&self) -> Counters {
        self.stats().counters
    }

    fn parts(&self, visit: &mut dyn FnMut(Part, Counters)) {
        let stats = self.stats();
        visit(Part::Level, stats.level.counters);
        visit(Part::Character, stats.character.counters);
    }

    fn suggestion(&self) -> Option<Suggestion> {
        Some(Suggestion::for_limit("StreamSettings::capacity", &self.stats()))
    }
}
