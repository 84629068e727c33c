//! Filling a pool, and emptying it again.

use std::{alloc::System, hint::black_box};

use bevy_frame_memory::{allocator_api2::boxed::Box, prelude::*};
use slotmap::{DefaultKey, DenseSlotMap, SlotMap};

use super::Bullet;
use crate::{
    heaps,
    race::{Contender, Race, Row, Unit, timed},
};

const COUNT: u32 = 500_000;

/// Inserts every bullet, and then gives `empty` their handles. Shuffling those is not timed.
fn fill_then<S: 'static, H: 'static>(
    shuffled: bool,
    mut store: S,
    insert: impl Fn(&mut S, Bullet) -> H + 'static,
    empty: impl Fn(&mut S, std::vec::Drain<'_, H>) -> u32 + 'static,
) -> Contender<'static> {
    let mut handles = Vec::with_capacity(COUNT as usize);
    std::boxed::Box::new(move || {
        let start = std::time::Instant::now();
        handles.extend((0..COUNT).map(|serial| insert(&mut store, Bullet::new(serial))));
        let inserting = start.elapsed();
        if shuffled {
            fastrand::Rng::with_seed(1).shuffle(&mut handles);
        }
        let start = std::time::Instant::now();
        black_box(empty(black_box(&mut store), handles.drain(..)));
        (inserting + start.elapsed()).as_secs_f64()
    })
}

/// Removes one at a time, and reads each bullet as it goes.
fn each<S, H>(
    remove: impl Fn(&mut S, H) -> Option<Bullet>,
) -> impl Fn(&mut S, std::vec::Drain<'_, H>) -> u32 {
    move |store, handles| {
        handles.fold(0, |sum, handle| sum ^ remove(store, handle).expect("it is live").damage)
    }
}

fn against_peers(ours: Contender<'static>, shuffled: bool, target: Option<f64>) -> Vec<Row> {
    let count = COUNT as usize;
    let plain = fill_then(
        shuffled,
        SlotMap::<DefaultKey, _>::with_capacity(count),
        |map, bullet| map.insert(bullet),
        each(SlotMap::remove),
    );
    let dense = fill_then(
        shuffled,
        DenseSlotMap::<DefaultKey, _>::with_capacity(count),
        |map, bullet| map.insert(bullet),
        each(DenseSlotMap::remove),
    );
    let boxes = fill_then(
        shuffled,
        (),
        |(), bullet| Box::new_in(bullet, System),
        each(|(), bullet: Box<Bullet, System>| Some(*bullet)),
    );
    Race::new(Unit::each_of(count), ours)
        .against("slotmap", target, plain)
        .against("slotmap, dense", target, dense)
        .against("Box", None, boxes)
        .run()
}

pub fn one_by_one(shuffled: bool) -> Vec<Row> {
    against_peers(
        fill_then(
            shuffled,
            Pool::with_capacity(COUNT as usize),
            |pool, bullet| pool.insert(bullet).expect("it fits"),
            each(Pool::remove),
        ),
        shuffled,
        Some(1.0),
    )
}

/// The peers have no such call, and remove one at a time.
pub fn removed_as_batch(shuffled: bool) -> Vec<Row> {
    let ours = fill_then(
        shuffled,
        Pool::with_capacity(COUNT as usize),
        |pool, bullet| pool.insert(bullet).expect("it fits"),
        |pool, handles| pool.remove_batch(handles) as u32,
    );
    against_peers(ours, shuffled, None)
}

pub fn batch() -> Vec<Row> {
    let mut pool = Pool::new(PoolSettings {
        clear_each_frame: true,
        ..PoolSettings::with_capacity(COUNT as usize)
    });
    let ours = timed(move || {
        pool.insert_batch((0..COUNT).map(Bullet::new)).expect("they fit");
        black_box(&mut pool).end_frame();
    });
    let boxes =
        heaps::allocate_then_free(System, COUNT as usize, |serial| Bullet::new(serial as u32));
    let mut bare = Vec::new();
    let bare = timed(move || {
        bare.extend((0..COUNT).map(Bullet::new));
        black_box(&mut bare).clear();
    });
    Race::new(Unit::each_of(COUNT as usize), ours)
        .against("Box", Some(6.7), boxes)
        .against("a bare Vec, with no handles", None, bare)
        .run()
}
