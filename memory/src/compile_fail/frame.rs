//! Escapes from the frame arena.

misuses_of!("let mut arena = FrameArena::default();");

refused!(
    a_reference_outlives_the_reset,
    "E0502",
    "let value = arena.lane().alloc(1); arena.reset();",
    "*value = 2;"
);
refused!(
    a_reference_outlives_the_arena,
    "E0505",
    "let value = arena.lane().alloc(1); drop(arena);",
    "*value = 2;"
);
refused!(a_lane_outlives_the_reset, "E0502", "let lane = arena.lane();", "arena.reset();");
refused!(
    a_vector_outlives_its_lane,
    "E0505",
    "let lane = arena.lane(); let vec = lane.vec::<u8>();",
    "drop(lane);"
);
refused!(
    an_iterator_outlives_its_lane,
    "E0505",
    "let lane = arena.lane(); let items = lane.vec::<u8>().into_iter();",
    "drop(lane);"
);
refused!(
    a_box_outlives_its_lane,
    "E0505",
    "let lane = arena.lane(); let one = bevy_frame_memory::allocator_api2::boxed::Box::new_in(1, lane.allocator());",
    "drop(lane);"
);
refused!(
    a_bumps_value_outlives_its_lane,
    "E0505",
    "let lane = arena.lane(); let value = lane.bump().alloc(1); drop(lane);",
    "*value = 2;"
);
refused!(
    a_reference_outlives_its_owned_lease,
    "E0505",
    "let lease = arena.owned_lease(); let value = lease.lane().alloc(1); drop(lease);",
    "*value = 2;"
);
refused!(
    a_look_up_outlives_the_reset,
    "E0502",
    "let value = arena.get(arena.lane().keep(1)); arena.reset();",
    "value.unwrap();"
);
refused!(
    a_result_outlives_the_reset,
    "E0502",
    "let all = Collector::<u8>::default(); let first = all.iter(&arena).next(); arena.reset();",
    "first.unwrap();"
);
refused!(
    a_value_leaves_its_scope,
    "E0521",
    "let mut kept: Option<&mut u8> = None;",
    "arena.lane().scope(|scratch| kept = Some(scratch.alloc(1)));"
);
refused!(
    a_scope_makes_a_handle,
    "E0599",
    "let lane = arena.lane();",
    "lane.scope(|scratch| scratch.keep(1));"
);
refused!(
    a_unique_handle_is_borrowed_twice,
    "E0499",
    "let mut one = arena.lane().keep_unique(1); let first = arena.get_mut(&mut one); arena.get_mut(&mut one);",
    "first.unwrap();"
);
refused!(
    a_unique_handle_is_read_while_it_is_changed,
    "E0502",
    "let mut one = arena.lane().keep_unique(1); let read = arena.get_unique(&one); arena.get_mut(&mut one);",
    "read.unwrap();"
);
refused!(
    a_unique_handle_changes_its_type,
    "E0308",
    "let one: FrameMut<fn(&u8)> = arena.lane().keep_unique(|_| {});",
    "let other: FrameMut<fn(&'static u8)> = one;"
);
refused!(
    a_handle_goes_to_an_arena_with_another_label,
    "E0308",
    "let fixed = FrameArena::<FixedStep>::labelled(Default::default()); let one = fixed.lane().keep(1);",
    "arena.get(one);"
);
refused!(
    a_kept_value_borrows,
    "E0597",
    "let local = 1; arena.lane().keep(local);",
    "arena.lane().keep(&local);"
);
refused!(
    a_kept_value_is_not_sync,
    "E0277",
    "arena.lane().alloc(std::cell::Cell::new(1));",
    "arena.lane().keep(std::cell::Cell::new(1));"
);
refused!(
    a_destructor_is_not_send,
    "E0277",
    "let one = std::rc::Rc::new(1);",
    "arena.lane().alloc(one);"
);
refused!(
    a_borrowing_value_has_a_destructor,
    "E0080",
    "let local = 1; arena.lane().alloc_borrowing([&local]);",
    "arena.lane().alloc_borrowing(vec![&local]);"
);
refused!(
    a_finished_vector_leaks_its_destructors,
    "E0080",
    "let lane = arena.lane(); let names = lane.vec::<String>();",
    "names.into_slice();"
);
refused!(
    a_drain_outlives_its_vector,
    "E0505",
    "let lane = arena.lane(); let mut vec = lane.vec::<u8>(); let items = vec.drain(..);",
    "drop(vec);"
);
refused!(
    a_map_outlives_its_lane,
    "E0505",
    "let lane = arena.lane(); let entries = lane.map::<u8, u8>().into_iter();",
    "drop(lane);"
);
refused!(
    a_string_outlives_its_lane,
    "E0505",
    "let lane = arena.lane(); let text = lane.string();",
    "drop(lane);"
);
refused!(
    a_vector_leaves_its_scope,
    "E0521",
    "let lane = arena.lane(); let mut kept: FrameVec<u8> = lane.vec();",
    "lane.scope(|scratch| kept = scratch.vec());"
);
