//! The order in which a pool's values came, as a list that follows them when they move.

use std::collections::TryReserveError;

use crate::shrink::{shrink, try_reserve_total};

/// A ring of links. The first is the ring's own, between the newest value and the oldest, and the
/// value at index `i` has link `i + 1`.
#[derive(Debug)]
pub(super) struct Ages(Vec<Link>);

#[derive(Clone, Copy, Debug, Default)]
struct Link {
    older: u32,
    newer: u32,
}

impl Ages {
    pub const BYTES: usize = size_of::<Link>();

    pub fn new() -> Result<Self, TryReserveError> {
        let mut ages = Self(Vec::new());
        ages.grow(0)?;
        ages.0.push(Link::default());
        Ok(ages)
    }

    pub fn grow(&mut self, capacity: usize) -> Result<(), TryReserveError> {
        try_reserve_total(&mut self.0, capacity + 1)
    }

    pub fn shrink(&mut self, capacity: usize) {
        shrink(&mut self.0, capacity + 1);
    }

    pub fn clear(&mut self) {
        self.0.truncate(1);
        self.0[0] = Link::default();
    }

    /// Notes that there are `len` values, of which those not seen before came in order.
    pub fn extend_to(&mut self, len: usize) {
        for at in self.0.len()..=len {
            self.0.push(Link::default());
            self.link(at, Link { older: self.0[0].older, newer: 0 });
        }
    }

    /// The index of the oldest value.
    #[inline]
    pub fn oldest(&self) -> Option<usize> {
        (self.0[0].newer as usize).checked_sub(1)
    }

    pub fn swap_remove(&mut self, doomed: &[u32]) {
        for at in doomed.iter().map(|&index| index as usize + 1) {
            self.unlink(at);
            self.0.swap_remove(at);
            if let Some(&moved) = self.0.get(at) {
                self.link(at, moved);
            }
        }
    }

    #[inline]
    fn unlink(&mut self, at: usize) {
        let Link { older, newer } = self.0[at];
        self.0[older as usize].newer = newer;
        self.0[newer as usize].older = older;
    }

    #[inline]
    fn link(&mut self, at: usize, between: Link) {
        self.0[at] = between;
        self.0[between.older as usize].newer = at as u32;
        self.0[between.newer as usize].older = at as u32;
    }
}
