//! Each allocator, with the system failing at each call in turn. None may abort, or lose anything.

// Naming an allocator for Tracy takes memory, and cannot fail.
#![cfg(not(any(feature = "tracy", feature = "tracy_remote")))]

mod injection;

use std::mem::MaybeUninit;

use bevy_frame_memory::{
    InlineArena, Packet, PageSettings, ScratchStack, SharedStack, StableVec, StreamSettings,
    prelude::*,
};
use injection::{at_each_call, attempt, exposed};

const KB: usize = 1 << 10;
const AT_ONCE: PageSettings =
    PageSettings { trim: Trim::AtOnce, prefault: false, huge_pages: false };

fn is_all(values: &[u8], mark: u8) -> bool {
    values.iter().all(|&value| value == mark)
}

/// Each kind of allocation in turn, of about `bytes`.
fn use_region(region: &Region<'_>, bytes: usize) {
    let filled = attempt(|| region.try_alloc_filled(bytes, 1_u8));
    let dropped = attempt(|| region.try_alloc((String::new(), [2_u8; KB])));
    let collected = attempt(|| region.try_alloc_iter((0..bytes).map(|_| 3_u8).filter(|_| true)));
    let (mut map, mut text) = (region.map::<usize, u8>(), region.string());
    attempt(|| map.try_reserve(bytes / 8));
    exposed(|| map.extend((0..bytes / 8).map(|key| (key, 4))));
    attempt(|| text.try_reserve(bytes));
    region.scope(|scratch| {
        let both = [5, 6].map(|mark| attempt(|| scratch.try_alloc_filled(bytes, mark)));
        assert!(is_all(both[0], 5) && is_all(both[1], 6));
    });
    assert!(is_all(filled, 1) && is_all(&dropped.1, 2) && is_all(collected, 3));
    assert_eq!((collected.len(), map.len()), (bytes, bytes / 8));
}

#[test]
fn a_frame_arena_survives_a_failure_at_each_call() {
    for limit in [Limit::None, Limit::Hard(4096 * KB), Limit::Strict(4096 * KB)] {
        let settings = FrameSettings { limit, trim: Trim::AtOnce, ..FrameSettings::default() };
        at_each_call(|| {
            let mut arena = attempt(|| FrameArena::<Lasting<2>>::try_labelled(settings));
            let results = Collector::default();
            for bytes in [100 * KB, KB, KB, KB, 100 * KB] {
                let lease = exposed(|| arena.owned_lease());
                let kept = attempt(|| lease.lane().try_keep_str("kept"));
                use_region(&arena.lane(), bytes);
                let mut appender = results.appender(&arena);
                (0..100).for_each(|_| attempt(|| appender.try_push([7_u8; KB])));
                exposed(|| _ = appender.lane().bump().try_alloc(8));
                exposed(|| drop((appender, lease)));
                exposed(|| arena.reset());
                assert_eq!((arena.get(kept), results.len(&arena)), (Some("kept"), 100));
            }
            exposed(|| drop(arena));
        });
    }
}

#[test]
fn a_scratch_stack_survives_a_failure_at_each_call() {
    at_each_call(|| {
        let mut stack = attempt(|| ScratchStack::new(2048 * KB, AT_ONCE));
        for _ in 0..2 {
            stack.scope(|scratch| use_region(scratch, 100 * KB));
            exposed(|| stack.scope(|_| ()));
        }
        assert_eq!(stack.stats().used, 0);
    });
}

#[test]
fn a_stable_vector_survives_a_failure_at_each_call() {
    at_each_call(|| {
        let mut vec = attempt(|| StableVec::new(1000, AT_ONCE));
        for _ in 0..2 {
            (vec.len()..250).for_each(|n| attempt(|| vec.try_push([n as u8; KB]).map(drop)));
            assert!((0..250).all(|n| is_all(&vec[n], n as u8)));
            exposed(|| (vec.truncate(10), vec.trim()));
        }
    });
}

#[test]
fn a_streaming_heap_survives_a_failure_at_each_call() {
    let settings = StreamSettings { pages: AT_ONCE, ..StreamSettings::with_capacity(4096 * KB) };
    at_each_call(|| {
        let (mut heap, mut live) = (attempt(|| StreamingHeap::new(settings)), Vec::new());
        for mark in 0..20_u8 {
            let bytes = vec![mark; usize::from(mark) * 10 * KB];
            let end = if mark % 4 == 0 { End::Character } else { End::Level };
            live.push((attempt(|| heap.push_slice(end, &bytes)), bytes));
            if mark % 3 == 2 {
                let (oldest, _) = live.remove(0);
                assert!(exposed(|| heap.unload(oldest)));
                exposed(|| (heap.trim(), heap.update().count(), heap.compact()));
            }
            assert!(live.iter().all(|(segment, bytes)| heap.get(*segment).unwrap() == bytes));
            assert_eq!(
                heap.stats().live(),
                live.iter().map(|(_, bytes)| bytes.len()).sum::<usize>()
            );
        }
    });
}

#[test]
fn a_slab_survives_a_failure_at_each_call() {
    at_each_call(|| {
        let mut slab = attempt(|| Slab::try_with_trim(Trim::AtOnce));
        let mut boxes = Vec::new();
        for len in [2000, 1000, 5000, 2000] {
            let count = if len > Slab::LARGEST_CLASS { 2 } else { 250 };
            let boxed = |mark| (attempt(|| slab.try_boxed_from_fn(len, |_| mark)), mark);
            boxes.extend((0..count).map(boxed));
            let mut vec = slab.vec();
            (0..len).for_each(|_| attempt(|| vec.try_push(9)));
            exposed(|| (vec.truncate(20), vec.shrink_to_fit()));
            assert!(vec == [9; 20] && boxes.iter().all(|(bytes, mark)| is_all(bytes, *mark)));
            exposed(|| (drop(vec), boxes.truncate(40)));
            exposed(|| if len == 1000 { slab.trim() } else { slab.end_frame() });
        }
        assert_eq!(slab.stats().used, 40 * 2048);
        exposed(|| drop((slab, boxes)));
    });
}

#[test]
fn a_pool_survives_a_failure_at_each_call() {
    for when_full in [WhenFull::Grow, WhenFull::ReplaceOldest] {
        at_each_call(|| {
            let settings = PoolSettings { when_full, trim: Trim::AtOnce, ..100.into() };
            let (mut pool, mut live) = (attempt(|| Pool::<u32>::try_new(settings)), Vec::new());
            attempt(|| pool.grow_to(if when_full == WhenFull::Grow { 200 } else { 1000 }));
            for value in 0..1000 {
                live.push((
                    attempt(|| pool.insert(value).map_err(|full| full.cause.unwrap())),
                    value,
                ));
            }
            exposed(|| pool.retain_mut(|value| *value < 10));
            exposed(|| (0..3).for_each(|_| pool.end_frame()));
            exposed(|| pool.shrink_to(50));
            exposed(|| pool.spawn(0, 1000));
            let refused = exposed(|| pool.merge_spawns());
            assert_eq!(pool.len(), 11 - refused);
            assert!(
                live.iter()
                    .all(|(handle, value)| pool.get(*handle) == (*value < 10).then_some(value))
            );
        });
    }
}

#[test]
fn spawns_that_were_queued_are_merged_and_their_room_is_usable_whatever_fails() {
    at_each_call(|| {
        let settings = PoolSettings { spawn_capacity: 32, ..200.into() };
        let mut pool = attempt(|| Pool::<u64>::try_new(settings));
        exposed(|| {
            let mut spawner = pool.spawner();
            (0..100).for_each(|value| spawner.spawn(value, value));
        });
        let queued = pool.waiting_spawns();
        assert_eq!((exposed(|| pool.merge_spawns()), pool.len()), (100 - queued, queued));
        exposed(|| (0..32).for_each(|value| pool.spawn(value, value)));
        assert_eq!((exposed(|| pool.merge_spawns()), pool.len()), (0, queued + 32));
    });
}

#[test]
fn an_inline_arena_survives_a_failure_at_each_call() {
    at_each_call(|| {
        let mut buffer = [MaybeUninit::uninit(); 256];
        let arena = InlineArena::with_heap_fallback(&mut buffer);
        let (boxed, mut vec) = (attempt(|| arena.try_boxed([1; KB])), arena.vec());
        (0..4 * KB).for_each(|_| attempt(|| vec.try_push(2)));
        exposed(|| (vec.truncate(KB), vec.shrink_to_fit()));
        assert!(is_all(&*boxed, 1) && vec == [2; KB]);
        drop((boxed, vec));
        assert_eq!(arena.stats().used, 0);
    });
}

#[test]
fn a_shared_stack_and_a_packet_survive_a_failure_at_each_call() {
    at_each_call(|| {
        let mut stack = attempt(|| SharedStack::try_with_capacity(KB));
        let mut packet = attempt(|| Packet::try_with_capacity(100));
        assert_eq!(attempt(|| stack.try_alloc((String::new(), 1))).1, 1);
        assert_eq!(attempt(|| packet.try_push("jump")), 0);
        exposed(|| (stack.reset(), packet.remove(0), packet.compact()));
        assert_eq!((stack.stats().used, packet.len()), (0, 0));
    });
}
