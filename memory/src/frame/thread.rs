//! Telling threads apart, so that each can have a cache line of its own.

use std::{
    cell::Cell,
    ops::Deref,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// A number that no other thread has ever had, and that is not zero. Threads are numbered as they first ask.
#[inline]
pub(super) fn number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    thread_local!(static NUMBER: Cell<u64> = const { Cell::new(0) });
    if NUMBER.get() == 0 {
        NUMBER.set(NEXT.fetch_add(1, Relaxed));
    }
    NUMBER.get()
}

/// Keeps writes to a value from slowing the threads that use its neighbours. Some processors fetch lines in pairs.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct OwnCacheLine<T>(T);

impl<T> Deref for OwnCacheLine<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}
