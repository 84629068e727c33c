//! Invariant: the stack's memory is reached only within [`ScratchStack::scope`].

use std::{fmt, mem};

use super::{
    Lane, MainFrame, Region,
    supply::{Epoch, Source, Supply},
};
use crate::{
    ArenaStats, Counters, Measured, OutOfMemory, PageSettings,
    error::OrPanic,
    stack::Span,
    stats::{
        Payer,
        tracy::{Ledger, Plots},
    },
};

/// Scratch memory for code that has no frame, such as a worker thread or a tool. It reserves address
/// space, so it can be given a generous capacity, and takes memory only as that is reached.
///
/// ```
/// use bevy_frame_memory::ScratchStack;
///
/// let mut stack = ScratchStack::with_capacity(1 << 30);
/// let median = stack.scope(|scratch| {
///     let sorted = scratch.alloc_slice(&[9, 1, 5]);
///     sorted.sort_unstable();
///     sorted[1]
/// });
/// assert_eq!(median, 5);
/// ```
#[cfg_attr(feature = "bevy", derive(bevy_ecs::resource::Resource))]
pub struct ScratchStack {
    supply: Supply,
    /// The first bytes of the stack, kept from one call to the next, so that a small one takes no lock.
    kept: Span,
    plots: Plots,
}

impl ScratchStack {
    /// A stack of at most `bytes`, with the default settings.
    ///
    /// # Panics
    /// If the system refuses the address space.
    #[track_caller]
    pub fn with_capacity(bytes: usize) -> Self {
        Self::try_with_capacity(bytes).or_panic()
    }

    /// [`Self::with_capacity`], returning an error.
    pub fn try_with_capacity(bytes: usize) -> Result<Self, OutOfMemory> {
        Self::new(bytes, PageSettings::default())
    }

    /// A stack of at most `bytes`, unless the system refuses the address space.
    pub fn new(bytes: usize, pages: PageSettings) -> Result<Self, OutOfMemory> {
        let supply = Supply::for_stack(bytes, pages, Ledger::new(Self::path))?;
        Ok(Self { supply, kept: Span::EMPTY, plots: Plots::new(Self::path) })
    }

    /// Runs `work` with the whole stack, which is then rewound. Nest with [`Region::scope`].
    ///
    /// For trimming, each call counts as a frame.
    #[inline]
    pub fn scope<R>(&mut self, work: impl for<'s> FnOnce(&'s Region<'s>) -> R) -> R {
        // SAFETY: a lane lasts only within this call.
        unsafe { self.supply.catch_up() };
        let source = Source { supply: &self.supply, holder: None };
        let lane = Lane::<MainFrame>::new(source, Payer::caller(), Epoch::NEVER);
        // SAFETY: the span was drawn from this supply, which has not been reset since.
        unsafe { lane.room.exchange(mem::replace(&mut self.kept, Span::EMPTY)) };
        let result = lane.scope(work);
        // SAFETY: an empty span has no source.
        let left = unsafe { lane.room.exchange(Span::EMPTY) };
        drop(lane);
        if self.supply.can_put_off_reset(&left) {
            self.kept = left;
        } else {
            self.reset();
        }
        result
    }

    fn reset(&mut self) {
        self.plots.plot(|| self.supply.stats().over_the_frame());
        // SAFETY: the lane is gone, a scope lets out neither references nor handles, and nothing is kept.
        unsafe { self.supply.reset(Epoch::NEVER, 0) };
    }

    /// The stack's counters.
    pub fn stats(&self) -> ArenaStats {
        let stats = self.supply.stats();
        ArenaStats { counters: Counters { used: 0, ..stats.counters }, frame_peak: 0, ..stats }
    }
}

impl fmt::Debug for ScratchStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ScratchStack").field(&self.stats()).finish()
    }
}
