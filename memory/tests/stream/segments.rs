use bevy_frame_memory::{Shortage, prelude::*};

use crate::support::{KB, MB};

#[test]
fn unloading_the_levels_leaves_one_run_for_either_end() {
    for last in [End::Level, End::Character] {
        let mut heap = StreamingHeap::with_capacity(100 * MB).unwrap();
        for _ in 0..2 {
            heap.push_zeroed::<u8>(End::Level, 20 * MB).unwrap();
            heap.push_zeroed::<u8>(End::Character, 30 * MB).unwrap();
        }
        assert_eq!(heap.clear(End::Level), 2);
        heap.push_zeroed::<u8>(last, 30 * MB).unwrap();
        assert_eq!(heap.stats().free, 10 * MB);
    }
}

#[test]
fn every_byte_is_usable_and_a_refusal_loses_nothing() {
    let mut heap = StreamingHeap::with_capacity(1001).unwrap();
    let level = heap.push_slice(End::Level, &[1_u8; 600]).unwrap();
    let character = heap.push_slice(End::Character, &[2_u8; 400]).unwrap();
    let error = heap.push(End::Level, &[3_u8; 2]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the streaming heap is out of memory: 2 bytes requested with 1000 bytes in use, 600 at the \
         level end and 400 at the character end, of 1001; unload something or raise \
         `StreamSettings::capacity`"
    );
    let last = heap.push(End::Character, &3_u8).unwrap();
    assert_eq!(heap.get(level).unwrap(), [1; 600]);
    assert_eq!(heap.get(character).unwrap(), [2; 400]);
    assert_eq!((heap.get(last), heap.stats().free, heap.stats().refusals), (Some(&3), 0, 1));
}

#[test]
fn impossible_sizes_and_alignments_are_errors() {
    let mut heap = StreamingHeap::with_capacity(KB).unwrap();
    let error = heap.push_zeroed::<u64>(End::Level, usize::MAX / 4).unwrap_err();
    assert_eq!(error.shortage, Shortage::Overflow);
    for end in [End::Level, End::Character] {
        assert!(heap.push(end.aligned(1 << (usize::BITS - 2)), &0_u8).is_err());
    }
    assert!(StreamingHeap::with_capacity(usize::MAX).is_err());
    assert!(StreamingHeap::with_capacity(0).unwrap().push(End::Level, &0_u8).is_err());
}

#[test]
fn stale_and_foreign_handles_and_markers_reach_nothing() {
    let [mut heap, mut other] = [(); 2].map(|()| StreamingHeap::with_capacity(KB).unwrap());
    let marker = heap.marker(End::Level);
    let old = heap.push(End::Level, &1_u32).unwrap();
    let address: *const u32 = heap.get(old).unwrap();
    assert!(heap.unload(old));
    let new = heap.push(End::Level, &2_u32).unwrap();
    assert_eq!(address, heap.get(new).unwrap());
    let theirs = other.push(End::Level, &3_u32).unwrap();
    for handle in [old, theirs, Segment::default()] {
        assert!(
            heap.get(handle).is_none() && heap.get_mut(handle).is_none() && !heap.unload(handle)
        );
    }
    assert_eq!((other.rewind(marker), other.get(theirs), heap.get(new)), (0, Some(&3), Some(&2)));
}

#[test]
fn a_hole_is_stranded_until_its_neighbour_goes() {
    let mut heap = StreamingHeap::with_capacity(KB).unwrap();
    let [_, middle, top] =
        [10, 20, 30].map(|len| heap.push_zeroed::<u8>(End::Character, len).unwrap());
    heap.unload(middle);
    assert_eq!((heap.stats().character.used, heap.stats().stranded()), (60, 20));
    heap.unload(top);
    assert_eq!((heap.stats().character.used, heap.stats().stranded()), (10, 0));
}

#[test]
fn a_cast_is_checked_and_reused_bytes_are_zeroed() {
    let mut heap = StreamingHeap::with_capacity(KB).unwrap();
    let [aligned, odd] = [9, 4].map(|len| heap.push_slice(End::Level, &[1_u8; 9][..len]).unwrap());
    assert!(heap.get(aligned.cast::<[u32]>()).is_none() && heap.get(odd.cast::<u32>()).is_none());
    assert_eq!(heap.get(odd.cast::<[u8; 4]>()), Some(&[1; 4]));
    heap.clear(End::Level);
    let zeros = heap.push_zeroed::<u32>(End::Level, 3).unwrap();
    assert_eq!(heap.get(zeros).unwrap(), [0; 3]);
}

#[test]
fn trimming_one_end_leaves_the_page_that_it_shares_with_the_other() {
    const CAPACITY: usize = 1 << 20;
    for (idle, busy) in [(End::Level, End::Character), (End::Character, End::Level)] {
        for len in [1, 4095, 4097, 65_535, 65_537, CAPACITY - 1] {
            let mut heap = StreamingHeap::with_capacity(CAPACITY).unwrap();
            let kept = heap.push_slice(busy, &vec![7_u8; len]).unwrap();
            for _ in 0..2 {
                heap.push_zeroed::<u8>(idle, CAPACITY - len).unwrap();
                heap.clear(idle);
                heap.trim();
                assert_eq!(heap.stats().retained, len.next_multiple_of(65_536));
                assert!(heap.get(kept).unwrap().iter().all(|&byte| byte == 7));
            }
        }
    }
}

#[test]
fn an_empty_segment_in_a_reused_slot_suits_any_slice() {
    let mut heap = StreamingHeap::with_capacity(KB).unwrap();
    let old = heap.push_slice(End::Level, &[1_u64; 4]).unwrap();
    heap.unload(old);
    let empty = heap.push_slice::<u64>(End::Level, &[]).unwrap();
    assert_eq!((heap.get(old), heap.get(empty)), (None, Some(&[][..])));
    assert_eq!(heap.get_mut(empty), Some(&mut [][..]));
    assert_eq!(heap.get(empty.cast::<u64>()), None);
}
