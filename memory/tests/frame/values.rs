use bevy_frame_memory::prelude::*;

use crate::support::*;

#[test]
fn values_slices_and_strings_outlive_their_lane() {
    let arena = FrameArena::default();
    let (number, copied, filled, collected, text, formatted) = {
        let lane = arena.lane();
        let formatted = lane.format(format_args!("{:>4}é", 7));
        (
            lane.alloc(1_u64),
            lane.alloc_slice(&[2, 3]),
            lane.alloc_filled(2, 4),
            lane.alloc_iter(5..7),
            lane.alloc_str("ß"),
            formatted,
        )
    };
    arena.lane().alloc_filled(10 * KB, 0xff_u8);
    assert_eq!(
        (*number, &*copied, &*filled, &*collected),
        (1, &[2, 3][..], &[4, 4][..], &[5, 6][..])
    );
    assert_eq!((&*text, &*formatted), ("ß", "   7é"));
}

#[test]
fn any_alignment_is_met() {
    #[derive(Clone, Copy)]
    #[repr(align(4096))]
    struct Page(u8);
    #[repr(align(1048576))]
    struct Huge;

    let arena = FrameArena::default();
    let lane = arena.lane();
    for round in 0..200 {
        lane.alloc(0_u8);
        let page = lane.alloc(Page(round));
        assert_eq!((std::ptr::from_mut(page).addr() % 4096, page.0), (0, round));
        assert_eq!(lane.vec_with_capacity::<Huge>(1).as_ptr().addr() % MB, 0);
    }
}

#[test]
fn zero_sized_values_take_no_memory() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    assert_eq!(lane.alloc_filled(usize::MAX, ()).len(), usize::MAX);
    assert_eq!(lane.alloc_iter([(); 5]).len(), 5);
    assert!(lane.alloc_slice::<u64>(&[]).as_ptr().is_aligned());
    assert_eq!(arena.stats().reserved, 0);
}

#[test]
fn an_iterator_may_misstate_its_length_and_allocate_as_it_goes() {
    struct Claims<I>(I, usize);
    impl<I: Iterator> Iterator for Claims<I> {
        type Item = I::Item;
        fn next(&mut self) -> Option<I::Item> {
            self.0.next()
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.1, Some(self.1))
        }
    }

    let arena = FrameArena::default();
    let lane = arena.lane();
    for claim in [0, 3, 5000] {
        let values = lane.alloc_iter(Claims((0..1000).map(|n| *lane.alloc(n)), claim));
        assert!(values.iter().copied().eq(0..1000));
    }
}

#[test]
fn formatting_may_use_the_same_lane() {
    struct Nested<'a>(&'a Region<'a>);
    impl std::fmt::Display for Nested<'_> {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str(
                self.0.format(format_args!("<{:100}>", 1)).trim_end_matches(['1', '>', ' ']),
            )
        }
    }
    let arena = FrameArena::default();
    let lane = arena.lane();
    assert_eq!(lane.format(format_args!("a{}b{}c", Nested(&lane), Nested(&lane))), "a<b<c");
}

#[test]
fn a_lent_bump_is_counted_and_emptied() {
    let mut arena = FrameArena::default();
    let frame = |arena: &mut FrameArena| {
        arena.lane().bump().alloc_slice_fill_copy(100 * KB, 1_u8);
        assert_eq!(arena.stats().used, 100 * KB);
        arena.reset();
    };
    frame(&mut arena);
    assert_eq!(heap_calls(|| (0..10).for_each(|_| frame(&mut arena))).allocations, 0);
    assert_eq!((arena.stats().used, arena.stats().peak), (0, 100 * KB));
}
