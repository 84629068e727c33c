use std::{sync::Barrier, thread};

use bevy_frame_memory::{HeapCalls, prelude::*};
use fastrand::Rng;

use crate::support::*;

/// Keys that stay, rise or fall, strictly or not, or have no order.
fn keys(rng: &mut Rng) -> Vec<u64> {
    let (first, len, spread) = (rng.u64(..2000), rng.u64(..200), rng.u64(1..300));
    let (shape, repeats) = (rng.u8(..5), rng.u64(1..3));
    (0..len)
        .map(|n| match shape {
            0 => first,
            1 => first + n / repeats,
            2 => first + (len - n) / repeats,
            3 => first + rng.u64(..spread),
            _ => u64::MAX - rng.u64(..spread),
        })
        .collect()
}

#[test]
fn merging_is_a_stable_sort_by_key_whether_or_not_the_spawns_fit_their_queue_or_the_pool() {
    for seed in 0..150 {
        let (rng, log) = (&mut Rng::with_seed(seed), DropLog::default());
        let (capacity, spawn_capacity) = (rng.usize(..1500), rng.usize(..1000));
        let mut pool =
            Pool::new(PoolSettings { spawn_capacity, trim: Trim::AtOnce, ..capacity.into() });
        for _ in 0..4 {
            let mut queued = Vec::new();
            for _ in 0..rng.u8(..12) {
                let mut spawner = (rng.u8(..4) > 0).then(|| pool.spawner());
                for key in keys(rng) {
                    let token = log.token(queued.len() as u32);
                    queued.push((key, token.id));
                    match &mut spawner {
                        Some(spawner) => spawner.spawn(key, token),
                        None => pool.spawn(key, token),
                    }
                }
                drop(spawner);
                if rng.bool() {
                    pool.end_frame();
                }
                assert_eq!(pool.waiting_spawns(), queued.len());
            }
            queued.sort_by_key(|&(key, _)| key);
            assert_eq!(pool.merge_spawns(), queued.len().saturating_sub(capacity));
            let refused = log.take();
            let merged = pool.iter().map(|token| token.id).chain(refused);
            assert!(merged.eq(queued.iter().map(|&(_, id)| id)), "seed {seed}");
            let len = pool.len();
            pool.clear();
            assert_eq!((log.take().len(), pool.waiting_spawns()), (len, 0));
        }
    }
}

/// Has each thread spawn its share of `0..12_000` at once, and returns their calls to the heap.
fn spawn_on_threads(pool: &Pool<u64>, threads: u64, task: u64) -> Vec<HeapCalls> {
    let (start, share) = (Barrier::new(threads as usize), 12_000 / threads);
    let work = |thread: u64| {
        start.wait();
        heap_calls(|| {
            for first in (thread * share..(thread + 1) * share).step_by(task as usize) {
                let mut spawner = pool.spawner();
                (first..first + task).for_each(|value| spawner.spawn(thread, value));
            }
        })
    };
    thread::scope(|scope| {
        let running: Vec<_> = (0..threads).map(|id| scope.spawn(move || work(id))).collect();
        running.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn threads_that_overfill_the_queue_keep_their_order() {
    for spawn_capacity in (0..12_000).step_by(499) {
        let mut pool = Pool::new(PoolSettings { spawn_capacity, ..12_000.into() });
        spawn_on_threads(&pool, 4, 75);
        assert_eq!((pool.waiting_spawns(), pool.merge_spawns()), (12_000, 0));
        assert!(pool.iter().copied().eq(0..12_000));
    }
}

#[test]
fn spawns_within_their_capacity_call_no_allocator_however_they_are_split() {
    let mut pool = Pool::new(PoolSettings { spawn_capacity: 12_000, ..12_000.into() });
    for (threads, task) in [(1, 12_000), (8, 1), (3, 100), (6, 5)] {
        let calls = spawn_on_threads(&pool, threads, task);
        assert!(calls.iter().all(|&calls| calls == HeapCalls::NONE));
        assert_eq!(heap_calls(|| _ = pool.merge_spawns()), HeapCalls::NONE);
        assert!(pool.iter().copied().eq(0..12_000));
        pool.clear();
    }
}

#[test]
fn one_key_keeps_its_order_from_thread_to_thread() {
    let mut pool = Pool::new(PoolSettings { spawn_capacity: 5, ..10.into() });
    for value in 0..10 {
        thread::scope(|scope| _ = scope.spawn(|| pool.spawner().spawn(7, value)));
    }
    pool.merge_spawns();
    assert!(pool.iter().copied().eq(0..10));
}

#[test]
fn the_queue_gives_back_a_spike_unless_it_is_kept_for_later() {
    for (trim, shrinks) in [(Trim::AtOnce, true), (Trim::default(), false)] {
        let mut pool = ParticlePool::without_handles(PoolSettings { trim, ..0.into() });
        let spike = |pool: &ParticlePool<()>| (0..5000).for_each(|key| pool.spawn(key, ()));
        spike(&pool);
        assert_eq!(pool.merge_spawns(), 5000);
        (0..2).for_each(|_| pool.end_frame());
        assert_eq!(heap_calls(|| spike(&pool)) != HeapCalls::NONE, shrinks);
    }
}

#[test]
fn queued_values_may_borrow_what_is_dropped_before_the_pool() {
    let mut pool = Pool::with_capacity(1);
    let name = String::from("spark");
    pool.spawn(0, name.as_str());
    pool.merge_spawns();
    assert_eq!(pool.as_slice(), ["spark"]);
}
