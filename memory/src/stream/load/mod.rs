//! Filling segments in the background.

mod calls;
mod job;
mod outcome;
mod queue;
mod sink;

use std::{
    collections::VecDeque,
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::Arc,
    vec::Drain,
};

use self::{job::Job, queue::Queue};
use super::Segment;

pub use outcome::{LoadError, LoadFailure, LoadFinished, Progress, SegmentState};
#[cfg(feature = "bevy")]
pub(crate) use queue::Driver;
pub(crate) use queue::Spawn;
pub use sink::LoadSink;

/// A failure can be looked up by its handle until this many more have happened.
const FAILURES_KEPT: usize = 64;

/// Drops a user's error or panic payload, whose own destructor may panic and must not stop a load's end.
fn discard<T>(value: T) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(|| drop(value))) {
        // Dropping this could panic once more.
        mem::forget(payload);
    }
}

/// The loads of one heap, from their start until they have been reported.
#[derive(Default)]
pub(super) struct Loads {
    /// Asked at the first load, by when a task pool may have come to exist.
    find_pool: Option<fn() -> Option<Spawn>>,
    queue: Option<Arc<Queue>>,
    running: Vec<Load>,
    finished: Vec<LoadFinished>,
    failures: VecDeque<(Segment<[u8]>, LoadError)>,
}

struct Load {
    segment: Segment<[u8]>,
    path: Option<Arc<Path>>,
    job: Arc<Job>,
}

impl Loads {
    pub fn len(&self) -> usize {
        self.running.len()
    }

    pub fn cancel(&self, segment: Segment<[u8]>) {
        if let Some(index) = self.index_of(segment) {
            self.running[index].job.cancel();
        }
    }

    pub fn drain_finished(&mut self) -> Drain<'_, LoadFinished> {
        self.finished.drain(..)
    }

    fn queue(&mut self) -> &Arc<Queue> {
        self.queue.get_or_insert_with(|| Queue::start(self.find_pool.and_then(|find| find())))
    }

    fn index_of(&self, segment: Segment<[u8]>) -> Option<usize> {
        self.running.iter().position(|load| load.segment == segment)
    }

    fn add(&mut self, load: Load) {
        // Room for every later step is taken now, so that none of them allocates.
        let count = self.running.len() + 1;
        self.finished.reserve(count);
        self.failures.reserve(FAILURES_KEPT - self.failures.len());
        self.queue().reserve(count);
        Queue::wake(&load.job);
        self.running.push(load);
    }

    fn report(&mut self, finished: LoadFinished) {
        if let Err(error) = &finished.result {
            if self.failures.len() == FAILURES_KEPT {
                discard(self.failures.pop_back());
            }
            self.failures.push_front((finished.segment, error.clone()));
        }
        self.finished.push(finished);
    }
}

impl Drop for Loads {
    fn drop(&mut self) {
        self.running.iter().for_each(|load| load.job.cancel());
        if let Some(queue) = &self.queue {
            queue.close();
        }
    }
}
