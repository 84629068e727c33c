//! How a pool grows and shrinks.

use std::{collections::TryReserveError, mem};

use web_time::Instant;

use super::{Pool, PoolKind, PoolSettings, WhenFull, ages::Ages, verdicts::WORD};
use crate::{
    Counters, OutOfMemory, PoolStats, Shortage, Trim,
    pages::RecentPeak,
    shrink::{discard_past, shrink, try_reserve_total},
    stats::tracy::{Ledger, Plots},
    zone,
};

/// Tables hold indices as `u32`, and have room left for slots that retire.
const MOST_VALUES: usize = i32::MAX as usize;

pub(super) struct Sizing {
    /// The most values in this frame, up to the last removal.
    frame_peak: usize,
    /// How many values' pages may be resident.
    touched: usize,
    recent_values: RecentPeak,
    recent_spawns: RecentPeak,
    ledger: Ledger,
    plots: Plots,
}

impl Sizing {
    pub fn new(trim: Trim, path: fn() -> String) -> Self {
        let recent = || RecentPeak::new(trim, Instant::now());
        Self {
            frame_peak: 0,
            touched: 0,
            recent_values: recent(),
            recent_spawns: recent(),
            ledger: Ledger::new(path),
            plots: Plots::new(path),
        }
    }
}

impl<T, K: PoolKind> Pool<T, K> {
    /// The values that it has room for now.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.stats.capacity
    }

    /// The settings that the pool was made with.
    pub fn settings(&self) -> PoolSettings {
        self.settings
    }

    /// The pool's counters.
    pub fn stats(&self) -> PoolStats {
        let (len, bytes) = (self.values.len(), self.bytes_per_value());
        let frame_peak = self.sizing.frame_peak.max(len);
        let (peak_len, capacity) = (self.stats.peak_len.max(frame_peak), self.stats.capacity);
        let counters = Counters {
            used: len * bytes,
            peak: peak_len * bytes,
            retained: self.sizing.touched.max(frame_peak).min(capacity) * bytes,
            limit: (self.settings.when_full != WhenFull::Grow).then_some(capacity * bytes),
            ..self.stats.counters
        };
        PoolStats { counters, len, peak_len, capacity }
    }

    /// Raises the capacity to `capacity`, whatever the pool does when full.
    pub fn grow_to(&mut self, capacity: usize) -> Result<(), OutOfMemory> {
        if capacity <= self.stats.capacity {
            return Ok(());
        }
        let bytes = (capacity - self.stats.capacity).saturating_mul(self.bytes_per_value());
        if capacity > MOST_VALUES {
            return Err(self.out_of_memory(bytes, Shortage::Overflow));
        }
        self.reserve_all(capacity).map_err(|_| self.out_of_memory(bytes, Shortage::System))?;
        self.stats.capacity = capacity;
        Ok(())
    }

    fn reserve_all(&mut self, capacity: usize) -> Result<(), TryReserveError> {
        try_reserve_total(&mut self.values, capacity)?;
        try_reserve_total(&mut self.verdicts, capacity.div_ceil(WORD))?;
        self.verdicts.resize(capacity.div_ceil(WORD), 0);
        self.ages.iter_mut().try_for_each(|ages| ages.grow(capacity))?;
        self.table.grow(capacity)
    }

    pub(super) fn double(&mut self) -> Result<(), OutOfMemory> {
        let capacity = self.stats.capacity;
        self.grow_to((2 * capacity).clamp(WORD, MOST_VALUES).max(capacity + 1))?;
        self.stats.counters.growths += 1;
        Ok(())
    }

    /// Lowers the capacity to `capacity`, or to the number of values, and gives the memory back.
    /// Handles stay as they were: the live ones work, and the stale ones are still refused.
    pub fn shrink_to(&mut self, capacity: usize) {
        let capacity = capacity.clamp(self.values.len(), self.stats.capacity);
        self.stats.capacity = capacity;
        self.sizing.touched = self.sizing.touched.min(capacity);
        shrink(&mut self.values, capacity);
        self.verdicts.truncate(capacity.div_ceil(WORD));
        shrink(&mut self.verdicts, 0);
        self.ages.iter_mut().for_each(|ages| ages.shrink(capacity));
        self.table.shrink(capacity);
    }

    /// Empties the pool if [`PoolSettings::clear_each_frame`] says so, and gives back memory that it has
    /// not needed lately. `PoolPlugin` calls this as each frame begins.
    pub fn end_frame(&mut self) {
        zone!("memory: end pool frame");
        self.sizing.plots.plot(|| self.stats().counters);
        let values = self.values.as_ptr_range();
        self.sizing.ledger.hold_only(values.start.addr()..values.end.addr());
        self.sizing.ledger.catch_up();

        self.note_inserts();
        let (now, frame_peak) = (Instant::now(), mem::take(&mut self.sizing.frame_peak));
        self.stats.peak_len = self.stats.peak_len.max(frame_peak);
        self.sizing.touched = self.sizing.touched.max(frame_peak);
        let peak = self.sizing.recent_values.observe(frame_peak, now);
        let spawns = self.sizing.recent_spawns.observe(self.spawns.take_most(), now);
        self.spawns.trim(spawns.max(self.settings.spawn_capacity));

        let enough = self.settings.capacity.max(peak + peak / 2).max(WORD);
        if self.settings.when_full == WhenFull::Grow
            && self.stats.capacity / 2 > peak
            && self.stats.capacity > enough
        {
            self.shrink_to(enough);
        }
        if self.sizing.touched / 2 > peak {
            discard_past(&mut self.values, peak);
            self.sizing.touched = peak;
        }
        if self.settings.clear_each_frame {
            self.clear();
            self.sizing.frame_peak = 0;
        }
    }

    /// Brings the peak and the ages up to date. Doing so before any removal keeps both out of `insert`.
    #[inline]
    pub(super) fn note_inserts(&mut self) {
        self.note_peak();
        self.ages.iter_mut().for_each(|ages| ages.extend_to(self.values.len()));
    }

    #[inline]
    pub(super) fn note_peak(&mut self) {
        if self.values.len() > self.sizing.frame_peak {
            self.sizing.frame_peak = self.values.len();
        }
    }

    fn bytes_per_value(&self) -> usize {
        size_of::<T>() + K::BYTES + self.ages.as_ref().map_or(0, |_| Ages::BYTES)
    }

    pub(super) fn out_of_memory(&self, requested: usize, shortage: Shortage) -> OutOfMemory {
        let used = self.values.len() * self.bytes_per_value();
        OutOfMemory {
            requested,
            used,
            shortage,
            allocator: "the pool",
            setting: "PoolSettings::capacity",
        }
    }
}
