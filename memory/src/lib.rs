//! Frame memory for Bevy games: bump arenas that are emptied once a frame, that any number of
//! systems use in parallel, and that safe code cannot misuse.
//!
#![cfg_attr(feature = "bevy", doc = "```")]
#![cfg_attr(not(feature = "bevy"), doc = "```ignore")]
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use bevy_frame_memory::prelude::*;
//!
//! #[derive(Component)]
//! struct Depth(f32);
//!
//! fn sort_sprites(frame: Frame, sprites: Query<&Depth>) {
//!     let mut depths = frame.vec();
//!     depths.extend(sprites.iter().map(|depth| depth.0));
//!     depths.sort_unstable_by(f32::total_cmp);
//! }
//!
//! App::new().add_plugins(FrameMemoryPlugin::default()).add_systems(Update, sort_sprites).update();
//! ```
//!
//! | To | Use |
//! |---|---|
//! | allocate values, slices, strings and collections | [`Region`], through a [`Lane`] or `Frame` |
//! | use memory for a moment and give it straight back | [`Region::scope`] |
//! | hand data to a later system | [`Lane::keep`], [`FrameRef`], [`FrameMut`] |
//! | gather results from parallel tasks | [`Collector`] |
//! | allocate in an exclusive system | [`OwnedLease`] |
//! | keep data for a tick, a render frame or N frames | [`ArenaLabel`] |
//! | keep small values of mixed sizes, and free them one at a time | [`Slab`], [`SlabBox`] |
//! | set a budget or a limit | [`FrameSettings`] |
//! | keep many short-lived values of one type | [`Pool`], [`ParticlePool`] |
//! | load and unload levels and characters | [`StreamingHeap`] |
//! | fill one slice from many threads | [`SharedStack`] |
//! | allocate in a local buffer | [`InlineArena`] |
//! | use scratch memory where there is no frame | [`ScratchStack`] |
//! | grow an array whose elements never move | [`StableVec`] |
//! | pack records into a datagram | [`Packet`] |
//! | see peaks, users and suggested budgets | [`Counters`], [`MemoryReport`], `MemoryDiagnosticsPlugin` |
//! | count the heap allocations that remain | [`CountingAllocator`], and `HeapAuditPlugin` of the `audit` feature |
//! | profile with Tracy | The `tracy` feature, and [`zone!`] |
//!
//! Without the default `bevy` feature, drive a [`FrameArena`] yourself.

mod backing;
#[cfg(feature = "bevy")]
mod bevy;
#[cfg(doctest)]
mod compile_fail;
mod error;
mod frame;
mod inline;
mod packet;
mod pages;
mod poison;
mod pool;
mod shared_stack;
mod shrink;
mod slab;
mod stack;
mod stats;
mod stream;
mod sync;
mod unique;

pub use backing::{ArenaVec, IntoIter};
#[cfg(feature = "bevy")]
pub use bevy::*;
pub use error::{OutOfMemory, Shortage};
pub use frame::*;
pub use inline::*;
pub use packet::*;
pub use pages::{PageSettings, StableVec, Trim};
pub use pool::*;
pub use shared_stack::*;
pub use slab::*;
pub use stats::*;
pub use stream::*;
pub use {allocator_api2, bumpalo, bytemuck, hashbrown};

/// The names that most games need.
pub mod prelude {
    pub use crate::{
        Collector, End, FixedStep, FrameArena, FrameMap, FrameMut, FrameRef, FrameSet,
        FrameSettings, FrameString, FrameVec, Lane, Lasting, Limit, LoadError, LoadFinished,
        OutOfMemory, PageSettings, ParticlePool, Pool, PoolFull, PoolHandle, PoolSettings, Region,
        RenderFrame, Segment, SegmentState, Slab, SlabBox, StreamSettings, StreamingHeap, Trim,
        WhenFull, zone,
    };
    #[cfg(feature = "bevy")]
    pub use crate::{
        Frame, FrameMemoryPlugin, MemoryDiagnosticsPlugin, PoolPlugin, SlabPlugin,
        StreamingHeapPlugin,
    };
}
