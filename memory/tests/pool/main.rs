//! Pools, with no Bevy.

mod behaviour;
mod model;
mod panics;
mod spawns;
#[path = "../support/mod.rs"]
mod support;
