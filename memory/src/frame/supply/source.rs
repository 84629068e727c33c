//! What a lane asks of its frame's supply.

use std::alloc::Layout;

use super::{
    CACHE_LINE, Extra, Holder, LentBump, State, Supply,
    stash::{LARGEST_STOCK, Stash},
};
use crate::{
    Limit, OutOfMemory, Shortage,
    stack::{DropList, Span},
    stats::Payer,
    sync::lock,
};

/// Where a region gets its memory, and who looks after its destructors.
///
/// It must stay two words, which are passed in registers. A larger one is passed by its address within the
/// lane, and the compiler then keeps the lane's cursor in memory.
#[derive(Clone, Copy)]
pub(in crate::frame) struct Source<'m> {
    pub supply: &'m Supply,
    pub holder: Option<&'m Holder>,
}

impl<'m> Source<'m> {
    /// Up to `bytes` for a new lane, if they are at hand. [`Self::end_lane`] charges for them.
    #[inline(always)]
    pub fn begin_lane(self, bytes: usize) -> Span {
        self.stash().map_or(Span::EMPTY, |stash| stash.lend(bytes))
    }

    /// Takes back what a lane has left, and charges for the `advance` that it began with.
    ///
    /// # Safety
    /// As for [`Self::give_back`].
    #[inline(never)]
    pub unsafe fn end_lane(self, payer: Payer, left: Span, advance: usize) {
        // SAFETY: the caller's promise.
        if let Err(left) = unsafe { self.put_back(payer, left, advance) } {
            self.take_back(payer, left, advance, CACHE_LINE);
        }
    }

    /// A span in which `layout` fits, with `extra` room if it is at hand.
    pub fn draw(self, payer: Payer, layout: Layout, extra: Extra) -> Result<Span, OutOfMemory> {
        if let Some(stash) = self.stash()
            && let Some(cost) = stash.find(layout)
        {
            return Ok(self.lend(stash, payer, cost.max(extra.bytes())));
        }
        let mut held = self.holder.map(|holder| lock(&holder.0));
        let mut state = lock(&self.supply.state);
        let stashes =
            self.holder.is_none() && layout.size() <= LARGEST_STOCK && state.allows_stashes();
        let Some(stash) = stashes.then(|| self.supply.stashes.open_own()).flatten() else {
            let span = state.blocks.draw(layout, extra, held.as_mut().map(|held| &mut held.0))?;
            return Ok(self.charge_drawn(&mut state, payer, span));
        };
        state.abandoned = state.abandoned.saturating_add(stash.spare());
        stash.empty_into(|piece| _ = state.take_back(piece, CACHE_LINE));
        let wanted = Extra::InFull(stash.appetite());
        // SAFETY: it has just been drawn here.
        unsafe { stash.restock(state.stock(|blocks| blocks.draw(layout, wanted, None))?) };
        let cost = stash.find(layout).expect("the stash has just been given room");
        Ok(self.lend_now(&mut state, stash, payer, cost.max(extra.bytes())))
    }

    /// At least `needed` bytes that begin at `address`, the end of a span that was drawn here, and so
    /// lie in the same block as it.
    pub fn draw_at(
        self,
        payer: Payer,
        address: usize,
        needed: usize,
        extra: Extra,
    ) -> Option<Span> {
        let Some((stash, room)) =
            self.stash().and_then(|stash| Some((stash, stash.room_at(address)?)))
        else {
            let mut state = lock(&self.supply.state);
            let span = state.blocks.draw_at(address, needed, extra)?;
            return Some(self.charge_drawn(&mut state, payer, span));
        };
        if needed <= room {
            return Some(self.lend(stash, payer, needed.max(extra.bytes())));
        }
        let (mut state, wanted) = (lock(&self.supply.state), Extra::InFull(stash.appetite()));
        let stock =
            state.stock(|blocks| blocks.draw_at(address + room, needed - room, wanted).ok_or(()));
        // SAFETY: it has just been drawn here.
        unsafe { stash.restock(stock.ok()?) };
        Some(self.lend_now(&mut state, stash, payer, needed.max(extra.bytes())))
    }

    /// Whether `layout` can be had without a lock, though not by adding `needed` bytes at `address`.
    pub fn has_at_hand_elsewhere(self, address: usize, needed: usize, layout: Layout) -> bool {
        self.stash().is_some_and(|stash| {
            stash.room_at(address) < Some(needed) && stash.find(layout).is_some()
        })
    }

    /// Makes bytes available to other lanes.
    ///
    /// # Safety
    /// The span must be part of one that was drawn from this source, with that pointer.
    pub unsafe fn give_back(self, payer: Payer, span: Span) {
        // SAFETY: the caller's promise.
        if let Err(span) = unsafe { self.put_back(payer, span, 0) } {
            self.give_back_addresses(payer, span);
        }
    }

    /// [`Self::give_back`] for a span whose pointer is good for its own bytes only, and so must not be lent again.
    pub fn give_back_addresses(self, payer: Payer, span: Span) {
        self.take_back(payer, span, 0, 1);
    }

    /// An owned lease has none, since it has to pin what it draws.
    #[inline(always)]
    fn stash(self) -> Option<&'m Stash> {
        self.supply.stashes.own().filter(|_| self.holder.is_none())
    }

    fn lend(self, stash: &Stash, payer: Payer, bytes: usize) -> Span {
        let span = stash.lend(bytes);
        self.charge(stash, payer, span.len().cast_signed());
        span
    }

    /// With the lock at hand the charge is entered at once, so that scratch on several threads adds up.
    fn lend_now(self, state: &mut State, stash: &Stash, payer: Payer, bytes: usize) -> Span {
        let span = stash.lend(bytes);
        self.charge_now(state, payer, span.len().cast_signed());
        span
    }

    /// Settles for `span` and `advance` if that takes no lock.
    ///
    /// # Safety
    /// As for [`Self::give_back`].
    #[inline(always)]
    unsafe fn put_back(self, payer: Payer, span: Span, advance: usize) -> Result<(), Span> {
        let owed = advance.cast_signed() - span.len().cast_signed();
        let Some(stash) = self.stash() else {
            return if span.is_empty() && advance == 0 { Ok(()) } else { Err(span) };
        };
        // SAFETY: the caller's promise.
        unsafe { stash.put_back(span)? };
        if owed != 0 {
            self.charge(stash, payer, owed);
        }
        Ok(())
    }

    /// Frees `span` from its first multiple of `align`: the next lane to have it may be on another thread.
    #[inline(never)]
    fn take_back(self, payer: Payer, span: Span, advance: usize, align: usize) {
        let mut state = lock(&self.supply.state);
        let freed = state.take_back(span, align);
        self.stash().inspect(|stash| stash.note_return(freed));
        self.charge_now(&mut state, payer, advance.cast_signed() - freed.cast_signed());
    }

    #[inline(always)]
    fn charge(self, stash: &Stash, payer: Payer, bytes: isize) {
        if !stash.tab.add(payer, bytes) {
            self.charge_with_a_full_tab(payer, bytes);
        }
    }

    #[cold]
    #[inline(never)]
    fn charge_with_a_full_tab(self, payer: Payer, bytes: isize) {
        self.charge_now(&mut lock(&self.supply.state), payer, bytes);
    }

    fn charge_drawn(self, state: &mut State, payer: Payer, span: Span) -> Span {
        state.ledger.take(span.addresses());
        self.charge_now(state, payer, span.len().cast_signed());
        span
    }

    /// The thread's tab goes first, since a user's peak depends on the order of its charges.
    fn charge_now(self, state: &mut State, payer: Payer, bytes: isize) {
        if let Some(stash) = self.stash() {
            stash.tab.close(&mut state.users);
        }
        state.users.charge(payer, bytes);
    }

    /// Takes over a finished lane's destructors.
    pub fn defer(self, drops: DropList) {
        match self.holder {
            Some(holder) => lock(&holder.0).1.push_all(drops),
            None => lock(&self.supply.state).drops.push_all(drops),
        }
    }

    #[cold]
    pub fn shortage(self, requested: usize, shortage: Shortage) -> OutOfMemory {
        lock(&self.supply.state).blocks.shortage(requested, shortage)
    }

    /// Notes that `error` goes to the user.
    #[cold]
    pub fn count_refusal(self, error: OutOfMemory) -> OutOfMemory {
        lock(&self.supply.state).refusals += 1;
        error
    }

    pub fn lend_bump(self) -> LentBump {
        let mut state = lock(&self.supply.state);
        let room = match state.blocks.limit() {
            Limit::None => None,
            Limit::Hard(bytes) => Some(bytes.saturating_sub(state.blocks.stats().used)),
            Limit::Strict(_) => Some(0),
        };
        state.bumps.lend(room)
    }

    pub fn return_bump(self, payer: Payer, bump: LentBump) {
        let mut state = lock(&self.supply.state);
        let used = state.bumps.take_back(bump);
        self.charge_now(&mut state, payer, used.cast_signed());
    }
}
