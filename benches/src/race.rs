//! Timing contenders in turn.
//!
//! Each round times every contender once, and a ratio is the median of the rounds' own ratios, so
//! that a machine whose speed drifts slows both sides of each alike.

use std::time::{Duration, Instant};

/// A contender repeats its work for about this long in each round.
const TURN: Duration = Duration::from_millis(20);
const ROUNDS: usize = 41;
/// A race between slow contenders ends after this, once it has had [`FEWEST_ROUNDS`].
const PATIENCE: Duration = Duration::from_secs(10);
const FEWEST_ROUNDS: usize = 7;

/// How we compare with one peer.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub peer: &'static str,
    pub ours: f64,
    pub theirs: f64,
    pub unit: &'static str,
    /// Above 1 if we are better.
    pub ratio: f64,
    pub target: Option<f64>,
}

impl Row {
    /// A row for a measure of which less is better.
    pub fn of(peer: &'static str, ours: f64, theirs: f64, unit: &'static str) -> Self {
        Self { peer, ours, theirs, unit, ratio: theirs / ours, target: None }
    }

    /// [`Self::of`], for a measure that can be zero. One is added to both sides of its ratio.
    pub fn of_counts(peer: &'static str, ours: f64, theirs: f64, unit: &'static str) -> Self {
        Self { ratio: (theirs + 1.0) / (ours + 1.0), ..Self::of(peer, ours, theirs, unit) }
    }

    pub fn aiming_at(self, target: f64) -> Self {
        Self { target: Some(target), ..self }
    }
}

/// Does a turn of its work, and returns the seconds that the work takes once.
pub type Contender<'a> = Box<dyn FnMut() -> f64 + 'a>;

/// A contender whose work is one call.
pub fn timed<'a>(mut work: impl FnMut() + 'a) -> Contender<'a> {
    Box::new(move || turn(&mut work))
}

/// The mean seconds of a call to `work`, over one turn.
pub fn turn(mut work: impl FnMut()) -> f64 {
    // Untimed, to win the cache back from the other contenders, and to size the turn.
    let start = Instant::now();
    work();
    let calls = (TURN.as_secs_f64() / start.elapsed().as_secs_f64()).clamp(1.0, 10_000.0) as u32;
    let start = Instant::now();
    (0..calls).for_each(|_| work());
    start.elapsed().as_secs_f64() / f64::from(calls)
}

/// A [`turn`] for work on several threads. Threads that wake together may start on one core, and the
/// system takes some milliseconds to part them.
pub fn settled_turn(mut work: impl FnMut()) -> f64 {
    let start = Instant::now();
    while start.elapsed() < 3 * TURN {
        work();
    }
    turn(work)
}

pub fn thread_pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
}

/// What a time is divided into, for the table.
#[derive(Clone, Copy)]
pub struct Unit {
    pub name: &'static str,
    per_second: f64,
}

impl Unit {
    pub const MILLISECONDS: Self = Self { name: "ms", per_second: 1e3 };

    /// Nanoseconds for each of `count` items.
    pub fn each_of(count: usize) -> Self {
        Self { name: "ns each", per_second: 1e9 / count as f64 }
    }
}

/// Us against some peers.
pub struct Race<'a> {
    unit: Unit,
    ours: Contender<'a>,
    peers: Vec<(&'static str, Option<f64>, Contender<'a>)>,
}

impl<'a> Race<'a> {
    pub fn new(unit: Unit, ours: Contender<'a>) -> Self {
        Self { unit, ours, peers: Vec::new() }
    }

    pub fn against(
        mut self,
        peer: &'static str,
        target: Option<f64>,
        contender: Contender<'a>,
    ) -> Self {
        self.peers.push((peer, target, contender));
        self
    }

    pub fn run(mut self) -> Vec<Row> {
        let mut round = || {
            (
                (self.ours)(),
                self.peers.iter_mut().map(|(.., contender)| contender()).collect::<Vec<_>>(),
            )
        };
        round();
        let (start, mut rounds) = (Instant::now(), Vec::new());
        while rounds.len() < FEWEST_ROUNDS || (rounds.len() < ROUNDS && start.elapsed() < PATIENCE)
        {
            rounds.push(round());
        }
        let row = |(index, &(peer, target, _)): (usize, &(_, _, _))| Row {
            peer,
            ours: median(rounds.iter().map(|(ours, _)| *ours)) * self.unit.per_second,
            theirs: median(rounds.iter().map(|(_, peers)| peers[index])) * self.unit.per_second,
            unit: self.unit.name,
            ratio: median(rounds.iter().map(|(ours, peers)| peers[index] / ours)),
            target,
        };
        self.peers.iter().enumerate().map(row).collect()
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_is_above_one_when_we_are_faster_and_ignores_drift_and_outliers() {
        let scripted = |scale: f64, outlier: u32| -> Contender<'static> {
            let mut round = 0;
            Box::new(move || {
                round += 1;
                scale * f64::from(round) * if round == outlier { 100.0 } else { 1.0 }
            })
        };
        let race = Race::new(Unit::MILLISECONDS, scripted(1.0, 5));
        let rows = race
            .against("slower", Some(2.0), scripted(4.0, 9))
            .against("faster", None, scripted(0.5, 0))
            .run();
        let results: Vec<_> = rows.iter().map(|row| (row.peer, row.ratio, row.target)).collect();
        assert_eq!(results, [("slower", 4.0, Some(2.0)), ("faster", 0.5, None)]);
    }
}
