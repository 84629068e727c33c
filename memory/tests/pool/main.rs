//! Pools, with no Bevy.

mod behaviour;
mod model;
mod panics;
#[path = "../support/mod.rs"]
mod support;
