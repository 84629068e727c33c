//! The slab, through its public interface.

#[path = "../support/mod.rs"]
mod support;

mod boxes;
mod model;
#[cfg(feature = "bevy")]
mod plugin;
mod retention;
mod threads;
