//! The frame arena.
//!
//! A [`FrameArena`] owns a supply of blocks for each frame that it keeps. A [`Lane`] draws runs of
//! bytes from the supply and bumps through them; its [`Region`] holds the calls that allocate.

mod allocator;
mod arena;
mod collections;
mod collector;
mod handle;
mod keep;
mod label;
mod lane;
mod measured;
mod owned_lease;
mod region;
mod request_log;
mod room;
mod scratch_stack;
mod settings;
mod supply;
mod thread;
mod values;

pub use arena::FrameArena;
pub use collections::{FrameMap, FrameSet, FrameString, FrameVec, TableMemory};
pub use collector::{Appender, Collector};
pub use handle::{FrameMut, FrameRef};
pub use label::{ArenaLabel, FixedStep, Lasting, MainFrame, RenderFrame};
pub use lane::Lane;
#[cfg(feature = "bevy")]
pub(crate) use measured::{ranked, suggest_for_arena};
pub use owned_lease::OwnedLease;
pub use region::Region;
pub use scratch_stack::ScratchStack;
pub use settings::{FrameSettings, Limit};
