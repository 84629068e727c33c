//! Growable collections in a region. Each wraps a library's own collection, and adds calls that
//! return [`OutOfMemory`](crate::OutOfMemory).

mod hash;
mod string;
mod table_memory;
mod vec;

pub use hash::{FrameMap, FrameSet};
pub use string::FrameString;
pub use table_memory::TableMemory;
pub use vec::FrameVec;
