//! Every common operation, small and large, beside what a user would pick instead.

mod buffers;
mod collections;
mod handles;
mod leases;
mod systems;
mod threads;
mod values;

use bevy_frame_memory::prelude::*;

use crate::{
    Case,
    race::{Contender, Race, Unit, timed},
};

/// The items in a frame, however they are grouped.
const ITEMS: usize = 1 << 16;

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |name: &str, sizes: &[usize], race: fn(usize) -> Race<'static>| {
        for &size in sizes {
            cases.push(Case::new(format!("sweep/{name}/{size}"), move || race(size).run()));
        }
    };
    add("push, in lists of", &[8, 100, ITEMS], collections::push);
    add("push in turn, to lists numbering", &[4, 1024], collections::push_in_turn);
    add("extend, in lists of", &[8, ITEMS], collections::extend);
    add("filter, in lists of", &[16, ITEMS], collections::filter);
    add("push_str, in strings of", &[4, 4096], collections::push_str);
    add("insert, in maps of", &[8, 4096], collections::insert);
    add("insert, in reserved maps of", &[8, 4096], collections::insert_reserved);
    add("format", &[4096], values::format);
    add("copy, in slices of", &[6, 256], values::copy);
    add("destructors", &[16, ITEMS], values::destructors);
    add("scopes, with values numbering", &[1, 16], values::scopes);
    add("inline arena, in lists of", &[8, 100], values::inline_arena);
    add("keep and get", &[100, ITEMS], handles::frame);
    add("pool get", &[100, ITEMS], handles::pool);
    add("segment get", &[100], handles::segment);
    add("leases, on threads numbering", &[1, 2], threads::leases);
    add("leases under a limit", &[4096], leases::limited);
    add("owned leases", &[4096], leases::owned);
    add("lent bumps", &[4096], leases::bump);
    add("scratch stack, with values numbering", &[1, 4096], buffers::scratch_stack);
    add("stable vector, pushed to", &[100, ITEMS], buffers::stable_push);
    add("stable vector, extended to", &[100, ITEMS], buffers::stable_extend);
    add("packet, in records of", &[8, 200], buffers::packet);
    add("collect, in tasks of", &[64, 4096], threads::collect);
    add("spawn, in tasks of", &[64, 4096], threads::spawn);
    add("tiny systems", &[200], systems::tiny);
    add("tiny systems that keep", &[200], systems::keeping);
    cases.push(Case::new("sweep/idle plugins", systems::idle));
    cases
}

/// A race in which each of our frames is `work` in one lane, and the reset.
fn on_lane(items: usize, mut work: impl FnMut(&Lane) + 'static) -> Race<'static> {
    let ours = frames(FrameArena::default(), move |arena| work(&arena.lane()), FrameArena::reset);
    Race::new(Unit::each_of(items), ours)
}

/// A contender whose frame is `work`, and then `reset`.
fn frames<M: 'static>(
    mut memory: M,
    mut work: impl FnMut(&mut M) + 'static,
    reset: impl Fn(&mut M) + 'static,
) -> Contender<'static> {
    timed(move || {
        work(&mut memory);
        reset(&mut memory);
    })
}
