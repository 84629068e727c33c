//! The blocks of one frame: how they grow, merge and shrink.
//!
//! A frame that outgrows its block takes more blocks, and at its end they are exchanged for one
//! that is half as large again as the recent peak. A warm arena is thus a single block, which
//! serves any mix of sizes on any number of threads.

use std::alloc::Layout;

use web_time::Instant;

use super::block::Block;
use crate::{
    ArenaStats, Counters, FrameSettings, Limit, OutOfMemory, PageSettings, Shortage,
    pages::RecentPeak, stack::Span,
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
    /// For a scope, which gives it all back, or a stash.
    InFull(usize),
}

impl Extra {
    pub fn bytes(self) -> usize {
        let (Self::ForTheFrame(bytes) | Self::InFull(bytes)) = self;
        bytes
    }
}

/// What the blocks are for.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    pub name: &'static str,
    /// The setting that raises its limit.
    pub setting: &'static str,
    pub huge_pages: bool,
}

impl Owner {
    pub fn arena(name: &'static str) -> Self {
        Self { name, setting: "FrameSettings::limit", huge_pages: false }
    }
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
    owner: Owner,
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
    /// Requests that made the blocks grow within a frame.
    fallbacks: u64,
}

impl Blocks {
    pub fn new(owner: Owner, settings: FrameSettings, now: Instant) -> Result<Self, OutOfMemory> {
        let mut blocks = Self {
            owner,
            settings,
            slots: Vec::new(),
            recent: RecentPeak::new(settings.trim, now),
            used: 0,
            carried: 0,
            most_used: 0,
            outgrown: None,
            growths: 0,
            fallbacks: 0,
        };
        let len = settings.limit.bytes().unwrap_or(settings.reserve);
        if len > 0 && blocks.add(len).is_none() {
            return Err(blocks.shortage(len, Shortage::System));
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

    /// Up to `bytes` of a warm arena's one block.
    pub fn draw_idle(&mut self, bytes: usize) -> Option<Span> {
        let [Slot { block, pins: 0, .. }] = &mut self.slots[..] else { return None };
        let span = block.draw(Layout::new::<u8>(), bytes)?;
        self.charge(0, &span);
        Some(span)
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

    /// Whether `address` is in a block that outlasts the frame.
    pub fn is_pinned(&self, address: usize) -> bool {
        self.index_of(address).is_some_and(|index| self.slots[index].pins > 0)
    }

    pub fn shortage(&self, requested: usize, shortage: Shortage) -> OutOfMemory {
        OutOfMemory {
            requested,
            used: self.used,
            shortage,
            allocator: self.owner.name,
            setting: self.owner.setting,
        }
    }

    /// The size of a single block that would have served this frame so far.
    #[inline]
    pub fn frame_peak(&self) -> usize {
        self.frame_peak_without(0)
    }

    /// [`Self::frame_peak`], had there been `gaps` fewer bytes between the spans.
    #[inline]
    pub fn frame_peak_without(&self, gaps: usize) -> usize {
        let own = self.most_used - self.carried;
        match &self.slots[..] {
            [only] if self.carried == 0 => only.block.reach().saturating_sub(gaps).max(own),
            _ => own,
        }
    }

    pub fn stats(&self) -> ArenaStats {
        let counters = Counters {
            used: self.used,
            retained: self.slots.iter().map(|slot| slot.block.resident()).sum(),
            limit: self.settings.limit.bytes(),
            growths: self.growths,
            fallbacks: self.fallbacks,
            ..Counters::default()
        };
        ArenaStats { counters, reserved: self.reserved(), ..ArenaStats::default() }
    }

    /// Whether `span` is all that this frame has drawn, and no more than a scope is given unasked.
    #[inline]
    pub fn has_lent_only(&self, span: &Span) -> bool {
        matches!(&self.slots[..], [only] if only.block.reach() == span.len() && self.used == span.len())
            && span.len() <= self.fair(0, Extra::InFull(usize::MAX))
    }

    /// Whether [`Self::end_frame`] might lower the recent peak, and by enough to matter.
    #[inline]
    pub fn is_due_a_trim(&self) -> bool {
        self.may_need_trimming() && self.recent.has_aged(Instant::now())
    }

    /// If not, the time makes no difference to [`Self::end_frame`].
    #[inline]
    pub fn may_need_trimming(&self) -> bool {
        self.recent.highest().max(self.frame_peak()) > SMALLEST_DISCARD || self.outgrown.is_some()
    }

    /// Frees everything in the blocks that are not pinned, and fits them to the recent peak, which
    /// it returns. This frame counts as at least `to_hold`. They do not shrink below what `others_peak` would need.
    ///
    /// # Safety
    /// No span of an unpinned block, and nothing allocated from one, may be used again.
    pub unsafe fn end_frame(&mut self, now: Instant, to_hold: usize, others_peak: usize) -> usize {
        // Gaps can make a frame outgrow a block that its bytes would fit in. Counting the whole
        // block makes the next one larger, so that this cannot repeat.
        let demand = self.frame_peak().max(to_hold).max(self.outgrown.take().unwrap_or(0));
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
        // A steady load's peak wavers with what its thread has at hand, which must not shrink a small block.
        let largest = kept.saturating_mul(2).saturating_add(SMALLEST_BLOCK).max(floor);
        let suitable = peak.saturating_add(peak / 8)..=largest;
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
            let had_room = self.slots.iter().any(|slot| slot.block.has_room(layout));
            let shortage = if had_room { Shortage::System } else { Shortage::Limit(limit) };
            return Err(self.shortage(layout.size(), shortage));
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
        self.fallbacks += 1;
        Ok(span)
    }

    fn add(&mut self, len: usize) -> Option<&mut Slot> {
        if self.slots.len() == MOST_BLOCKS {
            return None;
        }
        self.slots.try_reserve(1).ok()?;
        let taken = self.slots.iter().fold(0, |taken, slot| taken | slot.id);
        let (trim, huge_pages) = (self.settings.trim, self.owner.huge_pages);
        let reserved = |prefault| Block::reserved(len, PageSettings { trim, prefault, huge_pages });
        let block = match self.settings.limit {
            Limit::None => Block::new(len),
            Limit::Hard(_) => reserved(false),
            Limit::Strict(_) => reserved(true),
        }?;
        self.slots.push(Slot { block, id: 1 << taken.trailing_ones(), pins: 0, used: 0 });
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
            Extra::ForTheFrame(bytes) | Extra::InFull(bytes) => bytes.min(most),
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
mod tests;
