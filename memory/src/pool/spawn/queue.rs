//! A queue of fixed size that threads add to with no lock, and that is emptied in the order of its keys.
//!
//! Invariant: the buffers are those of a `Vec<T>` and a `Vec<Run>`, each with space for `room`. Once no
//! thread is adding, the part of each that [`Buffers::filled`] gives is initialised, and the runs there
//! are not empty and cover each of those values once. [`Order::sort`] keeps that so.

use std::{
    collections::TryReserveError,
    marker::PhantomData,
    mem::{self, ManuallyDrop},
    ptr, slice,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
};

use arrayvec::ArrayVec;

use super::order::{Order, Run};
use crate::{
    shrink::{shrink, try_reserve_total},
    sync::OwnCacheLine,
};

/// The most values in a queue. A count has as much again to spare, for claims that fail.
const MOST: usize = i32::MAX as usize;

const UNKNOWN: u64 = u64::MAX;

pub(super) struct Queue<T> {
    buffers: Buffers,
    order: Order,
    /// It owns its values, and crosses threads, as a lock around them would.
    marker: PhantomData<Mutex<T>>,
}

/// A queue without its type. A destructor that named `T` would make whatever the values borrow outlive
/// the pool, which a `Vec` does not ask.
struct Buffers {
    /// The [`Counts`] that have been asked for. After one claim has failed, all do.
    claimed: OwnCacheLine<AtomicU64>,
    /// What had been claimed before the first failure, or [`UNKNOWN`].
    before_failure: AtomicU64,
    room: usize,
    values: (*mut (), usize),
    runs: (*mut Run, usize),
    /// [`Self::close`] for the queue's type.
    free: unsafe fn(&mut Self),
}

// SAFETY: the marker of `Queue` stands for the values, and threads write only to what each has claimed.
unsafe impl Send for Buffers {}
// SAFETY: as above.
unsafe impl Sync for Buffers {}

/// Numbers of values and of runs, which share a word so that one step claims both.
#[derive(Clone, Copy)]
struct Counts(u64);

impl Counts {
    #[inline]
    fn new(values: usize, runs: usize) -> Self {
        Self((values as u64) << 32 | runs as u64)
    }

    #[inline]
    fn values(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline]
    fn runs(self) -> usize {
        self.0 as u32 as usize
    }
}

impl Buffers {
    /// The runs cover the values, of which there are no more than `most`.
    fn open<T>(values: Vec<T>, runs: Vec<Run>, most: usize) -> Self {
        let (mut values, mut runs) = (ManuallyDrop::new(values), ManuallyDrop::new(runs));
        let filled = Counts::new(values.len(), runs.len());
        let room = values.capacity().min(runs.capacity()).min(most).min(MOST);
        debug_assert!(values.len() <= room);
        Self {
            claimed: OwnCacheLine(AtomicU64::new(filled.0)),
            before_failure: AtomicU64::new(UNKNOWN),
            room,
            values: (values.as_mut_ptr().cast(), values.capacity()),
            runs: (runs.as_mut_ptr(), runs.capacity()),
            // SAFETY: `T` is the queue's type, and the caller sees to the rest.
            free: |buffers| drop(unsafe { buffers.close::<T>() }),
        }
    }

    fn filled(&self) -> Counts {
        let claimed = Counts(self.claimed.load(Relaxed));
        if claimed.values() <= self.room {
            return claimed;
        }
        loop {
            match self.before_failure.load(Relaxed) {
                // The thread that failed first is about to store it.
                UNKNOWN => thread::yield_now(),
                counts => return Counts(counts),
            }
        }
    }

    /// # Safety
    /// `T` is the queue's type, and the buffers are not used again.
    unsafe fn close<T>(&mut self) -> (Vec<T>, Vec<Run>) {
        let filled = self.filled();
        // SAFETY: the invariant.
        unsafe {
            (
                Vec::from_raw_parts(self.values.0.cast(), filled.values(), self.values.1),
                Vec::from_raw_parts(self.runs.0, filled.runs(), self.runs.1),
            )
        }
    }
}

impl Drop for Buffers {
    fn drop(&mut self) {
        // SAFETY: the function is for the queue's type, and this is the last use.
        unsafe { (self.free)(self) }
    }
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self {
            buffers: Buffers::open(Vec::<T>::new(), Vec::new(), 0),
            order: Order::default(),
            marker: PhantomData,
        }
    }
}

impl<T> Queue<T> {
    /// What room for one value takes.
    pub const BYTES: usize = size_of::<T>() + size_of::<Run>() + Order::BYTES;

    fn open(&mut self, values: Vec<T>, runs: Vec<Run>) {
        self.buffers = Buffers::open(values, runs, self.order.room());
    }

    /// Leaves a queue with no room.
    fn close(&mut self) -> (Vec<T>, Vec<Run>) {
        let buffers = mem::replace(&mut self.buffers, Self::default().buffers);
        // SAFETY: `T` is the queue's type, and the buffers are forgotten.
        unsafe { ManuallyDrop::new(buffers).close() }
    }

    pub fn len(&self) -> usize {
        self.buffers.filled().values()
    }

    pub fn room(&self) -> usize {
        self.buffers.room
    }

    /// Makes room for `room` values, and lets it take values again if it had refused some.
    pub fn grow(&mut self, room: usize) -> Result<(), TryReserveError> {
        let (mut values, mut runs) = self.close();
        let grown = try_reserve_total(&mut values, room)
            .and_then(|()| try_reserve_total(&mut runs, room))
            .and_then(|()| self.order.grow(room));
        self.open(values, runs);
        grown
    }

    pub fn shrink(&mut self, room: usize) {
        let (mut values, mut runs) = self.close();
        let room = room.max(values.len());
        shrink(&mut values, room);
        shrink(&mut runs, room);
        self.order.shrink(room);
        self.open(values, runs);
    }

    /// Moves in `batch`, whose values have these `keys`. Returns false if they do not fit, or earlier ones did not.
    #[inline]
    pub fn append<const N: usize>(&self, keys: &[u64; N], batch: &mut ArrayVec<T, N>) -> bool {
        const { assert!(N <= 256) };
        let (buffers, len) = (&self.buffers, batch.len());
        if len == 0 {
            return true;
        }
        // Whoever reads the buffers has them to itself, and so has synchronised with this thread.
        let first = Counts(buffers.claimed.fetch_add(Counts::new(len, 1).0, Relaxed));
        if first.values() + len > buffers.room {
            if first.values() <= buffers.room {
                buffers.before_failure.store(first.0, Relaxed);
            }
            // So that failures never add up to a count that wraps.
            buffers.claimed.store(Counts::new(MOST + 1, 0).0, Relaxed);
            return false;
        }
        // It does not panic, as the order has at least the buffers' room.
        let run = self.order.note(first.values(), &keys[..len]);
        // SAFETY: this call alone claimed these places. They are within the room, since there are no more
        // runs than values. The batch forgets the values.
        unsafe {
            buffers.runs.0.add(first.runs()).write(run);
            move_values(batch.as_ptr(), buffers.values.0.cast::<T>().add(first.values()), len);
            batch.set_len(0);
        }
        true
    }

    /// Gives `take` the values in the order of their keys, and drops any that it leaves.
    pub fn drain_sorted<R>(&mut self, take: impl FnOnce(&mut Sorted<'_, T>) -> R) -> R {
        let (mut values, mut runs) = self.close();
        let sorted = self.order.sort(&mut runs).iter();
        // SAFETY: zero is a valid length. The values are now `Sorted`'s, which alone reads the buffer.
        unsafe { values.set_len(0) };
        let result =
            take(&mut Sorted { values: values.as_ptr(), run: Run::default(), runs: sorted });
        runs.clear();
        self.open(values, runs);
        result
    }
}

/// Owns the values that `run` and `runs` cover.
pub(super) struct Sorted<'a, T> {
    values: *const T,
    run: Run,
    runs: slice::Iter<'a, Run>,
}

impl<T> Sorted<'_, T> {
    /// Moves values to the end of `vec`, until it has `limit` or its capacity is used.
    #[inline]
    pub fn fill(&mut self, vec: &mut Vec<T>, limit: usize) {
        let (limit, mut len, mut run) = (limit.min(vec.capacity()), vec.len(), self.run);
        let (places, mut runs) = (vec.as_mut_ptr(), self.runs.clone());
        while len < limit {
            if run.len == 0 {
                let Some(&next) = runs.next() else { break };
                run = next;
            }
            let count = usize::from(run.len).min(limit - len);
            // SAFETY: the values are ours and leave the run, and `vec` has the capacity.
            unsafe { move_values(self.values.add(run.start as usize), places.add(len), count) };
            run.start += count as u32;
            run.len -= count as u16;
            len += count;
        }
        (self.run, self.runs) = (run, runs);
        // SAFETY: the loop initialised these.
        unsafe { vec.set_len(len) };
    }
}

impl<T> Iterator for Sorted<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        if self.run.len == 0 {
            self.run = *self.runs.next()?;
        }
        self.run.start += 1;
        self.run.len -= 1;
        // SAFETY: the value was ours, and has left the run.
        Some(unsafe { self.values.add(self.run.start as usize - 1).read() })
    }
}

impl<T> Drop for Sorted<'_, T> {
    fn drop(&mut self) {
        self.for_each(drop);
    }
}

/// `ptr::copy_nonoverlapping`, with no call for a single value.
///
/// # Safety
/// As for that.
#[inline(always)]
unsafe fn move_values<T>(from: *const T, to: *mut T, count: usize) {
    // SAFETY: the caller's contract is the same.
    unsafe {
        if count == 1 { to.write(from.read()) } else { ptr::copy_nonoverlapping(from, to, count) }
    }
}
