//! Typed pools: many short-lived values of one type, kept dense.
//!
//! A removal moves the last value into the gap. Handles, and the order of age, are tables beside the
//! values that follow those moves, and a pool that does not need one does not have it.

mod ages;
mod by_handle;
mod error;
mod handle;
mod keys;
mod measured;
#[cfg(feature = "rayon")]
mod parallel;
mod settings;
mod sizing;
mod spawn;
mod values;
mod verdicts;

pub use error::PoolFull;
pub use handle::PoolHandle;
pub use keys::{Handles, NoHandles, PoolKind};
pub use settings::{PoolSettings, WhenFull};
pub use spawn::Spawner;
pub use values::{ParticlePool, Pool};
