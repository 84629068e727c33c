//! Escapes from the allocators other than the frame arena. Their own docs have a few more.

mod scratch_stack {
    misuses_of!("let mut stack = ScratchStack::with_capacity(64);");

    refused!(
        a_value_leaves_its_scope,
        "E0521",
        "let mut kept: Option<&mut u8> = None;",
        "stack.scope(|scratch| kept = Some(scratch.alloc(1)));"
    );
    refused!(
        the_stack_is_rewound_under_a_scope,
        "E0499",
        "stack.scope(|_| ());",
        "stack.scope(|_| stack.scope(|_| ()));"
    );
}

mod shared_stack {
    misuses_of!("let mut stack = SharedStack::with_capacity(64);");

    refused!(
        a_slice_outlives_the_stack,
        "E0505",
        "let values = stack.alloc_slice(&[1]); drop(stack);",
        "values[0] = 2;"
    );
    refused!(
        a_vector_outlives_the_reset,
        "E0502",
        "let vec = stack.vec::<u8>();",
        "stack.reset();"
    );
    refused!(
        an_iterator_outlives_the_reset,
        "E0502",
        "let items = stack.vec::<u8>().into_iter();",
        "stack.reset();"
    );
    refused!(
        a_gathered_slice_outlives_the_reset,
        "E0502",
        "let all = stack.gather(1, |out| _ = out.push(1)); stack.reset();",
        "all[0] = 2;"
    );
    refused!(
        a_gather_leaves_its_closure,
        "E0521",
        "let mut kept: Option<&Gather<u8>> = None;",
        "stack.gather(1, |out| kept = Some(out));"
    );
}

mod inline_arena {
    misuses_of!(
        "let mut buffer = [std::mem::MaybeUninit::uninit(); 64]; let arena = InlineArena::new(&mut buffer);"
    );

    refused!(
        an_iterator_outlives_the_arena,
        "E0505",
        "let items = arena.vec::<u8>().into_iter();",
        "drop(arena);"
    );
    refused!(
        a_reference_outlives_its_box,
        "E0505",
        "let one = arena.boxed(1); let value = &*one; drop(one);",
        "assert_eq!(*value, 1);"
    );
    refused!(
        the_buffer_is_written_under_a_box,
        "E0506",
        "let one = arena.boxed(1);",
        "buffer[0] = std::mem::MaybeUninit::new(0);"
    );
    refused!(
        a_box_outlives_what_its_value_borrows,
        "E0505",
        "let local = String::new(); let one = arena.boxed(vec![&local]);",
        "drop(local);"
    );
}

mod slab {
    misuses_of!("let mut slab = Slab::default();");

    refused!(a_vector_outlives_the_slab, "E0505", "let vec = slab.vec::<u8>();", "drop(slab);");
    refused!(
        an_iterator_outlives_the_slab,
        "E0505",
        "let items = slab.vec::<u8>().into_iter();",
        "drop(slab);"
    );
    refused!(
        a_reference_outlives_its_box,
        "E0505",
        "let one = slab.boxed(1); let value = &*one; drop(one);",
        "assert_eq!(*value, 1);"
    );
    refused!(
        a_box_outlives_what_its_value_borrows,
        "E0505",
        "let local = String::new(); let one = slab.boxed(vec![&local]);",
        "drop(local);"
    );
}

mod pool {
    misuses_of!("let mut pool = Pool::with_capacity(2); let one = pool.insert(1_u8).unwrap();");

    refused!(
        a_reference_outlives_its_removal,
        "E0502",
        "let value = pool.get(one); pool.remove(one);",
        "value.unwrap();"
    );
    refused!(
        an_iterator_outlives_the_frame,
        "E0502",
        "let mut values = pool.iter(); pool.end_frame();",
        "values.next();"
    );
    refused!(a_spawner_outlives_the_pool, "E0505", "let spawner = pool.spawner();", "drop(pool);");
    refused!(
        a_handle_goes_to_a_pool_of_another_type,
        "E0308",
        "let other = Pool::<u64>::with_capacity(2);",
        "other.get(one);"
    );
}

mod streaming_heap {
    misuses_of!(
        "let mut heap = StreamingHeap::with_capacity(64).unwrap(); let one = heap.push_slice(End::Level, &[1_u8]).unwrap();"
    );

    refused!(
        a_reference_outlives_its_unload,
        "E0502",
        "let bytes = heap.get(one); heap.unload(one);",
        "bytes.unwrap();"
    );
    refused!(
        a_view_outlives_compaction,
        "E0502",
        "let byte = heap.view::<u8>(one, 0..1); _ = heap.update();",
        "byte.unwrap();"
    );
    refused!(
        a_reference_outlives_the_heap,
        "E0505",
        "let bytes = heap.get(one); drop(heap);",
        "bytes.unwrap();"
    );
    refused!(
        bytes_are_read_as_a_type_that_not_all_bytes_suit,
        "E0277",
        "heap.view::<u8>(one, 0..1);",
        "heap.view::<bool>(one, 0..1);"
    );
    refused!(
        a_load_borrows_its_source,
        "E0597",
        "let local = [1]; heap.load_reader::<u8>(End::Level, std::io::Cursor::new(local), 1).unwrap();",
        "heap.load_reader::<u8>(End::Level, &local[..], 1);"
    );
}

mod stable_vec {
    misuses_of!("let mut vec = StableVec::with_capacity(2);");

    refused!(
        a_reference_outlives_its_value,
        "E0499",
        "let value = vec.push(1); vec.clear();",
        "*value = 2;"
    );
    refused!(
        the_vector_outlives_what_its_values_borrow,
        "E0597",
        "vec.push(&1);",
        "let local = 2; vec.push(&local);"
    );
}

mod packet {
    misuses_of!("let mut packet = Packet::with_capacity(64); packet.push(&1_u8);");

    refused!(
        a_record_outlives_compaction,
        "E0502",
        "let record = packet.get(0); packet.compact();",
        "record.unwrap();"
    );
    refused!(
        a_writer_outlives_the_packet,
        "E0505",
        "let writer = packet.writer(); drop(packet);",
        "writer.push(&2_u8);"
    );
    refused!(
        a_view_outlives_its_datagram,
        "E0505",
        "let mut out = vec![0; 64]; let view = PacketView::parse(packet.encode(&mut out)); drop(out);",
        "view.unwrap();"
    );
}
