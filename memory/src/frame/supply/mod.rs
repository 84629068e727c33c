//! The memory of one frame, shared by all its lanes.
//!
//! Invariant: a span that was drawn stays valid until [`Supply::reset`]; one that was drawn through
//! a [`Holder`] also until that is released. Memory is reused only after its destructors have run.

mod block;
mod blocks;
mod bumps;
mod free_list;
mod source;
mod stash;
mod stashes;

use std::{mem, sync::Mutex};

use web_time::Instant;

use self::{
    blocks::{Blocks, Owner, Pins},
    bumps::Bumps,
    stash::Stock,
    stashes::Stashes,
};
use super::{FrameSettings, Limit};
use crate::{
    ArenaStats, Counters, OutOfMemory, PageSettings, Share,
    stack::{DropList, Span, padding},
    stats::{MOST_USERS, Overrun, Users, tracy::Ledger},
    sync::{lock, unpoisoned},
    unique,
};

pub(super) use block::CACHE_LINE;
pub(super) use blocks::Extra;
pub(super) use bumps::LentBump;
pub(super) use source::Source;

/// Identifies one frame of one arena, among all that the process will ever have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Epoch(u64);

impl Epoch {
    /// No frame has this epoch.
    pub const NEVER: Self = Self(0);

    pub fn next() -> Self {
        Self(unique::next())
    }
}

pub(super) struct Supply {
    state: Mutex<State>,
    stashes: Stashes,
}

struct State {
    epoch: Epoch,
    blocks: Blocks,
    bumps: Bumps,
    drops: DropList,
    budget: Option<usize>,
    /// The most that a finished frame has needed.
    peak: usize,
    /// What stashes have left behind in this frame. An arena with a limit would have no such gaps.
    abandoned: usize,
    overruns: u64,
    refusals: u64,
    users: Users,
    ledger: Ledger,
    /// When the clock was last read.
    now: Instant,
}

/// What a reset learnt of the frame that it ended.
pub(super) struct FrameEnd {
    pub overrun: Option<Overrun>,
    /// The most that this supply has needed within the trimming delay.
    pub recent_peak: usize,
}

/// What an owned lease has to settle when it ends.
#[derive(Default)]
pub(super) struct Holder(Mutex<(Pins, DropList)>);

impl Supply {
    pub fn new(
        name: &'static str,
        settings: FrameSettings,
        epoch: Epoch,
        ledger: Ledger,
    ) -> Result<Self, OutOfMemory> {
        Self::owned_by(Owner::arena(name), settings, epoch, Users::with_room(MOST_USERS), ledger)
    }

    /// The supply of a scratch stack, which makes no handles.
    pub fn for_stack(
        bytes: usize,
        pages: PageSettings,
        ledger: Ledger,
    ) -> Result<Self, OutOfMemory> {
        let PageSettings { trim, prefault, huge_pages } = pages;
        let owner =
            Owner { name: "the scratch stack", setting: "ScratchStack::with_capacity", huge_pages };
        let limit = if prefault { Limit::Strict(bytes) } else { Limit::Hard(bytes) };
        let settings = FrameSettings { limit, trim, ..Default::default() };
        Self::owned_by(owner, settings, Epoch::NEVER, Users::with_room(0), ledger)
    }

    fn owned_by(
        owner: Owner,
        settings: FrameSettings,
        epoch: Epoch,
        users: Users,
        ledger: Ledger,
    ) -> Result<Self, OutOfMemory> {
        let now = Instant::now();
        let state = Mutex::new(State {
            epoch,
            blocks: Blocks::new(owner, settings, now)?,
            bumps: Bumps::new(settings.trim, now),
            drops: DropList::default(),
            budget: settings.budget,
            peak: 0,
            abandoned: 0,
            overruns: 0,
            refusals: 0,
            users,
            ledger,
            now,
        });
        // Under a limit, a request must not fail for bytes that an idle thread has at hand.
        let supply = Self { state, stashes: Stashes::new(settings.limit == Limit::None) };
        // Some systems allocate at a mutex's first use, which strict mode allows only now.
        drop(lock(&supply.state));
        Ok(supply)
    }

    /// Ends the frame and begins the one called `epoch`. Memory is not trimmed below what
    /// `others_peak`, the recent peak of the arena's other frames, would need.
    ///
    /// # Safety
    /// Nothing may use the frame's memory any more, except through a [`Holder`].
    pub unsafe fn reset(&self, epoch: Epoch, others_peak: usize) -> FrameEnd {
        let mut state = lock(&self.state);
        state.epoch = epoch;
        let needed = self.frame_peak(&state);
        state.abandoned = 0;
        // SAFETY: only lanes that borrow the arena use the stashes, and the caller vouches that there are none.
        let to_deal = unsafe { self.stashes.end_frame(&mut state.users) };
        // The same load must fit again if it lands on other threads, and leaves these stashes idle.
        let to_hold = needed - state.bumps.used() + to_deal;
        let mut panic = None;
        if !state.drops.is_empty() {
            // A destructor may drop an owned lease, which takes the lock.
            let drops = mem::take(&mut state.drops);
            drop(state);
            panic = Some(drops.run());
            state = lock(&self.state);
        }

        state.peak = state.peak.max(needed);
        let passed = state.budget.filter(|&budget| needed > budget);
        let overrun = passed.map(|budget| Overrun::new(needed, budget, &state.users));
        state.overruns += u64::from(overrun.is_some());
        let State { users, ledger, blocks, .. } = &mut *state;
        users.end_frame();
        ledger.discard(|address| blocks.is_pinned(address));

        // Reading the clock would be a third of a small frame's reset.
        if state.blocks.may_need_trimming() || state.bumps.may_need_trimming() {
            state.now = Instant::now();
        }
        let now = state.now;
        state.bumps.end_frame(now);
        // SAFETY: the caller vouches for the lanes, holders have pinned their blocks, and the
        // destructors have run.
        let recent_peak = unsafe { state.blocks.end_frame(now, to_hold, others_peak) };
        let draw = |bytes| {
            let stock = |blocks: &mut Blocks| blocks.draw_idle(bytes).ok_or(());
            state.allows_stashes().then(|| state.stock(stock).ok())?
        };
        // SAFETY: as for `end_frame`.
        unsafe { self.stashes.deal(draw) };
        drop(state);

        if let Some(panic) = panic {
            panic.resume();
        }
        FrameEnd { overrun, recent_peak }
    }

    /// Whether a reset would do nothing but free `span`: no other bytes have been drawn, no trimming is
    /// due, and no profiler has to be told.
    #[inline]
    pub fn can_put_off_reset(&mut self, span: &Span) -> bool {
        let State { blocks, ledger, .. } = unpoisoned(self.state.get_mut());
        blocks.has_lent_only(span) && !ledger.is_watched() && !blocks.is_due_a_trim()
    }

    /// Ends the frame for good. Its blocks are freed when the last owned lease lets go of the supply.
    ///
    /// # Safety
    /// As for [`Self::reset`].
    pub unsafe fn close(&self) {
        let mut state = lock(&self.state);
        state.epoch = Epoch::NEVER;
        let drops = mem::take(&mut state.drops);
        drop(state);
        drops.run().resume();
    }

    /// Ends an owned lease that was taken in `epoch`.
    ///
    /// # Safety
    /// Nothing may use the memory drawn through `holder` any more, except through handles of `epoch`.
    pub unsafe fn release(&self, holder: &mut Holder, epoch: Epoch) {
        let (pins, drops) = mem::take(&mut *lock(&holder.0));
        let mut state = lock(&self.state);
        if state.epoch == epoch {
            // Handles can still reach the values, so they live until the reset.
            state.drops.push_all(drops);
            state.blocks.unpin(pins);
        } else {
            drop(state);
            let panic = drops.run();
            lock(&self.state).blocks.unpin(pins);
            panic.resume();
        }
    }

    fn frame_peak(&self, state: &State) -> usize {
        state.blocks.frame_peak_without(state.abandoned).saturating_sub(self.stashes.surplus())
            + state.bumps.used()
    }

    pub fn stats(&self) -> ArenaStats {
        let state = lock(&self.state);
        let stats = state.blocks.stats().plus(state.bumps.stats());
        let (frame_peak, refusals) = (self.frame_peak(&state), state.refusals);
        let used = stats.used.saturating_sub(self.stashes.spare());
        let counters =
            Counters { used, peak: state.peak.max(frame_peak), refusals, ..stats.counters };
        ArenaStats { counters, frame_peak, overruns: state.overruns, ..stats }
    }

    /// `visit` runs under the lock, so it must not use the supply.
    pub fn shares(&self, visit: impl FnMut(Share)) {
        let users = &mut lock(&self.state).users;
        self.stashes.settle(users);
        users.shares().for_each(visit);
    }

    /// See `Ledger::catch_up`. Without Tracy it takes no lock.
    ///
    /// # Safety
    /// There must be no lanes, except those of a [`Holder`].
    #[inline]
    pub unsafe fn catch_up(&self) {
        if size_of::<Ledger>() > 0 {
            let mut state = lock(&self.state);
            state.ledger.catch_up();
            if !state.allows_stashes() {
                // SAFETY: a holder's lanes use no stash.
                unsafe { self.stashes.recall(|span| _ = state.take_back(span, 1)) };
            }
        }
    }
}

impl State {
    /// A profiler is shown each lane's own bytes.
    fn allows_stashes(&self) -> bool {
        !self.ledger.is_watched()
    }

    fn stock<E>(&mut self, draw: impl FnOnce(&mut Blocks) -> Result<Span, E>) -> Result<Stock, E> {
        let before = self.blocks.frame_peak();
        let span = draw(&mut self.blocks)?;
        self.ledger.take(span.addresses());
        Ok(Stock { span, raised: self.blocks.frame_peak().saturating_sub(before) })
    }

    /// Frees `span` from its first multiple of `align`, and returns how many bytes that is.
    fn take_back(&mut self, span: Span, align: usize) -> usize {
        let skipped = padding(span.addresses().start, align);
        let span = span.split(skipped).1;
        let freed = span.len();
        if freed > 0 {
            self.ledger.give_back(span.addresses());
            self.blocks.give_back(span);
        }
        freed
    }
}
