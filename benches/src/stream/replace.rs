//! Replacing a 64 MB level, from the page cache to usable bytes.

use std::{
    fs::{self, File},
    hint::black_box,
    io::Read,
};

use bevy_frame_memory::prelude::*;

use super::{LevelFile, MB, trace::CAPACITY};
use crate::{
    child,
    race::{Race, Row, Unit, timed},
};

const PEERS: [(&str, Option<f64>); 2] =
    [("std::fs::read", Some(2.0)), ("reading into a reused Vec", None)];

/// In a process of its own, since what other cases have freed would lie ready in the heap.
pub fn run() -> Vec<Row> {
    let figures: Vec<[f64; 3]> = child::Job::ReplaceLevel.in_child(None);
    let row = |((peer, target), [ours, theirs, ratio]): (_, [f64; 3])| Row {
        peer,
        ours,
        theirs,
        unit: Unit::MILLISECONDS.name,
        ratio,
        target,
    };
    PEERS.into_iter().zip(figures).map(row).collect()
}

/// For each peer: our time, its own, and the ratio.
pub fn measure() -> Vec<[f64; 3]> {
    let file = LevelFile::new(64 * MB);
    let (mut heap, mut level) =
        (StreamingHeap::with_capacity(CAPACITY).unwrap(), Segment::default());
    let ours = timed(|| {
        heap.unload(level);
        _ = heap.update();
        level = heap.load::<u8>(End::Level, &file.0).unwrap();
        heap.wait(level).unwrap();
        black_box(heap.get(level));
    });
    let (mut fresh, mut reused) = (None, Vec::new());
    let read = timed(|| {
        fresh = None;
        black_box(fresh.insert(fs::read(&file.0).unwrap()));
    });
    let reread = timed(|| {
        reused.clear();
        File::open(&file.0).unwrap().read_to_end(black_box(&mut reused)).unwrap();
    });
    let race = Race::new(Unit::MILLISECONDS, ours)
        .against(PEERS[0].0, None, read)
        .against(PEERS[1].0, None, reread);
    race.run().iter().map(|row| [row.ours, row.theirs, row.ratio]).collect()
}
