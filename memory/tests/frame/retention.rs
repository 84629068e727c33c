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
fn many_short_leases_share_their_room() {
    let arena = FrameArena::default();
    (0..10_000).for_each(|n| _ = arena.lane().alloc(n));
    assert!(arena.stats().used < 10_000 * 65, "each takes a cache line: {:?}", arena.stats());
}

#[test]
fn a_spike_in_a_lent_bump_is_trimmed() {
    let mut arena =
        FrameArena::new(FrameSettings { trim: Trim::AtOnce, ..FrameSettings::default() });
    for size in [16 * MB, 100] {
        arena.lane().bump().alloc_slice_fill_copy(size, 0_u8);
        arena.reset();
    }
    assert!(arena.stats().reserved < MB);
}
