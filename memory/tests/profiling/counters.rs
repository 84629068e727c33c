//! The same counters mean the same in every allocator.

use bevy_frame_memory::{Counter, Counters, prelude::*};

use crate::support::{KB, MB};

/// In the order used, peak, retained, limit, growths, fallbacks, refusals. No limit is 0.
fn all(counters: &Counters) -> [usize; 7] {
    Counter::ALL.map(|counter| counters.get(counter).unwrap_or(0) as usize)
}

#[test]
fn an_arena_that_grows_within_a_frame_counts_a_fallback_and_a_warm_one_does_not() {
    let mut arena = FrameArena::default();
    for _ in 0..3 {
        arena.lane().scope(|scratch| _ = scratch.alloc_filled(MB, 0_u8));
        assert_eq!((arena.stats().used, arena.stats().frame_peak), (0, MB));
        arena.reset();
    }
    let stats = arena.stats();
    assert_eq!((stats.peak, stats.frame_peak, stats.fallbacks, stats.refusals), (MB, 0, 1, 0));
}

#[test]
fn a_pool_counts_in_bytes_and_in_values() {
    let filled = |when_full| {
        let mut pool = ParticlePool::without_handles(PoolSettings { when_full, ..64.into() });
        (0..70_u64).for_each(|value| _ = pool.insert(value));
        pool.clear();
        pool.insert(0).unwrap();
        pool.stats()
    };
    assert_eq!(all(&filled(WhenFull::Refuse)), [8, 512, 512, 512, 0, 0, 6]);
    assert_eq!(all(&filled(WhenFull::Grow)), [8, 560, 560, 0, 1, 0, 0]);
    let replacing = filled(WhenFull::ReplaceOldest);
    assert_eq!((replacing.fallbacks, replacing.limit), (6, Some(replacing.peak)));
    assert_eq!((replacing.len, replacing.peak_len, replacing.capacity), (1, 64, 64));
}

#[test]
fn each_end_of_a_heap_has_its_own_counters() {
    let mut heap = StreamingHeap::with_capacity(10 * MB).unwrap();
    let first = heap.push_zeroed::<u8>(End::Level, 6 * MB).unwrap();
    heap.push_zeroed::<u8>(End::Character, MB).unwrap();
    heap.push_zeroed::<u8>(End::Character, 4 * MB).unwrap_err();
    heap.unload(first);
    heap.push_zeroed::<u8>(End::Level, 2 * MB).unwrap();
    heap.push_zeroed::<u8>(End::Character, 2 * MB).unwrap();

    let stats = heap.stats();
    assert_eq!(all(&stats.level), [2 * MB, 6 * MB, 6 * MB, 7 * MB, 1, 0, 0]);
    assert_eq!(all(&stats.character), [3 * MB, 3 * MB, 3 * MB, 8 * MB, 2, 0, 1]);
    assert_eq!(all(&stats), [5 * MB, 7 * MB, 9 * MB, 10 * MB, 3, 0, 1]);
    heap.trim();
    assert_eq!((heap.stats().level.retained, heap.stats().retained), (2 * MB, 5 * MB));
}

#[test]
fn each_class_of_a_slab_has_its_own_counters() {
    let slab = Slab::default();
    let _small = [slab.boxed([0_u8; 30]), slab.boxed([1_u8; 30])];
    let _large = slab.boxed([0_u8; 3000]);
    assert!(slab.try_boxed_from_fn(usize::MAX, |_| 0_u64).is_err());

    let stats = slab.stats();
    assert_eq!(all(&stats.classes()[1]), [64, 64, 64 * KB, 0, 1, 0, 0]);
    assert_eq!(all(&stats.large), [3000, 3000, 3000, 0, 0, 1, 1]);
    assert_eq!(all(&stats), [3064, 3064, 64 * KB + 3000, 0, 1, 1, 1]);
}
