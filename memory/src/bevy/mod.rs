//! Plugins and system parameters.

#[cfg(feature = "audit")]
mod audit_plugin;
#[cfg(feature = "audit")]
mod audit_test;
mod diagnostics;
mod frame_param;
mod frame_plugin;
mod meters;
mod pool_plugin;
mod schedules;
mod slab_plugin;
mod stream_plugin;
mod sub_app_meter;

#[cfg(feature = "audit")]
pub use audit_plugin::{HeapAudit, HeapAuditPlugin};
#[cfg(feature = "audit")]
pub use audit_test::{assert_warm_frames_do_not_allocate, audit_frames};
pub use diagnostics::MemoryDiagnosticsPlugin;
pub use frame_param::Frame;
pub use frame_plugin::FrameMemoryPlugin;
pub use meters::Meters;
pub use pool_plugin::{MergeSpawnsSystems, PoolPlugin};
pub use schedules::{FixedFrameReset, FrameReset, FrameResetSystems};
pub use slab_plugin::SlabPlugin;
pub use stream_plugin::{StreamingHeapPlugin, StreamingSystems};
