//! The one vector, in each allocator that has it.

#![forbid(unsafe_code)]

mod support;

use std::{
    cell::Cell,
    mem::MaybeUninit,
    ops::{Bound, RangeBounds},
    panic::{AssertUnwindSafe, catch_unwind},
};

use bevy_frame_memory::{InlineArena, SharedStack, prelude::*};
use support::{DropLog, KB, panic_message};

/// Runs the body once for each allocator, which it knows as `$memory`.
macro_rules! in_each_allocator {
    (|$memory:ident| $body:block) => {{
        let (arena, mut buffer) = (FrameArena::default(), [MaybeUninit::uninit(); KB]);
        in_each_allocator!(
            $memory,
            $body,
            arena.lane(),
            InlineArena::with_heap_fallback(&mut buffer),
            SharedStack::with_capacity(4096 * KB),
            Slab::default()
        );
    }};
    ($memory:ident, $body:block, $($allocator:expr),+) => {$({
        let $memory = $allocator;
        $body
    })+};
}

/// Answers `0..0` when first asked, and its own bounds from then on.
struct Fickle(Cell<u32>, usize, usize);

impl Fickle {
    fn new(start: usize, end: usize) -> Self {
        Self(Cell::new(0), start, end)
    }

    fn answer<'a>(&self, later: &'a usize) -> &'a usize {
        if self.0.replace(self.0.get() + 1) < 2 { &0 } else { later }
    }
}

impl RangeBounds<usize> for Fickle {
    fn start_bound(&self) -> Bound<&usize> {
        Bound::Included(self.answer(&self.1))
    }

    fn end_bound(&self) -> Bound<&usize> {
        Bound::Excluded(self.answer(&self.2))
    }
}

#[test]
fn each_value_is_dropped_once_whatever_a_drained_range_says() {
    in_each_allocator!(|memory| {
        let (log, mut vec) = (DropLog::default(), memory.vec());
        vec.extend((0..4).map(|id| log.token(id)));
        vec.truncate(1);
        assert_eq!(vec.drain(Fickle::new(3, 4)).count(), 0);
        drop(vec);
        assert_eq!(log.take(), [1, 2, 3, 0]);
    });
}

#[test]
fn only_the_zero_sized_values_that_went_in_come_out() {
    /// It stands for a unique right, such as a lock's guard.
    #[repr(align(64))]
    struct Right;
    in_each_allocator!(|memory| {
        let mut vec = memory.vec();
        vec.extend([Right, Right, Right]);
        vec.shrink_to_fit();
        assert!(vec.as_ptr().is_aligned());
        let mut rights = vec.into_iter();
        rights.next();
        assert_eq!(rights.rev().take(100).count(), 2);
    });
}

#[test]
fn an_index_far_past_the_end_only_panics() {
    const FAR: usize = usize::MAX / 2;
    in_each_allocator!(|memory| {
        let mut vec = memory.vec();
        vec.push(1_u64);
        let refusal = format!("cannot insert at {FAR} in a vector of 1");
        assert_eq!(panic_message(|| vec.insert(FAR, 2)), refusal);
        panic_message(|| vec.remove(FAR));
        panic_message(|| vec.swap_remove(FAR));
        panic_message(|| vec.drain(FAR..).count());
        panic_message(|| vec.drain(..=usize::MAX).count());
        vec.truncate(FAR);
        assert_eq!(vec, [1]);
    });
}

#[test]
fn a_panicking_destructor_leaves_every_value_dropped_once() {
    in_each_allocator!(|memory| {
        for edit in 0..5 {
            let (log, mut vec) = (DropLog::default(), memory.vec());
            vec.extend((0..5).map(|id| if id == 2 { log.bomb(id) } else { log.token(id) }));
            let edited = catch_unwind(AssertUnwindSafe(move || match edit {
                0 => vec.truncate(1),
                1 => vec.retain(|token| token.id % 2 == 1),
                2 => vec.dedup_by(|token, _| token.id == 2),
                3 => drop(vec.drain(1..4)),
                _ => drop(vec.into_iter().next()),
            }));
            assert!(edited.is_err());
            assert_eq!(log.take_sorted(), [0, 1, 2, 3, 4]);
        }
    });
}

#[test]
fn vectors_edited_at_random_match_the_standard_one() {
    in_each_allocator!(|memory| {
        let mut random = fastrand::Rng::with_seed(9);
        let mut pairs = [(); 3].map(|()| (memory.vec::<u32>(), Vec::new()));
        for _ in 0..5000 {
            let (ours, model) = &mut pairs[random.usize(..3)];
            let (value, index) = (random.u32(..8), random.usize(..=model.len()));
            macro_rules! both {
                ($($call:tt)+) => { assert_eq!(ours.$($call)+, model.$($call)+) };
            }
            match random.u8(..10) {
                0 => both!(push(value)),
                1 => both!(insert(index, value)),
                2 => both!(extend(0..value * 20)),
                3 => both!(drain(index / 2..index).rev().take(3).sum::<u32>()),
                4 => both!(resize(index + 2, value)),
                5 => both!(retain(|&kept| kept != value)),
                6 => both!(dedup()),
                7 => both!(reserve_exact(index)),
                8 => both!(shrink_to_fit()),
                _ => *ours = ours.clone(),
            }
            assert!(pairs.iter().all(|(ours, model)| ours == model));
        }
    });
}

#[test]
fn a_vector_has_the_room_that_was_asked_for_or_is_refused() {
    in_each_allocator!(|memory| {
        let mut vec = memory.vec_with_capacity(100);
        let start = vec.as_ptr();
        assert_eq!(vec.capacity(), 100);
        vec.extend(0..100_u32);
        assert_eq!(vec.as_ptr(), start);
        assert_eq!(memory.vec_with_capacity::<u32>(0).capacity(), 0);
        assert!(memory.try_vec_with_capacity::<u32>(usize::MAX).is_err());
    });
}
