//! The streaming heap.
//!
//! A [`StreamingHeap`] gives handles to segments. Its block holds their bytes, and a row for each
//! [`End`] says where. A load borrows its segment's bytes from the block until it has stopped writing.

mod block;
mod compact;
mod end;
mod heap;
mod load;
#[cfg(feature = "mmap")]
mod mapped;
mod row;
mod segment;
mod settings;
mod slots;
mod stats;

pub use end::{End, Marker, Placement};
pub use heap::StreamingHeap;
#[cfg(feature = "bevy")]
pub(crate) use load::{Driver, Spawn};
pub use load::{LoadError, LoadFailure, LoadFinished, LoadSink, Progress, SegmentState};
#[cfg(feature = "mmap")]
pub use mapped::MapMode;
pub use segment::{Segment, SegmentData};
pub use settings::StreamSettings;
pub use stats::{EndStats, StreamStats};
