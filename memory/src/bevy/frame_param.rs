//! Invariant: `Frame` has exactly the access of `Res<FrameArena>`, to which it leaves everything.

use std::{borrow::Cow, collections::BTreeMap, fmt, ops::Deref, sync::Mutex};

use bevy_ecs::{
    change_detection::Tick,
    prelude::*,
    system::{
        ReadOnlySystemParam, SystemAccess, SystemMeta, SystemParam, SystemParamValidationError,
    },
    world::unsafe_world_cell::UnsafeWorldCell,
};

use crate::{ArenaLabel, FrameArena, Lane, MainFrame, stats::Payer, sync::lock};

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

/// The arena's counters outlive the system, so its name is kept, once.
#[cold]
#[inline(never)]
fn payer_for(system: &SystemMeta) -> Payer {
    static KEPT: Mutex<BTreeMap<&str, Payer>> = Mutex::new(BTreeMap::new());
    let (name, mut kept) = (Cow::from(system.name().clone()), lock(&KEPT));
    kept.get(&*name).copied().unwrap_or_else(|| {
        let name: &&str = Box::leak(Box::new(match name {
            Cow::Borrowed(name) => name,
            Cow::Owned(name) => name.leak(),
        }));
        *kept.entry(name).or_insert(Payer::system(name))
    })
}

// SAFETY: it registers the access of `Res`, and reaches the world only through `Res`.
unsafe impl<L: ArenaLabel> SystemParam for Frame<'_, L> {
    /// The system's name is learnt as it first runs, by when it is final.
    type State = (<Arena<'static, L> as SystemParam>::State, Option<Payer>);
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

    // Bevy inlines this only while it is small. Otherwise it copies the `Frame` three times, which takes 20 ns.
    #[inline(always)]
    unsafe fn get_param<'w>(
        (state, payer): &mut Self::State,
        meta: &SystemMeta,
        world: UnsafeWorldCell<'w>,
        tick: Tick,
    ) -> Result<Frame<'w, L>, SystemParamValidationError> {
        // SAFETY: the caller's contract is the same, for the same state and access.
        let Some(arena) = (unsafe { arena_of(state, meta, world, tick) }) else {
            return Err(no_arena::<L>());
        };
        let payer = *payer.get_or_insert_with(|| payer_for(meta));
        Ok(Frame { lane: arena.lane_for(payer), arena })
    }
}

/// # Safety
/// As for [`SystemParam::get_param`].
#[inline(never)]
unsafe fn arena_of<'w, L: ArenaLabel>(
    state: &mut <Arena<'static, L> as SystemParam>::State,
    meta: &SystemMeta,
    world: UnsafeWorldCell<'w>,
    tick: Tick,
) -> Option<&'w FrameArena<L>> {
    // SAFETY: the caller's promise.
    unsafe { Arena::<L>::get_param(state, meta, world, tick) }.ok().map(Res::into_inner)
}

#[cold]
#[inline(never)]
fn no_arena<L: ArenaLabel>() -> SystemParamValidationError {
    SystemParamValidationError::invalid::<Frame<'_, L>>(
        "this world has no `FrameArena` with that label: add its `FrameMemoryPlugin`",
    )
}

// SAFETY: `Res` only reads.
unsafe impl<L: ArenaLabel> ReadOnlySystemParam for Frame<'_, L> {}
