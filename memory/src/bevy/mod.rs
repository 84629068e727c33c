//! Plugins and system parameters.

mod frame_param;
mod frame_plugin;

pub use frame_param::Frame;
pub use frame_plugin::{FixedFrameReset, FrameMemoryPlugin, FrameReset, FrameResetSystems};
