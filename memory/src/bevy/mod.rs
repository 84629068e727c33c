//! Plugins and system parameters.

mod frame_param;
mod frame_plugin;
mod slab_plugin;

pub use frame_param::Frame;
pub use frame_plugin::{FixedFrameReset, FrameMemoryPlugin, FrameReset, FrameResetSystems};
pub use slab_plugin::{SlabPlugin, SlabTrimSystems};
