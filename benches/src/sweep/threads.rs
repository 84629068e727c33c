//! Small tasks on rayon.

use std::hint::black_box;

use bevy_frame_memory::prelude::*;
use bevy_utils::Parallel;
use bump_scope::BumpPool;
use bumpalo::Bump;
use rayon::prelude::*;
use thread_local::ThreadLocal;

use super::ITEMS;
use crate::race::{Contender, Race, Unit, settled_turn};

/// A contender whose frame is `count` tasks, and then `finish`.
fn tasks<M: Send + Sync + 'static>(
    (threads, count): (usize, usize),
    mut memory: M,
    task: impl Fn(&M, usize) + Send + Sync + 'static,
    finish: impl Fn(&mut M) + Send + Sync + 'static,
) -> Contender<'static> {
    let pool = crate::race::thread_pool(threads);
    let mut frame = move || {
        (0..count).into_par_iter().for_each(|index| task(&memory, index));
        finish(&mut memory);
    };
    Box::new(move || pool.install(|| settled_turn(&mut frame)))
}

/// The worst case: each task takes a lease for one value.
pub fn leases(threads: usize) -> Race<'static> {
    const COUNT: usize = 4096;
    let shape = (threads, COUNT);
    let ours = |arena: &FrameArena, id| _ = black_box(arena.lane().alloc([id; 4]));
    let pooled = |pool: &BumpPool, id| _ = black_box(pool.get().alloc([id; 4]).into_mut());
    let local =
        |bumps: &ThreadLocal<Bump>, id| _ = black_box(bumps.get_or_default().alloc([id; 4]));
    Race::new(Unit::each_of(COUNT), tasks(shape, FrameArena::default(), ours, FrameArena::reset))
        .against(
            "bump-scope's BumpPool",
            None,
            tasks(shape, BumpPool::new(), pooled, BumpPool::reset),
        )
        .against(
            "ThreadLocal<Bump>",
            None,
            tasks(shape, ThreadLocal::new(), local, |bumps| bumps.iter_mut().for_each(Bump::reset)),
        )
}

/// A task of Bevy's `Parallel`.
fn append(len: usize) -> impl Fn(&Parallel<Vec<[usize; 2]>>, usize) {
    move |lists, task| lists.scope(|list| (0..len).for_each(|item| list.push([task, item])))
}

pub fn collect(len: usize) -> Race<'static> {
    let shape = (2, ITEMS / len);
    let task = move |(arena, found): &(FrameArena, Collector<[usize; 2]>), task| {
        let mut found = found.appender(arena);
        (0..len).for_each(|item| found.push([task, item]));
    };
    let ours = tasks(shape, Default::default(), task, |(arena, found)| {
        black_box(found.iter(arena).map(|item| item[1]).sum::<usize>());
        arena.reset();
    });
    let parallel = tasks(shape, Parallel::default(), append(len), |lists| {
        black_box(
            lists.iter_mut().flat_map(|list| list.drain(..)).map(|item| item[1]).sum::<usize>(),
        );
    });
    Race::new(Unit::each_of(ITEMS), ours).against("Bevy's Parallel", None, parallel)
}

/// Both end with one list, in an order that does not depend on the threads.
pub fn spawn(len: usize) -> Race<'static> {
    let shape = (2, ITEMS / len);
    let task = move |pool: &Pool<[usize; 2]>, task| {
        let mut spawner = pool.spawner();
        (0..len).for_each(|item| spawner.spawn(task as u64, [task, item]));
    };
    let ours = tasks(shape, Pool::with_capacity(ITEMS), task, |pool| {
        pool.merge_spawns();
        assert_eq!(pool.len(), ITEMS);
        black_box(pool).clear();
    });
    let append = append(len);
    let parallel = tasks(
        shape,
        (Parallel::default(), Vec::new()),
        move |(lists, _), task| append(lists, task),
        |(lists, all)| {
            lists.drain_into(all);
            all.sort_by_key(|item| item[0]);
            black_box(all).clear();
        },
    );
    Race::new(Unit::each_of(ITEMS), ours).against("Bevy's Parallel, then sorted", None, parallel)
}
