use bevy_frame_memory::prelude::*;

use crate::support::*;

/// Runs `fault` on a full pool of tokens 0 to 9, of which 0 panics when dropped. The pool must
/// stay whole, and every token be dropped once.
fn survives(extra: &[u32], fault: impl FnOnce(&mut Pool<Token>, &DropLog)) {
    let log = DropLog::default();
    let mut pool = Pool::new(PoolSettings { when_full: WhenFull::ReplaceOldest, ..10.into() });
    let handles: Vec<_> = (0..10)
        .map(|id| pool.insert(if id == 0 { log.bomb(id) } else { log.token(id) }).unwrap())
        .collect();
    panic_message(|| fault(&mut pool, &log));

    let mut dropped = log.take();
    assert!(handles.iter().zip(0..).all(|(&handle, id)| pool.get(handle).map(|token| token.id)
        == (!dropped.contains(&id)).then_some(id)));
    assert!(
        pool.iter_with_handles().all(|(handle, token)| pool.get(handle).unwrap().id == token.id)
    );
    // Replacing everything walks the order of age. An insert that meets the bomb drops its own value too.
    for id in 100..111 {
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            pool.insert(log.token(id)).is_ok()
        }));
    }
    dropped.extend(log.take().into_iter().filter(|&id| id < 100));
    dropped.sort_unstable();
    assert!(dropped.into_iter().eq((0..10).chain(extra.iter().copied())));
}

#[test]
fn a_closure_that_panics_loses_nothing() {
    survives(&[], |pool, _| {
        pool.retain_mut(|token| if token.id < 6 { false } else { panic!("stop") })
    });
}

#[test]
fn a_destructor_that_panics_leaves_the_pool_whole() {
    survives(&[], |pool, _| pool.retain_mut(|token| token.id % 2 == 1));
    survives(&[], |pool, _| pool.clear());
    survives(&[10], |pool, log| drop(pool.insert(log.token(10))));
    survives(&[10, 11], |pool, log| {
        [10, 11].into_iter().for_each(|id| pool.spawn(0, log.token(id)));
        pool.merge_spawns();
    });
}

#[test]
fn a_batch_that_panics_keeps_the_values_before_it() {
    survives(&[10, 11], |pool, log| {
        pool.retain_mut(|token| token.id < 5);
        drop(
            pool.insert_batch(
                (10..15).map(|id| if id < 12 { log.token(id) } else { panic!("stop") }),
            ),
        );
    });
}

#[test]
fn spawns_that_were_never_merged_are_dropped_with_the_pool() {
    for spawn_capacity in 0..4 {
        let log = DropLog::default();
        let pool = Pool::new(PoolSettings { spawn_capacity, ..1.into() });
        pool.spawn(0, log.bomb(0));
        (1..3).for_each(|id| pool.spawner().spawn(0, log.token(id)));
        assert_eq!((pool.waiting_spawns(), log.take()), (3, vec![]));
        panic_message(|| drop(pool));
        assert_eq!(log.take_sorted(), [0, 1, 2]);
    }
}
