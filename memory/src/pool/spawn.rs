//! Adding values to a pool that is only borrowed.

use std::{fmt, mem::take, ops::Range, sync::Mutex};

use arrayvec::ArrayVec;

use super::{Pool, PoolKind};
use crate::{
    OutOfMemory, Shortage,
    shrink::{shrink, try_reserve_total},
    sync::{lock, unpoisoned},
};

/// A spawner takes the lock once for this many values.
const BATCH: usize = 64;

pub(super) struct Spawns<T>(Mutex<Queue<T>>);

struct Queue<T> {
    /// In the order that they were queued. Merging takes each out.
    waiting: Vec<Option<T>>,
    runs: Vec<Run>,
    /// Spawns that the system had no memory to queue.
    lost: u64,
    /// The most that have waited at once, since that was last asked.
    most: usize,
}

/// Waiting values that lie together and have one key. Sorting these leaves the values where they are.
struct Run {
    key: u64,
    places: Range<u32>,
}

impl<T> Default for Spawns<T> {
    fn default() -> Self {
        Self(Mutex::new(Queue { waiting: Vec::new(), runs: Vec::new(), lost: 0, most: 0 }))
    }
}

impl<T> Spawns<T> {
    fn queue(&mut self) -> &mut Queue<T> {
        unpoisoned(self.0.get_mut())
    }

    /// `spawns` runs no user code. What is left in it is dropped after the lock is released.
    fn add(&self, spawns: &mut impl ExactSizeIterator<Item = (u64, T)>) {
        let queue = &mut *lock(&self.0);
        let count = spawns.len();
        if u32::try_from(queue.waiting.len() + count).is_err()
            || queue.waiting.try_reserve(count).is_err()
            || queue.runs.try_reserve(count).is_err()
        {
            queue.lost += count as u64;
            return;
        }
        let places = spawns.zip(queue.waiting.len() as u32..);
        queue.waiting.extend(places.map(|((key, value), place)| {
            match queue.runs.last_mut() {
                Some(run) if run.key == key => run.places.end = place + 1,
                _ => queue.runs.push(Run { key, places: place..place + 1 }),
            }
            Some(value)
        }));
    }

    /// The most that have waited at once since the last call.
    pub fn take_most(&mut self) -> usize {
        let queue = self.queue();
        take(&mut queue.most).max(queue.waiting.len())
    }

    /// Shrinks the queue if it is far larger than `needed`.
    pub fn trim(&mut self, needed: usize) {
        let Queue { waiting, runs, .. } = self.queue();
        if waiting.capacity() / 4 > needed.max(BATCH) {
            shrink(waiting, needed);
            shrink(runs, needed);
        }
    }
}

impl<T, K: PoolKind> Pool<T, K> {
    /// Queues `value` for the next [`Self::merge_spawns`]. It needs only `&self`, so parallel systems
    /// and tasks can call it. For many values, a [`Self::spawner`] locks less often.
    ///
    /// Values are merged in the order of their keys, and those with one key in the order that they were
    /// queued. So if no two tasks share a key, the result is the same however the tasks were scheduled.
    /// An entity's bits make a good key. If the order does not matter, any key will do.
    pub fn spawn(&self, key: u64, value: T) {
        self.spawns.add(&mut [(key, value)].into_iter());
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
    pub fn spawner(&self) -> Spawner<'_, T> {
        Spawner { spawns: &self.spawns, batch: ArrayVec::new() }
    }

    /// The number of values that wait for [`Self::merge_spawns`].
    pub fn waiting_spawns(&self) -> usize {
        lock(&self.spawns.0).waiting.len()
    }

    /// Inserts the queued values. Those that the pool refuses are dropped and counted, and their number
    /// is returned.
    pub fn merge_spawns(&mut self) -> usize {
        let queue = self.spawns.queue();
        let (mut waiting, mut runs, lost) =
            (take(&mut queue.waiting), take(&mut queue.runs), take(&mut queue.lost));
        queue.most = queue.most.max(waiting.len());
        self.stats.counters.refusals += lost;
        runs.sort_unstable_by_key(|run| (run.key, run.places.start));
        let mut refused = 0;
        for Run { places, .. } in runs.drain(..) {
            for value in waiting[places.start as usize..places.end as usize]
                .iter_mut()
                .filter_map(Option::take)
            {
                refused += usize::from(self.insert(value).is_err());
            }
        }
        waiting.clear();
        let queue = self.spawns.queue();
        (queue.waiting, queue.runs) = (waiting, runs);
        refused + lost as usize
    }

    pub(super) fn reserve_spawns(&mut self) -> Result<(), OutOfMemory> {
        let count = self.settings.spawn_capacity;
        let Queue { waiting, runs, .. } = self.spawns.queue();
        let reserved = try_reserve_total(waiting, count).and(try_reserve_total(runs, count));
        reserved.map_err(|_| {
            self.out_of_memory(
                count.saturating_mul(size_of::<Option<T>>() + size_of::<Run>()),
                Shortage::System,
            )
        })
    }
}

/// Queues one task's values for a [`Pool`]. It holds up to 64 of them in itself.
pub struct Spawner<'a, T> {
    spawns: &'a Spawns<T>,
    batch: ArrayVec<(u64, T), BATCH>,
}

impl<T> Spawner<'_, T> {
    /// As [`Pool::spawn`].
    #[inline]
    pub fn spawn(&mut self, key: u64, value: T) {
        if self.batch.is_full() {
            self.flush();
        }
        self.batch.push((key, value));
    }

    fn flush(&mut self) {
        self.spawns.add(&mut self.batch.drain(..));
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
