//! Inserting a pool, merging its spawns, and ending its frames.

use std::marker::PhantomData;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;

use super::{meters::insert_measured, schedules::on_frame_reset};
use crate::{Handles, NoHandles, Pool, PoolKind, PoolSettings, error::OrPanic};

/// The systems that merge pools' [spawns](Pool::spawn), in `PostUpdate` and `FixedPostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MergeSpawnsSystems;

/// Inserts a [`Pool<T>`] as a resource, merges its spawns after `Update` and `FixedUpdate`, and calls
/// [`Pool::end_frame`] between frames.
///
/// ```
/// use bevy_app::prelude::*;
/// use bevy_frame_memory::prelude::*;
/// # struct Bullet;
/// # struct Spark;
///
/// let sparks = PoolSettings { when_full: WhenFull::ReplaceOldest, ..PoolSettings::with_capacity(100_000) };
/// App::new().add_plugins((
///     PoolPlugin::<Bullet>::with_capacity(65_536),
///     PoolPlugin::<Spark>::new(sparks).without_handles(),
/// ));
/// ```
#[derive(Debug)]
pub struct PoolPlugin<T, K = Handles> {
    settings: PoolSettings,
    marker: PhantomData<fn() -> (T, K)>,
}

impl<T> PoolPlugin<T> {
    /// A pool with room for `capacity` values, which refuses more.
    pub fn with_capacity(capacity: usize) -> Self {
        Self::new(capacity.into())
    }

    /// A pool with these settings.
    pub fn new(settings: PoolSettings) -> Self {
        Self { settings, marker: PhantomData }
    }

    /// Inserts a [`ParticlePool<T>`](crate::ParticlePool) instead.
    pub fn without_handles(self) -> PoolPlugin<T, NoHandles> {
        PoolPlugin { settings: self.settings, marker: PhantomData }
    }
}

impl<T: Send + Sync + 'static, K: PoolKind> Plugin for PoolPlugin<T, K> {
    fn build(&self, app: &mut App) {
        insert_measured(app, Pool::<T, K>::try_new(self.settings).or_panic());
        app.add_systems(PostUpdate, merge::<T, K>.in_set(MergeSpawnsSystems));
        app.add_systems(FixedPostUpdate, merge::<T, K>.in_set(MergeSpawnsSystems));
        on_frame_reset(app, Pool::<T, K>::end_frame);
    }
}

fn merge<T: Send + Sync + 'static, K: PoolKind>(pool: Option<ResMut<Pool<T, K>>>) {
    if let Some(mut pool) = pool {
        pool.merge_spawns();
    }
}
