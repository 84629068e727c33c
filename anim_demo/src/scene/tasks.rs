//! Sharing a system's work among the threads of the current rayon pool.

use std::sync::{Mutex, PoisonError};

use arrayvec::ArrayVec;
use rayon::prelude::*;

const MOST_DRAWN: usize = 32;

/// Runs `worker` on each thread that is free, and has them draw from `tasks` until none are left.
///
/// Unlike a parallel iterator, this sets each thread up once however small the tasks are, so they can
/// be small enough for the threads to finish together. Threads draw from opposite ends, so a character
/// tends to stay in one core's cache from system to system.
pub(super) fn share<I>(tasks: I, worker: impl Fn(&mut dyn Iterator<Item = I::Item>) + Sync)
where
    I: DoubleEndedIterator + ExactSizeIterator + Send,
{
    let (workers, tasks) = (tasks.len().min(rayon::current_num_threads()), Mutex::new(tasks));
    (0..workers).into_par_iter().with_max_len(1).for_each(|_| {
        let from_the_back = rayon::current_thread_index().is_some_and(|thread| thread % 2 == 1);
        let mut drawn = ArrayVec::<_, MOST_DRAWN>::new();
        let mut draw = || {
            if drawn.is_empty() {
                // Many at first and few at the end, since the lock has to travel between cores.
                let tasks = &mut *tasks.lock().unwrap_or_else(PoisonError::into_inner);
                let count = tasks.len().div_ceil(2 * workers).min(MOST_DRAWN);
                if from_the_back {
                    drawn.extend(tasks.rev().take(count));
                } else {
                    drawn.extend(tasks.take(count));
                    drawn.reverse();
                }
            }
            drawn.pop()
        };
        // A worker that starts too late to get a task is not set up at all.
        if let Some(first) = draw() {
            worker(&mut [first].into_iter().chain(std::iter::from_fn(draw)));
        }
    });
}
