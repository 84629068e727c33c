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
            let older = self.0[0].older;
            link(&mut self.0, at, Link { older, newer: 0 });
        }
    }

    /// Forgets the oldest of `len` values, whose place the last is to take, and returns its index.
    #[inline]
    pub fn swap_remove_oldest(&mut self, len: usize) -> Option<usize> {
        let links = self.0.as_mut_slice();
        let at = links[0].newer as usize;
        // After another replacement, only the last value is new. It needs no link but the one that it takes over.
        if links.len() == len && at > 0 {
            unlink(links, at);
            link(links, at, Link { older: links[0].older, newer: 0 });
            return Some(at - 1);
        }
        // If none has been seen, they are in order.
        let index = at.saturating_sub(1);
        (len > 0).then(|| {
            self.swap_remove_one(index, len);
            index
        })
    }

    /// Forgets the value at `index` of `len`, whose place the last is to take.
    #[inline(never)]
    pub fn swap_remove_one(&mut self, index: usize, len: usize) {
        self.extend_to(len);
        self.swap_remove(&[index as u32]);
    }

    pub fn swap_remove(&mut self, doomed: &[u32]) {
        for at in doomed.iter().map(|&index| index as usize + 1) {
            unlink(&mut self.0, at);
            self.0.swap_remove(at);
            if let Some(&moved) = self.0.get(at) {
                link(&mut self.0, at, moved);
            }
        }
    }
}

#[inline]
fn unlink(links: &mut [Link], at: usize) {
    let Link { older, newer } = links[at];
    links[older as usize].newer = newer;
    links[newer as usize].older = older;
}

#[inline]
fn link(links: &mut [Link], at: usize, between: Link) {
    links[at] = between;
    links[between.older as usize].newer = at as u32;
    links[between.newer as usize].older = at as u32;
}
