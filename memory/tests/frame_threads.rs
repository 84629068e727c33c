//! What each thread keeps at hand must not show in the counters, or outlive its use. Threads past the first 64
//! keep nothing, so this is a program of its own.

mod support;

use std::{cell::RefCell, sync::Arc, thread};

use bevy_frame_memory::{Measured, prelude::*};

use support::*;

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

fn fill(arena: &FrameArena, bytes: usize) -> usize {
    let lane = arena.lane();
    let first = lane.alloc([0_u8; 100]).as_ptr().addr();
    (1..bytes / 100).for_each(|_| _ = lane.alloc([0_u8; 100]));
    first
}

#[test]
fn a_load_that_wanders_among_threads_is_counted_once_and_passes_no_budget() {
    let (threads, budget) = (pool(8), Some(130_000));
    let mut arena = FrameArena::new(FrameSettings { budget, ..FrameSettings::default() });
    for frame in 0..40 {
        threads.broadcast(|thread| (thread.index() == frame % 8).then(|| fill(&arena, 100_000)));
        assert!((100_000..101_000).contains(&arena.stats().used), "{:?}", arena.stats());
        arena.reset();
    }
    let stats = arena.stats();
    assert!(stats.overruns == 0 && stats.retained < 300 * KB, "{stats:?}");
}

#[test]
fn a_thread_with_a_steady_load_gets_the_same_bytes_in_every_frame() {
    let (threads, mut arena) = (pool(4), FrameArena::default());
    let mut frame = || {
        let starts = threads.broadcast(|thread| fill(&arena, 10_000 * (thread.index() + 1)));
        arena.reset();
        starts
    };
    let settled = (0..5).map(|_| frame()).last().unwrap();
    assert!((0..20).all(|_| frame() == settled));
}

#[test]
fn the_memory_of_threads_that_fall_idle_is_whole_again() {
    let settings = FrameSettings { reserve: MB, ..FrameSettings::default() };
    let mut arena = FrameArena::new(settings);
    pool(4).broadcast(|_| fill(&arena, 50_000));
    arena.reset();
    arena.reset();
    arena.lane().alloc_filled(MB, 0_u8);
    assert_eq!(arena.stats().growths, 1);
}

#[test]
fn the_charges_of_small_lanes_show_at_once() {
    let (threads, mut arena) = (pool(3), FrameArena::default());
    for _ in 0..3 {
        for round in 1..=30 {
            threads.broadcast(|_| {
                arena.lane().alloc([0_u8; 24]);
                arena.lane().alloc([0_u8; 8]);
            });
            let used: Vec<_> = arena.users().iter().map(|share| share.used).collect();
            // A lane that finds nothing at hand is charged for all that it draws.
            let near = |used: usize, each| {
                (3 * round * each..=3 * (round * each + 4 * KB)).contains(&used)
            };
            assert!(near(used[0], 24) && near(used[1], 8), "{used:?}");
            assert_eq!(arena.stats().used, 3 * round * 32);
        }
        arena.reset();
    }
    arena.lane().alloc([0_u8; 40]);
    arena.reset();
    arena.lane().alloc([0_u8; 40]);
    assert_eq!(arena.users().iter().map(|share| share.used).sum::<usize>(), 40);
}

#[test]
fn a_thread_can_allocate_while_it_ends() {
    struct Last(Arc<FrameArena>);
    impl Drop for Last {
        fn drop(&mut self) {
            self.0.lane().alloc([0_u8; 64]);
        }
    }
    thread_local!(static LAST: RefCell<Option<Last>> = const { RefCell::new(None) });

    let arena = Arc::new(FrameArena::default());
    for _ in 0..100 {
        let arena = Arc::clone(&arena);
        let work = move || {
            LAST.set(Some(Last(Arc::clone(&arena))));
            arena.lane().alloc([0_u8; 64]);
        };
        thread::spawn(work).join().unwrap();
    }
    assert_eq!(arena.stats().used, 200 * 64);
}

#[test]
fn a_load_that_all_threads_shared_fits_when_one_thread_has_to_take_it_all() {
    let (threads, mut arena) = (pool(4), FrameArena::default());
    let mut frame = |busy: usize| {
        threads.broadcast(|thread| (thread.index() < busy).then(|| fill(&arena, 800_000 / busy)));
        arena.reset();
        arena.stats().growths
    };
    let warm = (0..5).map(|_| frame(4)).last().unwrap();
    assert_eq!([frame(1), frame(4), frame(2)], [warm; 3]);
}

#[test]
fn large_scratch_counts_once_in_turn_and_for_each_thread_at_once() {
    let (threads, mut arena, all_hold_it) =
        (pool(6), FrameArena::default(), std::sync::Barrier::new(6));
    for at_once in [false, false, false, true, true] {
        let work = || {
            arena.lane().scope(|scratch| {
                scratch.alloc_filled(100_000, 0_u8);
                at_once.then(|| all_hold_it.wait());
            })
        };
        for turn in 0..if at_once { 1 } else { 6 } {
            threads.broadcast(|thread| (at_once || thread.index() == turn).then(work));
        }
        // A lane's first 4 KB are charged only as it ends.
        let expected = if at_once { 6 * (100_000 - 4 * KB)..700_000 } else { 100_000..140_000 };
        assert!(expected.contains(&arena.users()[0].used), "{:?}", arena.users());
        assert!(expected.contains(&arena.stats().frame_peak), "{:?}", arena.stats());
        arena.reset();
    }
}

#[test]
fn lanes_that_overlap_on_a_thread_leave_no_room_unused() {
    for depth in [2, 3, 8, 20] {
        let mut arena = FrameArena::default();
        for _ in 0..4 {
            for _ in 0..1000 {
                let lanes: Vec<_> = (0..depth).map(|_| arena.lane()).collect();
                lanes.iter().for_each(|lane| _ = lane.alloc([0_u8; 200]));
            }
            arena.reset();
        }
        assert!(arena.stats().peak < depth * 200_000 * 3 / 2, "{depth}: {:?}", arena.stats());
    }
}

#[test]
fn a_frame_that_repeats_stops_taking_blocks_even_when_trimmed_at_once() {
    for (kept, freed) in
        (5..60).flat_map(|kept| (16..30).map(move |freed| (kept * 1000, freed * 5000)))
    {
        let mut arena = FrameArena::new(FrameSettings { trim: Trim::AtOnce, ..Default::default() });
        let mut frame = |_| {
            std::mem::forget(arena.lane().vec_with_capacity::<u8>(kept));
            let lane = arena.lane();
            drop((lane.vec_with_capacity::<u8>(freed), lane.alloc(0_u8)));
            drop(lane);
            arena.reset();
            arena.stats().growths
        };
        let growths = [(); 12].map(&mut frame);
        assert_eq!(growths[6], growths[11], "{kept} kept and {freed} freed");
    }
}

#[test]
fn threads_that_keep_little_pass_no_small_budget() {
    let (threads, budget) = (pool(8), Some(12_000));
    let mut arena = FrameArena::new(FrameSettings { budget, ..FrameSettings::default() });
    for _ in 0..10 {
        threads.broadcast(|_| fill(&arena, 1000));
        arena.reset();
    }
    assert_eq!(arena.stats().overruns, 0, "{:?}", arena.stats());
}

#[test]
fn bytes_that_a_thread_has_to_leave_behind_are_not_part_of_the_peak() {
    let (threads, mut arena, both) = (pool(2), FrameArena::default(), std::sync::Barrier::new(2));
    for _ in 0..10 {
        threads.broadcast(|_| {
            let lane = arena.lane();
            lane.reserve(180_000);
            lane.alloc_filled(90_000, 0_u8);
            both.wait();
        });
        arena.reset();
    }
    assert!((360_000..380_000).contains(&arena.stats().peak), "{:?}", arena.stats());
}
