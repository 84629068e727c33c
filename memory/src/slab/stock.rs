//! The free blocks of one class that no thread has in its cache, and when to give up their pages.
//!
//! Invariant: the list holds each free block once, so a page that fills its quota in it is unused.

use hashbrown::HashMap;
use web_time::Instant;

use super::{
    class::Class,
    segment::{Block, PAGE, Page},
};
use crate::{Trim, pages::RecentPeak};

/// Finding empty pages takes a pass over the free blocks. Passes that come up short are spaced out
/// so that they visit about this many blocks a frame.
const BLOCKS_A_FRAME: usize = 1024;

pub(super) struct Stock {
    class: Class,
    /// Has room for every block of the class, so that freeing never allocates.
    pub free: Vec<Block>,
    /// The blocks in all of the class's pages.
    blocks: usize,
    /// The highest use that has been seen.
    pub peak: usize,
    pub growths: u64,
    pub refusals: u64,
    /// The most blocks that were out at once in this frame.
    demand: usize,
    recent: RecentPeak,
    frames_to_rest: usize,
    /// The fewest blocks that have been free since the last sweep. They are probably in partly used pages.
    scattered: usize,
}

impl Stock {
    pub fn new(class: Class, trim: Trim, now: Instant) -> Self {
        Self {
            class,
            free: Vec::new(),
            blocks: 0,
            peak: 0,
            growths: 0,
            refusals: 0,
            demand: 0,
            recent: RecentPeak::new(trim, now),
            frames_to_rest: 0,
            scattered: 0,
        }
    }

    fn per_page(&self) -> usize {
        PAGE / self.class.size()
    }

    pub fn pages(&self) -> usize {
        self.blocks / self.per_page()
    }

    /// The blocks that are in use or in a cache.
    pub fn lent(&self) -> usize {
        self.blocks - self.free.len()
    }

    /// Whether the class has never been used.
    pub fn is_untouched(&self) -> bool {
        self.blocks == 0 && self.peak == 0
    }

    /// Call after taking blocks from the list.
    pub fn note_demand(&mut self) {
        self.demand = self.demand.max(self.lent());
        self.scattered = self.scattered.min(self.free.len());
    }

    /// Cuts a page into blocks for an empty list, or hands it back if there is no memory to list them in.
    pub fn add(&mut self, page: Page) -> Result<(), Page> {
        debug_assert!(self.free.is_empty());
        let blocks = self.blocks + self.per_page();
        if blocks > self.free.capacity() {
            // Growing the list would copy its spare room, and so make that resident.
            let mut larger = Vec::new();
            if larger.try_reserve_exact(blocks.max(2 * self.free.capacity())).is_err() {
                return Err(page);
            }
            self.free = larger;
        }
        self.blocks = blocks;
        self.growths += 1;
        self.free.extend(page.into_blocks(self.class).rev());
        Ok(())
    }

    /// Forgets all pages.
    pub fn clear(&mut self) {
        (self.free, self.blocks) = (Vec::new(), 0);
    }

    /// Whether so much has been freed since the last sweep that another is likely to pay for itself.
    pub fn is_worth_sweeping(&self) -> bool {
        self.free.len() >= 2 * self.scattered + 4 * self.per_page()
    }

    /// Moves up to `most` pages whose blocks are all free to `empty`. If the heap is full, it moves none.
    pub fn sweep(&mut self, most: usize, empty: &mut Vec<Page>) {
        let (per_page, before) = (self.per_page(), empty.len());
        if self.free.len() < per_page {
            return;
        }
        let mut counts = HashMap::new();
        if counts.try_reserve(self.pages()).is_err()
            || empty.try_reserve(most.min(self.free.len() / per_page)).is_err()
        {
            return;
        }
        for run in self.free.chunk_by(|a, b| a.page() == b.page()) {
            let count = counts.entry(run[0].page()).or_insert(0);
            *count += run.len();
            if *count == per_page && empty.len() - before < most {
                // SAFETY: all of the page's blocks are in this list, and are removed from it below.
                empty.push(unsafe { run[0].into_page() });
                *count = 0;
            }
        }
        if empty.len() > before {
            let mut last = (0, false);
            self.free.retain(|block| {
                if last.0 != block.page() {
                    last = (block.page(), counts[&block.page()] > 0);
                }
                last.1
            });
            self.blocks -= (empty.len() - before) * per_page;
            crate::shrink::shrink_to(&mut self.free, self.blocks);
        }
        self.scattered = if empty.len() - before < most { self.free.len() } else { 0 };
    }

    /// Ends a frame, and returns the pages that recent frames have needed.
    pub fn end_frame(&mut self, now: Instant) -> usize {
        let wanted = self.recent.observe(self.demand, now);
        self.demand = self.lent();
        self.frames_to_rest = self.frames_to_rest.saturating_sub(1);
        wanted.div_ceil(self.per_page())
    }

    pub fn is_due_a_trim(&self, wanted: usize) -> bool {
        self.pages() > wanted && (self.frames_to_rest == 0 || self.is_worth_sweeping())
    }

    /// Sweeps the class down towards `wanted` pages.
    pub fn trim(&mut self, wanted: usize, empty: &mut Vec<Page>) {
        self.sweep(self.pages() - wanted, empty);
        self.frames_to_rest = self.scattered / BLOCKS_A_FRAME;
    }
}
