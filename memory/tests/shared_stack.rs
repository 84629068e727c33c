//! The shared stack.

mod support;

use std::{sync::Barrier, thread};

use bevy_frame_memory::{SharedStack, Shortage, allocator_api2::boxed::Box};
use support::{DropLog, KB, MB, heap_calls, panic_message};

#[derive(Clone, Copy)]
#[repr(align(4096))]
struct Page(u8);

/// Runs `work` on four threads that start together.
fn in_parallel<R: Send>(work: impl Fn(u8) -> R + Sync) -> Vec<R> {
    let (start, work) = (&Barrier::new(4), &work);
    thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|id| scope.spawn(move || (start.wait(), work(id)).1));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn threads_that_allocate_grow_and_free_at_random_keep_their_own_bytes() {
    let stack = SharedStack::with_capacity(16 * MB);
    in_parallel(|id| {
        let mut random = fastrand::Rng::with_seed(id.into());
        let (mut kept, mut vecs) = (Vec::new(), Vec::new());
        for _ in 0..5000 {
            let (word, len) = (random.u64(..), random.usize(..20));
            match random.u8(..6) {
                0 => kept.push((&*stack.alloc_filled(len, word), vec![word; len])),
                1 => _ = stack.alloc_filled(len, id),
                2 => vecs.push((stack.vec(), Vec::new())),
                3 => _ = vecs.pop_if(|(ours, model)| (assert_eq!(ours[..], model[..]), true).1),
                step => {
                    let Some((ours, model)) = vecs.last_mut() else { continue };
                    ours.resize(len, word as u16);
                    model.resize(len, word as u16);
                    if step == 4 {
                        ours.shrink_to_fit();
                    }
                }
            }
        }
        assert!(kept.iter().all(|(ours, model)| ours == model));
        assert!(vecs.iter().all(|(ours, model)| ours[..] == model[..]));
    });
}

#[test]
fn racing_threads_fill_it_to_the_last_byte() {
    let stack = SharedStack::with_capacity(100_000);
    let counts = in_parallel(|id| (0..).take_while(|_| stack.try_alloc(id).is_ok()).count());
    assert_eq!(counts.iter().sum::<usize>(), 100_000);
    assert_eq!(stack.stats().refusals, 4);
}

#[test]
fn a_gather_holds_every_append_at_the_index_that_it_returned() {
    let stack = SharedStack::with_capacity(MB);
    stack.alloc(0_u8);
    let mut placed = Vec::new();
    let all = stack.gather(100_000, |out| {
        placed = in_parallel(|id| {
            let append = |n| (out.push((id, n)), out.extend_from_slice(&[(id, n); 3]));
            (0..2000_u32).map(append).collect::<Vec<_>>()
        });
    });
    assert_eq!(all.len(), 4 * 2000 * 4);
    for (id, appends) in (0..).zip(placed) {
        for (n, (index, range)) in (0..).zip(appends) {
            assert_eq!((all[index], &all[range]), ((id, n), &[(id, n); 3][..]));
        }
    }
    assert_eq!(stack.stats().used, 4 + size_of_val(all), "the room left over is free again");
}

#[test]
fn a_gather_leaves_alone_what_was_allocated_during_it() {
    let stack = SharedStack::with_capacity(KB);
    let mut newer = None;
    let all = stack.gather(10, |out| newer = Some((out.push(1_u8), stack.alloc([2_u8; 4])).1));
    stack.alloc([3_u8; 100]);
    assert_eq!((&*all, newer), (&[1][..], Some(&mut [2; 4])));
    assert!(stack.gather::<Page>(0, |out| _ = out.extend_from_slice(&[])).is_empty());
}

#[test]
fn a_full_gather_refuses_the_whole_append() {
    let stack = SharedStack::with_capacity(KB);
    let all = stack.gather(3, |out| {
        out.extend_from_slice(&[1, 2]);
        let error = out.try_extend_from_slice(&[3, 4]).unwrap_err();
        assert!(error.to_string().ends_with("a limit of 12 bytes; raise `max_len`"));
        assert_eq!(panic_message(|| out.extend_from_slice(&[3, 4])), error.to_string());
        out.push(5);
    });
    assert_eq!(all, [1, 2, 5]);
    assert!(stack.try_gather::<u32>(KB, |_| panic!("it has no room")).is_err());
}

#[test]
fn running_out_is_an_error_or_the_same_panic_and_loses_nothing() {
    let stack = SharedStack::with_capacity(64);
    let mut vec = stack.vec();
    vec.reserve_exact(16);
    vec.extend([1_u8; 16]);
    let error = vec.try_reserve(84).unwrap_err();
    assert_eq!((error.requested, error.used, error.shortage), (100, 16, Shortage::Limit(64)));
    assert_eq!(stack.try_alloc([0_u8; 100]), Err(error));
    assert_eq!(panic_message(|| stack.alloc([0_u8; 100])), error.to_string());
    assert_eq!(panic_message(|| vec.reserve_exact(84)), error.to_string());
    assert_eq!(panic_message(|| Box::new_in([0_u8; 100], &stack)), error.to_string());

    vec.try_reserve(48).unwrap();
    assert_eq!((&vec[..], vec.capacity()), (&[1; 16][..], 64));
    drop(vec);
    let stats = stack.stats();
    assert_eq!((stats.used, stats.peak, stats.refusals), (0, 64, 5));
}

#[test]
fn extreme_sizes_and_alignments_are_met_or_refused() {
    let most = isize::MAX as usize;
    let shortage = |bytes| SharedStack::try_with_capacity(bytes).unwrap_err().shortage;
    assert_eq!([most, most - 63].map(shortage), [Shortage::Overflow, Shortage::System]);

    let stack = SharedStack::with_capacity(12 * KB);
    stack.alloc(1_u8);
    let page = stack.alloc(Page(9));
    assert_eq!((page.0, std::ptr::from_mut(page).addr() % 4096), (9, 0));
    assert_eq!(stack.try_alloc_filled(most, 0_u8).unwrap_err().shortage, Shortage::Limit(12 * KB));
    assert_eq!(stack.try_alloc_filled(most, 0_u16).unwrap_err().shortage, Shortage::Overflow);
    assert!(stack.vec::<u64>().try_reserve(usize::MAX).is_err());

    let empty = SharedStack::with_capacity(0);
    assert_eq!(empty.alloc_filled(usize::MAX, ()).len(), usize::MAX);
    assert_eq!(empty.alloc_slice::<Page>(&[]).as_ptr().addr() % 4096, 0);
    assert!(empty.try_alloc(0_u8).is_err());
}

#[test]
fn destructors_run_newest_first_even_if_one_panics() {
    let (mut stack, log) = (SharedStack::with_capacity(KB), DropLog::default());
    for token in [log.token(1), log.bomb(2), log.token(3)] {
        stack.alloc(token);
    }
    assert_eq!(panic_message(|| stack.reset()), "bomb 2");
    assert_eq!((log.take(), stack.stats().used), (vec![3, 2, 1], 0));

    in_parallel(|id| _ = stack.alloc(log.token(id.into())));
    assert!(stack.try_alloc((log.token(9), [0_u8; KB])).is_err());
    assert_eq!(log.take(), [9]);
    drop(stack);
    assert_eq!(log.take_sorted(), [0, 1, 2, 3]);
}

#[test]
fn a_reset_frees_forgotten_blocks_and_nothing_touches_the_heap() {
    let mut stack = SharedStack::with_capacity(KB);
    let calls = heap_calls(|| {
        for _ in 0..3 {
            std::mem::forget(Box::new_in([0_u8; 600], &stack));
            stack.gather(100, |out| _ = out.push(1_u32));
            stack.reset();
        }
    });
    assert_eq!((calls, stack.stats().peak), (Default::default(), 1000));
}

#[test]
fn its_use_and_refusals_match_a_cursor_over_many_resets() {
    const CAPACITY: usize = 500;
    let (mut random, mut stack) =
        (fastrand::Rng::with_seed(5), SharedStack::with_capacity(CAPACITY));
    for _ in 0..200 {
        let (mut top, mut kept) = (0_usize, Vec::new());
        for _ in 0..30 {
            let (len, mark, gathers) = (random.usize(1..20), random.u32(..), random.bool());
            let start = top.next_multiple_of(4);
            let room = if gathers { 2 * len } else { len };
            let values = match gathers {
                true => stack.try_gather(room, |out| _ = out.extend_from_slice(&vec![mark; len])),
                false => stack.try_alloc_filled(len, mark),
            };
            assert_eq!(values.is_ok(), start + 4 * room <= CAPACITY);
            top = if values.is_ok() { start + 4 * len } else { top };
            kept.extend(values.map(|values| (values, vec![mark; len])));
            top += usize::from(random.bool() && stack.try_alloc(0_u8).is_ok());
            assert_eq!(stack.stats().used, top);
        }
        assert!(kept.iter().all(|(ours, model)| ours == model));
        stack.reset();
    }
}
