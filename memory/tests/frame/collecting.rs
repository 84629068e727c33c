use bevy_frame_memory::prelude::*;

use crate::support::*;

#[test]
fn every_tasks_results_arrive_once_and_in_that_tasks_order() {
    let arena = FrameArena::default();
    let results = Collector::default();
    std::thread::scope(|threads| {
        for task in 0..8_usize {
            let mut appender = results.appender(&arena);
            threads.spawn(move || appender.extend((0..task * 5000).map(|n| (task, n))));
        }
    });

    let mut next = [0; 8];
    for &(task, n) in results.iter(&arena) {
        assert_eq!(n, next[task]);
        next[task] += 1;
    }
    assert_eq!(next, std::array::from_fn(|task| task * 5000));
    assert_eq!(results.len(&arena), 140_000);
    assert_eq!(arena.stats().stale_lookups, 0);
}

#[test]
fn results_take_about_their_own_size() {
    let arena = FrameArena::default();
    let results = Collector::default();
    results.appender(&arena).extend(0..1_000_000_u32);
    assert!(arena.stats().peak < 4_200_000, "{:?}", arena.stats());
}

#[test]
fn results_are_hidden_until_the_appender_ends_and_dropped_at_the_reset() {
    let log = DropLog::default();
    let mut arena = FrameArena::default();
    let results = Collector::default();
    let mut appender = results.appender(&arena);
    appender.extend((0..100).map(|id| log.token(id)));
    assert!(results.is_empty(&arena));
    drop(appender);
    assert!(results.iter(&arena).map(|token| token.id).eq(0..100));

    results.clear();
    assert!(results.is_empty(&arena));
    assert_eq!(log.take(), []);
    arena.reset();
    assert!(log.take_sorted().into_iter().eq(0..100));
}

#[test]
fn results_last_as_long_as_their_arenas_data() {
    let mut arena = FrameArena::<Lasting<2>>::labelled(FrameSettings::default());
    let results = Collector::default();
    for frame in 0..5 {
        arena.reset();
        results.appender(&arena).push(frame);
    }
    assert!(results.iter(&arena).eq(&[4, 3]));
    assert!(results.is_empty(&FrameArena::labelled(FrameSettings::default())));
}

#[test]
fn zero_sized_and_very_large_results_are_collected() {
    let arena = FrameArena::default();
    let (empty, large) = (Collector::default(), Collector::default());
    empty.appender(&arena).extend([(); 1000]);
    large.appender(&arena).extend((0..3_u8).map(|n| [n; 40 * KB]));
    assert_eq!(empty.len(&arena), 1000);
    assert!(large.iter(&arena).map(|item| item[40 * KB - 1]).eq(0..3));
}

#[test]
fn collectors_that_take_turns_and_are_cleared_keep_only_their_own_results() {
    let (rng, mut arena) = (&mut fastrand::Rng::with_seed(1), FrameArena::default());
    let mut all: Vec<(Collector<u32>, Vec<u32>)> = (0..20).map(|_| Default::default()).collect();
    for step in 0..3000 {
        let (results, expected) = &mut all[rng.usize(..20)];
        match rng.u8(..100) {
            0 => {
                arena.reset();
                all.iter_mut().for_each(|(_, expected)| expected.clear());
            }
            1..10 => {
                results.clear();
                expected.clear();
            }
            _ => {
                let values = std::iter::repeat_n(step, rng.usize(..300));
                results.appender(&arena).extend(values.clone());
                expected.extend(values);
                let mut found: Vec<_> = results.iter(&arena).copied().collect();
                found.sort_unstable();
                assert_eq!(found, *expected);
            }
        }
    }
}

#[test]
fn a_reader_sees_each_appenders_results_whole_or_not_at_all() {
    let (arena, results) = (FrameArena::default(), Collector::default());
    std::thread::scope(|threads| {
        let write = || (0..500).for_each(|_| results.appender(&arena).extend(0..2000_u64));
        let writers = [threads.spawn(write), threads.spawn(write)];
        while !writers.iter().all(|writer| writer.is_finished()) {
            assert_eq!(results.iter(&arena).sum::<u64>() % (0..2000).sum::<u64>(), 0);
        }
    });
    assert_eq!(results.len(&arena), 2_000_000);
}

#[test]
fn a_walk_does_not_meet_results_that_are_added_during_it() {
    let (arena, results) = (FrameArena::default(), Collector::default());
    (0..2).for_each(|n| results.appender(&arena).push(n));
    let walked = results.iter(&arena).take(100).inspect(|&&n| results.appender(&arena).push(n));
    assert_eq!((walked.count(), results.len(&arena)), (2, 4));
}
