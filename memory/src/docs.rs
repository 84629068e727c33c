//! Runs the code in the README and in the manual as tests.

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/frame-arena.md")]
mod frame_arena {}

#[doc = include_str!("../../docs/pools.md")]
mod pools {}

#[doc = include_str!("../../docs/shared-stack.md")]
mod shared_stack {}

#[doc = include_str!("../../docs/inline-arena.md")]
mod inline_arena {}

#[doc = include_str!("../../docs/packet.md")]
mod packet {}

#[doc = include_str!("../../docs/streaming.md")]
mod streaming {}

#[doc = include_str!("../../docs/slab.md")]
mod slab {}

#[cfg(feature = "serde")]
#[doc = include_str!("../../docs/profiling.md")]
mod profiling {}
