//! The blocks of one frame: how they grow, merge and shrink.
//!
//! A frame that outgrows its block takes more blocks, and at its end they are exchanged for one
//! that is half as large again as the recent peak. A warm arena is thus a single block, which
//! serves any mix of sizes on any number of threads.

use std::alloc::Layout;

use web_time::Instant;

use super::block::Block;
use crate::{
    ArenaStats, FrameSettings, Limit, OutOfMemory, Shortage, pages::RecentPeak, stack::Span,
};

const SMALLEST_BLOCK: usize = 256 << 10;
/// Idle pages are left alone until there are this many bytes of them, and an eighth of the peak.
const SMALLEST_DISCARD: usize = 64 << 10;
/// One for each bit of [`Pins`]. Each block adds half again, so only a failing system gets near it.
const MOST_BLOCKS: usize = u64::BITS as usize;

/// The blocks that an owned lease has drawn from, a bit for each id.
#[derive(Default)]
pub(super) struct Pins(u64);

/// The size that a region would like a span to have, so that it need not come back for each request.
#[derive(Clone, Copy)]
pub(in crate::frame) enum Extra {
    ForTheFrame(usize),
    /// For a scope, which gives it all back.
    Briefly(usize),
}

struct Slot {
    block: Block,
    /// A bit that no other block here has.
    id: u64,
    /// Owned leases that have drawn from the block. It is not rewound while there are any.
    pins: usize,
    used: usize,
}

pub(super) struct Blocks {
    name: &'static str,
    settings: FrameSettings,
    slots: Vec<Slot>,
    recent: RecentPeak,
    used: usize,
    /// What pinned blocks brought into this frame from earlier ones.
    carried: usize,
    most_used: usize,
    /// The size of the blocks that this frame started with, if it has outgrown them.
    outgrown: Option<usize>,
    growths: u64,
}

impl Blocks {
    pub fn new(
        name: &'static str,
        settings: FrameSettings,
        now: Instant,
    ) -> Result<Self, OutOfMemory> {
        let mut blocks = Self {
            name,
            settings,
            slots: Vec::new(),
            recent: RecentPeak::new(settings.trim, now),
            used: 0,
            carried: 0,
            most_used: 0,
            outgrown: None,
            growths: 0,
        };
        let len = settings.limit.bytes().unwrap_or(settings.reserve);
        if len > 0 {
            let Some(slot) = blocks.add(len) else {
                return Err(blocks.shortage(len, Shortage::System));
            };
            if let Limit::Strict(_) = settings.limit {
                slot.block.prefault();
            }
        }
        Ok(blocks)
    }

    pub fn limit(&self) -> Limit {
        self.settings.limit
    }

    pub fn draw(
        &mut self,
        layout: Layout,
        extra: Extra,
        pins: Option<&mut Pins>,
    ) -> Result<Span, OutOfMemory> {
        let preferred = self.fair(layout.size(), extra);
        let found = self
            .slots
            .iter_mut()
            .enumerate()
            .find_map(|(i, slot)| Some((i, slot.block.draw(layout, preferred)?)));
        let (index, span) = match found {
            Some(found) => found,
            None => (self.slots.len(), self.grow(layout, preferred)?),
        };
        let slot = &mut self.slots[index];
        if let Some(Pins(pinned)) = pins
            && *pinned & slot.id == 0
        {
            *pinned |= slot.id;
            slot.pins += 1;
        }
        self.charge(index, &span);
        Ok(span)
    }

    pub fn draw_at(&mut self, address: usize, needed: usize, extra: Extra) -> Option<Span> {
        let index = self.index_of(address)?;
        let preferred = self.fair(needed, extra);
        let span = self.slots[index].block.draw_at(address, needed, preferred)?;
        self.charge(index, &span);
        Some(span)
    }

    pub fn give_back(&mut self, span: Span) {
        let index =
            self.index_of(span.addresses().start).expect("a span goes back to where it was drawn");
        let slot = &mut self.slots[index];
        let (freed, forgotten) = (span.len(), slot.block.give_back(span));
        slot.used = slot.used + forgotten - freed;
        self.used = self.used + forgotten - freed;
    }

    pub fn unpin(&mut self, Pins(pinned): Pins) {
        for slot in self.slots.iter_mut().filter(|slot| pinned & slot.id != 0) {
            slot.pins -= 1;
        }
    }

    pub fn shortage(&self, requested: usize, shortage: Shortage) -> OutOfMemory {
        OutOfMemory {
            requested,
            used: self.used,
            shortage,
            allocator: self.name,
            setting: "FrameSettings::limit",
        }
    }

    /// The size of a single block that would have served this frame so far.
    pub fn frame_peak(&self) -> usize {
        let own = self.most_used - self.carried;
        match &self.slots[..] {
            [only] if self.carried == 0 => only.block.reach().max(own),
            _ => own,
        }
    }

    pub fn stats(&self) -> ArenaStats {
        ArenaStats {
            used: self.used,
            retained: self.slots.iter().map(|slot| slot.block.resident()).sum(),
            reserved: self.reserved(),
            limit: self.settings.limit.bytes(),
            growths: self.growths,

            ..ArenaStats::default()
        }
    }

    /// Frees everything in the blocks that are not pinned, and fits them to the recent peak, which
    /// it returns. They do not shrink below what `others_peak` would need.
    ///
    /// # Safety
    /// No span of an unpinned block, and nothing allocated from one, may be used again.
    pub unsafe fn end_frame(&mut self, now: Instant, others_peak: usize) -> usize {
        // Gaps can make a frame outgrow a block that its bytes would fit in. Counting the whole
        // block makes the next one larger, so that this cannot repeat.
        let demand = self.frame_peak().max(self.outgrown.take().unwrap_or(0));
        let peak = self.recent.observe(demand, now);
        for slot in self.slots.iter_mut().filter(|slot| slot.pins == 0) {
            // SAFETY: the caller vouches for unpinned blocks.
            unsafe { slot.block.rewind() };
            slot.used = 0;
        }
        self.used = self.slots.iter().map(|slot| slot.used).sum();
        (self.carried, self.most_used) = (self.used, self.used);

        match self.settings.limit {
            Limit::None => self.refit(peak, peak.max(others_peak)),
            Limit::Hard(_) => {}
            Limit::Strict(_) => return peak,
        }
        let kept = peak.max(others_peak).max(self.settings.reserve);
        for Slot { block, .. } in &mut self.slots {
            if block.resident().saturating_sub(kept) > SMALLEST_DISCARD.max(kept / 8) {
                block.discard_past(kept);
            }
        }
        peak
    }

    /// Exchanges the unpinned blocks, which are empty, unless they are one block that holds `peak`
    /// and is not far above `kept`.
    fn refit(&mut self, peak: usize, kept: usize) {
        let floor = SMALLEST_BLOCK.max(self.settings.reserve);
        let mut sizes =
            self.slots.iter().filter(|slot| slot.pins == 0).map(|slot| slot.block.len());
        let suitable = peak.saturating_add(peak / 8)..=kept.saturating_mul(2).max(floor);
        match (sizes.next(), sizes.next()) {
            (None, _) => return,
            (Some(len), None) if suitable.contains(&len) => return,
            _ => {}
        }
        // A global allocator may keep freed memory resident.
        for slot in self.slots.iter_mut().filter(|slot| slot.pins == 0) {
            slot.block.discard_past(0);
        }
        self.slots.retain(|slot| slot.pins > 0);
        // If the system refuses, the next frame asks again for what it really needs.
        self.add(peak.saturating_add(peak / 2).max(floor));
    }

    #[cold]
    fn grow(&mut self, layout: Layout, preferred: usize) -> Result<Span, OutOfMemory> {
        if let Some(limit) = self.settings.limit.bytes() {
            return Err(self.shortage(layout.size(), Shortage::Limit(limit)));
        }
        let needed = layout.size() + (layout.align() - 1);
        let generous = needed.max(SMALLEST_BLOCK).max(self.reserved() / 2);
        let unpinned =
            self.slots.iter().filter(|slot| slot.pins == 0).map(|slot| slot.block.len()).sum();
        let span = [generous, needed]
            .into_iter()
            .find_map(|len| self.add(len)?.block.draw(layout, preferred));
        let span = span.ok_or_else(|| self.shortage(layout.size(), Shortage::System))?;
        self.outgrown.get_or_insert(unpinned);
        Ok(span)
    }

    fn add(&mut self, len: usize) -> Option<&mut Slot> {
        if self.slots.len() == MOST_BLOCKS {
            return None;
        }
        self.slots.try_reserve(1).ok()?;
        let taken = self.slots.iter().fold(0, |taken, slot| taken | slot.id);
        self.slots.push(Slot {
            block: Block::new(len)?,
            id: 1 << taken.trailing_ones(),
            pins: 0,
            used: 0,
        });
        self.growths += 1;
        self.slots.last_mut()
    }

    /// How much to give a region that needs `needed` bytes.
    fn fair(&self, needed: usize, extra: Extra) -> usize {
        // A few lanes must not hold all of a small limit in room that they may never use.
        let most = self.settings.limit.bytes().map_or(usize::MAX, |limit| limit / 64);
        match extra {
            // A run of large requests would leave a gap after each that is just too small for the next.
            Extra::ForTheFrame(bytes) if needed > bytes.min(most) / 8 => needed,
            Extra::ForTheFrame(bytes) | Extra::Briefly(bytes) => bytes.min(most),
        }
    }

    fn charge(&mut self, index: usize, span: &Span) {
        self.slots[index].used += span.len();
        self.used += span.len();
        self.most_used = self.most_used.max(self.used);
    }

    fn index_of(&self, address: usize) -> Option<usize> {
        self.slots.iter().position(|slot| slot.block.addresses().contains(&address))
    }

    fn reserved(&self) -> usize {
        self.slots.iter().map(|slot| slot.block.len()).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const MB: usize = 1 << 20;

    /// Runs frames of one request each, 100 ms apart, and returns the counters after each.
    fn run(settings: FrameSettings, requests: impl IntoIterator<Item = usize>) -> Vec<ArenaStats> {
        let mut now = Instant::now();
        let mut blocks = Blocks::new("test", settings, now).unwrap();
        let frame = |bytes| {
            blocks.draw(Layout::array::<u8>(bytes).unwrap(), Extra::Briefly(0), None).unwrap();
            now += Duration::from_millis(100);
            // SAFETY: the span has been dropped.
            unsafe { blocks.end_frame(now, 0) };
            blocks.stats()
        };
        requests.into_iter().map(frame).collect()
    }

    #[test]
    fn a_spike_is_kept_for_ten_seconds_by_default() {
        let stats = run(FrameSettings::default(), [64 * MB; 2].into_iter().chain([MB; 110]));
        assert_eq!(stats[100].retained, 64 * MB);
        assert!(stats[106].reserved <= 2 * MB);
    }

    #[test]
    fn a_spike_that_fits_the_block_is_trimmed_without_exchanging_it() {
        let stats = run(
            FrameSettings::default(),
            [10 * MB, 10 * MB, 13 * MB].into_iter().chain([10 * MB; 110]),
        );
        assert_eq!((stats[100].retained, stats[110].retained), (13 * MB, 10 * MB));
        assert_eq!(stats[110].growths, stats[0].growths);
    }

    #[test]
    fn a_load_that_repeats_within_the_delay_does_not_thrash() {
        let stats = run(
            FrameSettings::default(),
            (0..2000).map(|frame| if frame % 95 == 0 { 32 * MB } else { MB }),
        );
        assert!(
            stats[95..]
                .iter()
                .all(|frame| frame.growths == stats[0].growths && frame.retained == 32 * MB)
        );
    }

    #[test]
    fn the_reserve_outlasts_trimming() {
        let settings = FrameSettings { reserve: 8 * MB, ..FrameSettings::default() };
        let stats = run(settings, [6 * MB].into_iter().chain([100; 200]));
        assert_eq!(
            (stats[200].growths, stats[200].reserved, stats[200].retained),
            (1, 8 * MB, 6 * MB)
        );
    }
}
