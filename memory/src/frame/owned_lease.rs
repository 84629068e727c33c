//! Invariant: the blocks that a lease has drawn from are not reused until it is dropped, and its
//! values are dropped only once both the lease and its frame have ended.

use std::{fmt, marker::PhantomData};

use triomphe::Arc;

use super::{
    ArenaLabel, Lane, MainFrame,
    supply::{Epoch, Holder, Source, Supply},
};
use crate::stats::Payer;

/// A lease that does not borrow its [`FrameArena`](crate::FrameArena), so an exclusive system can
/// use frame memory while it changes the world, and observers can still find the arena.
///
/// What is allocated through it stays valid until it is dropped, even if the arena is reset or
/// removed meanwhile. Its handles go stale with the frame that it was taken in, like any others.
///
/// Drop it within that frame. One that is held across a reset keeps the whole block that it drew
/// from out of reuse, so the arena has to grow, or under a limit runs out.
///
/// ```
/// # #[cfg(feature = "bevy")] {
/// use bevy_ecs::prelude::*;
/// use bevy_frame_memory::prelude::*;
///
/// #[derive(Component)]
/// struct Expired;
///
/// fn sweep(world: &mut World) {
///     let lease = world.resource::<FrameArena>().owned_lease();
///     let expired = lease.lane().alloc_iter(world.query_filtered::<Entity, With<Expired>>().iter(world));
///     for &entity in &*expired {
///         world.despawn(entity);
///     }
/// }
/// # let mut world = World::new();
/// # world.init_resource::<FrameArena>();
/// # let entity = world.spawn(Expired).id();
/// # sweep(&mut world);
/// # assert!(world.get_entity(entity).is_err());
/// # }
/// ```
pub struct OwnedLease<L: ArenaLabel = MainFrame> {
    supply: Arc<Supply>,
    holder: Holder,
    epoch: Epoch,
    label: PhantomData<L>,
}

impl<L: ArenaLabel> OwnedLease<L> {
    pub(super) fn new(supply: Arc<Supply>, epoch: Epoch) -> Self {
        Self { supply, holder: Holder::default(), epoch, label: PhantomData }
    }

    /// Leases a lane, whose allocations borrow this lease.
    #[track_caller]
    pub fn lane(&self) -> Lane<'_, L> {
        let source = Source { supply: &self.supply, holder: Some(&self.holder) };
        Lane::new(source, Payer::caller(), self.epoch)
    }
}

impl<L: ArenaLabel> Drop for OwnedLease<L> {
    fn drop(&mut self) {
        // SAFETY: its lanes and their allocations borrow the lease, so only handles are left.
        unsafe { self.supply.release(&mut self.holder, self.epoch) }
    }
}

impl<L: ArenaLabel> fmt::Debug for OwnedLease<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OwnedLease")
            .field("arena", &L::NAME)
            .field("epoch", &self.epoch)
            .finish_non_exhaustive()
    }
}
