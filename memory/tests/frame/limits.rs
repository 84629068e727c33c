use std::{cell::Cell, fmt::Write};

use bevy_frame_memory::{HeapCalls, Shortage, allocator_api2, prelude::*};

use crate::support::*;

fn limited(limit: Limit) -> FrameArena {
    FrameArena::new(FrameSettings { limit, ..FrameSettings::default() })
}

#[test]
fn running_out_states_the_request_the_use_and_the_limit() {
    let arena = limited(Limit::Hard(MB));
    arena.lane().alloc_filled(640 * KB, 0_u8);
    let error = arena.lane().try_alloc_filled(500_000, 0_u8).unwrap_err();

    assert_eq!(
        (error.requested, error.used, error.shortage),
        (500_000, 655_360, Shortage::Limit(MB))
    );
    assert_eq!(
        error.to_string(),
        "the frame arena is out of memory: 500000 bytes requested with 655360 bytes in use, \
         and a limit of 1048576 bytes; raise `FrameSettings::limit`"
    );
    assert_eq!(panic_message(|| arena.lane().alloc_filled(500_000, 0_u8)), error.to_string());
    assert_eq!(arena.stats().refusals, 2);
}

#[test]
fn every_byte_of_the_limit_is_usable_and_no_more() {
    for limit in [Limit::Hard(MB), Limit::Strict(MB)] {
        let mut arena = limited(limit);
        assert!(arena.lane().try_alloc_filled(MB / 8, 0_u64).is_ok());
        assert!(arena.lane().try_alloc(0_u8).is_err());
        arena.reset();
        let lane = arena.lane();
        assert_eq!(std::iter::from_fn(|| lane.try_alloc([0_u64; 4]).ok()).count(), MB / 32);
    }
}

#[test]
fn collections_panic_instead_of_aborting_and_the_arena_goes_on() {
    let arena = limited(Limit::Hard(64 * KB));
    let lane = arena.lane();
    let attempts: [&dyn Fn(); 8] = [
        &|| lane.vec().resize(MB, 0_u8),
        &|| lane.vec().extend(0..MB),
        &|| _ = (0..MB).fold(lane.vec(), |mut vec, n| (vec.push(n), vec).1),
        &|| lane.map().extend((0..MB).map(|n| (n, n))),
        &|| lane.set::<u64>().reserve(MB),
        &|| write!(lane.string(), "{:60000}{:60000}", 1, 2).unwrap(),
        &|| _ = allocator_api2::vec::Vec::<u8, _>::with_capacity_in(MB, lane.allocator()),
        &|| lane.scope(|scratch| scratch.vec().resize(MB, 0_u8)),
    ];
    for attempt in attempts {
        assert!(panic_message(attempt).contains("a limit of 65536 bytes"));
        assert_eq!(*lane.alloc(7), 7);
    }
}

#[test]
fn every_try_call_returns_the_error() {
    let arena = limited(Limit::Strict(0));
    let lane = arena.lane();
    let errors = [
        lane.try_alloc(1).err(),
        lane.try_alloc_borrowing(&arena).err(),
        lane.try_alloc_slice(&[1]).err(),
        lane.try_alloc_iter([1]).err(),
        lane.try_alloc_str("a").err(),
        lane.try_format(format_args!("{}", 1)).err(),
        lane.try_keep(1).err(),
        lane.try_keep_slice(&[1]).err(),
        lane.try_keep_str("a").err(),
        lane.try_keep_unique_iter([1]).err(),
        lane.try_vec_with_capacity::<u8>(1).err(),
        lane.vec().try_push(1).err(),
        lane.vec::<u8>().try_reserve(1).err(),
        lane.string().try_push('a').err(),
        lane.map::<u8, u8>().try_reserve(1).err(),
        lane.set::<u8>().try_reserve(1).err(),
        Collector::default().appender(&arena).try_push(1).err(),
    ];
    assert_eq!(
        errors.map(|error| error.map(|error| error.shortage)),
        [Some(Shortage::Limit(0)); 17]
    );
    assert!(panic_message(|| lane.vec().push(1)).contains("out of memory"));
}

#[test]
fn a_refused_vector_keeps_its_elements_and_a_refused_value_is_dropped() {
    let log = DropLog::default();
    let mut arena = limited(Limit::Hard(4 * KB));
    let lane = arena.lane();
    let mut vec = lane.vec();
    assert!(vec.try_extend((0..u32::MAX).filter(|_| true)).is_err());
    assert!(vec.iter().copied().eq(0..1024));
    assert!(lane.try_alloc(log.token(0)).is_err());
    assert_eq!(log.take(), [0]);
    drop(vec);
    drop(lane);
    arena.reset();
    assert_eq!(log.take(), []);
}

#[test]
fn lanes_that_take_turns_and_vectors_that_double_can_use_nearly_all_of_a_limit() {
    let mut arena = limited(Limit::Hard(MB));
    for size in [300, 2100, 8200, 33_000] {
        let lanes = [arena.lane(), arena.lane()];
        let granted = lanes
            .iter()
            .cycle()
            .take_while(|lane| lane.try_alloc_filled(size, 0_u8).is_ok())
            .count();
        assert!(granted * size > MB * 85 / 100, "{granted} of {size} bytes");
        drop(lanes);
        arena.reset();
    }
    let lane = arena.lane();
    lane.alloc(0_u8);
    assert_eq!(lane.alloc_iter((0..250_000_u32).filter(|_| true)).len(), 250_000);
    assert_eq!(arena.stats().refusals, 4);
}

#[test]
fn refused_requests_use_nothing_up() {
    let arena = limited(Limit::Hard(64 * KB));
    let (lane, results) = (arena.lane(), Collector::default());
    let mut appender = results.appender(&arena);
    for _ in 0..3000 {
        assert!(lane.try_alloc((String::new(), [0_u8; 70_000])).is_err());
        assert!(appender.try_push([0_u8; 70_000]).is_err());
    }
    assert_eq!((arena.stats().used, arena.stats().refusals), (0, 6000));
}

#[test]
fn absurd_sizes_are_errors_without_a_limit_too() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    assert_eq!(lane.try_alloc_filled(usize::MAX, 0_u64).unwrap_err().shortage, Shortage::Overflow);
    assert_eq!(lane.vec::<u64>().try_reserve(usize::MAX).unwrap_err().shortage, Shortage::Overflow);
    for size in [isize::MAX as usize, isize::MAX as usize - 200, isize::MAX as usize - 9000] {
        assert_eq!(lane.try_vec_with_capacity::<u8>(size).unwrap_err().shortage, Shortage::System);
        lane.scope(|scratch| {
            assert!(scratch.alloc(1) == &1 && scratch.try_vec_with_capacity::<u8>(size).is_err())
        });
    }
    assert!(
        FrameArena::try_new(FrameSettings {
            limit: Limit::Strict(usize::MAX),
            ..Default::default()
        })
        .is_err()
    );
    assert_eq!(*lane.alloc(7), 7);
}

#[test]
fn strict_mode_never_calls_the_global_allocator_after_start_up() {
    let settings = FrameSettings {
        limit: Limit::Strict(8 * MB),
        trim: Trim::AtOnce,
        ..FrameSettings::default()
    };
    let mut arena = FrameArena::new(settings);
    let calls = heap_calls(|| {
        for size in [10, 7 * MB, 10, 9 * MB, 10, 3 * MB] {
            assert_eq!(arena.lane().try_alloc_filled(size, 1_u8).is_ok(), size < 8 * MB);
            arena.owned_lease().lane().scope(|scratch| *scratch.alloc(1));
            assert!(arena.lane().bump().try_alloc(1).is_err());
            arena.reset();
        }
    });
    assert_eq!((calls, arena.stats().retained), (HeapCalls::NONE, 8 * MB));
}

#[test]
fn a_lent_bump_is_limited_even_when_it_already_holds_more_than_is_left() {
    let mut arena = limited(Limit::Hard(MB));
    arena.lane().bump().alloc_slice_fill_copy(500 * KB, 0_u8);
    arena.reset();
    arena.lane().alloc_filled(900 * KB, 0_u8);
    assert!(arena.lane().bump().try_alloc_slice_fill_copy(2 * MB, 0_u8).is_err());
}

#[test]
fn a_lasting_arena_stays_within_its_limit_as_a_whole() {
    let arena = FrameArena::<Lasting<4>>::labelled(FrameSettings {
        limit: Limit::Hard(MB),
        ..Default::default()
    });
    assert_eq!((arena.stats().limit, arena.stats().reserved), (Some(MB), MB));
    assert!(arena.lane().try_alloc_filled(MB / 4 + 1, 0_u8).is_err());
}

#[test]
fn passing_the_budget_grows_warns_once_and_is_counted() {
    let log = crate::support::capture_log(log::LevelFilter::Warn);

    let mut arena =
        FrameArena::new(FrameSettings { budget: Some(100 * KB), ..FrameSettings::default() });
    for size in [50 * KB, 200 * KB, 50 * KB, 4 * MB] {
        arena.lane().alloc_filled(size, 0_u8);
        arena.reset();
    }
    let warnings = log.take();
    assert_eq!((arena.stats().overruns, warnings.len()), (2, 1));
    assert!(warnings[0].starts_with(
        "the frame arena needed 204800 bytes in one frame, over its budget of 102400"
    ));
}

/// Takes frame memory through another crate's vector whenever it is armed and hashed.
#[derive(Clone, Copy)]
struct Key<'a>(u32, &'a Cell<bool>, &'a Region<'a>);

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Key<'_> {}

impl std::hash::Hash for Key<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        if self.1.get() {
            drop(allocator_api2::vec::Vec::<u8, _>::with_capacity_in(1 << 30, self.2));
        }
        state.write_u8(0);
    }
}

#[test]
fn running_out_while_a_set_rehashes_in_place_panics_and_does_not_abort() {
    let limit = Limit::Hard(1 << 20);
    let arena = FrameArena::new(FrameSettings { limit, ..Default::default() });
    let (lane, armed) = (arena.lane(), Cell::new(false));
    let mut set = lane.set();
    set.extend((0..112).map(|n| Key(n, &armed, &lane)));
    set.retain(|key| key.0 == 0);
    armed.set(true);
    let more = set.capacity();
    assert!(panic_message(|| set.try_reserve(more)).contains("out of memory"));
    armed.set(false);
    assert!(panic_message(|| set.reserve(MB)).contains("out of memory"));
}
