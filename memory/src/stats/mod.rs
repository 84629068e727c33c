//! Counters, and the ways to see them: reports, Tracy, and the count of the global allocator's calls.

mod arena;
#[cfg(feature = "audit")]
pub(crate) mod audit;
mod counters;
mod counting;
mod measured;
mod payer;
mod pool;
mod report;
mod tab;
pub(crate) mod tracy;
mod users;

pub use arena::ArenaStats;
#[cfg(feature = "audit")]
pub use audit::{AuditReport, AuditRow, Culprit};
pub(crate) use counters::deref_to_counters;
pub use counters::{Counter, Counters};
pub use counting::{CountingAllocator, HeapCalls};
pub(crate) use measured::typed_path;
pub use measured::{Measured, Part};
pub(crate) use payer::{Payer, SharedPayer};
pub use pool::PoolStats;
pub use report::{AllocatorReport, MemoryReport, PartReport, Suggestion, Unit};
pub(crate) use tab::Tab;
#[doc(hidden)]
pub use tracy::{Zone, ZoneSite};
pub(crate) use users::{MOST_USERS, Overrun, Users};
pub use users::{Share, User};
