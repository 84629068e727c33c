//! The running totals that allocations are charged to. This runs inside the global allocator, so it
//! never allocates, locks or panics.

use std::{
    cell::Cell,
    hint::black_box,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// Systems that nest deeper than this are charged to the one at this depth.
const DEEPEST: usize = 31;

#[derive(Debug, Default)]
pub(super) struct Tally {
    allocations: AtomicU64,
    bytes: AtomicU64,
}

/// Of every thread that is in no span.
pub(super) static UNATTRIBUTED: Tally = Tally::new();

/// A thread's open tallies, outermost first.
struct Open {
    depth: Cell<usize>,
    tallies: [Cell<&'static Tally>; DEEPEST + 1],
}

thread_local! {
    // Constant and without a destructor, so it is usable at any point in a thread's life.
    static OPEN: Open = const {
        Open { depth: Cell::new(0), tallies: [const { Cell::new(&UNATTRIBUTED) }; _] }
    };
}

impl Tally {
    const fn new() -> Self {
        Self { allocations: AtomicU64::new(0), bytes: AtomicU64::new(0) }
    }

    /// The allocations so far, and their bytes.
    pub fn read(&self) -> (u64, u64) {
        (self.allocations.load(Relaxed), self.bytes.load(Relaxed))
    }

    /// Takes this thread's allocations until the matching [`exit`].
    pub fn enter(&'static self) {
        OPEN.with(|open| {
            open.depth.set(open.depth.get() + 1);
            if let Some(slot) = open.tallies.get(open.depth.get()) {
                slot.set(self);
            }
        });
    }

    /// Takes the allocations of `work`, also if it panics.
    pub fn around<R>(&'static self, work: impl FnOnce() -> R) -> R {
        struct Exit;
        impl Drop for Exit {
            fn drop(&mut self) {
                exit();
            }
        }

        self.enter();
        let _exit = Exit;
        work()
    }
}

pub(super) fn exit() {
    OPEN.with(|open| open.depth.set(open.depth.get().saturating_sub(1)));
}

#[inline]
pub(crate) fn charge(bytes: usize) {
    let tally = OPEN.with(|open| open.tallies[open.depth.get().min(DEEPEST)].get());
    tally.allocations.fetch_add(1, Relaxed);
    tally.bytes.fetch_add(bytes as u64, Relaxed);
}

/// Leaves the audit's own allocations out of it.
pub(crate) fn unaudited<R>(work: impl FnOnce() -> R) -> R {
    static IGNORED: Tally = Tally::new();
    IGNORED.around(work)
}

/// Whether the global allocator is a counting one. If not, an audit would find nothing in any game.
pub(crate) fn is_counting() -> bool {
    static PROBE: Tally = Tally::new();
    PROBE.around(|| drop(black_box(Box::new(0_u8))));
    PROBE.read().0 > 0
}
