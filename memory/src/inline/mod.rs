//! A stack over a buffer that the caller supplies.

mod arena;
mod buffer;

pub use arena::{InlineArena, InlineStats};
