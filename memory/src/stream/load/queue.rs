//! The loads that can make progress, which take turns a chunk at a time.
//!
//! The turns are taken here, and not by yielding to a task pool, because a pool's queue allocates as
//! tasks pass through it. So even a pool of one thread loads both ends at once, without allocating.

use std::{
    collections::VecDeque,
    sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock},
    thread,
};

use super::job::Job;
use crate::sync::{lock, unpoisoned};

/// Without a pool there is a thread for each end, so that one stalled reader does not stop the other.
const THREADS: usize = 2;

/// Has a task pool run a driver on another thread.
pub(crate) type Spawn = fn(Driver);

/// One task for a pool. One is spawned whenever a job wakes, so there are never fewer than ready jobs.
#[cfg_attr(not(feature = "bevy"), expect(dead_code, reason = "only Bevy has a pool to run it"))]
pub(crate) struct Driver(Arc<Queue>);

#[cfg(feature = "bevy")]
impl Driver {
    /// Works until a job ends or goes to sleep, so that the pool's other tasks get their turn.
    pub fn run(self) {
        while self.0.take_turn_aside() == Some(Phase::Ready) {}
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Asleep,
    Ready,
    Running,
    /// Running, and to be run again.
    Woken,
    Ended,
}

/// Who runs the jobs.
enum Runner {
    Pool(Spawn),
    Threads,
    /// There are no threads, as on the web, so the heap's owner does, a chunk in each frame.
    Owner,
}

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<State>,
    runner: OnceLock<Runner>,
    /// Tells our threads of a ready job, or that the queue is closed.
    work: Condvar,
    /// Tells the heap's owner that a job or a thread has got further.
    news: Condvar,
}

#[derive(Default)]
struct State {
    ready: VecDeque<Arc<Job>>,
    threads: usize,
    /// The heap's owner is waiting for a job, and will run it.
    awaited: Option<Arc<Job>>,
    closed: bool,
}

fn wait<'a>(signal: &Condvar, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
    unpoisoned(signal.wait(state))
}

impl Queue {
    pub fn start(pool: Option<Spawn>) -> Arc<Self> {
        let queue = Arc::<Self>::default();
        queue.runner.get_or_init(|| pool.map_or_else(|| queue.start_threads(), Runner::Pool));
        queue
    }

    fn start_threads(self: &Arc<Self>) -> Runner {
        let spawn = |_: &usize| {
            let queue = Arc::clone(self);
            thread::Builder::new()
                .name("streaming heap".into())
                .spawn(move || queue.serve())
                .is_ok()
        };
        let spawned = (0..THREADS).filter(spawn).count();
        // A thread allocates as it starts, which must not spill into a later frame.
        let mut state = lock(&self.state);
        while state.threads < spawned {
            state = wait(&self.news, state);
        }
        if spawned > 0 { Runner::Threads } else { Runner::Owner }
    }

    fn serve(&self) {
        lock(&self.state).threads += 1;
        self.news.notify_all();
        loop {
            while self.take_turn_aside().is_some() {}
            let mut state = lock(&self.state);
            while state.ready.is_empty() {
                if state.closed {
                    return;
                }
                state = wait(&self.work, state);
            }
        }
    }

    /// Makes room for `jobs` to be ready at once.
    pub fn reserve(&self, jobs: usize) {
        let ready = &mut lock(&self.state).ready;
        ready.reserve(jobs.saturating_sub(ready.len()));
    }

    pub fn wake(job: &Arc<Job>) {
        let queue = &job.queue;
        let mut state = lock(&queue.state);
        let mut phase = lock(&job.phase);
        match *phase {
            Phase::Asleep => *phase = Phase::Ready,
            Phase::Running => return *phase = Phase::Woken,
            Phase::Ready | Phase::Woken | Phase::Ended => return,
        }
        let queued = queue.enqueue(&mut state, job);
        drop((phase, state));
        match queue.runner.get() {
            Some(Runner::Pool(spawn)) if queued => spawn(Driver(Arc::clone(queue))),
            _ => queue.work.notify_one(),
        }
    }

    /// Returns `false` if the job went to the heap's owner instead.
    fn enqueue(&self, state: &mut State, job: &Arc<Job>) -> bool {
        let awaited = state.awaited.as_ref().is_some_and(|awaited| Arc::ptr_eq(awaited, job));
        if awaited {
            self.news.notify_all();
        } else {
            state.ready.push_back(Arc::clone(job));
        }
        !awaited
    }

    /// Runs a step of the next ready job, and returns the phase that this left it in.
    fn take_turn(&self) -> Option<Phase> {
        let mut state = lock(&self.state);
        let job = state.ready.pop_front()?;
        Some(self.run(state, &job))
    }

    /// [`Self::take_turn`], in the background. The system may have woken this thread on the frame's
    /// core, and would then let it run for milliseconds, so it offers the core back first.
    fn take_turn_aside(&self) -> Option<Phase> {
        thread::yield_now();
        self.take_turn()
    }

    fn run(&self, state: MutexGuard<'_, State>, job: &Arc<Job>) -> Phase {
        *lock(&job.phase) = Phase::Running;
        drop(state);
        let ended = job.step().is_ready();
        let mut state = lock(&self.state);
        let mut phase = lock(&job.phase);
        if ended {
            *phase = Phase::Ended;
            self.news.notify_all();
        } else if *phase == Phase::Woken {
            *phase = Phase::Ready;
            self.enqueue(&mut state, job);
        } else {
            *phase = Phase::Asleep;
        }
        *phase
    }

    /// Runs `job` to its end on this thread, so that it waits behind nothing, not even a busy pool.
    pub fn finish(&self, job: &Arc<Job>) {
        let mut state = lock(&self.state);
        state.ready.retain(|ready| !Arc::ptr_eq(ready, job));
        state.awaited = Some(Arc::clone(job));
        loop {
            let phase = *lock(&job.phase);
            match phase {
                Phase::Ended => return state.awaited = None,
                Phase::Ready => {
                    self.run(state, job);
                    state = lock(&self.state);
                }
                _ => state = wait(&self.news, state),
            }
        }
    }

    /// Takes one turn, if nobody else will.
    pub fn help(&self) -> Option<Phase> {
        matches!(self.runner.get(), Some(Runner::Owner)).then(|| self.take_turn())?
    }

    /// Lets the threads go. The jobs have been cancelled, so each ends at its next turn.
    pub fn close(&self) {
        lock(&self.state).closed = true;
        self.work.notify_all();
        while self.help().is_some() {}
    }
}
