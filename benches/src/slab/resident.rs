//! The resident memory of the mixed workload. It is a whole process's, so each contender gets a child.

use std::mem::MaybeUninit;

use bevy_frame_memory::prelude::*;

use super::{
    contenders::{InBoxes, Source, Work},
    mixed::Script,
};
use crate::{
    child, heaps,
    race::Row,
    usage::{self, MB},
};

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
        let before = usage::resident();
        let mut live = self.0.populate(filled);
        self.0.play(&mut live, filled);
        (usage::resident() - before) / MB
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Job {
    contender: String,
    live: usize,
}

impl Job {
    pub fn run(self) -> f64 {
        let work = InBoxes(Growth(Script::new(self.live)));
        heaps::on_named(&self.contender, &work).unwrap_or_else(|| work.0.with(Slab::default()))
    }
}

pub fn run(live: usize) -> Vec<Row> {
    let measure = |contender: &str| -> f64 {
        let job = child::Job::Slab(Job { contender: contender.into(), live });
        // Huge pages would round mimalloc's figure up.
        job.in_child(Some(("MIMALLOC_ALLOW_THP", "0")))
    };
    let ours = measure("ours");
    let row = |(peer, _)| Row::of(peer, ours, measure(peer), "MB").aiming_at(1.0);
    heaps::all::<InBoxes<Growth>>().into_iter().map(row).collect()
}
