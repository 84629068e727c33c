//! The table that keeps handles pointing at their values.

use std::{collections::TryReserveError, marker::PhantomData};

use super::PoolHandle;
use crate::{
    shrink::{shrink, try_reserve_total},
    unique,
};

/// Whether a pool gives out handles: [`Handles`] or [`NoHandles`].
pub trait PoolKind: Table + Send + Sync + 'static {}

/// What a kind of pool keeps beside its values. Indices are those of the values.
pub trait Table: Sized {
    /// What inserting returns.
    type Handle<T>;
    /// The table's bytes for each value.
    const BYTES: usize;

    fn new() -> Self;
    /// Makes the capacity at least this.
    fn grow(&mut self, capacity: usize) -> Result<(), TryReserveError>;
    /// Gives up the room past `capacity`, where there are no values.
    fn shrink(&mut self, capacity: usize);
    /// The handle of the value that is at `index`, or of the next to be put there.
    fn handle_at<T>(&self, index: usize) -> Self::Handle<T>;

    /// Notes that every value is gone.
    fn clear(&mut self);
    /// Notes that, of `len` values, the last has taken the place of each of `doomed` in turn.
    fn swap_remove(&mut self, doomed: &[u32], len: usize);
}

/// The kind of a [`ParticlePool`](crate::ParticlePool), which keeps nothing but its values.
#[derive(Debug)]
#[non_exhaustive]
pub struct NoHandles;

impl PoolKind for NoHandles {}

impl Table for NoHandles {
    type Handle<T> = ();
    const BYTES: usize = 0;

    fn new() -> Self {
        Self
    }

    fn grow(&mut self, _: usize) -> Result<(), TryReserveError> {
        Ok(())
    }

    fn shrink(&mut self, _: usize) {}

    #[inline]
    fn handle_at<T>(&self, _: usize) {}

    fn clear(&mut self) {}

    #[inline]
    fn swap_remove(&mut self, _: &[u32], _: usize) {}
}

/// The kind of an ordinary [`Pool`](crate::Pool), which keeps 12 bytes for each value to find it by its handle.
#[derive(Debug)]
pub struct Handles {
    /// Drawn anew when the pool is cleared, which ends every handle at once.
    pool: u64,
    /// The key of each value, and after those the free keys. A key's generation goes up as it is
    /// freed, so it is ready for the next value, and inserting writes nothing here.
    keys: Vec<Key>,
    /// For each slot, where its key is, or [`RETIRED`].
    places: Vec<u32>,
    /// No key that shrinking has dropped had a later generation, and this one was never given out.
    dropped_generation: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Key(u64);

impl Key {
    /// One word, so that a handle is two and stays in registers.
    #[inline]
    fn new(slot: u32, generation: u32) -> Self {
        Self(u64::from(generation) << 32 | u64::from(slot))
    }

    #[inline]
    pub fn slot(self) -> usize {
        self.0 as u32 as usize
    }

    pub fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The slot's next key, unless this is its last.
    #[inline]
    fn next(self) -> Option<Self> {
        self.0.checked_add(1 << 32).map(Self)
    }
}

/// A slot that has used up its generations, and is never used again.
const RETIRED: u32 = u32::MAX;

impl PoolKind for Handles {}

impl Table for Handles {
    type Handle<T> = PoolHandle<T>;
    const BYTES: usize = size_of::<Key>() + size_of::<u32>();

    fn new() -> Self {
        Self { pool: unique::next(), keys: Vec::new(), places: Vec::new(), dropped_generation: 0 }
    }

    fn grow(&mut self, capacity: usize) -> Result<(), TryReserveError> {
        try_reserve_total(&mut self.keys, capacity)?;
        let retired = self.places.iter().filter(|&&place| place == RETIRED).count();
        try_reserve_total(&mut self.places, capacity + retired)?;

        let mut slot = 0;
        while self.keys.len() < capacity {
            if slot == self.places.len() {
                self.places.push(0);
            }
            let place = self.places[slot];
            if place != RETIRED
                && self.keys.get(place as usize).is_none_or(|key| key.slot() != slot)
            {
                self.places[slot] = self.keys.len() as u32;
                self.keys.push(Key::new(slot as u32, self.dropped_generation));
            }
            slot += 1;
        }
        Ok(())
    }

    fn shrink(&mut self, capacity: usize) {
        for key in self.keys.drain(capacity.min(self.keys.len())..) {
            // New keys start from the dropped generation, so it must leave them most of their range.
            if key.generation() > u32::MAX / 2 {
                self.places[key.slot()] = RETIRED;
            } else {
                self.dropped_generation = self.dropped_generation.max(key.generation());
            }
        }
        let last_retired = self.places.iter().rposition(|&place| place == RETIRED);
        let slots = self
            .keys
            .iter()
            .map(|key| key.slot())
            .chain(last_retired)
            .max()
            .map_or(0, |slot| slot + 1);
        self.places.truncate(slots);
        shrink(&mut self.places, slots);
        shrink(&mut self.keys, capacity);
    }

    #[inline]
    fn handle_at<T>(&self, index: usize) -> PoolHandle<T> {
        PoolHandle { key: self.keys[index], pool: self.pool, marker: PhantomData }
    }

    fn clear(&mut self) {
        self.pool = unique::next();
    }

    #[inline(always)]
    fn swap_remove(&mut self, doomed: &[u32], len: usize) {
        let (mut keys, mut places) = (&mut self.keys[..len], &mut self.places[..]);
        for &index in doomed {
            let (index, last) = (index as usize, keys.len() - 1);
            let next = match keys[index].next() {
                Some(next) => next,
                None => {
                    keys[index] = retire(&mut self.places, keys[index], self.dropped_generation);
                    places = &mut self.places;
                    keys[index]
                }
            };
            free(keys, places, index, next);
            keys = &mut keys[..last];
        }
    }
}

impl Handles {
    /// Where the value of `handle` is, among the first `len`.
    #[inline]
    pub(super) fn find<T>(&self, handle: PoolHandle<T>, len: usize) -> Option<usize> {
        let keys = &self.keys[..len];
        let index = *self.places.get(handle.key.slot())? as usize;
        (handle.pool == self.pool && *keys.get(index)? == handle.key).then_some(index)
    }

    /// [`Self::find`] and [`Table::swap_remove`], faster for knowing the key.
    #[inline(always)]
    pub(super) fn remove<T>(&mut self, handle: PoolHandle<T>, len: usize) -> Option<usize> {
        let index = self.find(handle, len)?;
        match handle.key.next() {
            Some(next) => free(&mut self.keys[..len], &mut self.places, index, next),
            None => self.swap_remove(&[index as u32], len),
        }
        Some(index)
    }
}

/// Moves the last of `keys` to `index`, and leaves in its place `next`, which follows the key that was there.
#[inline(always)]
fn free(keys: &mut [Key], places: &mut [u32], index: usize, next: Key) {
    let last = keys.len() - 1;
    let moved = keys[last];
    (keys[index], keys[last]) = (moved, next);
    places[moved.slot()] = index as u32;
    places[next.slot()] = last as u32;
}

/// Gives a key that has been used four billion times a new slot.
#[cold]
fn retire(places: &mut Vec<u32>, old: Key, generation: u32) -> Key {
    places[old.slot()] = RETIRED;
    let slot = u32::try_from(places.len()).expect("using up every slot would take 2^62 inserts");
    places.push(0);
    Key::new(slot, generation)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_handle_repeats_past_the_last_generation_or_after_shrinking_and_regrowing() {
        let mut table = Handles::new();
        table.grow(3).unwrap();
        let mut seen: HashSet<PoolHandle<()>> = HashSet::new();
        table.keys[0] = Key::new(0, u32::MAX - 3);
        table.keys[2] = Key::new(2, u32::MAX - 1);

        for round in 0..12 {
            let newest: Vec<PoolHandle<()>> = (0..3).map(|index| table.handle_at(index)).collect();
            assert!(seen.iter().all(|&old| table.find(old, 3).is_none()), "round {round}");
            assert!(
                newest.iter().zip(0..).all(|(&handle, index)| table.find(handle, 3) == Some(index))
            );
            seen.extend(newest);
            if round % 2 == 0 {
                table.swap_remove(&[2, 1, 0], 3);
            } else {
                for index in (0..3).rev() {
                    assert_eq!(table.remove(table.handle_at::<()>(index), index + 1), Some(index));
                }
            }
            table.shrink(if round < 6 { 1 } else { 0 });
            table.grow(3).unwrap();
        }
        assert_eq!(table.places.iter().filter(|&&place| place == RETIRED).count(), 2);
    }
}
