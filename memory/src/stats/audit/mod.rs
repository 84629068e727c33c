//! Which system makes each heap allocation.
//!
//! Bevy enters a tracing span around each system. While one is open, the counting allocator charges that
//! thread's allocations to the system's `Tally`. A `Window` reads the tallies once a frame.

mod accounts;
mod report;
mod spans;
mod tally;
mod window;

pub(crate) use accounts::Accounts;
pub use report::{AuditReport, AuditRow, Culprit};
pub(crate) use spans::{AuditLayer, AuditSubscriber};
pub(crate) use tally::{charge, is_counting, unaudited};
pub(crate) use window::Window;
