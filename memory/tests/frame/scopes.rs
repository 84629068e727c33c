use bevy_frame_memory::prelude::*;

use crate::support::*;

fn address_of_next(region: &Region<'_>) -> usize {
    region.scope(|scratch| std::ptr::from_mut(scratch.alloc(0_u8)).addr())
}

#[test]
fn nested_scopes_rewind_on_exit() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    let start = address_of_next(&lane);
    lane.scope(|outer| {
        let kept = outer.alloc_filled(100, 1_u8);
        let middle = address_of_next(outer);
        outer.scope(|inner| inner.alloc_filled(10 * MB, 2_u8).len());
        assert_eq!((middle, address_of_next(outer)), (start + 100, start + 100));
        assert_eq!(kept, [1; 100]);
    });
    assert_eq!(address_of_next(&lane), start);
    drop(lane);
    assert_eq!(arena.stats().used, 0);
}

#[test]
fn a_scope_rewinds_and_drops_its_values_on_a_panic() {
    let log = DropLog::default();
    let arena = FrameArena::default();
    let lane = arena.lane();
    let start = address_of_next(&lane);
    let message = panic_message(|| {
        lane.scope(|scratch| {
            scratch.alloc(log.token(0));
            scratch.alloc_filled(MB, 0_u8);
            scratch.alloc(log.bomb(1));
            panic!("stop");
        })
    });
    assert_eq!((message.as_str(), log.take(), address_of_next(&lane)), ("stop", vec![1, 0], start));
}

#[test]
fn the_newest_vector_grows_in_place() {
    let arena = FrameArena::new(FrameSettings { reserve: 8 * MB, ..FrameSettings::default() });
    arena.lane().scope(|scratch| {
        let mut vec = scratch.vec();
        vec.push(0_u32);
        let start = vec.as_ptr();
        for n in 1..1_000_000 {
            vec.push(scratch.scope(|inner| *inner.alloc(n)));
        }
        assert_eq!(vec.as_ptr(), start);
        assert!(vec.into_iter().eq(0..1_000_000));
    });
}

#[test]
fn an_outer_collection_never_grows_into_an_inner_scope() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    lane.scope(|outer| {
        let (mut in_lane, mut in_outer) = (lane.vec(), outer.vec());
        for round in 0..200 {
            outer.scope(|inner| {
                let before = inner.alloc_filled(500, -1);
                in_lane.extend(round * 100..(round + 1) * 100);
                in_outer.extend(round * 100..(round + 1) * 100);
                inner.alloc_filled(50_000, -2);
                assert_eq!(before, [-1; 500]);
            });
        }
        assert!(in_lane.into_iter().eq(0..20_000) && in_outer.into_iter().eq(0..20_000));
    });
}

#[test]
fn repeated_scopes_use_the_memory_of_one() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    for round in 0..2000_u64 {
        lane.scope(|scratch| {
            scratch.vec_with_capacity::<u8>(MB).into_slice();
            scratch.alloc_filled(100 * KB, 0_u8);
            lane.alloc(round);
        });
        lane.alloc(round);
    }
    assert!(arena.stats().peak < 3 * MB, "{:?}", arena.stats());
}
