//! The order in which spawns are merged: by key, and then by place in the queue.
//!
//! A task's keys mostly rise, and lie apart from other tasks'. So whole batches are sorted first, and
//! only those that are out of order, or overlap, are taken apart.

use std::{
    collections::TryReserveError,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use crate::shrink::{shrink, try_reserve_total};

/// Values that lie together in the queue. Sorting these leaves the values where they are.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Run {
    /// The lowest of their keys.
    key: u64,
    pub start: u32,
    pub len: u16,
    keys: Keys,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Keys {
    #[default]
    Same,
    Rising,
    Mixed,
}

impl Run {
    #[inline]
    fn rank(&self) -> u128 {
        rank(self.key, self.start)
    }
}

/// Runs do not share places, so any place of a run settles a tie with another.
#[inline]
fn rank(key: u64, place: u32) -> u128 {
    u128::from(key) << 64 | u128::from(place)
}

/// What it takes to put a queue in order with no call to the heap.
#[derive(Default)]
pub(super) struct Order {
    /// The key at each place. Only runs with several keys write theirs.
    keys: Vec<AtomicU64>,
    sorted: Vec<Run>,
}

impl Order {
    pub const BYTES: usize = size_of::<u64>() + size_of::<Run>();

    pub fn room(&self) -> usize {
        self.keys.len()
    }

    pub fn grow(&mut self, room: usize) -> Result<(), TryReserveError> {
        try_reserve_total(&mut self.sorted, room)?;
        try_reserve_total(&mut self.keys, room)?;
        self.keys.resize_with(room.max(self.room()), AtomicU64::default);
        Ok(())
    }

    pub fn shrink(&mut self, room: usize) {
        self.keys.truncate(room);
        self.sorted.clear();
        shrink(&mut self.keys, room);
        shrink(&mut self.sorted, room);
    }

    /// Notes the keys of the values from `start` on, of which there are 1 to `u16::MAX`.
    #[inline]
    pub fn note(&self, start: usize, keys: &[u64]) -> Run {
        let run =
            Run { key: keys[0], start: start as u32, len: keys.len() as u16, keys: Keys::Same };
        if keys.iter().fold(0, |differing, key| differing | key ^ run.key) == 0 {
            return run;
        }
        self.keys[start..].iter().zip(keys).for_each(|(place, &key)| place.store(key, Relaxed));
        if keys.is_sorted() {
            return Run { keys: Keys::Rising, ..run };
        }
        Run { key: keys.iter().copied().fold(run.key, u64::min), keys: Keys::Mixed, ..run }
    }

    /// Runs, none empty, that cover the same places as `noted` once each, in the order of merging.
    pub fn sort<'a>(&'a mut self, mut noted: &'a mut [Run]) -> &'a [Run] {
        sort(noted);
        if noted.iter().all(|run| run.keys == Keys::Same) {
            return noted;
        }
        self.sorted.clear();
        while !noted.is_empty() {
            let overlapping;
            (overlapping, noted) = noted.split_at_mut(self.overlapping(noted));
            if let [run @ Run { keys: Keys::Same | Keys::Rising, .. }] = overlapping {
                self.sorted.push(*run);
            } else {
                let first = self.sorted.len();
                overlapping.iter().for_each(|&run| self.push_each_key(run));
                sort(&mut self.sorted[first..]);
            }
        }
        &self.sorted
    }

    /// The fewest of the first `runs` whose values all come before those of the others.
    fn overlapping(&self, runs: &[Run]) -> usize {
        let mut highest = runs[0].rank();
        let apart = runs.iter().position(|run| {
            let (apart, keys) =
                (run.rank() > highest, &self.keys[run.start as usize..][..run.len.into()]);
            let key = match run.keys {
                _ if apart => return true,
                Keys::Same => run.key,
                Keys::Rising => keys[keys.len() - 1].load(Relaxed),
                Keys::Mixed => keys.iter().map(|key| key.load(Relaxed)).fold(0, u64::max),
            };
            highest = highest.max(rank(key, run.start));
            false
        });
        apart.unwrap_or(runs.len())
    }

    fn push_each_key(&mut self, run: Run) {
        if run.keys == Keys::Same {
            return self.sorted.push(run);
        }
        let mut start = run.start;
        let keys = &self.keys[start as usize..][..run.len.into()];
        for same in keys.chunk_by(|a, b| a.load(Relaxed) == b.load(Relaxed)) {
            self.sorted.push(Run {
                key: same[0].load(Relaxed),
                start,
                len: same.len() as u16,
                keys: Keys::Same,
            });
            start += same.len() as u32;
        }
    }
}

fn sort(runs: &mut [Run]) {
    // Faster than comparing ranks.
    runs.sort_unstable_by_key(|run| run.key);
    for tied in runs.chunk_by_mut(|a, b| a.key == b.key) {
        tied.sort_unstable_by_key(|run| run.start);
    }
}
