//! A frame of small allocations, and its reset.

use std::{alloc, hint::black_box};

use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;
use bumpalo::Bump;
use thread_local::ThreadLocal;

use crate::{
    Case, heaps,
    race::{Race, Row, Unit, timed},
};

const COUNT: usize = 20_000;

type Item = [u64; 4];

fn item(index: usize) -> Item {
    [index as u64; 4]
}

/// Our items start on a cache line, so none straddles two. The peers that can are given the same.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Aligned(#[expect(dead_code, reason = "it is only written")] Item);

/// The minimum alignment saves bumpalo a step for each item.
type TunedBump = Bump<{ align_of::<Item>() }>;

/// Every allocation's address is passed on, so that none can be merged or left out.
#[inline(always)]
fn fill<'a>(mut allocate: impl FnMut(Item) -> &'a mut Item) {
    (0..COUNT).for_each(|index| _ = black_box(allocate(item(index))));
}

pub fn cases() -> Vec<Case> {
    vec![Case::new("frame/20000x32B", small_allocations)]
}

fn small_allocations() -> Vec<Row> {
    let mut world = World::new();
    world.init_resource::<FrameArena>();
    let mut system = IntoSystem::into_system(|frame: Frame| fill(|item| frame.alloc(item)));
    system.initialize(&mut world);
    let ours = timed(|| {
        system.run((), &mut world).expect("the world has an arena");
        world.resource_mut::<FrameArena>().reset();
    });

    let (mut bump, mut per_thread) = (TunedBump::with_min_align(), ThreadLocal::<TunedBump>::new());
    let (mut slots, mut reused) = (vec![Aligned(item(0)); COUNT], Vec::new());
    let race = Race::new(Unit::each_of(COUNT), ours)
        .against(
            "the stores alone",
            None,
            timed(|| {
                for (index, slot) in slots.iter_mut().enumerate() {
                    *slot = Aligned(item(index));
                    black_box(slot);
                }
            }),
        )
        .against(
            "a reused Vec, as in Local<Vec<T>>",
            None,
            timed(|| {
                reused.clear();
                (0..COUNT).for_each(|index| _ = black_box(reused.push_mut(Aligned(item(index)))));
            }),
        )
        .against(
            "bumpalo",
            Some(0.9),
            timed(|| {
                bump.alloc(Aligned(item(0)));
                fill(|item| bump.alloc(item));
                bump.reset();
            }),
        )
        .against(
            "ThreadLocal<Bump>",
            Some(2.0),
            timed(|| {
                per_thread.get_or_default().alloc(Aligned(item(0)));
                // Looked up for each allocation. Held for the whole loop, it is the row above.
                fill(|item| per_thread.get_or_default().alloc(item));
                per_thread.iter_mut().for_each(TunedBump::reset);
            }),
        );
    #[cfg(feature = "peers")]
    let race = race.against(
        "mimalloc",
        Some(4.0),
        heaps::allocate_then_free(mimalloc::MiMalloc, COUNT, item),
    );
    race.against(heaps::SYSTEM, Some(9.0), heaps::allocate_then_free(alloc::System, COUNT, item))
        .run()
}
