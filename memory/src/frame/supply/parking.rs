//! Where a thread leaves a lane's spare room for its next, so that a run of small tasks takes no lock.
//!
//! Only a user that has ended two lanes in a row on a thread parks there. So a system that leases once
//! returns all that it has not used, and parked bytes stay charged to whoever will use them.
//!
//! Invariant: a bay's cells are used only by the thread that owns it, or by [`Parking::clear`].

use std::{
    cell::Cell,
    sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use crate::{
    User,
    frame::thread::{self, OwnCacheLine},
    stack::Span,
};

/// Threads that share a number modulo this share a bay, and all but the first do without.
const BAYS: usize = u64::BITS as usize;
const VACANT: u64 = 0;

pub(super) struct Parking {
    /// [`BAYS`] of them, or none.
    bays: Vec<OwnCacheLine<Bay>>,
    /// A bit for each bay that has an owner.
    owned: AtomicU64,
}

// SAFETY: by the invariant no two threads use a cell at once, and what the cells hold is `Send`.
unsafe impl Sync for Parking {}

#[derive(Default)]
struct Bay {
    owner: AtomicU64,
    /// The bytes of `room`, for other threads to read.
    spare: AtomicUsize,
    user: Cell<Option<User>>,
    room: Cell<SpareRoom>,
}

/// What a lane has not used.
pub(in crate::frame) struct SpareRoom {
    pub span: Span,
    /// All that it has drawn, which sizes the next draw.
    pub drawn: usize,
}

impl Default for SpareRoom {
    #[inline(always)]
    fn default() -> Self {
        Self { span: Span::EMPTY, drawn: 0 }
    }
}

impl Bay {
    #[inline(always)]
    fn is_for(&self, user: User) -> bool {
        self.user.get().is_some_and(|last| last.is(user))
    }

    #[inline(always)]
    fn replace(&self, room: SpareRoom) -> SpareRoom {
        self.spare.store(room.span.len(), Relaxed);
        self.room.replace(room)
    }
}

impl Parking {
    /// Nothing is parked unless it is `wanted`, or if the system refuses the memory.
    pub fn new(wanted: bool) -> Self {
        let mut bays = Vec::new();
        if wanted && bays.try_reserve_exact(BAYS).is_ok() {
            bays.resize_with(BAYS, OwnCacheLine::default);
        }
        Self { bays, owned: AtomicU64::new(0) }
    }

    #[inline(always)]
    fn own_bay(&self) -> Option<&Bay> {
        let thread = thread::number();
        let bay = self.bays.get(thread as usize % BAYS)?;
        (bay.owner.load(Relaxed) == thread).then_some(bay)
    }

    /// What `user` has parked on this thread, which may be nothing.
    #[inline(always)]
    pub fn take(&self, user: User) -> SpareRoom {
        let bay = self.own_bay().filter(|bay| bay.is_for(user));
        bay.map(|bay| bay.replace(SpareRoom::default())).unwrap_or_default()
    }

    /// Parks `room`, unless `user` has not been admitted on this thread, or has parked already.
    #[inline(always)]
    pub fn park(&self, user: User, room: SpareRoom) -> Result<(), Span> {
        match self.own_bay() {
            Some(bay) if bay.is_for(user) && bay.spare.load(Relaxed) == 0 => _ = bay.replace(room),
            _ => return Err(room.span),
        }
        Ok(())
    }

    /// Lets `user` park on this thread from now on, and returns what the last one left there.
    pub fn admit(&self, user: User) -> Option<(User, Span)> {
        let thread = thread::number();
        let index = thread as usize % BAYS;
        let owner = &self.bays.get(index)?.owner;
        if owner.load(Relaxed) == VACANT
            && owner.compare_exchange(VACANT, thread, Relaxed, Relaxed).is_ok()
        {
            self.owned.fetch_or(1 << index, Relaxed);
        }
        let bay = self.own_bay()?;
        Some((bay.user.replace(Some(user))?, bay.replace(SpareRoom::default()).span))
    }

    /// The bytes that were parked a moment ago.
    pub fn spare(&self) -> usize {
        self.owned_bays().map(|bay| bay.spare.load(Relaxed)).sum()
    }

    /// Forgets all that is parked.
    ///
    /// # Safety
    /// Every use of the bays must have happened before this call, and any later one must happen after it.
    pub unsafe fn clear(&self) {
        for bay in self.owned_bays() {
            bay.replace(SpareRoom::default());
            bay.user.set(None);
            bay.owner.store(VACANT, Relaxed);
        }
        self.owned.store(0, Relaxed);
    }

    fn owned_bays(&self) -> impl Iterator<Item = &Bay> {
        let masks = std::iter::successors(Some(self.owned.load(Relaxed)), |mask| {
            Some(mask & mask.wrapping_sub(1))
        });
        masks.map_while(|mask| self.bays.get(mask.trailing_zeros() as usize).map(|bay| &**bay))
    }
}
