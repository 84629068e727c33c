use std::rc::Rc;

use bevy_frame_memory::{Appender, OwnedLease, prelude::*};
use rayon::prelude::*;
use static_assertions::{assert_impl_all, assert_not_impl_any};

assert_impl_all!(FrameArena: Send, Sync);
assert_impl_all!(OwnedLease: Send, Sync);
assert_impl_all!(Collector<u8>: Send, Sync);
assert_impl_all!(OutOfMemory: Send, Sync, std::error::Error);
assert_impl_all!(FrameRef<[String]>: Send, Sync, Copy, Default);
assert_impl_all!(FrameMut<str>: Send, Sync, Default);
assert_not_impl_any!(FrameMut<u8>: Clone, std::ops::Deref);
assert_not_impl_any!(FrameRef<Rc<u8>>: std::ops::Deref);

assert_impl_all!(Lane<'static>: Send);
assert_impl_all!(Appender<'static, u8>: Send);
assert_not_impl_any!(Lane<'static>: Sync, Clone, std::ops::DerefMut);
assert_not_impl_any!(Region<'static>: Sync, Clone);
assert_not_impl_any!(Appender<'static, u8>: Sync);
assert_not_impl_any!(FrameVec<'static, u8>: Send, Sync);
assert_not_impl_any!(FrameString<'static>: Send, Sync);
assert_not_impl_any!(FrameMap<'static, u8, u8>: Send, Sync);
assert_not_impl_any!(FrameSet<'static, u8>: Send, Sync);

#[test]
fn a_lease_held_across_nested_parallel_calls_does_not_alias() {
    fn descend(arena: &FrameArena, id: u64, depth: u32) {
        let lane = arena.lane();
        let mut own = lane.vec();
        lane.scope(|scratch| {
            let marks = scratch.alloc_filled(200, id);
            for _ in 0..2 {
                own.extend([id; 100]);
                if depth > 0 {
                    (0..6)
                        .into_par_iter()
                        .for_each(|child| descend(arena, id * 10 + child, depth - 1));
                }
            }
            assert!(marks.iter().chain(&own).all(|&mark| mark == id));
        });
    }

    let arena = FrameArena::default();
    rayon::ThreadPoolBuilder::new()
        .num_threads(8)
        .build()
        .unwrap()
        .install(|| descend(&arena, 1, 3));
    assert!(arena.stats().peak > 0);
}
