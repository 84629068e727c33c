//! The numbers that tell frames, pools and segments apart.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Greater than every number that the process has drawn before. Never zero, which is for default handles.
pub(crate) fn next() -> u64 {
    // At a billion a second this would last for 584 years.
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}
