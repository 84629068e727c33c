//! One load, as the threads that run it see it.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::Pin,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll, Wake, Waker},
};

use super::{
    LoadFailure, discard,
    queue::{Phase, Queue},
    sink::Transfer,
};
use crate::{stream::block::Window, sync::lock, zone};

pub(super) type Work = Pin<Box<dyn Future<Output = io::Result<()>> + Send>>;

pub(super) struct Job {
    pub queue: Arc<Queue>,
    /// Changed only under the queue's lock.
    pub phase: Mutex<Phase>,
    pub transfer: Arc<Transfer>,
    work: Mutex<Option<Work>>,
    cancelled: AtomicBool,
    outcome: Mutex<Option<(Window, Result<(), LoadFailure>)>>,
}

impl Job {
    pub fn new(queue: Arc<Queue>, transfer: Arc<Transfer>, work: Work) -> Arc<Self> {
        Arc::new(Self {
            queue,
            phase: Mutex::new(Phase::Asleep),
            transfer,
            work: Mutex::new(Some(work)),
            cancelled: AtomicBool::new(false),
            outcome: Mutex::new(None),
        })
    }

    pub fn cancel(self: &Arc<Self>) {
        self.cancelled.store(true, Relaxed);
        Queue::wake(self);
    }

    /// The window and the result, once nothing writes any more.
    pub fn take_outcome(&self) -> Option<(Window, Result<(), LoadFailure>)> {
        // A frame does not wait for a thread that is just storing it.
        self.outcome.try_lock().ok()?.take()
    }

    /// Polls the work once, which reads one chunk. It is ready when the outcome has been stored.
    pub fn step(self: &Arc<Self>) -> Poll<()> {
        zone!("memory: load");
        let mut slot = lock(&self.work);
        // The work moves into the closure, so that a panic in its destructor is caught too.
        let polled = catch_unwind(AssertUnwindSafe(|| {
            let mut work = slot.take().expect("a job that has ended is not run");
            if self.cancelled.load(Relaxed) {
                return Poll::Ready(Err(LoadFailure::Cancelled));
            }
            let waker = Waker::from(Arc::clone(self));
            let polled = work.as_mut().poll(&mut Context::from_waker(&waker));
            *slot = polled.is_pending().then_some(work);
            polled.map_err(LoadFailure::from)
        }));
        let polled = polled.unwrap_or_else(|payload| {
            discard(payload);
            Poll::Ready(Err(LoadFailure::Panicked))
        });
        polled.map(|result| {
            let outcome = self.transfer.close(result);
            *lock(&self.outcome) = Some(outcome);
        })
    }
}

/// If the heap has gone, a worker drops the job, and with it any error that was never collected.
impl Drop for Job {
    fn drop(&mut self) {
        discard(self.take_outcome());
    }
}

impl Wake for Job {
    fn wake(self: Arc<Self>) {
        Queue::wake(&self);
    }

    fn wake_by_ref(self: &Arc<Self>) {
        Queue::wake(self);
    }
}
