use bevy_frame_memory::prelude::*;

use crate::support::*;

#[test]
fn destructors_run_once_at_the_reset_newest_first() {
    let log = DropLog::default();
    let mut arena = FrameArena::default();
    let lane = arena.lane();
    lane.alloc(log.token(0));
    lane.keep(log.token(1));
    lane.alloc_iter([log.token(2), log.token(3)]);
    let mut vec = lane.vec();
    vec.push(log.token(4));
    lane.keep_vec(vec);
    drop(lane);
    assert_eq!(log.take(), []);

    arena.reset();
    assert_eq!(log.take(), [4, 2, 3, 1, 0]);
    arena.reset();
    drop(arena);
    assert_eq!(log.take(), []);
}

#[test]
fn dropping_the_arena_runs_every_frames_destructors() {
    let log = DropLog::default();
    let mut arena = FrameArena::<Lasting<3>>::labelled(FrameSettings::default());
    for id in 0..2 {
        arena.lane().alloc(log.token(id));
        arena.reset();
    }
    assert_eq!(log.take(), []);
    drop(arena);
    assert_eq!(log.take_sorted(), [0, 1]);
}

#[test]
fn panicking_destructors_do_not_stop_the_others_or_the_reset() {
    let log = DropLog::default();
    let mut arena = FrameArena::default();
    let handles = [log.token(0), log.bomb(1), log.token(2), log.bomb(3)]
        .map(|token| arena.lane().keep(token));

    assert_eq!(panic_message(|| arena.reset()), "bomb 3");
    assert_eq!(log.take(), [3, 2, 1, 0]);
    assert!(handles.iter().all(|&handle| arena.get(handle).is_none()));
    assert_eq!(arena.stats().used, 0);
    assert_eq!(*arena.lane().alloc(1), 1);
}

#[test]
fn several_panicking_destructors_in_one_slice_do_not_abort() {
    let log = DropLog::default();
    let mut arena = FrameArena::default();
    arena.lane().alloc_iter([log.bomb(0), log.bomb(1), log.token(2)]);
    Collector::default().appender(&arena).extend([log.bomb(3), log.bomb(4)]);
    assert_eq!(panic_message(|| arena.reset()), "bomb 3");
    assert_eq!(log.take(), [3, 4, 0, 1, 2]);
}

#[test]
fn a_zero_sized_value_is_dropped_too() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    static DROPS: AtomicU32 = AtomicU32::new(0);
    struct Empty;
    impl Drop for Empty {
        fn drop(&mut self) {
            DROPS.fetch_add(1, Relaxed);
        }
    }

    let mut arena = FrameArena::default();
    arena.lane().alloc(Empty);
    arena.lane().alloc_iter([Empty, Empty]);
    assert_eq!(DROPS.load(Relaxed), 0);
    arena.reset();
    assert_eq!(DROPS.load(Relaxed), 3);
}

#[test]
fn a_forgotten_lane_leaves_the_arena_whole() {
    let mut arena = FrameArena::default();
    for frame in 0..100 {
        let lane = arena.lane();
        let handle = lane.keep_iter(std::iter::repeat_n(frame, 10_000));
        std::mem::forget(lane);
        assert_eq!(arena.get(handle).unwrap()[9999], frame);
        arena.reset();
    }
    assert_eq!((arena.stats().used, arena.stats().growths), (0, 1));
}
