//! A stack over a buffer that the caller supplies.

mod arena;
mod boxed;
mod buffer;

pub use arena::{InlineArena, InlineStats};
pub use boxed::InlineBox;
