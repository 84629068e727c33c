//! The demo's `--blend` workload: whole updates of a crowd that blends three clips.

#[cfg(feature = "peers")]
mod bevy_animation;
mod replay;
mod variety;
mod workload;

use std::{hint::black_box, path::Path};

use anim_demo::scene::{Cast, Scene, SkinningBuffer};
use bevy_app::SubApp;
use glam::Mat4;
use rayon::ThreadPool;

use crate::{
    Case, HEAP,
    race::{Contender, Race, Row, Unit, settled_turn, timed},
};
use workload::Workload;
pub use workload::built_in_scene;

const CHARACTERS: usize = 1000;
const WRITING: &str = "writing the output alone";

type Measure = (&'static str, fn(&Workload) -> Vec<Row>);

pub fn cases(models: &Path) -> Vec<Case> {
    let measures: [Measure; _] = [
        ("1 thread", one_thread),
        ("2 threads", two_threads),
        ("arena share", arena_share),
        ("heap", heap_allocations),
        ("scaling", variety::scaling),
        ("graphs", variety::graphs),
        ("instructions", variety::instructions),
        ("baking", variety::baking),
    ];
    let case = |workload: &Workload, (name, measure): Measure| {
        let workload = workload.clone();
        Case::new(format!("crowd/{}/{name}", workload.name), move || measure(&workload))
    };
    Workload::all(models)
        .iter()
        .flat_map(|workload| measures.map(|measure| case(workload, measure)))
        .chain(variety::each_rig(models))
        .collect()
}

/// A crowd that runs inside its own rayon pool, as the demo's does.
struct Running {
    app: SubApp,
    pool: ThreadPool,
}

impl Running {
    fn new(cast: Cast, characters: usize, threads: usize) -> Self {
        let pool = crate::race::thread_pool(threads);
        pool.broadcast(|_| rayon::yield_now());
        // The app's main part is all of it, and can change threads.
        let scene = Scene { cast, habits: None, characters, seed: 0 };
        let app = pool.install(|| {
            std::mem::take(scene.into_app().expect("the crowd fits in memory").main_mut())
        });
        let mut running = Self { app, pool };
        running.inside(|app| (0..10).for_each(|_| app.update()));
        running
    }

    fn inside<R: Send>(&mut self, work: impl FnOnce(&mut SubApp) -> R + Send) -> R {
        self.pool.install(|| work(&mut self.app))
    }

    fn turn(&mut self) -> f64 {
        self.inside(|app| settled_turn(|| app.update()))
    }

    /// The least that any frame must do.
    fn writing_alone(&self) -> Contender<'static> {
        let mut output = self.app.world().resource::<SkinningBuffer>().matrices().to_vec();
        timed(move || black_box(&mut output).fill(black_box(Mat4::IDENTITY)))
    }

    fn contender(mut self) -> Contender<'static> {
        Box::new(move || self.turn())
    }
}

fn one_thread(workload: &Workload) -> Vec<Row> {
    let running = Running::new(workload.cast(), CHARACTERS, 1);
    let write = running.writing_alone();
    let race = Race::new(Unit::MILLISECONDS, running.contender()).against(WRITING, None, write);
    #[cfg(feature = "peers")]
    let race = {
        let (model, _, blend) = workload.load();
        let blend: Vec<_> = blend.iter().map(|(clip, weight)| (clip.index(), *weight)).collect();
        let mut app = bevy_animation::crowd(&model, &blend, CHARACTERS);
        race.against(
            "bevy_animation",
            (workload.name == "fox").then_some(40.0),
            timed(move || app.update()),
        )
    };
    race.run()
}

fn two_threads(workload: &Workload) -> Vec<Row> {
    // The machine's own limit: two cores that never have to wait for each other.
    let mut halves = [0, 1].map(|_| Running::new(workload.cast(), CHARACTERS / 2, 1));
    let apart = move || {
        let [first, second] = &mut halves;
        std::thread::scope(|threads| {
            let other = threads.spawn(|| second.turn());
            let (a, b) = (first.turn(), other.join().expect("it does not panic"));
            2.0 / (a.recip() + b.recip())
        })
    };
    Race::new(Unit::MILLISECONDS, Running::new(workload.cast(), CHARACTERS, 2).contender())
        .against("one thread", Some(1.8), Running::new(workload.cast(), CHARACTERS, 1).contender())
        .against("two separate half crowds", None, Box::new(apart))
        .run()
}

/// Under 1% of the frame is a ratio over 100.
fn arena_share(workload: &Workload) -> Vec<Row> {
    let running = Running::new(workload.cast(), CHARACTERS, 1);
    let mut replay = replay::Replay::of(running.app.world());
    Race::new(Unit::MILLISECONDS, timed(|| replay.run()))
        .against("the whole frame", Some(100.0), running.contender())
        .run()
}

/// The ratio is `1 / (1 + allocations a frame)`, so it is 1 only if there are none.
fn heap_allocations(workload: &Workload) -> Vec<Row> {
    const FRAMES: u32 = 100;
    let row = |(peer, characters, threads)| {
        let calls = Running::new(workload.cast(), characters, threads).inside(|app| {
            let before = HEAP.calls();
            (0..FRAMES).for_each(|_| app.update());
            HEAP.calls() - before
        });
        let ours = calls.allocations as f64 / f64::from(FRAMES);
        Row::of_counts(peer, ours, 0.0, "a frame").aiming_at(1.0)
    };
    [
        ("none, on 1 thread", CHARACTERS, 1),
        ("none, on 2 threads", CHARACTERS, 2),
        ("none, 10,000 on 2 threads", 10_000, 2),
    ]
    .map(row)
    .into()
}
