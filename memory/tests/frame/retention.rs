use std::sync::Barrier;

use bevy_frame_memory::{HeapCalls, prelude::*};

use crate::support::*;

#[test]
fn a_warm_frame_and_its_reset_never_call_the_global_allocator() {
    let mut arena = FrameArena::default();
    let results = Collector::default();
    let mut frame = || {
        let (a, b) = (arena.lane(), arena.lane());
        let (mut first, mut second) = (a.vec(), b.vec());
        for n in 0..100_000_u64 {
            first.push(n);
            second.push(*a.alloc(n));
        }
        b.scope(|scratch| scratch.format(format_args!("{:9000}", 1)).len());
        results.appender(&arena).extend(first.drain(..));
        b.keep_vec(second);
        drop(first);
        drop((a, b));
        arena.reset();
    };
    (0..3).for_each(|_| frame());
    assert_eq!(heap_calls(|| (0..20).for_each(|_| frame())), HeapCalls::NONE);
}

#[test]
fn any_mix_of_sizes_is_served_by_the_memory_of_one() {
    let mut arena = FrameArena::default();
    let mut frame = |size: usize| {
        let lane = arena.lane();
        (0..8 * MB / size).for_each(|_| std::mem::forget(lane.vec_with_capacity::<u8>(size)));
        drop(lane);
        arena.reset();
    };
    frame(64);
    let sizes = [8 * MB, 3 * MB, MB, 100 * KB, 4 * MB, 1000];
    assert_eq!(heap_calls(|| sizes.into_iter().for_each(&mut frame)), HeapCalls::NONE);
    assert!(arena.stats().reserved <= 16 * MB);
}

#[test]
fn a_large_task_that_lands_on_each_of_16_threads_in_turn_is_paid_for_once() {
    const THREADS: usize = 16;
    const BYTES: usize = 4 * MB + THREADS * 20 * KB;
    let mut arena = FrameArena::default();
    let mut growths = 0;
    for frame in 0..2 * THREADS {
        let all_leased = Barrier::new(THREADS);
        std::thread::scope(|threads| {
            for thread in 0..THREADS {
                let (lane, all_leased) = (arena.lane(), &all_leased);
                threads.spawn(move || {
                    let bytes = 20 * KB + if thread == frame % THREADS { 4 * MB } else { 0 };
                    (0..bytes / 256).for_each(|_| _ = lane.alloc([1_u8; 256]));
                    all_leased.wait();
                });
            }
        });
        arena.reset();
        assert!(arena.stats().reserved <= 2 * BYTES, "frame {frame}: {:?}", arena.stats());
        if frame == 1 {
            growths = arena.stats().growths;
        }
    }
    assert_eq!(arena.stats().growths, growths);
}

#[test]
fn reserved_room_is_in_one_piece_and_what_is_left_goes_back() {
    let arena = FrameArena::default();
    let (lane, other) = (arena.lane(), arena.lane());
    lane.reserve(MB);
    let addresses =
        (0..1000).map(|_| (other.alloc([0_u8; 64]), lane.alloc([0_u8; 64])).1.as_ptr().addr());
    assert!(addresses.collect::<Vec<_>>().windows(2).all(|pair| pair[1] == pair[0] + 64));
    drop((lane, other));
    assert_eq!(arena.stats().used, 128_000);
}

#[test]
fn many_short_leases_share_their_room() {
    let arena = FrameArena::default();
    (0..10_000).for_each(|n| _ = arena.lane().alloc(n));
    assert!(arena.stats().used < 10_000 * 65, "each takes a cache line: {:?}", arena.stats());
}

#[test]
fn a_load_that_repeats_does_not_thrash_a_lasting_arena() {
    let mut arena = FrameArena::<Lasting<4>>::labelled(FrameSettings {
        trim: Trim::AtOnce,
        ..FrameSettings::default()
    });
    let mut frame = |frame: usize| {
        arena.lane().vec_with_capacity::<u8>(if frame.is_multiple_of(3) { 8 * MB } else { 100 });
        arena.reset();
    };
    (0..24).for_each(&mut frame);
    assert_eq!(heap_calls(|| (24..100).for_each(frame)), HeapCalls::NONE);
}

#[test]
fn a_lent_bump_keeps_room_for_a_collection_that_was_freed_again() {
    let mut arena = FrameArena::default();
    let mut frame = || {
        drop(bevy_frame_memory::allocator_api2::vec::Vec::<u8, _>::with_capacity_in(
            MB,
            arena.lane().bump(),
        ));
        arena.reset();
    };
    frame();
    assert_eq!(heap_calls(|| (0..10).for_each(|_| frame())), HeapCalls::NONE);
}

#[test]
fn lent_bumps_are_trimmed_as_a_whole_and_after_a_spike() {
    let mut arena =
        FrameArena::new(FrameSettings { trim: Trim::AtOnce, ..FrameSettings::default() });
    for large in 0..=16 {
        let lanes: Vec<_> = (0..16).map(|_| arena.lane()).collect();
        for (index, lane) in lanes.iter().enumerate() {
            lane.bump().alloc_slice_fill_copy(if index == large { 4 * MB } else { 100 }, 0_u8);
        }
        drop(lanes);
        arena.reset();
        assert!(arena.stats().reserved < 17 * MB);
    }
    assert!(arena.stats().reserved < MB);
}

#[test]
fn many_small_tasks_share_room_and_are_counted_exactly() {
    let mut arena = FrameArena::default();
    for _ in 0..3 {
        let shared = &arena;
        let values: Vec<Vec<&[u64; 4]>> = std::thread::scope(|threads| {
            let task = move |id: u64| &*shared.lane().alloc([id; 4]);
            let start = |first| threads.spawn(move || (first..first + 1000).map(task).collect());
            let running: Vec<_> = (0..80).map(|thread| start(1000 * thread)).collect();
            running.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        assert!(values.iter().flatten().zip(0..).all(|(value, id)| **value == [id; 4]));
        // A thread that cannot park rounds each lane up to a cache line.
        assert!((80_000 * 32..80_000 * 48).contains(&arena.stats().used), "{:?}", arena.stats());
        arena.reset();
        assert_eq!(arena.stats().used, 0);
    }
}

#[test]
fn lanes_from_one_place_that_overlap_or_change_threads_never_share_bytes() {
    let arena = FrameArena::default();
    let lease = || arena.lane();
    let mut values = Vec::new();
    for round in 0..200_u64 {
        let (outer, inner) = (lease(), lease());
        values.extend([outer.alloc(2 * round), inner.alloc(2 * round + 1)]);
        if round % 5 == 0 {
            std::thread::scope(|threads| _ = threads.spawn(move || drop(inner)));
        }
    }
    assert!(values.iter().zip(0..).all(|(value, expected)| **value == expected));
}

#[test]
fn one_large_lane_does_not_make_the_next_frames_small_ones_large() {
    for limit in [Limit::None, Limit::Hard(16 << 20)] {
        let mut arena = FrameArena::new(FrameSettings { limit, ..FrameSettings::default() });
        for (lanes, bytes) in [(1, 300_000), (1000, 8)] {
            let lanes: Vec<_> = (0..lanes).map(|_| arena.lane()).collect();
            lanes.iter().for_each(|lane| _ = lane.alloc_filled(bytes, 0_u8));
            drop(lanes);
            arena.reset();
        }
        assert!(arena.stats().peak < 5 << 20, "{:?}", arena.stats());
    }
}

#[test]
fn a_steady_load_needs_the_same_memory_in_every_frame() {
    for (lanes, bytes, most) in [(1, 200_000, 201_000), (1, 50_000, 51_000), (20_000, 16, 400_000)]
    {
        let mut arena = FrameArena::default();
        for _ in 0..10 {
            (0..lanes).for_each(|_| _ = arena.lane().alloc_filled(bytes, 0_u8));
            arena.reset();
        }
        assert!(arena.stats().peak < most, "{:?}", arena.stats());
    }
}
