//! Which addresses of a block are free. This is arithmetic only: it never touches the memory.

use std::{alloc::Layout, ops::Range};

use crate::stack::padding;

/// With this many gaps, the smallest is forgotten until the reset, so the list never reallocates.
const CAPACITY: usize = 64;
/// A gap below this is not worth a lane's visit.
pub(super) const SMALLEST_GAP: usize = 256;

/// Free ranges in order of address, none empty and no two touching.
#[derive(Debug)]
pub(super) struct FreeList(Vec<Range<usize>>);

impl FreeList {
    pub fn new() -> Option<Self> {
        let mut ranges = Vec::new();
        ranges.try_reserve_exact(CAPACITY + 1).ok()?;
        Some(Self(ranges))
    }

    pub fn reset(&mut self, all: Range<usize>) {
        self.0.clear();
        self.0.extend((!all.is_empty()).then_some(all));
    }

    /// Takes from the lowest range in which `layout` fits, which keeps the high pages untouched.
    pub fn take(&mut self, layout: Layout, preferred: usize) -> Option<Range<usize>> {
        let (index, cost) = self.find(layout)?;
        Some(self.take_front(index, cost.max(preferred)))
    }

    /// The index of the lowest range in which `layout` fits, and the bytes that it would take there.
    pub fn find(&self, layout: Layout) -> Option<(usize, usize)> {
        self.0.iter().enumerate().find_map(|(index, range)| {
            let cost = padding(range.start, layout.align()) + layout.size();
            (cost <= range.len()).then_some((index, cost))
        })
    }

    /// Takes at least `needed` bytes that begin exactly at `address`.
    pub fn take_at(
        &mut self,
        address: usize,
        needed: usize,
        preferred: usize,
    ) -> Option<Range<usize>> {
        let index =
            self.0.iter().position(|range| range.start == address && range.len() >= needed)?;
        Some(self.take_front(index, needed.max(preferred)))
    }

    fn take_front(&mut self, index: usize, len: usize) -> Range<usize> {
        let range = &mut self.0[index];
        if len >= range.len() {
            return self.0.remove(index);
        }
        range.start += len;
        range.start - len..range.start
    }

    /// Frees `range`. Returns how many free bytes had to be forgotten.
    pub fn insert(&mut self, range: Range<usize>) -> usize {
        let ranges = &mut self.0;
        let next = ranges.partition_point(|free| free.start < range.start);
        debug_assert!(next == 0 || ranges[next - 1].end <= range.start, "freed twice");
        debug_assert!(ranges.get(next).is_none_or(|free| range.end <= free.start), "freed twice");
        let joins_previous = next > 0 && ranges[next - 1].end == range.start;
        let joins_next = ranges.get(next).is_some_and(|free| free.start == range.end);
        match (joins_previous, joins_next) {
            (true, true) => ranges[next - 1].end = ranges.remove(next).end,
            (true, false) => ranges[next - 1].end = range.end,
            (false, true) => ranges[next].start = range.start,
            (false, false) if range.len() < SMALLEST_GAP => return range.len(),
            (false, false) => ranges.insert(next, range),
        }
        if ranges.len() <= CAPACITY {
            return 0;
        }
        (0..ranges.len())
            .min_by_key(|&index| ranges[index].len())
            .map_or(0, |smallest| ranges.remove(smallest).len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(all: Range<usize>) -> FreeList {
        let mut list = FreeList::new().unwrap();
        list.reset(all);
        list
    }

    fn bytes(size: usize) -> Layout {
        Layout::from_size_align(size, 1).unwrap()
    }

    #[test]
    fn ranges_freed_in_any_order_join_up_again() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut free = list(1000..41_000);
        for _ in 0..50 {
            let mut taken: Vec<_> = (0..40).map(|_| free.take(bytes(1000), 0).unwrap()).collect();
            assert_eq!(free.take(bytes(1), 0), None);
            rng.shuffle(&mut taken);
            assert!(taken.into_iter().all(|range| free.insert(range) == 0));
            assert_eq!(free.0.len(), 1);
        }
    }

    #[test]
    fn padding_counts_against_a_range() {
        let mut free = list(1..4196);
        assert_eq!(free.take(Layout::from_size_align(101, 4096).unwrap(), 0), None);
        assert_eq!(free.take(Layout::from_size_align(100, 4096).unwrap(), 0), Some(1..4196));
    }

    #[test]
    fn only_a_range_that_starts_at_the_address_extends_it() {
        let mut free = list(1000..2000);
        assert_eq!(free.take_at(1001, 1, 1), None);
        assert_eq!(free.take_at(1000, 1001, 1), None);
        assert_eq!(free.take_at(1000, 10, 300), Some(1000..1300));
    }

    #[test]
    fn a_full_list_forgets_its_smallest_gap_and_does_not_grow() {
        let mut free = list(0..0);
        let capacity = free.0.capacity();
        let forgotten: usize =
            (0..=CAPACITY).map(|i| free.insert(i * 1000..i * 1000 + 300 + i)).sum();
        assert_eq!((forgotten, free.0.len(), free.0.capacity()), (300, CAPACITY, capacity));
    }
}
