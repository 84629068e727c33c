//! Putting segments in, reading them, taking them out, and the upkeep of each frame.

use std::{alloc::Layout, fmt, hint, mem, ops::Range};

use bytemuck::Pod;
use web_time::Instant;

use super::{
    End, LoadFinished, Marker, Placement, Segment, SegmentData, StreamSettings,
    block::Block,
    compact::Compactor,
    load::Loads,
    segment::Id,
    slots::{Content, Slots},
    stats::History,
};
use crate::{Measured, OutOfMemory, Shortage, Trim, pages::RecentPeak, stats::tracy::Ledger, zone};

/// Delayed trimming gives back at most this in a frame.
const TRIM_PER_FRAME: usize = 2 << 20;
/// Freeing a byte takes about as long as copying this many, which count against the compaction budget.
const TRIM_COST: usize = 2;

/// One block for data that outlives frames: levels grow up from one [`End`] and characters down from
/// the other, so either may use whatever the other leaves.
///
/// Call [`update`](Self::update) once a frame. In Bevy it is a resource, and `StreamingHeapPlugin` does that.
///
/// ```
/// use bevy_frame_memory::prelude::*;
///
/// let mut heap = StreamingHeap::with_capacity(100 << 20)?;
/// let heights = heap.push_slice(End::Level, &[1.0_f32, 2.5, 4.0])?;
/// assert_eq!(heap.get(heights), Some(&[1.0, 2.5, 4.0][..]));
/// heap.unload(heights);
/// assert_eq!(heap.get(heights), None);
/// # Ok::<(), OutOfMemory>(())
/// ```
#[cfg_attr(feature = "bevy", derive(bevy_ecs::resource::Resource))]
pub struct StreamingHeap {
    id: Id,
    settings: StreamSettings,
    pub(super) block: Block,
    pub(super) slots: Slots,
    pub(super) loads: Loads,
    compactor: Compactor,
    recent: RecentPeak,
    /// The most bytes that were live at once in this frame.
    frame_peak: usize,
    /// Whether compaction, and trimming, may find something to do. An idle frame searches for neither.
    may_compact: bool,
    may_trim: bool,
    pub(super) history: History,
}

impl StreamingHeap {
    /// A heap of `bytes`, with the default settings. It takes memory only as it is filled.
    pub fn with_capacity(bytes: usize) -> Result<Self, OutOfMemory> {
        Self::new(StreamSettings::with_capacity(bytes))
    }

    /// A heap with these settings, unless the system refuses its address space.
    pub fn new(settings: StreamSettings) -> Result<Self, OutOfMemory> {
        let block = Block::new(settings.capacity, settings.pages, Ledger::new(Self::path))
            .map_err(|shortage| out_of_memory(settings.capacity, 0, shortage))?;
        Ok(Self {
            id: Id::next(),
            settings,
            block,
            slots: Slots::default(),
            loads: Loads::default(),
            compactor: Compactor::default(),
            recent: RecentPeak::new(settings.pages.trim(), Instant::now()),
            frame_peak: 0,
            may_compact: false,
            may_trim: false,
            history: History::new(),
        })
    }

    /// Copies `value` into a new segment.
    pub fn push<T: Pod>(
        &mut self,
        at: impl Into<Placement>,
        value: &T,
    ) -> Result<Segment<T>, OutOfMemory> {
        self.push_slice(at, std::slice::from_ref(value)).map(Segment::cast)
    }

    /// Copies `values` into a new segment.
    pub fn push_slice<T: Pod>(
        &mut self,
        at: impl Into<Placement>,
        values: &[T],
    ) -> Result<Segment<[T]>, OutOfMemory> {
        let segment = self.allocate(at.into(), size_of_val(values), Content::Ready)?;
        let bytes = self.block.bytes_mut(segment).unwrap_or_default();
        bytes.copy_from_slice(bytemuck::cast_slice(values));
        Ok(segment)
    }

    /// A new segment of `len` zeroed values, to be filled through [`Self::get_mut`].
    pub fn push_zeroed<T: Pod>(
        &mut self,
        at: impl Into<Placement>,
        len: usize,
    ) -> Result<Segment<[T]>, OutOfMemory> {
        let segment =
            self.allocate(at.into(), len.saturating_mul(size_of::<T>()), Content::Ready)?;
        self.block.bytes_mut(segment).unwrap_or_default().fill(0);
        Ok(segment)
    }

    pub(super) fn allocate<T: Pod>(
        &mut self,
        Placement { end, align }: Placement,
        bytes: usize,
        content: Content,
    ) -> Result<Segment<[T]>, OutOfMemory> {
        const { assert!(size_of::<T>() > 0, "a segment cannot hold zero-sized values") };
        if self.slots.try_reserve().is_err() {
            self.history.ends[end as usize].refusals += 1;
            return Err(out_of_memory(bytes, self.stats().used, Shortage::System));
        }
        let id = Id::next();
        if bytes > 0 {
            let committed = self.block.committed();
            let placed = Layout::from_size_align(bytes, align.max(align_of::<T>()))
                .map_err(|_| Shortage::Overflow)
                .and_then(|layout| self.block.place(self.slots.next_index(), id, end, layout));
            let used = self.settings.capacity - self.block.middle().len();
            let counters = &mut self.history.ends[end as usize];
            if let Err(shortage) = placed {
                counters.refusals += 1;
                return Err(out_of_memory(bytes, used, shortage));
            }
            counters.growths += u64::from(self.block.committed() > committed);
            counters.peak = counters.peak.max(self.block.row(end).top());
            self.history.peak = self.history.peak.max(used);
            self.frame_peak = self.frame_peak.max(self.live());
            self.may_compact = true;
        }
        Ok(self.slots.insert(id, end, content))
    }

    /// The segment's data, or `None` if it is still loading, has been unloaded or is another heap's.
    #[inline]
    pub fn get<T: ?Sized + SegmentData>(&self, segment: Segment<T>) -> Option<&T> {
        if let Some(bytes) = self.block.bytes(segment) {
            return T::from_bytes(bytes);
        }
        hint::cold_path();
        T::from_bytes(self.slots.get(segment)?.bytes_outside()?)
    }

    /// [`Self::get`], for writing. A read-only mapped pack gives `None`.
    #[inline]
    pub fn get_mut<T: ?Sized + SegmentData>(&mut self, segment: Segment<T>) -> Option<&mut T> {
        if let Some(bytes) = self.block.bytes_mut(segment) {
            return T::from_bytes_mut(bytes);
        }
        hint::cold_path();
        T::from_bytes_mut(self.slots.get_mut(segment)?.bytes_outside_mut()?)
    }

    /// Some of a pack's `bytes` as a `T`. It is `None` also if they are out of range, or do not suit the type.
    ///
    /// ```
    /// # use bevy_frame_memory::prelude::*;
    /// # let mut heap = StreamingHeap::with_capacity(1 << 20).unwrap();
    /// let pack = heap.push_slice(End::Level.aligned(4), &[0_u8; 16]).unwrap();
    /// assert_eq!(heap.view::<u32>(pack, 0..4), Some(&0));
    /// assert_eq!(heap.view::<[f32]>(pack, 4..16).unwrap().len(), 3);
    /// assert_eq!(heap.view::<u32>(pack, 1..5), None);
    /// ```
    #[inline]
    pub fn view<T: ?Sized + SegmentData>(
        &self,
        pack: Segment<[u8]>,
        bytes: Range<usize>,
    ) -> Option<&T> {
        T::from_bytes(self.get(pack)?.get(bytes)?)
    }

    /// Frees the segment, and returns whether it was there. If it is loading, that is cancelled, and its
    /// space comes back once the load has stopped.
    pub fn unload<T: ?Sized>(&mut self, segment: Segment<T>) -> bool {
        match self.slots.get_mut(segment) {
            None | Some(Content::Cancelled) => return false,
            Some(content @ Content::Loading) => {
                *content = Content::Cancelled;
                self.loads.cancel(segment.cast());
            }
            Some(_) => self.release(segment.slot),
        }
        true
    }

    pub(super) fn release(&mut self, slot: usize) {
        self.block.remove(slot);
        self.slots.remove(slot);
        self.note_change();
    }

    pub(super) fn note_change(&mut self) {
        (self.may_compact, self.may_trim) = (true, true);
    }

    /// Marks this moment at `end`.
    pub fn marker(&self, end: End) -> Marker {
        Marker { heap: self.id, end, moment: Id::next() }
    }

    /// Unloads every segment that came to the marker's end after it was made, and returns how many
    /// there were. Another heap's marker unloads nothing.
    pub fn rewind(&mut self, marker: Marker) -> usize {
        let mut unloaded = 0;
        let mut visit = |heap: &mut Self, index| {
            if let Some(slot) = heap.slots.at(index)
                && (marker.heap, marker.end) == (heap.id, slot.end)
                && slot.id > marker.moment
            {
                unloaded += usize::from(heap.unload(Segment::<[u8]>::new(index, slot.id)));
            }
        };
        // From the top down, each is the cheapest to remove.
        for index in (0..self.block.row(marker.end).entries().len()).rev() {
            visit(self, self.block.row(marker.end).entries()[index].slot);
        }
        // Empty and mapped segments are in no row.
        (0..self.slots.bound()).for_each(|index| visit(self, index));
        unloaded
    }

    /// Unloads every segment at `end`, and returns how many there were.
    pub fn clear(&mut self, end: End) -> usize {
        self.rewind(Marker { heap: self.id, end, moment: self.id })
    }

    /// Does a frame's upkeep: collects the loads that have stopped, compacts within the budget, and
    /// trims. Returns each load that has finished since the last call. It does not allocate, or wait
    /// for a loading thread. Where there are no threads, it reads one chunk itself.
    pub fn update(&mut self) -> impl ExactSizeIterator<Item = LoadFinished> + '_ {
        zone!("memory: update stream");
        self.plot();
        self.block.ledger.catch_up();
        self.collect_loads();
        let live = self.live();
        let kept = self.recent.observe(mem::replace(&mut self.frame_peak, live), Instant::now());
        let trim = self.settings.pages.trim();
        let excess = self.block.committed().saturating_sub(kept);
        let trimmed = match trim {
            Trim::After(_) => self.give_back(excess.min(TRIM_PER_FRAME)),
            Trim::AtOnce | Trim::Never => 0,
        };
        if self.may_compact {
            zone!("memory: compact");
            let budget = self.settings.compaction_budget;
            self.history.moved +=
                self.compactor.step(&mut self.block, budget, TRIM_COST * trimmed) as u64;
            self.may_compact = self.compactor.is_under_way();
            self.may_trim = true;
        }
        if trim == Trim::AtOnce {
            self.give_back(usize::MAX);
        }
        self.loads.drain_finished()
    }

    fn give_back(&mut self, wanted: usize) -> usize {
        if !self.may_trim || wanted == 0 {
            return 0;
        }
        let gone = self.block.trim(wanted, self.compactor.destinations());
        self.may_trim = gone >= wanted;
        gone
    }

    /// Closes every hole now, whatever the budget, and returns the bytes moved. A segment that is
    /// loading stays where it is, and so may leave a hole beneath it.
    pub fn compact(&mut self) -> usize {
        zone!("memory: compact");
        let most_committed = match self.settings.pages.trim() {
            Trim::After(_) | Trim::AtOnce => self.block.committed(),
            Trim::Never => usize::MAX,
        };
        let moved = self.compactor.finish(&mut self.block, most_committed);
        self.history.moved += moved as u64;
        self.note_change();
        moved
    }

    /// Gives the system every idle page now, whatever the policy, and returns the bytes that went.
    pub fn trim(&mut self) -> usize {
        self.block.trim(usize::MAX, Default::default())
    }

    /// The settings that the heap was made with.
    pub fn settings(&self) -> StreamSettings {
        self.settings
    }

    fn live(&self) -> usize {
        End::BOTH.iter().map(|&end| self.block.row(end).stats().live).sum()
    }
}

fn out_of_memory(requested: usize, used: usize, shortage: Shortage) -> OutOfMemory {
    let (allocator, setting) = ("the streaming heap", "StreamSettings::capacity");
    OutOfMemory { requested, used, shortage, allocator, setting }
}

impl fmt::Debug for StreamingHeap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamingHeap").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
