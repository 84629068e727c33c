//! What threads share: locks that take no notice of poisoning, and values on cache lines of their own.
//!
//! No panic leaves what one of this crate's locks guards half changed, except for the bytes of a load
//! whose reader panicked, which are thrown away.

use std::{
    ops::Deref,
    sync::{LockResult, Mutex, MutexGuard, PoisonError},
};

#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    unpoisoned(mutex.lock())
}

/// For the other ways into a mutex, and for loom's.
#[inline]
pub(crate) fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// Keeps writes to a value from slowing the threads that use its neighbours. Some processors fetch lines in pairs.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct OwnCacheLine<T>(pub T);

impl<T> Deref for OwnCacheLine<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}
