//! Invariant: the arena has an epoch only while that frame's memory is intact, and gives it up
//! before any of the frame's destructors run.

use std::{
    fmt,
    marker::PhantomData,
    mem,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use triomphe::Arc;

use super::{
    ArenaLabel, FrameSettings, Lane, MainFrame, OwnedLease,
    supply::{Epoch, FrameEnd, Source, Supply},
};
use crate::{
    ArenaStats, Counters, Measured, OutOfMemory, Share,
    error::OrPanic,
    stats::{
        Payer,
        tracy::{self, Ledger, Plots},
    },
    sync::OwnCacheLine,
    zone,
};

/// Memory that is all freed at once, at the end of each frame.
///
/// Allocating takes `&self` and goes through a [`Lane`], so any number of tasks can do it at once.
/// [`reset`](Self::reset) takes `&mut self`, so no reference can outlive its frame. In Bevy it is a
/// resource, which `FrameMemoryPlugin` inserts and resets.
///
/// ```
/// use bevy_frame_memory::FrameArena;
///
/// let mut arena = FrameArena::default();
/// for frame in 0..3 {
///     let label = arena.lane().format(format_args!("frame {frame}"));
///     assert!(label.starts_with("frame"));
///     arena.reset();
/// }
/// ```
#[cfg_attr(feature = "bevy", derive(bevy_ecs::resource::Resource))]
pub struct FrameArena<L: ArenaLabel = MainFrame> {
    current: FrameMemory,
    /// The frames before it whose data still lasts, oldest first.
    earlier: Vec<FrameMemory>,
    settings: FrameSettings,
    /// Any thread may write it, so it is kept away from the epoch that every look-up reads.
    stale_lookups: OwnCacheLine<AtomicU64>,
    warned: bool,
    plots: Plots,
    label: PhantomData<L>,
}

struct FrameMemory {
    epoch: Epoch,
    supply: Arc<Supply>,
    recent_peak: usize,
}

impl Default for FrameArena {
    /// An arena that takes memory as it is needed, without a limit.
    fn default() -> Self {
        Self::new(FrameSettings::default())
    }
}

impl FrameArena {
    /// An arena whose data lasts one frame.
    ///
    /// # Panics
    /// If the system refuses the memory that `settings` asks for at start-up.
    #[track_caller]
    pub fn new(settings: FrameSettings) -> Self {
        Self::labelled(settings)
    }

    /// [`Self::new`], returning an error if the system refuses the memory.
    pub fn try_new(settings: FrameSettings) -> Result<Self, OutOfMemory> {
        Self::try_labelled(settings)
    }
}

impl<L: ArenaLabel> FrameArena<L> {
    /// [`FrameArena::new`] for any [`ArenaLabel`].
    #[track_caller]
    pub fn labelled(settings: FrameSettings) -> Self {
        Self::try_labelled(settings).or_panic()
    }

    /// [`Self::labelled`], returning an error if the system refuses the memory.
    pub fn try_labelled(settings: FrameSettings) -> Result<Self, OutOfMemory> {
        const { assert!(L::FRAMES > 0, "an arena's data lasts at least one frame") };
        let refusal = OutOfMemory::of_system(size_of::<Supply>(), L::NAME);
        let frame = || {
            let epoch = Epoch::next();
            let (settings, ledger) = (settings.share(L::FRAMES), Ledger::new(Self::path));
            let supply = Supply::new(L::NAME, settings, epoch, ledger)?;
            let supply = Arc::try_new(supply).map_err(|_| refusal)?;
            Ok(FrameMemory { epoch, supply, recent_peak: 0 })
        };
        let (current, mut earlier) = (frame()?, Vec::new());
        earlier.try_reserve_exact(L::FRAMES - 1).map_err(|_| refusal)?;
        for _ in 1..L::FRAMES {
            earlier.push(frame()?);
        }
        Ok(Self {
            current,
            earlier,
            settings,
            stale_lookups: OwnCacheLine::default(),
            warned: false,
            plots: Plots::new(Self::path),
            label: PhantomData,
        })
    }

    /// Leases a lane, for one task to allocate through. Its memory is charged to this call site.
    #[inline]
    #[track_caller]
    pub fn lane(&self) -> Lane<'_, L> {
        self.lane_for(Payer::caller())
    }

    #[inline]
    pub(crate) fn lane_for(&self, payer: Payer) -> Lane<'_, L> {
        Lane::new(Source { supply: &self.current.supply, holder: None }, payer, self.current.epoch)
    }

    /// A lease that does not borrow the arena, for an exclusive system that also changes the world.
    pub fn owned_lease(&self) -> OwnedLease<L> {
        OwnedLease::new(Arc::clone(&self.current.supply), self.current.epoch)
    }

    /// Ends the frame: its handles go stale, its destructors run, and its memory is reused. With a
    /// label that keeps several frames, that happens to the oldest.
    ///
    /// # Panics
    /// If a destructor does. The others still run, and the reset is complete.
    pub fn reset(&mut self) {
        self.plots.mark_frame();
        zone!("memory: reset arena");
        self.plots.plot(|| self.counters());
        // SAFETY: lanes borrow the arena, so there are none.
        self.supplies().for_each(|supply| unsafe { supply.catch_up() });
        if let Some(oldest) = self.earlier.first_mut() {
            mem::swap(oldest, &mut self.current);
            self.earlier.rotate_left(1);
        }
        self.current.epoch = Epoch::next();
        // A load that repeats lands on each of the frames in turn.
        let others_peak = self.earlier.iter().map(|frame| frame.recent_peak).max().unwrap_or(0);
        // SAFETY: lanes and references borrow the arena, so there are none, and the old epoch is gone.
        let FrameEnd { overrun, recent_peak } =
            unsafe { self.current.supply.reset(self.current.epoch, others_peak) };
        self.current.recent_peak = recent_peak;
        let Some(overrun) = overrun else { return };
        tracy::warn(format_args!("{} {overrun}", L::NAME));
        if !mem::replace(&mut self.warned, true) {
            log::warn!(
                "{} {overrun}. Use less, or raise `FrameSettings::budget`. Further overruns are only counted",
                L::NAME
            );
        }
    }

    /// The settings that the arena was made with.
    pub fn settings(&self) -> FrameSettings {
        self.settings
    }

    /// The arena's counters, summed over the frames that it keeps.
    pub fn stats(&self) -> ArenaStats {
        let own = ArenaStats {
            stale_lookups: self.stale_lookups.load(Relaxed),
            ..self.current.supply.stats()
        };
        let all = self.earlier.iter().map(|frame| frame.supply.stats()).fold(own, ArenaStats::plus);
        // Each frame gets an equal share of a limit.
        let peak = all.peak.saturating_mul(L::FRAMES);
        ArenaStats { counters: Counters { peak, ..all.counters }, ..all }
    }

    /// Replaces `shares` with those of every user, in no order.
    pub(crate) fn collect_shares(&self, shares: &mut Vec<Share>) {
        shares.clear();
        self.current.supply.shares(|share| shares.push(share));
        for frame in &self.earlier {
            frame.supply.shares(|earlier| {
                match shares.iter_mut().find(|share| share.user == earlier.user) {
                    Some(share) => share.peak = share.peak.max(earlier.peak),
                    None => shares.push(Share { used: 0, ..earlier }),
                }
            });
        }
    }

    fn supplies(&self) -> impl Iterator<Item = &Supply> {
        self.earlier.iter().chain([&self.current]).map(|frame| &*frame.supply)
    }

    #[inline]
    pub(super) fn has_epoch(&self, epoch: Epoch) -> bool {
        epoch == self.current.epoch
            || (L::FRAMES > 1 && self.earlier.iter().rev().any(|frame| frame.epoch == epoch))
    }

    #[cold]
    pub(super) fn count_stale_lookup(&self) {
        self.stale_lookups.fetch_add(1, Relaxed);
    }
}

impl Drop for FrameMemory {
    fn drop(&mut self) {
        // SAFETY: the arena is being dropped, so nothing borrows it and no handle can be looked up.
        unsafe { self.supply.close() }
    }
}

impl<L: ArenaLabel> fmt::Debug for FrameArena<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FrameArena")
            .field("name", &L::NAME)
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
