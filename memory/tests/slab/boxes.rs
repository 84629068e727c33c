use std::{collections::HashSet, marker::PhantomPinned};

use bevy_frame_memory::{Shortage, allocator_api2::boxed::Box as BoxIn, prelude::*};
use static_assertions::assert_eq_size;

use crate::support::{DropLog, panic_message};

assert_eq_size!(Option<SlabBox<u64>>, usize);

#[test]
fn values_are_dropped_once_whether_with_the_box_or_after_leaving_it() {
    let (slab, log) = (Slab::default(), DropLog::default());
    drop(slab.boxed(log.token(1)));
    drop(slab.boxed_from_fn(2, |index| log.token(2 + index as u32)));
    let inner = SlabBox::into_inner(slab.boxed(log.token(4)));
    assert_eq!((log.take(), slab.stats().used), (vec![1, 2, 3], 0));
    drop(inner);
    assert_eq!(log.take(), [4]);
}

#[test]
fn a_panicking_destructor_or_initialiser_loses_no_value_and_no_memory() {
    let (slab, log) = (Slab::default(), DropLog::default());
    for len in [3, 300] {
        let item = |index| if index == 1 { log.bomb(1) } else { log.token(index as u32) };
        assert_eq!(panic_message(|| drop(slab.boxed_from_fn(len, item))), "bomb 1");
        assert_eq!(log.take().len(), len);
        let item = |index| if index == 2 { panic!("no more") } else { log.token(index as u32) };
        assert_eq!(panic_message(|| slab.boxed_from_fn(len, item)), "no more");
        assert_eq!((log.take(), slab.stats().used), (vec![0, 1], 0));
    }
}

#[test]
fn empty_and_over_aligned_values_are_aligned() {
    macro_rules! check {
        ($($align:literal),*) => {$({
            #[repr(align($align))]
            struct Aligned<T>(T);
            let slab = Slab::default();
            let empty = slab.boxed(Aligned(()));
            assert_eq!(slab.stats().counters, Default::default());
            let full: Vec<_> = (0..100).map(|_| slab.boxed(Aligned([0_u8; 70]))).collect();
            let addresses = full.iter().map(|value| (&raw const value.0).addr());
            assert!(addresses.chain([(&raw const empty.0).addr()]).all(|address| address.is_multiple_of($align)));
        })*};
    }
    check!(1, 32, 64, 512, 2048, 8192);
}

#[test]
fn large_requests_go_to_the_heap_and_are_counted() {
    let slab = Slab::default();
    let _small = slab.boxed([0_u8; Slab::LARGEST_CLASS]);
    drop((slab.boxed([0_u8; 2049]), slab.boxed_slice(&[0_u8; 5000])));
    let _kept = slab.boxed([0_u8; 3000]);
    let large = slab.stats().large;
    assert_eq!((large.fallbacks, large.used, large.peak), (3, 3000, 7049));
}

#[test]
fn each_class_reports_its_use_and_peak() {
    let slab = Slab::default();
    let mut boxes: Vec<_> = (0..10_000).map(|_| slab.boxed([0_u8; 40])).collect();
    boxes.truncate(7);
    let _other = slab.boxed(0_u8);
    let stats = slab.stats();
    let active: Vec<_> = stats.classes().iter().filter(|class| class.peak > 0).collect();
    assert!(
        active.iter().map(|class| (class.size, class.used / class.size)).eq([(16, 1), (48, 7)])
    );
    assert!((9_400..=10_000).contains(&(active[1].peak / 48)), "{active:?}");
}

#[test]
fn an_impossible_request_is_an_error_or_a_panic_with_the_same_message() {
    let slab = Slab::default();
    for len in [usize::MAX, isize::MAX as usize / 2] {
        let error = slab.try_boxed_from_fn(len, |_| 0_u16).unwrap_err();
        assert_eq!((error.shortage, error.allocator), (Shortage::Overflow, "the slab"));
        assert_eq!(panic_message(|| slab.boxed_from_fn(len, |_| 0_u16)), error.to_string());
    }
}

#[test]
fn boxes_compare_hash_and_print_as_their_values() {
    let slab = Slab::default();
    let names = HashSet::from([slab.boxed_str("ogre"), slab.boxed_str("")]);
    assert!(names.contains("ogre") && names.contains("") && !names.contains("elf"));
    assert!(slab.boxed(1) < slab.boxed(2));
    assert_eq!(format!("{:?} {:.1}", SlabBox::<[u128]>::default(), slab.boxed(0.26)), "[] 0.3");
}

#[test]
fn a_vector_grows_through_the_classes_to_the_heap_and_shrinks_back() {
    let slab = Slab::default();
    let mut numbers = slab.vec();
    for number in 0..1000_u32 {
        numbers.reserve_exact(1);
        numbers.push(number);
    }
    for len in (0..1000).rev() {
        numbers.pop();
        numbers.shrink_to_fit();
        assert!(numbers.iter().copied().eq(0..len));
    }
    assert_eq!(slab.stats().used, 0);
}

/// Only Miri sees a pointer that is used beyond its value: the box's covers just ten bytes.
#[test]
fn a_block_that_grows_in_place_can_be_written_to_its_end() {
    let slab = Slab::default();
    let mut vec = BoxIn::new_in([0_u8; 10], &slab).into_vec();
    let before = vec.as_ptr();
    vec.reserve_exact(6);
    vec.extend([1; 6]);
    assert_eq!((vec.as_ptr(), vec[15]), (before, 1));
}

/// As above: the box's pointer does not cover the counters' reference, which follows the value.
#[test]
fn a_large_allocation_is_freed_through_a_pointer_to_its_value() {
    let slab = Slab::default();
    drop(BoxIn::new_in([0_u8; 4096], &slab));
    assert_eq!(slab.stats().large.used, 0);
}

#[test]
fn a_pinned_value_stays_in_place_until_it_is_dropped_even_without_its_slab() {
    let (slab, log) = (Slab::default(), DropLog::default());
    let boxed = slab.boxed((log.token(1), PhantomPinned));
    let address = &raw const *boxed;
    let pinned = SlabBox::into_pin(boxed);
    drop(slab);
    assert_eq!((&raw const *pinned, pinned.0.id, log.take()), (address, 1, vec![]));
    drop(pinned);
    assert_eq!(log.take(), [1]);
}

#[test]
fn a_filled_slice_has_a_clone_in_each_place() {
    let slab = Slab::default();
    assert_eq!(*slab.boxed_filled(3, String::from("ogre")), ["ogre"; 3]);
    assert_eq!(slab.try_boxed_filled(usize::MAX, 0_u32).unwrap_err().shortage, Shortage::Overflow);
}
