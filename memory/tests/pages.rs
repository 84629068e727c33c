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
