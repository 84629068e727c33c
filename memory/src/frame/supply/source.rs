//! What a lane asks of its frame's supply.

use std::alloc::Layout;

use super::{CACHE_LINE, Extra, Holder, LentBump, SpareRoom, Supply};
use crate::{
    Limit, OutOfMemory, Shortage, User,
    stack::{DropList, Span, padding},
    sync::lock,
};

/// More than this is better given back, where other threads can have it.
const MOST_PARKED: usize = 64 << 10;
/// A first draw is this large anyway.
const LEAST_EXPECTED: usize = 4 << 10;

/// Where a region gets its memory, and who looks after its destructors.
///
/// It must stay two words, which are passed in registers. A larger one is passed by its address within the
/// lane, and the compiler then keeps the lane's cursor in memory.
#[derive(Clone, Copy)]
pub(in crate::frame) struct Source<'m> {
    pub supply: &'m Supply,
    pub holder: Option<&'m Holder>,
}

impl Source<'_> {
    /// A span in which `layout` fits, with `extra` room if it is at hand.
    ///
    /// A lane that `is_new` gets about what its user's lanes took before, so that one draw may do.
    /// That amount is returned too, and is otherwise zero.
    pub fn draw(
        self,
        user: User,
        layout: Layout,
        mut extra: Extra,
        is_new: bool,
    ) -> Result<(Span, usize), OutOfMemory> {
        let mut held = self.holder.map(|holder| lock(&holder.0));
        let mut state = lock(&self.supply.state);
        // Under a limit, a request must not fail for bytes that another lane was only expected to use.
        let usual = if is_new && state.blocks.limit() == Limit::None {
            state.users.begin_lane(user)
        } else {
            0
        };
        if usual >= LEAST_EXPECTED {
            extra = Extra::InFull(usual.min(MOST_PARKED).next_multiple_of(CACHE_LINE));
        }
        let span = state.blocks.draw(layout, extra, held.as_mut().map(|held| &mut held.0));
        Ok((span.inspect(|span| state.charge(user, span))?, usual))
    }

    /// At least `needed` bytes that begin at `address`, the end of a span that was drawn here, and so
    /// lie in the same block as it.
    pub fn draw_at(self, user: User, address: usize, needed: usize, extra: Extra) -> Option<Span> {
        let mut state = lock(&self.supply.state);
        state.blocks.draw_at(address, needed, extra).inspect(|span| state.charge(user, span))
    }

    /// What the last of `user`'s lanes on this thread had left, if it was parked.
    #[inline(always)]
    pub fn begin_lane(self, user: User) -> SpareRoom {
        if self.holder.is_none() { self.supply.parking.take(user) } else { SpareRoom::default() }
    }

    /// Parks what a lane has left, or gives it back.
    #[inline(always)]
    pub fn end_lane(self, user: User, room: SpareRoom) {
        let may_park = self.holder.is_none() && room.span.len() <= MOST_PARKED;
        if let Err(span) =
            if may_park { self.supply.parking.park(user, room) } else { Err(room.span) }
        {
            self.leave(user, span);
        }
    }

    #[inline(never)]
    fn leave(self, user: User, span: Span) {
        let evicted = self.holder.is_none().then(|| self.supply.parking.admit(user)).flatten();
        for (user, span) in evicted.into_iter().chain([(user, span)]) {
            // The next lane to have these bytes may be on another thread.
            let skipped = padding(span.addresses().start, CACHE_LINE);
            self.give_back(user, span.split(skipped).1);
        }
    }

    /// Makes bytes that were drawn here available to other lanes.
    #[inline]
    pub fn give_back(self, user: User, span: Span) {
        if !span.is_empty() {
            self.supply.take_back(user, span);
        }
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

    pub fn return_bump(self, user: User, bump: LentBump) {
        let mut state = lock(&self.supply.state);
        let used = state.bumps.take_back(bump);
        state.users.charge(user, used);
    }
}
