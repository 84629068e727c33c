//! Memory as the operating system sees it, and when to hand it back.

mod system;
mod trim;

pub(crate) use system::{discard, prefault};
pub(crate) use trim::RecentPeak;
pub use trim::Trim;
