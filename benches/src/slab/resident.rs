//! The resident memory of the mixed workload. It is a whole process's, so each contender gets a child.

use std::{env, fs, mem::MaybeUninit, process::Command};

use bevy_frame_memory::prelude::*;

use super::{
    contenders::{Source, Work, peers},
    mixed::Script,
};
use crate::race::Row;

/// Tells a child its contender and population, as `mimalloc:10000`.
const REQUEST: &str = "FRAME_MEMORY_BENCHES_RESIDENT";
const OURS: &str = "slab";

/// Exact, where the figure in `status` can lag.
fn resident_megabytes() -> f64 {
    let totals = fs::read_to_string("/proc/self/smaps_rollup").expect("this is Linux");
    let line = totals.lines().find_map(|line| line.strip_prefix("Anonymous:"));
    let kilobytes = line.and_then(|line| line.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    kilobytes.expect("the kernel reports anonymous memory") / 1024.0
}

/// How much the process grows, with every byte of every buffer written.
struct Growth(Script);

impl Work for Growth {
    type Output = f64;

    fn with(&self, source: impl Source) -> f64 {
        let filled = |size| {
            let mut buffer = source.buffer(size);
            buffer.fill(MaybeUninit::new(1));
            buffer
        };
        let before = resident_megabytes();
        let mut live = self.0.populate(filled);
        self.0.play(&mut live, filled);
        resident_megabytes() - before
    }
}

/// Measures one contender and prints the result, if this process was started for that.
pub fn serve_as_child() -> bool {
    let Ok(request) = env::var(REQUEST) else { return false };
    let (contender, live) = request.rsplit_once(':').expect("the parent names both");
    let work = Growth(Script::new(live.parse().expect("the parent gives a number")));
    let peer = peers().into_iter().find(|&(name, _)| name == contender);
    println!("{}", peer.map_or_else(|| work.with(Slab::default()), |(_, start)| start(&work)));
    true
}

fn in_child(contender: &str, live: usize) -> f64 {
    let output = Command::new(env::current_exe().expect("the program has a path"))
        .env(REQUEST, format!("{contender}:{live}"))
        // Huge pages would round mimalloc's figure up.
        .env("MIMALLOC_ALLOW_THP", "0")
        .output()
        .expect("the program can start itself");
    let figure = String::from_utf8_lossy(&output.stdout).trim().parse();
    figure.unwrap_or_else(|_| panic!("{contender}: {}", String::from_utf8_lossy(&output.stderr)))
}

pub fn run(live: usize) -> Vec<Row> {
    let ours = in_child(OURS, live);
    let row = |(peer, _)| {
        let theirs = in_child(peer, live);
        Row { peer, ours, theirs, unit: "MB", ratio: theirs / ours, target: Some(1.0) }
    };
    peers::<Growth>().into_iter().map(row).collect()
}
