//! Mixed sizes with random lifetimes: each step frees one live buffer at random and allocates another.

use std::{hint::black_box, mem::MaybeUninit};

use bevy_frame_memory::prelude::*;

use super::contenders::{InBoxes, Source, Work};
use crate::{
    heaps,
    race::{Contender, Race, Row, Unit, timed},
};

/// How many buffers are live: about 4 MB and 40 MB of them.
pub const POPULATIONS: [(&str, usize); 2] = [("10000-live", 10_000), ("100000-live", 100_000)];

/// Far too many for a branch predictor to learn.
const STEPS: usize = 1 << 20;

#[derive(Clone, Copy)]
struct Step {
    victim: u32,
    size: u32,
}

/// The same steps for every contender, drawn ahead of time.
pub struct Script {
    live: usize,
    steps: Vec<Step>,
}

impl Script {
    /// Sizes are from 16 to 2,048 bytes, and each doubling is as likely as any other.
    pub fn new(live: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let step = |_| Step {
            victim: random.u32(..live as u32),
            size: (16.0 * 128_f64.powf(random.f64())).round() as u32,
        };
        Self { live, steps: (0..STEPS).map(step).collect() }
    }

    pub fn populate<B>(&self, make: impl Fn(usize) -> B) -> Vec<Option<B>> {
        self.steps[..self.live].iter().map(|step| Some(make(step.size as usize))).collect()
    }

    #[inline(always)]
    pub fn play<B>(&self, live: &mut [Option<B>], make: impl Fn(usize) -> B) {
        for &Step { victim, size } in &self.steps {
            let slot = &mut live[victim as usize];
            drop(slot.take());
            *slot = Some(make(size as usize));
        }
        black_box(live);
    }
}

struct Timing<'a>(&'a Script);

impl<'a> Work for Timing<'a> {
    type Output = Contender<'a>;

    fn with(&self, source: impl Source) -> Self::Output {
        let script = self.0;
        let mut live = script.populate(|size| source.buffer(size));
        timed(move || {
            script.play(&mut live, |size| {
                let mut buffer = source.buffer(size);
                buffer[..16].fill(MaybeUninit::new(1));
                buffer
            });
        })
    }
}

pub fn run(live: usize) -> Vec<Row> {
    let script = Script::new(live);
    let work = InBoxes(Timing(&script));
    let race = Race::new(Unit::each_of(STEPS), work.0.with(Slab::default()));
    heaps::all()
        .into_iter()
        .fold(race, |race, (name, start)| race.against(name, Some(1.5), start(&work)))
        .run()
}
