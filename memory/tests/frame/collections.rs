use std::fmt::Write;

use bevy_frame_memory::prelude::*;

use crate::support::*;

#[test]
fn vectors_that_grow_in_turn_stay_intact_across_blocks() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    let (mut bytes, mut words, mut wide) = (lane.vec(), lane.vec(), lane.vec());
    for n in 0..200_000_u32 {
        bytes.push(n as u8);
        words.push(n);
        wide.push(u128::from(n) << 64);
    }
    assert!(arena.stats().growths > 2);
    assert!(bytes.into_iter().eq((0..200_000_u32).map(|n| n as u8)));
    assert!(words.into_iter().eq(0..200_000));
    assert!(wide.into_iter().eq((0..200_000_u128).map(|n| n << 64)));
}

#[test]
fn a_dropped_vector_is_reused_within_the_frame() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    for round in 0..500 {
        let mut large = lane.vec_with_capacity::<u8>(MB);
        large.push(1);
        // Before the vector is dropped, so that it is not the newest allocation.
        lane.alloc(round);
    }
    assert!(arena.stats().peak < 3 * MB, "{:?}", arena.stats());
}

#[test]
fn failing_initialisers_use_bounded_memory() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    for _ in 0..200 {
        let items = (0..20_000_u64)
            .map(|n| if n < 19_999 { n } else { std::panic::resume_unwind(Box::new("bad item")) });
        assert_eq!(panic_message(|| lane.alloc_iter(items)), "bad item");
    }
    assert!(arena.stats().peak < 400 * KB, "{:?}", arena.stats());
}

#[test]
fn a_vector_holds_references_and_drops_its_elements() {
    let (log, local) = (DropLog::default(), 5);
    let arena = FrameArena::default();
    let lane = arena.lane();
    let mut vec = lane.vec();
    vec.extend((0..3).map(|id| (log.token(id), &local)));
    drop(vec);
    assert_eq!(log.take(), [0, 1, 2]);
}

#[test]
fn a_panicking_iterator_leaves_the_items_before_it() {
    let log = DropLog::default();
    let arena = FrameArena::default();
    let lane = arena.lane();
    let mut vec = lane.vec();
    panic_message(|| {
        vec.extend((0..9).map(|id| if id < 3 { log.token(id) } else { panic!("stop") }))
    });
    assert_eq!(vec.len(), 3);
    drop(vec);
    assert_eq!(log.take(), [0, 1, 2]);
}

#[test]
fn moving_out_of_a_vector_gives_each_element_once_from_either_end() {
    #[repr(align(64))]
    struct Empty;
    let log = DropLog::default();
    let arena = FrameArena::default();
    let lane = arena.lane();
    let (mut tokens, mut empties) = (lane.vec(), lane.vec());
    tokens.extend((0..5).map(|id| log.token(id)));
    empties.extend([Empty, Empty]);

    let mut tokens = tokens.into_iter();
    drop((tokens.next_back(), tokens.next(), tokens));
    assert_eq!(log.take(), [4, 0, 1, 2, 3]);
    assert_eq!(empties.into_iter().rev().take(100).count(), 2);
}

#[test]
fn a_vector_is_edited_as_the_standard_one_is() {
    macro_rules! edited {
        ($vec:expr) => {{
            let mut vec = $vec;
            vec.extend_from_slice(&[1, 1, 2, 3, 5, 8]);
            vec.insert(2, 9);
            vec.resize(12, 4);
            vec.dedup();
            vec.retain(|&n| n != 3);
            let taken =
                (vec.swap_remove(0), vec.remove(1), vec.drain(1..2).sum::<i32>(), vec.pop());
            vec.resize(1, 0);
            (vec.to_vec(), taken)
        }};
    }
    let arena = FrameArena::default();
    let lane = arena.lane();
    assert_eq!(edited!(lane.vec::<i32>()), edited!(Vec::<i32>::new()));
}

#[test]
fn a_hash_that_panics_while_a_set_is_tidied_leaves_it_consistent() {
    use std::{
        cell::Cell,
        hash::{Hash, Hasher},
    };
    thread_local!(static HASHES_LEFT: Cell<u32> = const { Cell::new(u32::MAX) });
    #[derive(PartialEq, Eq)]
    struct Colliding(u32);
    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, _: &mut H) {
            HASHES_LEFT.set(HASHES_LEFT.get().checked_sub(1).expect("a bad hash"));
        }
    }

    let arena = FrameArena::default();
    let lane = arena.lane();
    let mut set = lane.set();
    set.extend((0..56).map(Colliding));
    (0..50).for_each(|n| assert!(set.remove(&Colliding(n))));
    HASHES_LEFT.set(0);
    assert_eq!(panic_message(|| set.reserve(10)), "a bad hash");
    HASHES_LEFT.set(u32::MAX);
    assert_eq!(set.len(), (0..56).filter(|&n| set.contains(&Colliding(n))).count());
}

#[test]
fn strings_keep_whole_characters() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    let mut text = lane.string();
    write!(text, "{}→", 12).unwrap();
    text.push('🦊');
    assert_eq!(text.pop(), Some('🦊'));
    assert_eq!(panic_message(|| text.truncate(3)), "byte 3 is inside a character");
    assert_eq!(text.into_str(), "12→");
}

#[test]
fn maps_and_sets_work_without_the_heap_once_warm() {
    let mut arena = FrameArena::default();
    let mut frame = || {
        let lane = arena.lane();
        let (mut squares, mut seen) = (lane.map(), lane.set());
        for n in 0..20_000_u64 {
            squares.insert(n, n * n);
            seen.insert(n % 7);
        }
        assert_eq!((squares[&300], seen.into_iter().sum::<u64>()), (90_000, 21));
        drop(squares);
        drop(lane);
        arena.reset();
    };
    (0..3).for_each(|_| frame());
    assert_eq!(heap_calls(frame).allocations, 0);
}
