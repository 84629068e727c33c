//! The pool, and what every kind of pool does with its values.
//!
//! A value is dropped only after the tables have forgotten it, so a destructor that panics leaves the
//! pool whole.

use std::{fmt, slice};

use super::{
    Handles, NoHandles, PoolFull, PoolKind, PoolSettings, WhenFull,
    ages::Ages,
    sizing::Sizing,
    spawn::Spawns,
    verdicts::{WORD, for_doomed, judge},
};
use crate::{Measured, OutOfMemory, PoolStats, error::OrPanic};

/// Many short-lived values of one type, such as bullets. They lie side by side, and inserting, removing
/// and looking one up take constant time. In Bevy it is a resource, which `PoolPlugin` inserts.
///
/// Removing a value moves the last one into its place, so the order is not that of insertion. It
/// depends only on the calls made, and never on the number of threads.
///
/// ```
/// use bevy_frame_memory::prelude::*;
///
/// let mut lives = Pool::with_capacity(100);
/// let short = lives.insert(1)?;
/// let long = lives.insert(9)?;
/// lives.retain_mut(|life| {
///     *life -= 1;
///     *life > 0
/// });
/// assert_eq!((lives.get(short), lives.get(long)), (None, Some(&8)));
/// # Ok::<(), PoolFull<i32>>(())
/// ```
#[cfg_attr(feature = "bevy", derive(bevy_ecs::resource::Resource))]
pub struct Pool<T, K: PoolKind = Handles> {
    pub(super) values: Vec<T>,
    pub(super) table: K,
    pub(super) ages: Option<Ages>,
    /// A bit for each value that the pass under way is to remove.
    pub(super) verdicts: Vec<u64>,
    pub(super) spawns: Spawns<T>,
    pub(super) settings: PoolSettings,
    pub(super) sizing: Sizing,
    pub(super) stats: PoolStats,
}

/// A [`Pool`] that gives out no handles, and so keeps nothing but its values.
///
/// ```
/// use bevy_frame_memory::prelude::*;
///
/// let mut sparks = ParticlePool::without_handles(1000);
/// sparks.insert_batch([0.5, 0.1, 0.9])?;
/// sparks.retain_mut(|brightness| *brightness > 0.2);
/// assert_eq!(sparks.len(), 2);
/// # Ok::<(), PoolFull<f64>>(())
/// ```
pub type ParticlePool<T> = Pool<T, NoHandles>;

impl<T> Pool<T> {
    /// A pool with room for `capacity` values, which refuses more.
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self {
        Self::new(capacity.into())
    }

    /// A pool with these settings.
    ///
    /// # Panics
    /// If the system refuses the memory.
    #[track_caller]
    pub fn new(settings: PoolSettings) -> Self {
        Self::try_new(settings).or_panic()
    }
}

impl<T> ParticlePool<T> {
    /// A pool with this capacity, or these [`PoolSettings`].
    ///
    /// # Panics
    /// If the system refuses the memory.
    #[track_caller]
    pub fn without_handles(settings: impl Into<PoolSettings>) -> Self {
        Self::try_new(settings.into()).or_panic()
    }
}

impl<T, K: PoolKind> Pool<T, K> {
    /// A pool of either kind, or an error if the system refuses the memory.
    pub fn try_new(settings: PoolSettings) -> Result<Self, OutOfMemory> {
        let ages = (settings.when_full == WhenFull::ReplaceOldest).then(Ages::new).transpose();
        let mut pool = Self {
            values: Vec::new(),
            table: K::new(),
            ages: ages.map_err(|_| OutOfMemory::of_system(Ages::BYTES, "the pool"))?,
            verdicts: Vec::new(),
            spawns: Spawns::default(),
            settings,
            sizing: Sizing::new(settings.trim, Self::path),
            stats: PoolStats::default(),
        };
        pool.grow_to(settings.capacity)?;
        pool.reserve_spawns()?;
        Ok(pool)
    }

    /// Adds `value`, and returns its handle if the pool has handles. What a full pool does is
    /// [`PoolSettings::when_full`].
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Result<K::Handle<T>, PoolFull<T>> {
        // The call is not given the value, which would force every caller to build it in memory first.
        if self.values.len() >= self.stats.capacity
            && let Err(cause) = self.make_room()
        {
            return Err(PoolFull { value, capacity: self.stats.capacity, cause });
        }
        let handle = self.table.handle_at(self.values.len());
        self.values.push(value);
        Ok(handle)
    }

    #[inline(never)]
    fn make_room(&mut self) -> Result<(), Option<OutOfMemory>> {
        self.note_peak();
        let len = self.values.len();
        if let Some(oldest) = self.ages.as_mut().and_then(|ages| ages.swap_remove_oldest(len)) {
            self.stats.counters.fallbacks += 1;
            self.table.swap_remove(&[oldest as u32], len);
            drop(self.values.swap_remove(oldest));
            return Ok(());
        }
        let grown = if self.settings.when_full == WhenFull::Grow {
            self.double().map_err(Some)
        } else {
            Err(None)
        };
        self.stats.counters.refusals += u64::from(grown.is_err());
        grown
    }

    /// Inserts `values`, faster than one at a time. Unless they replace others, they are the end of
    /// [`Self::as_slice`].
    ///
    /// It stops at the first that is refused. To keep the rest too, pass an iterator by reference.
    pub fn insert_batch(&mut self, values: impl IntoIterator<Item = T>) -> Result<(), PoolFull<T>> {
        let (mut values, len) = (values.into_iter(), self.values.len());
        let fitting = values.size_hint().0.min(self.stats.capacity - len);
        self.values.extend(values.by_ref().take(fitting));
        values.try_for_each(|value| self.insert(value).map(drop))
    }

    /// Calls `keep` on each value, in the order of [`Self::as_slice`], and then removes those for which
    /// it returned false. If it panics, none are removed.
    #[inline]
    pub fn retain_mut(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        judge(&mut self.values, &mut self.verdicts, |_, value| keep(value));
        self.remove_judged();
    }

    /// Removes the values that the verdicts name. From the back, so that only kept values move.
    pub(super) fn remove_judged(&mut self) {
        self.note_inserts();
        self.remove_judged_from(0);
    }

    /// [`Self::remove_judged`] for the words from `first` on. The caller has noted the inserts.
    pub(super) fn remove_judged_from(&mut self, first: usize) {
        let Self { values, table, ages, verdicts, .. } = self;
        for_doomed(&verdicts[first..values.len().div_ceil(WORD)], first * WORD, &mut |doomed| {
            forget(table, ages, doomed, values.len());
            let mut len = values.len();
            let slots = values.as_mut_slice();
            for &index in doomed {
                len -= 1;
                slots.swap(index as usize, len);
            }
            values.truncate(len);
        });
    }

    /// Drops every value. If they have no destructor, it takes constant time.
    pub fn clear(&mut self) {
        self.note_inserts();
        self.table.clear();
        self.ages.iter_mut().for_each(Ages::clear);
        self.values.clear();
    }

    /// The number of values.
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no values.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The values.
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// The values. Handles and ages stay with the places, so do not sort a pool that relies on them.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// The values, in the order of [`Self::as_slice`].
    #[inline]
    pub fn iter(&self) -> slice::Iter<'_, T> {
        self.values.iter()
    }

    /// The values, in the order of [`Self::as_slice`].
    #[inline]
    pub fn iter_mut(&mut self) -> slice::IterMut<'_, T> {
        self.values.iter_mut()
    }
}

/// Tells the tables that, of `len` values, the last has taken the place of each of `doomed` in turn.
#[inline(always)]
pub(super) fn forget(
    table: &mut impl PoolKind,
    ages: &mut Option<Ages>,
    doomed: &[u32],
    len: usize,
) {
    table.swap_remove(doomed, len);
    if let Some(ages) = ages {
        ages.swap_remove(doomed);
    }
}

impl<'a, T, K: PoolKind> IntoIterator for &'a Pool<T, K> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T, K: PoolKind> IntoIterator for &'a mut Pool<T, K> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T, K: PoolKind> fmt::Debug for Pool<T, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
