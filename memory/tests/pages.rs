//! The scratch stack and the stable vector.

mod support;

use bevy_frame_memory::{PageSettings, ScratchStack, Shortage, StableVec, Trim};

use support::{DropLog, KB, MB, panic_message};

const AT_ONCE: PageSettings =
    PageSettings { trim: Trim::AtOnce, prefault: false, huge_pages: false };

#[test]
fn a_scratch_stack_gives_its_whole_capacity_again_after_trimming_and_panics() {
    let mut stack = ScratchStack::new(8 * MB, AT_ONCE).unwrap();
    for round in 1_u8..4 {
        assert_eq!(stack.scope(|scratch| scratch.alloc_filled(8 * MB, round)[8 * MB - 1]), round);
        assert_eq!(stack.stats().retained, 8 * MB);
        stack.scope(|_| ());
        assert_eq!(stack.stats().retained, 0);
        let message = panic_message(|| {
            stack.scope(|scratch| {
                scratch.alloc_filled(scratch.alloc_filled(8 * MB, 0_u8).len(), 0_u8).len()
            })
        });
        assert!(message.ends_with("raise `ScratchStack::with_capacity`"), "{message}");
    }
}

#[test]
fn a_stable_vector_acts_as_a_vector_that_never_moves() {
    let mut rng = fastrand::Rng::with_seed(3);
    let (mut stable, mut model) = (StableVec::new(1 << 24, AT_ONCE).unwrap(), Vec::new());
    let start = stable.as_ptr();
    for _ in 0..400 {
        match rng.u32(..5) {
            0 | 1 => {
                let values = std::iter::repeat_n([rng.u32(..); 3], rng.usize(..20_000));
                stable.extend(values.clone());
                model.extend(values);
            }
            2 => {
                let len = rng.usize(..=model.len() + 5);
                stable.truncate(len);
                model.truncate(len);
            }
            3 => assert_eq!(stable.pop(), model.pop()),
            _ => {
                (0..2).for_each(|_| stable.end_frame());
                assert!(stable.committed() < size_of_val(&model[..]) + 64 * KB);
            }
        }
        assert!(*stable == model && stable.as_ptr() == start);
    }
}

#[test]
fn a_stable_vector_stops_at_its_capacity_and_drops_each_value_once() {
    let log = DropLog::default();
    let mut tokens = StableVec::with_capacity(3);
    tokens.extend([log.token(0), log.bomb(1), log.token(2)]);
    assert!(matches!(
        tokens.try_push(log.token(3)).map(drop).unwrap_err().shortage,
        Shortage::Limit(_)
    ));
    assert_eq!(panic_message(|| tokens.truncate(1)), "bomb 1");
    drop(tokens);
    assert_eq!(log.take(), [3, 1, 2, 0]);

    let mut units = StableVec::with_capacity(1);
    assert!(units.try_push(()).is_ok() && units.try_push(()).is_err());
    assert!(StableVec::<u64>::try_with_capacity(usize::MAX / 4).is_err());
}

#[test]
fn prefaulted_memory_is_never_trimmed() {
    let mut bytes = StableVec::<u8>::new(MB, PageSettings { prefault: true, ..AT_ONCE }).unwrap();
    (0..3).for_each(|_| bytes.end_frame());
    assert_eq!(bytes.committed(), MB);
}

#[test]
fn small_calls_on_a_scratch_stack_leave_it_whole_and_let_a_spike_be_trimmed() {
    let delay = std::time::Duration::from_millis(30);
    let mut stack =
        ScratchStack::new(8 * MB, PageSettings { trim: Trim::After(delay), ..AT_ONCE }).unwrap();
    for small in [1, 5000, 100_000] {
        stack.scope(|outer| {
            outer.scope(|inner| (inner.alloc_filled(small, 1_u8).len(), outer.alloc(1_u8)).0)
        });
        stack.scope(|scratch| _ = scratch.alloc_filled(small, 1_u8));
        assert_eq!(stack.stats().used, 0);
        stack.scope(|scratch| _ = scratch.alloc_filled(8 * MB, 2_u8));
        assert_eq!(stack.stats().retained, 8 * MB);
        stack.scope(|scratch| _ = scratch.alloc_filled(small, 1_u8));
        std::thread::sleep(2 * delay);
        stack.scope(|scratch| _ = scratch.alloc_filled(small, 1_u8));
        assert!(stack.stats().retained <= 128 * KB, "{:?}", stack.stats());
    }
}

#[test]
fn extending_a_stable_vector_stops_at_the_first_end_and_keeps_what_came_before_a_panic() {
    let mut list = StableVec::with_capacity(100_000);
    let mut calls = 0;
    list.extend(std::iter::from_fn(|| {
        calls += 1;
        (calls != 50_001).then_some(calls)
    }));
    panic_message(|| list.extend((50_001..).inspect(|&n| assert!(n <= 70_000))));
    assert!(list.iter().copied().eq(1..=70_000));
    assert!(panic_message(|| list.extend(70_001..)).contains("StableVec::with_capacity"));
    assert!(list.iter().copied().eq(1..=100_000));
}

#[test]
fn what_a_scratch_stack_can_give_does_not_depend_on_its_last_call() {
    let mut stack = ScratchStack::with_capacity(128 * KB);
    stack.scope(|scratch| _ = scratch.alloc_filled(128 * KB, 0_u8));
    stack.scope(|outer| outer.scope(|_| assert!(outer.try_alloc_filled(100 * KB, 0_u8).is_ok())));
}
