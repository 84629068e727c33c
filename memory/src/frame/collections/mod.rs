//! Growable collections in a region. Each wraps a library's own collection, and adds calls that
//! return [`OutOfMemory`](crate::OutOfMemory).

mod hash;
mod into_iter;
mod string;
mod vec;

pub use hash::{FrameMap, FrameSet};
pub use into_iter::IntoIter;
pub use string::FrameString;
pub use vec::FrameVec;
