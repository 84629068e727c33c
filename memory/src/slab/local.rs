//! Finding the calling thread's cache.
//!
//! Invariant: `CURRENT` is either unset or names a lease in this thread's `LEASES`. A lease keeps its
//! depot alive, so no other depot can have its key.

use std::{
    cell::{Cell, RefCell},
    ptr,
};

use triomphe::Arc;

use super::{
    cache::Cache,
    class::Class,
    depot::Depot,
    segment::{Block, CLOSED},
    sync::thread_local,
};

/// Matches neither a depot's key nor [`CLOSED`].
const UNSET: (usize, *const Cache) = (!CLOSED, ptr::null());

thread_local! {
    /// The key of the depot that was used last, and its cache. Having no destructor, it is read with no check.
    static CURRENT: Cell<(usize, *const Cache)> = const { Cell::new(UNSET) };
    static LEASES: RefCell<Vec<Lease>> = const { RefCell::new(Vec::new()) };
}

/// This thread's cache of one slab.
struct Lease {
    depot: Arc<Depot>,
    cache: *const Cache,
}

impl Lease {
    fn key(&self) -> usize {
        Depot::key(&self.depot)
    }

    /// The cache, which becomes the one that the thread used last.
    fn enter(&self) -> &Cache {
        _ = CURRENT.try_with(|current| current.set((self.key(), self.cache)));
        // SAFETY: the depot keeps the cache until the lease retires it.
        unsafe { &*self.cache }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        _ = CURRENT.try_with(|current| current.set(UNSET));
        // SAFETY: a lease stays on its thread, and `CURRENT` no longer names this one.
        unsafe { self.depot.lock().retire(self.cache) };
    }
}

/// Runs `work` if the depot with this key is the one that the thread used last.
#[inline(always)]
fn with_current<R>(key: usize, work: impl FnOnce(&Cache) -> Option<R>) -> Option<R> {
    let (current, cache) = CURRENT.try_with(Cell::get).ok()?;
    // SAFETY: by the invariant the cache is alive and this thread's, and `work` drops no lease.
    if current == key { work(unsafe { &*cache }) } else { None }
}

/// Runs `work` with this thread's cache, made if need be, or with none if the thread is exiting
/// or the heap is full.
fn with_cache<R>(depot: &Arc<Depot>, work: impl Fn(Option<&Cache>) -> R) -> R {
    let leased = LEASES.try_with(|leases| {
        let mut leases = leases.try_borrow_mut().ok()?;
        let index = leases.iter().position(|lease| lease.key() == Depot::key(depot));
        let lease = match index {
            Some(index) => &leases[index],
            None => {
                leases.retain(|lease| !lease.depot.lock().is_closed());
                leases.try_reserve(1).ok()?;
                let cache = depot.lock().add_cache()?;
                leases.push_mut(Lease { depot: Arc::clone(depot), cache })
            }
        };
        Some(work(Some(lease.enter())))
    });
    leased.ok().flatten().unwrap_or_else(|| work(None))
}

/// Drops this thread's cache of a slab that is gone. Other threads drop theirs when they exit or
/// first use another slab.
pub(super) fn forget(depot: &Arc<Depot>) {
    _ = LEASES.try_with(|leases| {
        if let Ok(mut leases) = leases.try_borrow_mut() {
            leases.retain(|lease| lease.key() != Depot::key(depot));
        }
    });
}

/// Only for a caller that borrows the depot's slab.
#[inline(always)]
pub(super) fn allocate(depot: &Arc<Depot>, class: Class) -> Option<Block> {
    with_current(Depot::key(depot), |cache| cache.bin(class).pop())
        .or_else(|| allocate_slowly(depot, class))
}

#[cold]
fn allocate_slowly(depot: &Arc<Depot>, class: Class) -> Option<Block> {
    with_cache(depot, |cache| {
        cache.and_then(|cache| cache.bin(class).pop()).or_else(|| Depot::take(depot, class, cache))
    })
}

/// # Safety
/// The block must have come from [`allocate`] with this class, and must not be used again.
#[inline(always)]
pub(super) unsafe fn free(block: Block, class: Class) {
    // SAFETY: the block is still lent.
    let key = unsafe { block.key() };
    if with_current(key, |cache| cache.bin(class).push(block).then_some(())).is_none() {
        // SAFETY: the caller's promise.
        unsafe { free_slowly(block, class, key) }
    }
}

/// # Safety
/// As for [`free`].
#[cold]
unsafe fn free_slowly(block: Block, class: Class, key: usize) {
    let give = |depot: &Depot, cache: Option<&Cache>| {
        if !cache.is_some_and(|cache| cache.bin(class).push(block)) {
            depot.give(class, block, cache);
        }
    };
    // The lease's own reference is used where there is one: cloning another would have threads
    // contend for the count.
    let given = LEASES.try_with(|leases| {
        let leases = leases.try_borrow().ok()?;
        let lease = leases.iter().find(|lease| lease.key() == key)?;
        give(&lease.depot, Some(lease.enter()));
        Some(())
    });
    if given.ok().flatten().is_none() {
        // SAFETY: the block is still lent.
        let depot = unsafe { block.depot() };
        match key {
            CLOSED => give(&depot, None),
            _ => with_cache(&depot, |cache| give(&depot, cache)),
        }
    }
}
