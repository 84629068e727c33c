//! Telling threads apart, so that each can have a cache line of its own.
//!
//! Invariant: no two threads have one seat at once, and all that a thread did in its seat happens
//! before the next thread takes it.

use std::{
    cell::Cell,
    ops::Deref,
    sync::atomic::{
        AtomicU64,
        Ordering::{Acquire, Relaxed, Release},
    },
};

/// Threads beyond this many at once have no seat.
pub(super) const SEATS: usize = u64::BITS as usize;

static TAKEN: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static SEAT: Cell<usize> = const { Cell::new(SEATS) };
    static DEPARTURE: Departure = const { Departure };
}

/// Frees the seat as the thread ends.
struct Departure;

impl Drop for Departure {
    fn drop(&mut self) {
        if let seat @ ..SEATS = SEAT.replace(SEATS) {
            TAKEN.fetch_and(!(1 << seat), Release);
        }
    }
}

/// This thread's seat, or [`SEATS`] if it has none.
#[inline(always)]
pub(super) fn seat() -> usize {
    SEAT.get()
}

/// [`seat`], after taking the lowest that is free if the thread has none.
pub(super) fn take_seat() -> usize {
    if seat() == SEATS
        && DEPARTURE.try_with(|_| ()).is_ok()
        && let Ok(before) =
            TAKEN.try_update(Acquire, Relaxed, |taken| Some(taken | taken.checked_add(1)?))
    {
        SEAT.set(before.trailing_ones() as usize);
    }
    seat()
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
