//! Every interleaving of a few threads on one stack.

use std::sync::Arc;

use loom::{cell::UnsafeCell, thread};

use super::{Gather, SharedStack};
use crate::ArenaVec;

/// Runs `work` on two threads at once.
fn on_two_threads<S: 'static, R: 'static>(shared: &Arc<S>, work: fn(&S, u8) -> R) -> [R; 2] {
    let theirs = shared.clone();
    let other = thread::spawn(move || work(&theirs, 1));
    [work(shared, 2), other.join().unwrap()]
}

#[test]
fn racing_threads_get_disjoint_blocks_and_a_refusal_takes_nothing() {
    loom::model(|| {
        let stack = Arc::new(SharedStack::with_capacity(24));
        let results = on_two_threads(&stack, |stack, id| {
            let large = stack.try_alloc([id; 16]).ok().map(|block| block.as_ptr().addr());
            (large, stack.alloc([id; 4]).as_ptr().addr())
        });
        let large: Vec<_> = results.iter().filter_map(|result| result.0).collect();
        assert_eq!(large.len(), 1);
        assert_eq!(results[0].1.abs_diff(results[1].1), 4);
        assert!(results.iter().all(|result| result.1 >= large[0] + 16));
        assert_eq!(stack.stats().used, 24);
    });
}

/// loom cannot see the stack's bytes, so each has a cell that is written along with it.
struct Watched {
    stack: SharedStack,
    cells: [UnsafeCell<()>; 8],
}

impl Watched {
    fn touch(&self, vec: &ArenaVec<'_, u8, SharedStack>) {
        // The stack starts on a multiple of its capacity.
        let offset = vec.as_ptr().addr() % self.cells.len();
        self.cells[offset..][..vec.capacity()].iter().for_each(|cell| cell.with_mut(|_| ()));
    }
}

#[test]
fn bytes_that_are_freed_or_grown_over_pass_between_threads_without_a_race() {
    loom::model(|| {
        let stack = SharedStack::with_capacity(8);
        let watched = Arc::new(Watched { stack, cells: Default::default() });
        on_two_threads(&watched, |watched, _| {
            let mut vec = watched.stack.vec();
            for capacity in [1, 2] {
                vec.reserve_exact(capacity);
                watched.touch(&vec);
            }
        });
    });
}

#[test]
fn a_gather_has_each_append_where_it_said_and_no_gap() {
    loom::model(|| {
        let stack = SharedStack::with_capacity(8);
        let mut placed = [0..0, 0..0];
        let all = stack.gather(3, |out: &Gather<'_, u8>| {
            // SAFETY: loom has no scoped threads, and these are joined before the borrow ends.
            let out: &'static Gather<'static, u8> = unsafe { std::mem::transmute(out) };
            placed = on_two_threads(&Arc::new(out), |out, id| {
                out.try_extend_from_slice(&[id; 2]).unwrap_or_else(|_| out.extend_from_slice(&[id]))
            });
        });
        assert_eq!((all.len(), placed[0].len() + placed[1].len()), (3, 3));
        for (range, id) in placed.into_iter().zip([2, 1]) {
            assert!(all[range].iter().all(|&value| value == id));
        }
    });
}
