//! Counters: the allocators' own, and those of the global allocator.

mod arena;
mod counting;

pub use arena::ArenaStats;
pub use counting::{CountingAllocator, HeapCalls};
