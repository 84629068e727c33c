//! The streaming heap, without Bevy.

mod compaction;
mod loads;
#[cfg(feature = "mmap")]
mod mapped;
mod model;
mod segments;
mod sources;
#[path = "../support/mod.rs"]
mod support;
