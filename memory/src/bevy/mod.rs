//! Plugins and system parameters.

mod frame_param;
mod frame_plugin;
mod pool_plugin;
mod schedules;
mod slab_plugin;
mod stream_plugin;

pub use frame_param::Frame;
pub use frame_plugin::FrameMemoryPlugin;
pub use pool_plugin::{MergeSpawnsSystems, PoolPlugin};
pub use schedules::{FixedFrameReset, FrameReset, FrameResetSystems};
pub use slab_plugin::{SlabPlugin, SlabTrimSystems};
pub use stream_plugin::{StreamingHeapPlugin, StreamingSystems};
