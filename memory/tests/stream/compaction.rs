use std::collections::VecDeque;

use bevy_frame_memory::prelude::*;

use crate::{
    sources::gated,
    support::{KB, MB},
};

fn heap(capacity: usize, compaction_budget: usize) -> StreamingHeap {
    StreamingHeap::new(StreamSettings {
        compaction_budget,
        ..StreamSettings::with_capacity(capacity)
    })
    .unwrap()
}

#[test]
fn holes_at_both_ends_close_within_the_budget() {
    let mut heap = heap(MB, 25 * KB);
    for end in [End::Level, End::Character] {
        let first = heap.push_zeroed::<u8>(end, KB).unwrap();
        (0..10).for_each(|_| _ = heap.push_zeroed::<u8>(end, 10 * KB).unwrap());
        heap.unload(first);
    }
    for frame in 1..=10 {
        assert!(heap.stats().stranded() > 0);
        _ = heap.update();
        assert_eq!(heap.stats().moved, frame * 20 * KB as u64);
    }
    assert_eq!(heap.stats().free, MB - 200 * KB);
}

#[test]
fn a_segment_over_the_budget_moves_only_when_asked() {
    let mut heap = heap(MB, 100);
    let [low, _, high, _] =
        [10, 101, 20, 100].map(|len| heap.push_zeroed::<u8>(End::Level, len).unwrap());
    assert!(heap.unload(low) && heap.unload(high));
    (0..5).for_each(|_| _ = heap.update());
    assert_eq!((heap.stats().moved, heap.stats().stranded()), (100, 10));
    assert_eq!((heap.compact(), heap.stats().stranded()), (201, 0));
}

#[test]
fn a_loading_segment_stays_put_until_it_is_collected() {
    let mut heap = heap(MB, MB);
    let below = heap.push_zeroed::<u8>(End::Level, 100).unwrap();
    let (gate, reader) = gated();
    let loading = heap.load_reader::<u8>(End::Level, reader, 50).unwrap();
    heap.unload(below);
    _ = heap.update();
    assert_eq!((heap.compact(), heap.trim(), heap.stats().stranded()), (0, 0, 100));
    gate.send(50).unwrap();
    drop(gate);
    heap.wait(loading).unwrap();
    _ = heap.update();
    assert_eq!((heap.get(loading).unwrap(), heap.stats().stranded()), (&[7; 50][..], 0));
}

#[test]
fn a_sliding_window_with_a_load_always_under_way_never_runs_out() {
    let mut rng = fastrand::Rng::with_seed(9);
    let mut heap = heap(12 * 64 * KB, 128 * KB);
    let mut window = VecDeque::new();
    for _ in 0..3000 {
        let len = rng.usize(8 * KB..=64 * KB);
        let reader = std::io::Read::take(std::io::repeat(1), len as u64);
        let tile = heap.load_reader::<u8>(End::Level, reader, len).unwrap();
        window.back().into_iter().for_each(|&previous| heap.wait(previous).unwrap());
        window.push_back(tile);
        if window.len() > 8 {
            heap.unload(window.pop_front().unwrap());
        }
        _ = heap.update();
    }
}

#[test]
fn compacting_into_trimmed_holes_takes_no_more_memory() {
    let mut heap = heap(64 * MB, 0);
    let segments = [(); 16].map(|()| heap.push_zeroed::<u8>(End::Level, MB).unwrap());
    segments.into_iter().step_by(2).for_each(|segment| _ = heap.unload(segment));
    assert_eq!(heap.trim(), 8 * MB);
    assert!(heap.compact() > 0);
    assert_eq!(heap.stats().retained, 8 * MB);
}
