//! Invariant: the stack's memory is reached only within [`ScratchStack::scope`].

use std::fmt;

use super::{
    Lane, MainFrame, Region,
    supply::{Epoch, Source, Supply},
};
use crate::{
    ArenaStats, Measured, OutOfMemory, PageSettings,
    error::OrPanic,
    stats::Payer,
    stats::tracy::{Ledger, Plots},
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
pub struct ScratchStack(Supply, Plots);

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
        Ok(Self(Supply::for_stack(bytes, pages, Ledger::new(Self::path))?, Plots::new(Self::path)))
    }

    /// Runs `work` with the whole stack, which is then rewound. Nest with [`Region::scope`].
    ///
    /// For trimming, each call counts as a frame.
    pub fn scope<R>(&mut self, work: impl for<'s> FnOnce(&'s Region<'s>) -> R) -> R {
        // SAFETY: a lane lasts only within this call.
        unsafe { self.0.catch_up() };
        let source = Source { supply: &self.0, holder: None };
        let result = Lane::<MainFrame>::new(source, Payer::caller(), Epoch::NEVER).scope(work);
        self.1.plot(|| self.counters());
        // SAFETY: the lane is gone, and a scope lets out neither references nor handles.
        unsafe { self.0.reset(Epoch::NEVER, 0) };
        result
    }

    /// The stack's counters.
    pub fn stats(&self) -> ArenaStats {
        self.0.stats()
    }
}

impl fmt::Debug for ScratchStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ScratchStack").field(&self.stats()).finish()
    }
}
