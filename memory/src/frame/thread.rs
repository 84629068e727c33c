//! Telling threads apart, so that each can have a stash of its own.
//!
//! Invariant: no two threads have one seat at once, and all that a thread did in its seat happens
//! before the next thread takes it.

use std::{
    cell::Cell,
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
    static DEPARTURE: Departure = const { Departure(Cell::new(SEATS)) };
}

/// Frees the seat as the thread ends. It has a copy, since some systems may have destroyed [`SEAT`] by then.
struct Departure(Cell<usize>);

impl Drop for Departure {
    fn drop(&mut self) {
        _ = SEAT.try_with(|seat| seat.set(SEATS));
        if let seat @ ..SEATS = self.0.get() {
            TAKEN.fetch_and(!(1 << seat), Release);
        }
    }
}

/// This thread's seat, or [`SEATS`] if it has none.
#[inline(always)]
pub(super) fn seat() -> usize {
    SEAT.try_with(Cell::get).unwrap_or(SEATS)
}

/// [`seat`], after taking the lowest that is free if the thread has none.
pub(super) fn take_seat() -> usize {
    _ = DEPARTURE.try_with(|Departure(own)| {
        let with_lowest_free = |taken: u64| Some(taken | taken.checked_add(1)?);
        if own.get() == SEATS
            && let Ok(before) = TAKEN.try_update(Acquire, Relaxed, with_lowest_free)
        {
            own.set(before.trailing_ones() as usize);
        }
        _ = SEAT.try_with(|seat| seat.set(own.get()));
    });
    seat()
}
