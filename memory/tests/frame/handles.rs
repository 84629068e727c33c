use bevy_frame_memory::prelude::*;

#[test]
fn a_handle_is_stale_after_the_reset_even_when_its_address_is_reused() {
    let mut arena = FrameArena::default();
    let old = arena.lane().keep(1_u32);
    let address = std::ptr::from_ref(arena.get(old).unwrap());
    arena.reset();
    let new = arena.lane().keep(2_u32);
    assert_eq!(std::ptr::from_ref(arena.get(new).unwrap()), address);
    assert_eq!((arena.get(old), old == new), (None, false));
}

#[test]
fn stale_foreign_and_default_look_ups_give_none_and_are_counted() {
    let (mut arena, other) = (FrameArena::default(), FrameArena::default());
    let mut stale = arena.lane().keep_unique(1);
    arena.reset();
    let live = arena.lane().keep_str("live");

    assert_eq!(arena.get_mut(&mut stale), None);
    assert_eq!(arena.get(other.lane().keep(1)), None);
    assert_eq!(arena.get(FrameRef::<[u8]>::default()), None);
    assert_eq!(arena.get(live), Some("live"));
    assert!(!arena.contains(stale.share()));
    assert_eq!((arena.stats().stale_lookups, other.stats().stale_lookups), (3, 0));
}

#[test]
fn handles_follow_their_arena_when_two_are_swapped() {
    let (mut a, mut b) = (FrameArena::default(), FrameArena::default());
    let handle = a.lane().keep_slice(&[String::from("x")]);
    std::mem::swap(&mut a, &mut b);
    assert_eq!(a.get(handle), None);
    assert_eq!(b.get(handle).unwrap(), ["x"]);
}

#[test]
fn unique_handles_are_changed_in_parallel() {
    use rayon::prelude::*;
    let arena = FrameArena::default();
    let mut rows: Vec<_> = (0..100).map(|n| arena.lane().keep_unique_iter([n, n])).collect();
    rows.par_iter_mut().for_each(|row| arena.get_mut(row).unwrap()[1] += 1);
    assert!(rows.iter().zip(0..).all(|(row, n)| arena.get_unique(row).unwrap() == [n, n + 1]));
}

#[test]
fn keeping_a_vector_moves_it_only_if_it_is_not_the_lanes() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    let mut own = lane.vec();
    own.extend(0..100);
    let address = own.as_ptr();
    assert_eq!(arena.get(lane.keep_vec(own)).unwrap().as_ptr(), address);

    let from_scratch = lane.scope(|scratch| {
        let mut vec = scratch.vec();
        vec.extend(0..100);
        lane.keep_vec(vec)
    });
    lane.scope(|scratch| scratch.alloc_filled(10_000, -1).len());
    assert!(arena.get(from_scratch).unwrap().iter().copied().eq(0..100));
}

#[test]
fn lasting_data_is_there_for_exactly_n_frames() {
    let mut arena = FrameArena::<Lasting<3>>::labelled(FrameSettings::default());
    let mut handles = Vec::new();
    for frame in 0..20_usize {
        handles.push(arena.lane().keep_iter(std::iter::repeat_n(frame, 1000)));
        for (made, &handle) in handles.iter().enumerate() {
            assert_eq!(
                arena.get(handle).map(|values| values[999]),
                (frame - made < 3).then_some(made)
            );
        }
        arena.reset();
    }
}
