//! One thread allocates and writes, and another reads and frees.

use std::{
    hint::black_box,
    mem::MaybeUninit,
    sync::mpsc::{channel, sync_channel},
    thread,
};

use bevy_frame_memory::prelude::*;

use super::contenders::{InBoxes, Source, Work};
use crate::{
    heaps,
    race::{Contender, Race, Row, Unit, settled_turn},
};

const SIZE: usize = 64;
/// Buffers travel in parcels, so that the channel costs little beside the allocator.
const PARCEL: usize = 4096;
const PARCELS: usize = 32;
const IN_FLIGHT: usize = 4;

struct Handover;

impl Work for Handover {
    type Output = Contender<'static>;

    fn with(&self, source: impl Source) -> Self::Output {
        start(source)
    }
}

fn start<S: Source>(source: S) -> Contender<'static> {
    let (send_full, full) = channel::<Vec<S::Buffer>>();
    let (send_empty, empty) = sync_channel(IN_FLIGHT);
    (0..IN_FLIGHT)
        .for_each(|_| send_empty.send(Vec::with_capacity(PARCEL)).expect("there is room"));
    thread::spawn(move || {
        for mut parcel in full {
            parcel.drain(..).for_each(|buffer| _ = black_box(buffer[0]));
            _ = send_empty.send(parcel);
        }
    });
    Box::new(move || {
        settled_turn(|| {
            for mut parcel in empty.iter().take(PARCELS) {
                parcel.extend((0..PARCEL).map(|_| {
                    let mut buffer = source.buffer(SIZE);
                    buffer.fill(MaybeUninit::new(1));
                    buffer
                }));
                send_full.send(parcel).expect("the other thread is running");
            }
        })
    })
}

pub fn run() -> Vec<Row> {
    let race = Race::new(Unit::each_of(PARCEL * PARCELS), Handover.with(Slab::default()));
    let against = |race: Race<'static>, (name, start): (_, fn(&_) -> _)| {
        race.against(name, (name == "mimalloc").then_some(1.0), start(&InBoxes(Handover)))
    };
    heaps::all::<InBoxes<Handover>>().into_iter().fold(race, against).run()
}
