//! How full the scene's pools and its streaming heap are, for the report and the overlay.

use bevy_ecs::world::World;
use bevy_frame_memory::{Pool, PoolKind, PoolStats, StreamingHeap};
use serde::Serialize;

use super::Level;

/// A pool's use, in values.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct PoolUse {
    /// In it now.
    pub live: usize,
    /// The most that it has held.
    pub peak: usize,
    /// What it has room for.
    pub capacity: usize,
    /// Turned away because it was full.
    pub refused: u64,
    /// Dropped to make room for newer ones.
    pub replaced: u64,
}

impl PoolUse {
    /// Reads `pool`.
    pub fn of<T, K: PoolKind>(pool: &Pool<T, K>) -> Self {
        let PoolStats { len: live, peak_len: peak, capacity, counters, .. } = pool.stats();
        Self { live, peak, capacity, refused: counters.refusals, replaced: counters.fallbacks }
    }
}

/// The streaming heap's use.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct StreamingUse {
    /// The tiles that are loaded.
    pub tiles: usize,
    /// At the end that holds the tiles.
    pub level_bytes: usize,
    /// At the end that holds the hero's clips.
    pub character_bytes: usize,
    /// The size of the block.
    pub capacity_bytes: usize,
    /// Moved by compaction so far.
    pub compacted_bytes: u64,
}

impl StreamingUse {
    /// Reads a scene's world, unless nothing streams in it.
    pub fn of(world: &World) -> Option<Self> {
        let heap = world.get_resource::<StreamingHeap>()?.stats();
        Some(Self {
            tiles: world.resource::<Level>().loaded_tiles(),
            level_bytes: heap.level.used,
            character_bytes: heap.character.used,
            capacity_bytes: heap.used + heap.free,
            compacted_bytes: heap.moved,
        })
    }
}
