//! Plugins and system parameters.

mod frame_param;
mod frame_plugin;
mod stream_plugin;

pub use frame_param::Frame;
pub use frame_plugin::{FixedFrameReset, FrameMemoryPlugin, FrameReset, FrameResetSystems};
pub use stream_plugin::{StreamingHeapPlugin, StreamingSystems};
