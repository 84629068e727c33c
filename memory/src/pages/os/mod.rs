//! The system's own calls. Each form has the same set, and none checks its arguments.
//!
//! Invariant, which the callers keep: every range is made of whole pages and is not empty, and all
//! but `discard`'s lie within one live reservation.

// Emscripten counts as Unix, but only imitates `mmap`, and cannot map at a given address.
#[cfg(any(miri, target_family = "wasm", not(any(unix, windows))))]
mod heap;
#[cfg(all(unix, not(any(miri, target_family = "wasm"))))]
mod unix;
#[cfg(all(windows, not(miri)))]
mod windows;

#[cfg(any(miri, target_family = "wasm", not(any(unix, windows))))]
pub(super) use heap::*;
#[cfg(all(unix, not(any(miri, target_family = "wasm"))))]
pub(super) use unix::*;
#[cfg(all(windows, not(miri)))]
pub(super) use windows::*;

/// No supported system has smaller pages.
pub(super) const SMALLEST_PAGE: usize = 4096;
