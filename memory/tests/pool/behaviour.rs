use bevy_frame_memory::{HeapCalls, Shortage, prelude::*};
use rayon::prelude::*;

use crate::support::*;

fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn a_full_pool_gives_the_value_back_and_says_what_to_change() {
    let mut pool = Pool::with_capacity(2);
    let mut values = 1..9_u8;
    let error = pool.insert_batch(&mut values).unwrap_err();
    assert_eq!((error.value, values.next(), pool.as_slice()), (3, Some(4), &[1, 2][..]));
    assert_eq!(
        error.to_string(),
        "the pool of `u8` is full at 2 values; raise `PoolSettings::capacity`, or change `PoolSettings::when_full`"
    );
}

#[test]
fn an_absurd_capacity_is_an_error() {
    assert_eq!(Pool::<u8>::try_new(usize::MAX.into()).unwrap_err().shortage, Shortage::Overflow);
    assert_eq!(
        ParticlePool::<[u8; 1 << 40]>::try_new((1 << 30).into()).unwrap_err().shortage,
        Shortage::System
    );
}

#[test]
fn foreign_default_and_repeated_handles_are_refused_together_too() {
    let (mut pool, mut larger) = (Pool::with_capacity(3), Pool::with_capacity(100));
    let [a, b, gone] = [1, 2, 3].map(|value| pool.insert(value).unwrap());
    let foreign: Vec<_> = (0..100).map(|value| larger.insert(value).unwrap()).collect();
    pool.remove(gone);
    for refused in [gone, foreign[0], foreign[99], PoolHandle::default()] {
        assert_eq!(pool.get_mut(refused), None);
        assert_eq!(pool.get_disjoint_mut([a, refused]), None);
    }
    assert_eq!(pool.get_disjoint_mut([a, b, a]), None);
    assert_eq!(pool.get_disjoint_mut([b, a]), Some([&mut 2, &mut 1]));
}

#[test]
fn zero_sized_and_over_aligned_values_are_pooled() {
    #[repr(align(4096))]
    struct Page(u8);
    let mut empties = Pool::with_capacity(2);
    let [first, second] = [(); 2].map(|()| empties.insert(()).unwrap());
    assert!(empties.insert(()).is_err());
    assert_eq!(
        (empties.remove(first), empties.remove(first), empties.contains(second)),
        (Some(()), None, true)
    );
    empties.shrink_to(0);
    empties.end_frame();

    let mut pages =
        ParticlePool::without_handles(PoolSettings { when_full: WhenFull::Grow, ..0.into() });
    pages.insert_batch((0..200).map(Page)).unwrap();
    assert!(
        pages
            .iter()
            .zip(0..)
            .all(|(page, n)| page.0 == n && std::ptr::from_ref(page).addr() % 4096 == 0)
    );
    assert_eq!(pages.stats().growths, 3);
}

#[test]
fn a_particle_pool_takes_the_memory_of_its_values_alone() {
    let bytes = heap_calls(|| drop(ParticlePool::<[f32; 8]>::without_handles(100_000))).bytes;
    assert!((3_200_000..3_220_000).contains(&bytes), "{bytes}");
}

#[test]
fn parallel_passes_and_spawns_give_the_same_pool_on_any_number_of_threads() {
    let run = |threads: usize, when_full| {
        on_threads(threads, || {
            let mut pool = Pool::new(PoolSettings { when_full, ..16_000.into() });
            for frame in 0..6_u64 {
                (0..4000_u64).into_par_iter().for_each_init(
                    || pool.spawner(),
                    |spawner, gun| {
                        (0..gun % 5)
                            .for_each(|shot| spawner.spawn(gun, gun * 31 + shot * 7 + frame))
                    },
                );
                pool.merge_spawns();
                pool.par_iter_mut().for_each(|value| *value += 1);
                let keep = |value: &mut u64| !(*value ^ frame).is_multiple_of(5);
                if threads == 1 { pool.retain_mut(keep) } else { pool.par_retain_mut(keep) }
            }
            let handles: Vec<_> =
                pool.par_iter_mut_with_handles().map(|(handle, _)| handle).collect();
            assert!(pool.handles().eq(handles));
            assert!(
                pool.par_iter_with_handles()
                    .all(|(handle, value)| std::ptr::eq(pool.get(handle).unwrap(), value))
            );
            (pool.as_slice().to_vec(), pool.stats())
        })
    };
    for when_full in [WhenFull::Grow, WhenFull::ReplaceOldest] {
        let alone = run(1, when_full);
        assert!(alone.1.len > 10_000 && alone.1.growths + alone.1.fallbacks > 0);
        assert!(run(2, when_full) == alone && run(8, when_full) == alone);
    }
}

#[test]
fn a_parallel_pass_drops_what_it_removes_and_keeps_the_handles_of_the_rest() {
    for kept in [0, 1, 2, 50, 99, 100] {
        let (log, mut pool) = (DropLog::default(), Pool::with_capacity(9001));
        let handles: Vec<_> = (0..9001).map(|id| pool.insert(log.token(id)).unwrap()).collect();
        let keeps = |id: u32| id * 37 % 100 < kept;
        on_threads(3, || pool.par_retain_mut(|token| keeps(token.id)));
        assert!(log.take_sorted().into_iter().eq((0..9001).filter(|&id| !keeps(id))));
        assert!(
            handles
                .iter()
                .zip(0..)
                .all(|(&handle, id)| pool.get(handle).map(|token| token.id)
                    == keeps(id).then_some(id))
        );
    }
}

#[test]
fn a_warm_frame_makes_no_heap_allocation() {
    for when_full in [WhenFull::Refuse, WhenFull::Grow, WhenFull::ReplaceOldest] {
        let mut pool = Pool::new(PoolSettings { when_full, ..1000.into() });
        let mut frame = || {
            let mut spawner = pool.spawner();
            (0..900).for_each(|n| spawner.spawn(900 - n, 3));
            drop(spawner);
            pool.merge_spawns();
            pool.retain_mut(|life| {
                *life -= 1;
                *life > 0
            });
            pool.end_frame();
        };
        (0..5).for_each(|_| frame());
        assert_eq!(heap_calls(|| (0..20).for_each(|_| frame())), HeapCalls::NONE, "{when_full:?}");
    }
}

#[test]
fn a_pool_that_grew_shrinks_after_the_spike_and_its_survivors_stay() {
    for (trim, shrinks) in [(Trim::AtOnce, true), (Trim::default(), false)] {
        let mut pool = Pool::new(PoolSettings { when_full: WhenFull::Grow, trim, ..100.into() });
        pool.insert_batch(0..100_000).unwrap();
        let handles: Vec<_> = pool.handles().collect();
        pool.retain_mut(|value| *value == 99_999);
        (0..2).for_each(|_| pool.end_frame());
        assert_eq!(pool.capacity() == 100, shrinks);

        pool.insert_batch(-100_000..0).unwrap();
        assert!(handles.iter().filter_map(|&handle| pool.get(handle)).eq(&[99_999]));
    }
}

#[test]
fn a_removal_moves_one_other_value_and_calls_no_allocator_at_any_population() {
    for population in [10, 100_000] {
        let mut pool = Pool::with_capacity(population);
        let handles: Vec<_> = (0..population).map(|value| pool.insert(value).unwrap()).collect();
        assert_eq!(heap_calls(|| _ = pool.remove(handles[1])), Default::default());
        let moved = pool.iter().enumerate().filter(|&(index, &value)| index != value);
        assert!(moved.eq([(1, &(population - 1))]));
    }
}

#[test]
fn each_value_is_changed_beside_its_own_handle_after_a_removal_has_moved_it() {
    let mut pool = Pool::with_capacity(3);
    let handles = [0, 1, 2].map(|id| pool.insert(id).unwrap());
    pool.remove(handles[0]);
    for (handle, id) in pool.iter_mut_with_handles() {
        assert_eq!(handle, handles[*id]);
        *id += 10;
    }
    assert_eq!(handles.map(|handle| pool.get(handle).copied()), [None, Some(11), Some(12)]);
}

#[test]
fn a_few_scattered_values_are_removed_from_among_many() {
    let mut pool = Pool::with_capacity(10_000);
    let handles: Vec<_> = (0..10_000).map(|value| pool.insert(value).unwrap()).collect();
    let doomed = [0, 1023, 1024, 5000, 9999];
    assert_eq!(pool.remove_batch(doomed.map(|value| handles[value])), 5);
    for (value, &handle) in handles.iter().enumerate() {
        assert_eq!(pool.get(handle), (!doomed.contains(&value)).then_some(&value));
    }
}

#[test]
fn a_parallel_pass_visits_each_value_once_and_removes_none_if_it_panics() {
    for threads in [1, 2, 5] {
        let mut pool = ParticlePool::without_handles(130_001);
        pool.insert_batch((0..130_001).map(|id| (id, 0))).unwrap();
        let mut expected = ParticlePool::without_handles(130_001);
        expected.insert_batch((0..130_001).map(|id| (id, 1))).unwrap();
        expected.retain_mut(|(id, _)| *id % 7 != 0);
        on_threads(threads, || {
            panic_message(|| {
                pool.par_retain_mut(|(id, _)| if *id == 70_000 { panic!("stop") } else { false })
            });
            pool.par_retain_mut(|(id, visits)| {
                *visits += 1;
                *id % 7 != 0
            });
        });
        assert!(pool.as_slice() == expected.as_slice());
    }
}
