//! The sizes that requests are rounded up to.

use std::alloc::Layout;

/// The largest size that has a class.
pub(super) const LARGEST: usize = 2048;
/// The smallest class, and the smallest step between two.
const GRAIN: usize = 16;
/// Steps are at most this fraction of a size, once that is more than the grain.
const STEPS_PER_DOUBLING: usize = 8;

pub(super) const CLASSES: usize = {
    let (mut count, mut size) = (1, GRAIN);
    while size < LARGEST {
        (count, size) = (count + 1, size_after(size));
    }
    count
};

/// Every step is a power of two that divides the size it leads to. So a multiple of any alignment
/// is rounded up to another multiple of it, and blocks laid end to end are all aligned.
const fn size_after(size: usize) -> usize {
    let step = (1 << size.ilog2()) / STEPS_PER_DOUBLING;
    size + if step < GRAIN { GRAIN } else { step }
}

const SIZES: [usize; CLASSES] = {
    let (mut sizes, mut index) = ([GRAIN; CLASSES], 1);
    while index < CLASSES {
        sizes[index] = size_after(sizes[index - 1]);
        index += 1;
    }
    sizes
};

/// The class of each size, by the number of whole grains before its last byte.
const BY_GRAIN: [u8; LARGEST / GRAIN] = {
    let (mut classes, mut grain, mut class) = ([0; _], 0, 0);
    while grain < classes.len() {
        class += (SIZES[class] <= grain * GRAIN) as usize;
        classes[grain] = class as u8;
        grain += 1;
    }
    classes
};

/// One size of block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Class(u8);

impl Class {
    /// The smallest class whose blocks fit `layout`. Empty and large layouts have none.
    #[inline(always)]
    pub fn of(layout: Layout) -> Option<Self> {
        let last_byte = layout.pad_to_align().size().wrapping_sub(1);
        BY_GRAIN.get(last_byte / GRAIN).copied().map(Self)
    }

    pub fn all() -> [Self; CLASSES] {
        std::array::from_fn(|index| Self(index as u8))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn size(self) -> usize {
        SIZES[self.index()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_layout_gets_the_smallest_class_that_holds_and_aligns_it() {
        for align in (0..14).map(|power| 1 << power) {
            for size in 0..=LARGEST + 1 {
                let fits =
                    |class: &Class| class.size() >= size && class.size().is_multiple_of(align);
                let expected = Class::all().into_iter().find(fits).filter(|_| size > 0);
                assert_eq!(Class::of(Layout::from_size_align(size, align).unwrap()), expected);
            }
        }
    }

    #[test]
    fn under_a_fifth_of_a_block_is_wasted_above_64_bytes() {
        for size in 65..=2048 {
            let block = Class::of(Layout::array::<u8>(size).unwrap()).unwrap().size();
            assert!((block - size) * 5 < block, "{size} in {block}");
        }
    }
}
