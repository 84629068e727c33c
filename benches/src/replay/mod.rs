//! Traces of allocation requests, replayed on each allocator in a process of its own.

mod contenders;
mod demo;
mod player;
#[cfg(feature = "record")]
mod record;
mod traces;

use std::thread;

use serde::{Deserialize, Serialize};

use crate::{
    Case, child, heaps,
    race::{Row, median},
};
use contenders::{Bumps, Ours};
use player::{Figures, Player};
#[cfg(feature = "record")]
pub use record::record;
use traces::Shape;

const OURS: &str = "ours";
const BUMPALO: &str = "a bumpalo for each thread";
/// Each figure is the median of this many processes, which take turns with the other contenders'.
const ROUNDS: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct Job {
    contender: String,
    shape: Shape,
    /// Whether to go on at 60 Hz afterwards, and watch the memory return.
    linger: bool,
}

impl Job {
    pub fn run(self) -> Figures {
        let player = Player { trace: self.shape.trace(), linger: self.linger };
        match &*self.contender {
            OURS if self.shape.is_frame_lived() => player.play(Ours::<false>::default()),
            OURS => player.play(Ours::<true>::default()),
            BUMPALO => player.play(Bumps::default()),
            heap => heaps::on_named(heap, &player).expect("the parent has the same heaps"),
        }
    }
}

fn measure(contender: &str, shape: Shape, linger: bool) -> Figures {
    child::Job::Replay(Job { contender: contender.into(), shape, linger }).in_child(None)
}

/// Ours first. bumpalo cannot free, so it plays only traces of frame-lived data.
fn contenders(shape: Shape) -> Vec<&'static str> {
    let heaps = heaps::all::<Player>().into_iter().map(|(name, _)| name);
    [OURS].into_iter().chain(heaps).chain(shape.is_frame_lived().then_some(BUMPALO)).collect()
}

pub fn cases() -> Vec<Case> {
    let timed =
        Shape::ALL.map(|shape| Case::new(format!("replay/{}", shape.name()), move || timed(shape)));
    let cases = timed.into_iter().chain([Case::new("replay/after the spike", after_the_spike)]);
    cases.filter(|_| cfg!(target_os = "linux")).collect()
}

/// A figure's unit, how to read it, and whether it is held to three times the best general allocator.
type Measure = (&'static str, fn(&Figures) -> f64, bool);

fn timed(shape: Shape) -> Vec<Row> {
    const MEASURES: [Measure; 7] = [
        ("µs, p50", |figures| figures.microseconds[0], true),
        ("µs, p95", |figures| figures.microseconds[1], false),
        ("µs, p99", |figures| figures.microseconds[2], true),
        ("µs, worst", |figures| figures.microseconds[3], false),
        ("faults", |figures| figures.page_faults, false),
        ("MB, peak", |figures| figures.peak_megabytes, false),
        ("x live", |figures| figures.peak_over_live, false),
    ];
    let names = contenders(shape);
    let round = |_| names.iter().map(|name| measure(name, shape, false)).collect();
    let rounds: Vec<Vec<_>> = (0..ROUNDS).map(round).collect();
    let mut rows = Vec::new();
    for (unit, read, has_target) in MEASURES {
        let figure = |contender: usize| median(rounds.iter().map(|round| read(&round[contender])));
        for (index, &peer) in names.iter().enumerate().skip(1) {
            let target = (has_target && shape.is_frame_lived() && peer != BUMPALO).then_some(3.0);
            rows.push(Row { target, ..Row::of(peer, figure(0), figure(index), unit) });
        }
    }
    rows
}

/// The children mostly sleep, so they run together.
fn after_the_spike() -> Vec<Row> {
    let names = contenders(Shape::Spike);
    let figures: Vec<_> = thread::scope(|threads| {
        let children: Vec<_> =
            names.iter().map(|name| threads.spawn(|| measure(name, Shape::Spike, true))).collect();
        children.into_iter().map(|child| child.join().expect("it has figures")).collect()
    });
    let (ours, peers) = (&figures[0], names.iter().zip(&figures).skip(1));
    let left = peers.clone().map(|(&peer, theirs)| Row {
        target: (peer == BUMPALO).then_some(2.0),
        ..Row::of(peer, ours.final_megabytes, theirs.final_megabytes, "MB, left")
    });
    let returned = peers.map(|(peer, theirs)| {
        Row::of_counts(peer, ours.seconds_to_return, theirs.seconds_to_return, "s, return")
    });
    left.chain(returned).collect()
}
