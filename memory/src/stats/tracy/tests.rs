//! The stream of events, checked as Tracy's server would check it.

use std::{
    collections::VecDeque,
    io::{self, Read},
    sync::{Mutex, MutexGuard},
    thread,
};

use fastrand::Rng;

use super::{
    Ledger,
    client::{self, Capture, connect, disconnect, with_capture},
};
use crate::{sync::lock, ArenaLabel, OwnedLease, ScratchStack, SharedStack, prelude::*};

/// There is one profiler, so its tests take turns. Each begins without a connection.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = lock(&TURN);
    disconnect();
    turn
}

/// The bytes that the profiler takes to be live in the pools whose names begin with `path`.
fn live(path: &str) -> usize {
    let bytes = |capture: &mut Capture| {
        let pools = capture.pools.iter().filter(|(name, _)| name.starts_with(path));
        pools.flat_map(|(_, live)| live).map(|(start, end)| end - start).sum()
    };
    with_capture(bytes).expect("it is connected")
}

/// Other tests run meanwhile, so these have labels of their own.
struct Ring;

impl ArenaLabel for Ring {
    const NAME: &str = "the ring";
    const FRAMES: usize = 3;
}

struct Single;

impl ArenaLabel for Single {
    const NAME: &str = "the single arena";
}

struct Shot(#[expect(dead_code, reason = "it only takes room")] u64);

/// Every allocator, used at random.
struct Game {
    arena: FrameArena<Single>,
    ring: FrameArena<Ring>,
    lease: Option<OwnedLease<Single>>,
    scratch: ScratchStack,
    stack: SharedStack,
    shots: Pool<Shot>,
    heap: StreamingHeap,
    segments: Vec<Segment<[u8]>>,
    slab: Slab,
    boxes: VecDeque<SlabBox<[u8]>>,
}

impl Game {
    fn new() -> Self {
        let at_once = FrameSettings { trim: Trim::AtOnce, ..Default::default() };
        Self {
            arena: FrameArena::labelled(at_once),
            ring: FrameArena::labelled(at_once),
            lease: None,
            scratch: ScratchStack::with_capacity(1 << 20),
            stack: SharedStack::with_capacity(1 << 16),
            shots: Pool::new(PoolSettings { when_full: WhenFull::Grow, ..0.into() }),
            heap: StreamingHeap::with_capacity(1 << 20).unwrap(),
            segments: Vec::new(),
            slab: Slab::with_trim(Trim::AtOnce),
            boxes: VecDeque::new(),
        }
    }

    fn act(&mut self, rng: &mut Rng) {
        let size = 1 << rng.usize(..18);
        let size = rng.usize(size / 2..=size);
        let end = if rng.bool() { End::Level } else { End::Character };
        match rng.u8(..12) {
            0 => thread::scope(|threads| {
                for _ in 0..2 {
                    threads.spawn(|| churn(&self.arena.lane(), size));
                }
            }),
            1 => churn(&self.ring.lane(), size),
            2 => churn(&self.lease.get_or_insert_with(|| self.arena.owned_lease()).lane(), size),
            3 => self.lease = None,
            4 => self.scratch.scope(|scratch| churn(scratch, size / 4)),
            5 => _ = self.stack.try_alloc_filled(size, 0_u8),
            6 => self.shots.insert_batch((0..size as u64 / 64).map(Shot)).unwrap(),
            7 => self.shots.retain_mut(|_| rng.bool()),
            8 => self.segments.extend(self.heap.push_zeroed(end, size).ok()),
            9 => self.segments.extend(self.heap.load_reader(end, filler(size), size).ok()),
            10 => self.segments.retain(|&segment| rng.u8(..3) > 0 || !self.heap.unload(segment)),
            _ => {
                self.boxes.drain(..rng.usize(..=self.boxes.len()));
                self.boxes.extend((0..200).map(|_| self.slab.boxed_from_fn(size % 2000, |_| 0)));
            }
        }
    }

    fn end_frame(&mut self) {
        self.arena.reset();
        self.ring.reset();
        self.stack.reset();
        self.shots.end_frame();
        self.heap.update().for_each(drop);
        self.slab.end_frame();
    }
}

fn filler(bytes: usize) -> impl Read + Send {
    io::repeat(1).take(bytes as u64)
}

/// Draws, grows in place, moves, frees and rewinds.
fn churn(region: &Region<'_>, size: usize) {
    let (mut first, mut second) = (region.vec(), region.vec());
    for _ in 0..3 {
        first.resize(first.len() + size, 0_u8);
        region.scope(|scratch| _ = scratch.alloc_filled(size, 0_u8));
        second.resize(second.len() + size / 3, 0_u8);
    }
    region.alloc_filled(size, 0_u8);
}

#[test]
fn no_address_is_reported_twice_whenever_profilers_come_and_go() {
    let _turn = turn();
    let mut pools_seen = std::collections::BTreeSet::new();
    for seed in 0..20 {
        let (rng, mut game) = (&mut Rng::with_seed(seed), Game::new());
        let mut check = |capture: Option<Capture>| {
            let Some(Capture { faults, pools, .. }) = capture else { return };
            assert_eq!(faults, [""; 0], "seed {seed}");
            pools_seen.extend(pools.into_keys());
        };
        for _ in 0..400 {
            match rng.u8(..40) {
                0 => check(disconnect()),
                // The next profiler comes before any allocator has seen the last one go.
                1 | 2 => {
                    check(disconnect());
                    connect();
                }
                3..10 => game.end_frame(),
                _ => game.act(rng),
            }
        }
        drop(game);
        check(disconnect());
    }
    for pool in ["arena/Single", "arena/Ring #3", "scratch_stack", "shared_stack", "pool/Shot"] {
        assert!(pools_seen.contains(pool), "{pool} is not in {pools_seen:?}");
    }
    assert!(pools_seen.contains("stream") && pools_seen.contains("slab"));
}

#[test]
fn each_profiler_is_told_what_is_already_live() {
    let _turn = turn();
    let (rng, mut game) = (&mut Rng::with_seed(1), Game::new());
    for round in 0..10 {
        (0..60).for_each(|_| game.act(rng));
        game.ring.lane().alloc_filled(100_000, 0_u8);
        game.shots.insert(Shot(0)).unwrap();
        connect();
        game.end_frame();

        assert_eq!(live("stream"), game.heap.stats().live());
        assert_eq!(live("pool/Shot"), game.shots.len() * size_of::<Shot>());
        assert_eq!(live("slab"), game.slab.stats().retained);
        // Gaps that are too small to use again count as used, though nothing is live in them.
        assert!((100_000..=game.ring.stats().used).contains(&live("arena/Ring")));
        assert_eq!(live("arena/Single") > 0, game.lease.is_some());
        if round % 2 == 0 {
            disconnect();
        }
    }
    drop(game);
    assert_eq!(["stream", "pool/Shot", "arena/Ring", "arena/Single"].map(live), [0; 4]);
}

#[test]
fn a_frame_is_marked_plotted_and_discarded_and_its_overrun_is_a_message() {
    let _turn = turn();
    let (budget, limit) = (Some(100_000), Limit::Hard(1 << 20));
    let mut arena = FrameArena::<Single>::labelled(FrameSettings { budget, limit, ..Default::default() });
    connect();
    arena.reset();
    for size in [64_000, 128_000, 192_000] {
        arena.lane().alloc_filled(size, 0_u8);
        assert_eq!(live("arena/Single"), size);
        arena.reset();
        assert_eq!(live("arena/Single"), 0);
    }
    assert!(arena.lane().try_alloc_filled(2 << 20, 0_u8).is_err());
    arena.reset();

    let capture = disconnect().unwrap();
    assert_eq!((capture.frames["arena/Single"], capture.stray_frees), (5, 0));
    assert!(capture.discards["arena/Single"] >= 5);
    assert_eq!(capture.plots["arena/Single/used"], [0, 64_000, 128_000, 192_000, 0]);
    assert_eq!(capture.plots["arena/Single/refusals"], [1]);
    let [first, second, third] = &capture.messages[..] else { panic!("{:?}", capture.messages) };
    assert!(first.starts_with("the single arena needed 128000 bytes") && first.contains(file!()));
    assert!(second.contains("192000"));
    assert_eq!(third, "arena/Single is full; requests refused: 1");
}

#[test]
fn resets_loads_and_compaction_are_zones() {
    let _turn = turn();
    let mut game = Game::new();
    connect();
    let [first, second] =
        [0; 2].map(|_| game.heap.load_reader::<u8>(End::Level, filler(1000), 1000).unwrap());
    game.heap.wait(first).and(game.heap.wait(second)).unwrap();
    game.heap.unload(first);
    game.end_frame();
    let zones = disconnect().unwrap().zones;
    for zone in ["reset arena", "load", "compact", "end pool frame", "end slab frame"] {
        assert!(zones.contains(&*format!("memory: {zone}")), "{zone} is not in {zones:?}");
    }
}

#[test]
fn a_ledger_frees_any_part_of_what_was_taken() {
    let _turn = turn();
    connect();
    let mut ledger = Ledger::new(|| "parts".into());
    ledger.catch_up();
    [100..200, 200..300, 400..500].into_iter().for_each(|range| ledger.take(range));
    [150..250, 420..430, 450..450].into_iter().for_each(|range| ledger.give_back(range));
    let capture = disconnect().unwrap();
    let live = capture.pools["parts"].iter().map(|(&start, &end)| start..end);
    assert_eq!(Vec::from_iter(live), [100..150, 250..300, 400..420, 430..500]);
}

#[test]
fn the_recorder_notices_an_address_that_comes_twice() {
    let _turn = turn();
    connect();
    client::allocate(c"twice", 8..16);
    client::allocate(c"twice", 8..12);
    assert_eq!(disconnect().unwrap().faults.len(), 1);
}
