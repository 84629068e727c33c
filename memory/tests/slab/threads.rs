use std::{
    cell::{Cell, RefCell},
    sync::{Arc, Mutex},
    thread,
};

use bevy_frame_memory::prelude::*;

use crate::support::MB;

fn fill(slab: &Slab, bytes: usize) -> Vec<SlabBox<[u8; 64]>> {
    (0..bytes / 64).map(|_| slab.boxed([1; 64])).collect()
}

#[test]
fn a_busy_thread_reuses_what_an_idle_one_has_freed() {
    let (slab, idle) =
        (Slab::default(), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    idle.install(|| drop(fill(&slab, 4 * MB)));
    let _boxes = fill(&slab, 4 * MB);
    assert_eq!(slab.stats().threads, 2);
    assert!(slab.stats().retained < 4 * MB + MB / 4);
}

#[test]
fn an_idle_thread_keeps_no_page_from_being_trimmed() {
    let mut slab = Slab::with_trim(Trim::AtOnce);
    let idle = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut boxes = fill(&slab, 4 * MB);
    fastrand::Rng::with_seed(1).shuffle(&mut boxes);
    idle.install(|| drop(boxes));
    (0..4).for_each(|_| slab.end_frame());
    assert_eq!(slab.stats().retained, 0);
    assert_eq!(*idle.install(|| slab.boxed([2_u8; 64])), [2; 64]);
}

#[test]
fn threads_that_exit_give_their_caches_back() {
    let slab = Slab::default();
    for _ in 0..50 {
        thread::scope(|scope| scope.spawn(|| drop(slab.boxed([0_u8; 2048]))).join().unwrap());
    }
    assert_eq!((slab.stats().threads, slab.stats().retained), (0, 64 << 10));
}

#[test]
fn destructors_of_thread_locals_can_allocate_and_free() {
    struct Late(Arc<Slab>, Vec<SlabBox<[u8; 64]>>);
    impl Drop for Late {
        fn drop(&mut self) {
            self.1.extend(fill(&self.0, MB / 8));
        }
    }
    thread_local! {
        static BEFORE: RefCell<Option<Late>> = const { RefCell::new(None) };
        static AFTER: RefCell<Option<Late>> = const { RefCell::new(None) };
    }
    let slab = Arc::new(Slab::default());
    let shared = Arc::clone(&slab);
    // One is registered before the slab's own state and one after, so both orders are met.
    let work = move || {
        BEFORE.set(Some(Late(Arc::clone(&shared), Vec::new())));
        let boxes = fill(&shared, MB / 8);
        AFTER.set(Some(Late(shared, boxes)));
    };
    thread::spawn(work).join().unwrap();
    assert_eq!((slab.stats().used, slab.stats().threads), (0, 0));
}

#[test]
fn threads_that_swap_boxes_never_share_a_block() {
    let (slab, shelf) = (Slab::default(), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        for seed in 0..4 {
            let (slab, shelf, mut random) = (&slab, &shelf, fastrand::Rng::with_seed(seed));
            scope.spawn(move || {
                for _ in 0..100 {
                    let stamped = |_| {
                        let stamp = random.u64(..);
                        (stamp, slab.boxed_from_fn(random.usize(1..9), |_| stamp))
                    };
                    let ours = (0..2000).map(stamped).collect();
                    let theirs = std::mem::replace(&mut *shelf.lock().unwrap(), ours);
                    assert!(
                        theirs.iter().all(|(stamp, words)| words.iter().all(|word| word == stamp))
                    );
                }
            });
        }
    });
    drop(shelf);
    assert_eq!(slab.stats().used, 0);
}

#[test]
fn the_slab_can_be_trimmed_and_dropped_while_other_threads_free() {
    for _ in 0..20 {
        let mut slab = Slab::with_trim(Trim::AtOnce);
        let workers = [fill(&slab, MB), fill(&slab, MB)]
            .map(|boxes| thread::spawn(|| boxes.into_iter().all(|bytes| *bytes == [1; 64])));
        for _ in 0..10 {
            (0..1000).map(|_| slab.boxed([2_u8; 64])).collect::<Vec<_>>().clear();
            slab.trim();
        }
        drop(slab);
        assert!(workers.into_iter().all(|worker| worker.join().unwrap()));
    }
}

#[test]
fn destructors_of_thread_locals_can_trim_and_drop_a_slab() {
    struct Late(Cell<Option<(Slab, SlabBox<u64>)>>);
    impl Drop for Late {
        fn drop(&mut self) {
            let (mut slab, old) = self.0.take().unwrap();
            let new = slab.boxed(*old + 1);
            drop(old);
            slab.trim();
            drop(slab);
            assert_eq!(*new, 2);
        }
    }
    thread_local!(static LATE: Late = const { Late(Cell::new(None)) });
    for registered_first in [true, false] {
        let work = move || {
            if registered_first {
                LATE.with(|_| {});
            }
            let slab = Slab::default();
            let value = slab.boxed(1);
            LATE.with(|late| late.0.set(Some((slab, value))));
        };
        thread::spawn(work).join().unwrap();
    }
}
