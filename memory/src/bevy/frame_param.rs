//! Invariant: `Frame` has exactly the access of `Res<FrameArena>`, to which it leaves everything.

use std::{borrow::Cow, collections::BTreeSet, fmt, ops::Deref, sync::Mutex};

use bevy_ecs::{
    change_detection::Tick,
    prelude::*,
    system::{
        ReadOnlySystemParam, SystemAccess, SystemMeta, SystemParam, SystemParamValidationError,
    },
    world::unsafe_world_cell::UnsafeWorldCell,
};

use crate::{ArenaLabel, FrameArena, Lane, MainFrame, User, sync::lock};

/// A system's own [`Lane`] in the [`FrameArena`], which it dereferences to.
///
/// It only reads the resource, so any number of systems that take it run in parallel. It also works in
/// observers, run conditions and one-shot systems. An exclusive system takes an
/// [`OwnedLease`](crate::OwnedLease).
///
/// ```
/// use bevy_ecs::prelude::*;
/// use bevy_frame_memory::prelude::*;
///
/// #[derive(Resource, Default)]
/// struct Route(FrameRef<[u32]>);
///
/// fn plan(frame: Frame, mut route: ResMut<Route>) {
///     route.0 = frame.keep_iter([4, 8, 15]);
/// }
///
/// fn follow(frame: Frame, route: Res<Route>) {
///     let Some(stops) = frame.arena().get(route.0) else { return };
///     println!("{}", frame.format(format_args!("{} stops", stops.len())));
/// }
/// # bevy_ecs::system::assert_is_system(plan);
/// # bevy_ecs::system::assert_is_read_only_system(follow);
/// ```
pub struct Frame<'w, L: ArenaLabel = MainFrame> {
    lane: Lane<'w, L>,
    arena: &'w FrameArena<L>,
}

impl<'w, L: ArenaLabel> Frame<'w, L> {
    /// The arena, for reading handles and for leasing lanes to parallel tasks. Unlike a lane, it is `Sync`.
    #[inline]
    pub fn arena(&self) -> &'w FrameArena<L> {
        self.arena
    }
}

impl<'w, L: ArenaLabel> Deref for Frame<'w, L> {
    type Target = Lane<'w, L>;

    #[inline(always)]
    fn deref(&self) -> &Lane<'w, L> {
        &self.lane
    }
}

impl<L: ArenaLabel> fmt::Debug for Frame<'_, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Frame").field(&self.lane).finish()
    }
}

type Arena<'w, L> = Res<'w, FrameArena<L>>;

/// The arena's counters outlive the system, so a name that was made at run time is kept, once.
#[cold]
fn name_of(system: &SystemMeta) -> &'static str {
    static KEPT: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    match system.name().clone().into() {
        Cow::Borrowed(name) => name,
        Cow::Owned(name) => {
            let mut kept = lock(&KEPT);
            let name = kept.get(&*name).copied().unwrap_or_else(|| name.leak());
            kept.insert(name);
            name
        }
    }
}

// SAFETY: it registers the access of `Res`, and reaches the world only through `Res`.
unsafe impl<L: ArenaLabel> SystemParam for Frame<'_, L> {
    /// The system's name is learnt as it first runs, by when it is final.
    type State = (<Arena<'static, L> as SystemParam>::State, Option<User>);
    type Item<'w, 's> = Frame<'w, L>;

    fn init_state(world: &mut World) -> Self::State {
        (Arena::<L>::init_state(world), None)
    }

    fn init_access(
        (state, _): &Self::State,
        meta: &mut SystemMeta,
        access: &mut SystemAccess,
        world: &mut World,
    ) {
        Arena::<L>::init_access(state, meta, access, world);
    }

    #[inline(always)]
    unsafe fn get_param<'w>(
        (state, user): &mut Self::State,
        meta: &SystemMeta,
        world: UnsafeWorldCell<'w>,
        tick: Tick,
    ) -> Result<Frame<'w, L>, SystemParamValidationError> {
        // SAFETY: the caller's contract is the same, for the same state and access.
        let arena = unsafe { Arena::<L>::get_param(state, meta, world, tick) }.map_err(|_| {
            SystemParamValidationError::invalid::<Self>(
                "this world has no `FrameArena` with that label: add its `FrameMemoryPlugin`",
            )
        })?;
        let arena = arena.into_inner();
        let user = *user.get_or_insert_with(|| User::System(name_of(meta)));
        Ok(Frame { lane: arena.lane_for(user), arena })
    }
}

// SAFETY: `Res` only reads.
unsafe impl<L: ArenaLabel> ReadOnlySystemParam for Frame<'_, L> {}
