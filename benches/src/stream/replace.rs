//! Replacing a 64 MB level, from the page cache to usable bytes.

use std::{
    fs::{self, File},
    hint::black_box,
    io::Read,
};

use bevy_frame_memory::prelude::*;

use super::{LevelFile, MB, trace::CAPACITY};
use crate::race::{Race, Row, Unit, timed};

pub fn run() -> Vec<Row> {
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
    Race::new(Unit::MILLISECONDS, ours)
        .against("std::fs::read", Some(2.0), read)
        .against("reading into a reused Vec", None, reread)
        .run()
}
