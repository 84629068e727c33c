//! Making handles, and looking them up.

use std::hint::black_box;

use bevy_frame_memory::prelude::*;
use slotmap::{DefaultKey, DenseSlotMap, SlotMap};

use super::frames;
use crate::race::{Contender, Race, Unit, timed};

type Item = [usize; 4];

/// Each value is stored for a later system, which reads it.
pub fn frame(count: usize) -> Race<'static> {
    let (mut handles, mut keys) = (Vec::new(), Vec::new());
    let ours = move |arena: &mut FrameArena| {
        let lane = arena.lane();
        handles.extend((0..count).map(|id| lane.keep([id; 4])));
        black_box(
            handles.drain(..).filter_map(|handle| Some(arena.get(handle)?[3])).sum::<usize>(),
        );
    };
    let slots = move |map: &mut SlotMap<DefaultKey, Item>| {
        keys.extend((0..count).map(|id| map.insert([id; 4])));
        black_box(keys.drain(..).filter_map(|key| Some(map.get(key)?[3])).sum::<usize>());
    };
    Race::new(Unit::each_of(count), frames(FrameArena::default(), ours, FrameArena::reset)).against(
        "slotmap",
        None,
        frames(SlotMap::new(), slots, SlotMap::clear),
    )
}

/// Reads the value of every handle, in no order.
fn look_up<H: Copy + 'static>(
    mut handles: Vec<H>,
    get: impl Fn(H) -> Option<usize> + 'static,
) -> Contender<'static> {
    fastrand::Rng::with_seed(1).shuffle(&mut handles);
    timed(move || {
        _ = black_box(black_box(&handles).iter().filter_map(|&handle| get(handle)).sum::<usize>())
    })
}

pub fn pool(count: usize) -> Race<'static> {
    let (mut pool, mut map) = (Pool::with_capacity(count), SlotMap::new());
    let handles = (0..count).map(|id| pool.insert([id; 4]).expect("it fits")).collect();
    let keys = (0..count).map(|id| map.insert([id; 4])).collect();
    let mut dense = DenseSlotMap::new();
    let dense_keys = (0..count).map(|id| dense.insert([id; 4])).collect();
    let (places, values): (Vec<_>, Vec<_>) = (0..count).map(|id| (id as u32, [id; 4])).unzip();
    let two_steps = move |slot: u32| Some(values.get(*places.get(slot as usize)? as usize)?[3]);
    Race::new(Unit::each_of(count), look_up(handles, move |handle| Some(pool.get(handle)?[3])))
        .against("slotmap", None, look_up(keys, move |key| Some(map.get(key)?[3])))
        .against("slotmap, dense", None, look_up(dense_keys, move |key| Some(dense.get(key)?[3])))
        .against(
            "two bare indices, with no generation",
            None,
            look_up((0..count as u32).collect(), two_steps),
        )
}

pub fn segment(count: usize) -> Race<'static> {
    let (mut heap, mut map) =
        (StreamingHeap::with_capacity(1 << 20).expect("it is small"), SlotMap::new());
    let segments =
        (0..count).map(|id| heap.push_slice(End::Level, &[id; 64]).expect("it fits")).collect();
    let keys = (0..count).map(|id| map.insert(vec![id; 64])).collect();
    Race::new(Unit::each_of(count), look_up(segments, move |segment| Some(heap.get(segment)?[3])))
        .against("a slotmap of Vecs", None, look_up(keys, move |key| Some(map.get(key)?[3])))
}
