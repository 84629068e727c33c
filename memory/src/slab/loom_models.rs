//! Every interleaving of the slab's races. Caches hold two blocks here, so batches move at once.

use std::sync::Arc;

use loom::{cell::Cell, thread};

use super::{Slab, SlabBox};

/// loom reports a race on the cell, and the value shows whether a block was handed out twice.
type Value = SlabBox<(Cell<usize>, [u8; 2000])>;

fn value(slab: &Slab, id: usize) -> Value {
    slab.boxed((Cell::new(id), [0; _]))
}

fn model(test: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.max_branches = 10_000;
    builder.preemption_bound.get_or_insert(3);
    // The depot is too large for the stack of loom's first thread.
    builder.check(move || spawn(test).join().unwrap());
}

fn spawn<R: Send + 'static>(work: impl FnOnce() -> R + Send + 'static) -> thread::JoinHandle<R> {
    thread::Builder::new().stack_size(1 << 17).spawn(work).unwrap()
}

fn assert_distinct_and_all_in_use(slab: &Slab, values: &[Value]) {
    let mut addresses: Vec<_> = values.iter().map(|value| &raw const **value).collect();
    addresses.sort();
    addresses.dedup();
    assert_eq!((addresses.len(), slab.stats().used), (values.len(), values.len() * 2048));
}

#[test]
fn threads_that_refill_and_spill_at_once_get_different_blocks() {
    model(|| {
        let slab = Arc::new(Slab::default());
        let churn = |slab: &Slab| {
            drop([0, 1, 2].map(|id| value(slab, id)));
            [3, 4].map(|id| value(slab, id))
        };
        let shared = Arc::clone(&slab);
        let other = spawn(move || churn(&shared));
        let values: Vec<_> = [churn(&slab), other.join().unwrap()].into_iter().flatten().collect();
        assert_distinct_and_all_in_use(&slab, &values);
    });
}

#[test]
fn trimming_takes_a_cache_from_under_a_thread_that_is_freeing() {
    model(|| {
        let mut slab = Slab::default();
        let (kept, freed) = (value(&slab, 0), [1, 2, 3].map(|id| value(&slab, id)));
        let other = spawn(move || drop(freed));
        slab.trim();
        other.join().unwrap();
        let values = [kept, value(&slab, 4), value(&slab, 5), value(&slab, 6), value(&slab, 7)];
        assert_distinct_and_all_in_use(&slab, &values);
        assert_eq!(values[0].0.get(), 0);
    });
}

#[test]
fn memory_outlasts_the_last_box_and_no_longer() {
    /// The model's depot has leaked unless this is its last reference once every thread has exited.
    static DEPOT: std::sync::Mutex<Option<triomphe::Arc<super::depot::Depot>>> =
        std::sync::Mutex::new(None);
    model(|| {
        let slab = Slab::default();
        let previous = DEPOT.lock().unwrap().replace(slab.depot.clone());
        assert!(previous.is_none_or(|depot| depot.is_unique()));
        let values = [0, 1, 2].map(|id| value(&slab, id));
        let other = spawn(move || values.into_iter().map(|value| value.0.get()).sum::<usize>());
        drop(slab);
        assert_eq!(other.join().unwrap(), 3);
    });
}
