//! Small values of mixed sizes, freed one at a time.
//!
//! A thread takes blocks from its own `cache`, which trades batches with the slab's `depot`. The depot
//! has a `stock` for each `class`, cut from the pages of its `segment`s.

mod allocator;
mod boxed;
mod cache;
mod class;
mod depot;
mod large;
mod local;
#[cfg(all(test, loom))]
mod loom_models;
mod segment;
mod stats;
mod stock;
mod sync;

pub use allocator::Slab;
pub use boxed::SlabBox;
pub use stats::{ClassStats, SlabStats};
