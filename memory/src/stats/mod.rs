//! Counters: the allocators' own, and those of the global allocator.

mod arena;
mod counting;
mod pool;

pub use arena::ArenaStats;
pub use counting::{CountingAllocator, HeapCalls};
pub use pool::PoolStats;
