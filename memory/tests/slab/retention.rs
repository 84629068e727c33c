use bevy_frame_memory::{HeapCalls, prelude::*};

use crate::support::{MB, heap_calls};

fn spike<const SIZE: usize>(slab: &Slab, bytes: usize) -> Vec<SlabBox<[u8; SIZE]>> {
    (0..bytes / SIZE).map(|_| slab.boxed([1; SIZE])).collect()
}

#[test]
fn a_periodic_load_keeps_its_pages_and_never_calls_the_global_allocator() {
    let (mut slab, mut live) = (Slab::default(), Vec::new());
    let mut period = |slab: &mut Slab| {
        live.extend((0..50_000).map(|index| slab.boxed_from_fn(1 + index % 300, |_| 0_u8)));
        let committed = slab.stats().retained;
        live.clear();
        (0..20).for_each(|_| slab.end_frame());
        assert_eq!(slab.stats().retained, committed);
    };
    period(&mut slab);
    assert_eq!(heap_calls(|| (0..3).for_each(|_| period(&mut slab))), HeapCalls::default());
}

#[test]
fn a_class_takes_the_pages_that_another_has_emptied_before_the_slab_grows() {
    let mut slab = Slab::default();
    for _ in 0..3 {
        drop(spike::<32>(&slab, 4 * MB));
        drop(spike::<1024>(&slab, 3 * MB));
        slab.end_frame();
        assert!((4 * MB..5 * MB).contains(&slab.stats().retained));
    }
}

#[test]
fn pages_go_once_their_last_stragglers_have() {
    let mut slab = Slab::with_trim(Trim::AtOnce);
    let stragglers: Vec<_> = spike::<64>(&slab, 2 * MB).into_iter().step_by(1000).collect();
    (0..3).for_each(|_| slab.end_frame());
    assert_eq!(slab.stats().retained, 2 * MB);
    assert!(stragglers.into_iter().all(|bytes| *bytes == [1; 64]));
    (0..40).for_each(|_| slab.end_frame());
    assert_eq!(slab.stats().retained, 0);
}

#[test]
fn a_forgotten_box_keeps_only_its_own_page() {
    let mut slab = Slab::default();
    std::mem::forget(spike::<64>(&slab, MB).pop());
    slab.trim();
    assert_eq!((slab.stats().used, slab.stats().retained), (64, 64 << 10));
}
