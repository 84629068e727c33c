//! The system's own calls. Each form has the same set, and none checks its arguments.
//!
//! Invariant, which the callers keep: every range is made of whole pages and is not empty, and all
//! but `discard`'s lie within one live reservation.

#[cfg(any(miri, not(any(unix, windows))))]
mod heap;
#[cfg(all(unix, not(miri)))]
mod unix;
#[cfg(all(windows, not(miri)))]
mod windows;

#[cfg(any(miri, not(any(unix, windows))))]
pub(super) use heap::*;
#[cfg(all(unix, not(miri)))]
pub(super) use unix::*;
#[cfg(all(windows, not(miri)))]
pub(super) use windows::*;

/// No supported system has smaller pages.
pub(super) const SMALLEST_PAGE: usize = 4096;
