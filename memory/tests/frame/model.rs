//! Random programs, in which every allocation carries a mark that must survive all the others.

use std::alloc::Layout;

use bevy_frame_memory::{ScratchStack, allocator_api2::alloc::Allocator, prelude::*};
use fastrand::Rng;

use crate::support::*;

/// What is live in one region, with the byte that each is filled with.
struct Live<'r> {
    region: &'r Region<'r>,
    slices: Vec<(&'r [u8], u8)>,
    vectors: Vec<(FrameVec<'r, u8>, u8)>,
}

impl<'r> Live<'r> {
    fn new(region: &'r Region<'r>) -> Self {
        Self { region, slices: Vec::new(), vectors: Vec::new() }
    }

    fn check(&self) {
        let vectors = self.vectors.iter().map(|(vec, mark)| (&vec[..], *mark));
        for (bytes, mark) in self.slices.iter().copied().chain(vectors) {
            assert!(bytes.iter().all(|&byte| byte == mark), "an allocation was overwritten");
        }
    }

    /// Running out is part of the test: whatever was live must stay so.
    fn step(&mut self, rng: &mut Rng) {
        let (mark, bits) = (rng.u8(..), rng.u32(0..18));
        let size = rng.usize(0..1 << bits);
        let chosen = (!self.vectors.is_empty()).then(|| rng.usize(..self.vectors.len()));
        match (rng.u8(0..8), chosen) {
            (0 | 1, _) => self
                .slices
                .extend(self.region.try_alloc_filled(size, mark).map(|bytes| (&*bytes, mark))),
            (2, _) => {
                let layout = Layout::from_size_align(0, 1 << rng.u32(0..14)).unwrap();
                assert_eq!(self.region.allocate(layout).unwrap().addr().get() % layout.align(), 0);
            }
            (3 | 4, Some(index)) => {
                let (vec, mark) = &mut self.vectors[index];
                _ = vec.try_extend(std::iter::repeat_n(*mark, size));
            }
            (5, Some(index)) => drop(self.vectors.swap_remove(index)),
            (6, Some(index)) => {
                let (mut vec, mark) = self.vectors.swap_remove(index);
                vec.truncate(size);
                self.slices.push((vec.into_slice(), mark));
            }
            _ => self.vectors.push((self.region.vec(), mark)),
        }
    }
}

fn run(region: &Region<'_>, around: &mut dyn FnMut(&mut Rng), depth: u32, rng: &mut Rng) {
    let mut live = Live::new(region);
    for _ in 0..rng.u32(0..30) {
        match rng.u8(0..10) {
            0 if depth > 0 => region.scope(|scratch| {
                run(
                    scratch,
                    &mut |rng| if rng.bool() { live.step(rng) } else { around(rng) },
                    depth - 1,
                    rng,
                );
            }),
            1 | 2 => around(rng),
            _ => live.step(rng),
        }
    }
    live.check();
}

fn settings(rng: &mut Rng) -> FrameSettings {
    let limit =
        [Limit::None, Limit::None, Limit::Hard(300 * KB), Limit::Strict(40 * KB)][rng.usize(..4)];
    FrameSettings {
        limit,
        trim: if rng.bool() { Trim::AtOnce } else { Trim::Never },
        ..FrameSettings::default()
    }
}

#[test]
fn lanes_scopes_and_vectors_never_overlap() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let mut arena = FrameArena::new(settings(rng));
        for _ in 0..4 {
            std::thread::scope(|threads| {
                for _ in 0..2 {
                    let (lane, other, mut rng) = (arena.lane(), arena.lane(), rng.fork());
                    threads.spawn(move || {
                        let mut beside = Live::new(&other);
                        run(&lane, &mut |rng| beside.step(rng), 3, &mut rng);
                        beside.check();
                    });
                }
            });
            arena.reset();
            assert_eq!(arena.stats().used, 0, "seed {seed}");
        }
    }
}

#[test]
fn an_owned_lease_is_untouched_by_the_frames_that_pass() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let mut arena = FrameArena::new(settings(rng));
        let lease = arena.owned_lease();
        let mut frame = |rng: &mut Rng| {
            run(&arena.lane(), &mut |_| {}, 1, rng);
            arena.reset();
        };
        run(&lease.lane(), &mut frame, 2, rng);
        drop(lease);
        arena.reset();
        assert_eq!(arena.stats().used, 0, "seed {seed}");
    }
}

#[test]
fn a_scratch_stack_keeps_its_scopes_apart_and_ends_empty() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let pages = PageSettings { trim: settings(rng).trim, ..PageSettings::default() };
        let mut stack = ScratchStack::new(rng.usize(..MB), pages).unwrap();
        for _ in 0..4 {
            stack.scope(|scratch| run(scratch, &mut |_| {}, 3, rng));
            assert_eq!(stack.stats().used, 0, "seed {seed}");
        }
    }
}

#[test]
fn handles_results_and_destructors_last_as_long_as_a_list_of_frames_says() {
    const FRAMES: u32 = 3;
    let (rng, log) = (&mut Rng::with_seed(1), DropLog::default());
    let mut arena = FrameArena::<Lasting<{ FRAMES as usize }>>::labelled(FrameSettings::default());
    let (results, mut handles, mut collected) = (Collector::default(), Vec::new(), Vec::new());
    // Each value is the number of its frame.
    let mut frame = 0;
    for _ in 0..1500 {
        let len = rng.usize(..100);
        match rng.u8(..5) {
            0 | 1 => handles.push((arena.lane().keep(log.token(frame)), frame)),
            2 | 3 => {
                results.appender(&arena).extend(std::iter::repeat_n(frame, len));
                collected.extend(std::iter::repeat_n(frame, len));
            }
            _ => {
                arena.reset();
                frame += 1;
                let ended = handles.iter().map(|kept| kept.1).filter(|made| made + FRAMES == frame);
                assert!(log.take().into_iter().eq(ended));
                collected.retain(|made| made + FRAMES > frame);
            }
        }
        for &(handle, made) in &handles {
            let expected = (made + FRAMES > frame).then_some(made);
            assert_eq!(arena.get(handle).map(|token| token.id), expected);
        }
        assert!(results.iter(&arena).eq(collected.iter().rev()));
    }
}
