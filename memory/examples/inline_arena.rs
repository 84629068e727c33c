//! Keeps a search's working memory on the call stack, and uses the heap only for large inputs.

use std::mem::MaybeUninit;

use bevy_frame_memory::InlineArena;

/// The rooms that can be reached from room 0, if room `n` has doors to `2n + 1` and `3n + 2`.
fn reachable(rooms: usize) -> usize {
    let mut buffer = [MaybeUninit::uninit(); 1024];
    let arena = InlineArena::with_heap_fallback(&mut buffer);
    let mut seen = arena.boxed_filled(rooms, false);
    let mut open = arena.vec();
    open.push(0);
    while let Some(room) = open.pop() {
        if room < rooms && !std::mem::replace(&mut seen[room], true) {
            open.extend([2 * room + 1, 3 * room + 2]);
        }
    }
    println!("{:?}", arena.stats());
    seen.iter().filter(|&&seen| seen).count()
}

fn main() {
    for rooms in [100, 10_000] {
        println!("{} of {rooms} rooms can be reached", reachable(rooms));
    }
}
