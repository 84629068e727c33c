//! Locking that takes no notice of poisoning.
//!
//! No panic leaves what one of this crate's locks guards half changed, except for the bytes of a load
//! whose reader panicked, which are thrown away.

use std::sync::{LockResult, Mutex, MutexGuard, PoisonError};

#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    unpoisoned(mutex.lock())
}

/// For the other ways into a mutex, and for loom's.
#[inline]
pub(crate) fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}
