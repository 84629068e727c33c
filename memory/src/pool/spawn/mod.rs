//! Adding values to a pool that is only borrowed.

mod order;
mod queue;

use std::{fmt, mem::take, sync::Mutex};

use arrayvec::ArrayVec;

use self::queue::Queue;
use super::{Pool, PoolKind};
use crate::{
    OutOfMemory, Shortage,
    sync::{lock, unpoisoned},
};

/// A spawner touches what the threads share once for this many values.
const BATCH: usize = 64;

pub(super) struct Spawns<T> {
    queue: Queue<T>,
    overflow: Mutex<Overflow<T>>,
    /// The most that have waited at once, since that was last asked.
    most: usize,
}

/// What came once the queue was full. The queue can grow only when it is not shared.
struct Overflow<T> {
    spawns: Vec<(u64, T)>,
    /// Spawns that the system had no memory for.
    lost: usize,
}

impl<T> Default for Overflow<T> {
    fn default() -> Self {
        Self { spawns: Vec::new(), lost: 0 }
    }
}

impl<T> Default for Spawns<T> {
    fn default() -> Self {
        Self { queue: Queue::default(), overflow: Mutex::default(), most: 0 }
    }
}

impl<T> Spawns<T> {
    #[inline]
    fn add<const N: usize>(&self, keys: &[u64; N], batch: &mut ArrayVec<T, N>) {
        if !self.queue.append(keys, batch) {
            self.add_to_overflow(keys, batch);
        }
    }

    #[cold]
    fn add_to_overflow<const N: usize>(&self, keys: &[u64; N], batch: &mut ArrayVec<T, N>) {
        let mut overflow = lock(&self.overflow);
        if overflow.spawns.try_reserve(batch.len()).is_ok() {
            return overflow.spawns.extend(keys.iter().copied().zip(batch.drain(..)));
        }
        overflow.lost += batch.len();
        // A destructor may spawn.
        drop(overflow);
        batch.clear();
    }

    /// Moves the overflow to the queue, unless there is no memory for that, and returns what is left of it.
    fn gather(&mut self) -> Overflow<T> {
        let mut overflow = take(unpoisoned(self.overflow.get_mut()));
        let total = self.queue.len() + overflow.spawns.len();
        if !overflow.spawns.is_empty() || overflow.lost > 0 {
            // Even a failure lets the queue take values again.
            _ = self.queue.grow(total.checked_next_power_of_two().unwrap_or(total));
        }
        if total <= self.queue.room() {
            for (key, value) in overflow.spawns.drain(..) {
                self.queue.append(&[key], &mut [value].into());
            }
        }
        overflow
    }

    fn len(&self) -> usize {
        self.queue.len() + lock(&self.overflow).spawns.len()
    }

    /// The most that have waited at once since the last call.
    pub fn take_most(&mut self) -> usize {
        take(&mut self.most).max(self.len())
    }

    /// Shrinks the queue if it is far larger than `needed`.
    pub fn trim(&mut self, needed: usize) {
        if self.queue.room() / 4 > needed.max(BATCH) {
            self.queue.shrink(needed);
        }
    }
}

impl<T, K: PoolKind> Pool<T, K> {
    /// Queues `value` for the next [`Self::merge_spawns`]. It needs only `&self`, so parallel systems
    /// and tasks can call it. For many values, a [`Self::spawner`] is faster.
    ///
    /// Values are merged in the order of their keys, and those with one key in the order that they were
    /// queued. So if no two tasks share a key, the result is the same however the tasks were scheduled.
    /// An entity's bits make a good key. If the order does not matter, any key will do.
    #[inline]
    pub fn spawn(&self, key: u64, value: T) {
        self.spawns.add(&[key], &mut [value].into());
    }

    /// One task's way to [`Self::spawn`] many values. The last few are queued when it is dropped.
    ///
    /// ```
    /// use bevy_frame_memory::prelude::*;
    /// use rayon::prelude::*;
    ///
    /// let mut bullets = Pool::with_capacity(1000);
    /// (0..1000).into_par_iter().for_each_init(|| bullets.spawner(), |spawner, gun| spawner.spawn(gun, gun * 2));
    /// bullets.merge_spawns();
    /// assert!(bullets.iter().copied().eq((0..1000).map(|gun| gun * 2)));
    /// ```
    #[inline]
    pub fn spawner(&self) -> Spawner<'_, T> {
        Spawner { spawns: &self.spawns, keys: [0; BATCH], batch: ArrayVec::new() }
    }

    /// The number of values that wait for [`Self::merge_spawns`].
    pub fn waiting_spawns(&self) -> usize {
        self.spawns.len()
    }

    /// Inserts the queued values. Those that the pool refuses are dropped and counted, and their number
    /// is returned. If the system has no memory to sort them all, the last to be queued are inserted last.
    pub fn merge_spawns(&mut self) -> usize {
        let Overflow { spawns: unsorted, lost } = self.spawns.gather();
        self.stats.counters.refusals += lost as u64;
        let waiting = self.spawns.queue.len() + unsorted.len();
        if waiting == 0 {
            return lost;
        }
        self.spawns.most = self.spawns.most.max(waiting);
        let (mut queue, mut refused) = (take(&mut self.spawns.queue), lost);
        queue.drain_sorted(|spawns| {
            loop {
                spawns.fill(&mut self.values, self.stats.capacity);
                let Some(value) = spawns.next() else { break };
                refused += usize::from(self.insert(value).is_err());
            }
        });
        self.spawns.queue = queue;
        refused + unsorted.into_iter().filter_map(|(_, value)| self.insert(value).err()).count()
    }

    pub(super) fn reserve_spawns(&mut self) -> Result<(), OutOfMemory> {
        let count = self.settings.spawn_capacity;
        let bytes = count.saturating_mul(Queue::<T>::BYTES);
        self.spawns.queue.grow(count).map_err(|_| self.out_of_memory(bytes, Shortage::System))
    }
}

/// Queues one task's values for a [`Pool`]. It holds up to 64 of them in itself.
pub struct Spawner<'a, T> {
    spawns: &'a Spawns<T>,
    keys: [u64; BATCH],
    batch: ArrayVec<T, BATCH>,
}

impl<T> Spawner<'_, T> {
    /// As [`Pool::spawn`].
    #[inline]
    pub fn spawn(&mut self, key: u64, value: T) {
        if self.batch.len() >= BATCH {
            self.flush();
        }
        self.keys[self.batch.len()] = key;
        self.batch.push(value);
    }

    #[inline(never)]
    fn flush(&mut self) {
        // Entities' bits fall as their indices rise, and a batch that rises is merged whole.
        let keys = &mut self.keys[..self.batch.len()];
        if keys.is_sorted_by(|a, b| a > b) {
            keys.reverse();
            self.batch.reverse();
        }
        self.spawns.add(&self.keys, &mut self.batch);
    }
}

impl<T> Drop for Spawner<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if !self.batch.is_empty() {
            self.flush();
        }
    }
}

impl<T> fmt::Debug for Spawner<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spawner").finish_non_exhaustive()
    }
}
