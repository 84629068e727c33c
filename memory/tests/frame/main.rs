//! The frame arena, with no Bevy.

mod collecting;
mod collections;
mod destructors;
mod handles;
mod limits;
mod model;
mod owned_leases;
mod retention;
mod scopes;
#[path = "../support/mod.rs"]
mod support;
mod thread_safety;
mod values;
