//! Runs the code in the README and in the manual as tests.

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/frame-arena.md")]
mod frame_arena {}

#[doc = include_str!("../../docs/slab.md")]
mod slab {}
