use bevy_frame_memory::prelude::*;

use crate::support::*;

fn scribble(arena: &mut FrameArena) {
    for _ in 0..5 {
        arena.reset();
        arena.lane().alloc_filled(MB, 0xff_u8);
    }
}

#[test]
fn allocations_survive_resets_and_the_arena_itself() {
    let mut arena = FrameArena::default();
    let lease = arena.owned_lease();
    let lane = lease.lane();
    let before = lane.alloc_filled(1000, 1_u8);
    let (handle, mut growing) = (lane.keep(5), lane.vec());
    assert_eq!(arena.get(handle), Some(&5));

    for _ in 0..3 {
        growing.extend(std::iter::repeat_n(2_u8, 300 * KB));
        scribble(&mut arena);
    }
    assert_eq!((arena.get(handle), arena.get(lane.keep(6))), (None, None));
    drop(arena);
    assert_eq!(lane.alloc_filled(4 * MB, 3_u8)[4 * MB - 1], 3);
    assert!(before.iter().all(|&byte| byte == 1) && growing.iter().all(|&byte| byte == 2));
}

#[test]
fn a_scope_survives_a_reset() {
    let mut arena = FrameArena::default();
    arena.owned_lease().lane().scope(|scratch| {
        let values = scratch.alloc_filled(MB, 1_u8);
        scribble(&mut arena);
        assert!(values.iter().all(|&byte| byte == 1));
    });
}

#[test]
fn values_are_dropped_when_both_the_lease_and_its_frame_have_ended() {
    let log = DropLog::default();
    let mut arena = FrameArena::default();
    let handle = arena.owned_lease().lane().keep(log.token(0));
    let held = arena.owned_lease();
    held.lane().alloc(log.token(1));
    assert_eq!((arena.get(handle).unwrap().id, log.take()), (0, vec![]));

    arena.reset();
    assert_eq!(log.take(), [0]);
    drop(held);
    assert_eq!(log.take(), [1]);
}

#[test]
fn a_lease_may_be_kept_in_its_own_arena() {
    let log = DropLog::default();
    let mut arena = FrameArena::default();
    let lease = arena.owned_lease();
    lease.lane().alloc(log.token(0));
    arena.lane().alloc(lease);
    arena.reset();
    assert_eq!((log.take(), arena.stats().used), (vec![0], 0));
}

#[test]
fn a_lease_that_is_never_dropped_holds_only_its_own_block() {
    let mut arena = FrameArena::default();
    let stored = arena.owned_lease();
    stored.lane().alloc(1);
    let mut frame = || {
        arena.owned_lease().lane().alloc_filled(100 * KB, 0_u8);
        arena.reset();
    };
    (0..10).for_each(|_| frame());
    assert_eq!(heap_calls(|| (0..200).for_each(|_| frame())).allocations, 0);
    assert!(arena.stats().reserved <= MB, "{:?}", arena.stats());
}
