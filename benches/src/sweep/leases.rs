//! The other ways into an arena, each taken for one value.

use std::hint::black_box;

use bevy_frame_memory::{allocator_api2::boxed::Box as BoxIn, prelude::*};

use super::frames;
use crate::{
    heaps::{Adapter, FASTEST, Fastest},
    race::{Race, Unit},
};

fn each_lease(
    count: usize,
    limit: Limit,
    lease: impl Fn(&FrameArena, [usize; 4]) + 'static,
) -> Race<'static> {
    let arena = FrameArena::new(FrameSettings { limit, ..FrameSettings::default() });
    let ours = move |arena: &mut FrameArena| (0..count).for_each(|id| lease(arena, [id; 4]));
    let boxed = |id| BoxIn::new_in([id; 4], Adapter::<Fastest>::default());
    let boxes = frames(Vec::new(), move |kept| kept.extend((0..count).map(boxed)), Vec::clear);
    Race::new(Unit::each_of(count), frames(arena, ours, FrameArena::reset))
        .against(FASTEST, None, boxes)
}

pub fn limited(count: usize) -> Race<'static> {
    each_lease(count, Limit::Hard(16 << 20), |arena, value| {
        _ = black_box(arena.lane().alloc(value))
    })
}

pub fn owned(count: usize) -> Race<'static> {
    each_lease(count, Limit::None, |arena, value| {
        _ = black_box(arena.owned_lease().lane().alloc(value))
    })
}

pub fn bump(count: usize) -> Race<'static> {
    each_lease(count, Limit::None, |arena, value| _ = black_box(arena.lane().bump().alloc(value)))
}
