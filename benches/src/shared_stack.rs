//! The shared stack against lanes: where one atomic cursor costs too much, and where it does not.

use std::{hint::black_box, sync::Mutex};

use bevy_frame_memory::{SharedStack, prelude::*};
use rayon::ThreadPool;

use crate::{
    Case,
    race::{Contender, Race, Row, Unit, settled_turn, timed},
};

/// What each thread allocates before a reset.
const BYTES: usize = 2 << 20;
/// What a task appends to a gather at once.
const BATCH: usize = 256;

pub fn cases() -> Vec<Case> {
    let name = |work: &str, threads: usize| format!("slab/shared stack {work}, threads: {threads}");
    let of = move |threads| {
        [
            Case::new(name("32B", threads), move || allocations::<4>(threads)),
            Case::new(name("4KB", threads), move || allocations::<512>(threads)),
            Case::new(name("gather", threads), move || gathering(threads)),
        ]
    };
    [1, 2].into_iter().flat_map(of).collect()
}

/// Runs a task on each of its threads. Alone, that is the caller's.
struct Workers(Option<ThreadPool>);

impl Workers {
    fn new(threads: usize) -> Self {
        let pool = || crate::race::thread_pool(threads);
        Self((threads > 1).then(pool))
    }

    fn each(&self, task: impl Fn() + Sync) {
        match &self.0 {
            Some(pool) => _ = pool.broadcast(|_| task()),
            None => task(),
        }
    }

    fn timed<'a>(&self, mut work: impl FnMut() + 'a) -> Contender<'a> {
        match self.0 {
            Some(_) => Box::new(move || settled_turn(&mut work)),
            None => timed(work),
        }
    }
}

/// Blocks of `WORDS` words, each written in full. Times are for each block of all the threads'.
fn allocations<const WORDS: usize>(threads: usize) -> Vec<Row> {
    let (workers, count) = (Workers::new(threads), BYTES / size_of::<[u64; WORDS]>());
    let (mut stack, mut arena) =
        (SharedStack::with_capacity(threads * BYTES), FrameArena::default());
    let ours = workers.timed(|| {
        workers
            .each(|| (0..count).for_each(|n| _ = black_box(stack.alloc_filled(WORDS, n as u64))));
        stack.reset();
    });
    let lanes = workers.timed(|| {
        workers.each(|| {
            let lane = arena.lane();
            (0..count).for_each(|n| _ = black_box(lane.alloc_filled(WORDS, n as u64)));
        });
        arena.reset();
    });
    Race::new(Unit::each_of(threads * count), ours).against("a lane each", None, lanes).run()
}

/// Batches of words from every thread, ending in one slice.
fn gathering(threads: usize) -> Vec<Row> {
    let (workers, batches) = (Workers::new(threads), BYTES / size_of::<[u64; BATCH]>());
    let total = threads * batches * BATCH;
    let batch = |n: usize| black_box(std::array::from_fn::<_, BATCH, _>(|i| (n + i) as u64));

    let (mut stack, mut arena) =
        (SharedStack::with_capacity(threads * BYTES), FrameArena::default());
    let ours = workers.timed(|| {
        black_box(stack.gather(total, |out| {
            workers.each(|| (0..batches).for_each(|n| _ = out.extend_from_slice(&batch(n))));
        }));
        stack.reset();
    });
    let mut joined = Vec::with_capacity(total);
    let lanes = workers.timed(|| {
        let parts = Mutex::new(Vec::with_capacity(threads));
        workers.each(|| {
            let lane = arena.lane();
            let mut part = lane.vec_with_capacity(batches * BATCH);
            (0..batches).for_each(|n| part.extend_from_slice(&batch(n)));
            parts.lock().expect("no task panics").push(lane.keep_vec(part));
        });
        joined.clear();
        for part in parts.into_inner().expect("no task panics") {
            joined.extend_from_slice(arena.get(part).expect("the frame has not ended"));
        }
        black_box(&joined);
        arena.reset();
    });
    Race::new(Unit::each_of(total), ours).against("a lane each, then joined", None, lanes).run()
}
