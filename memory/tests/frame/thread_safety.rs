use bevy_frame_memory::prelude::*;
use rayon::prelude::*;

#[test]
fn a_lease_held_across_nested_parallel_calls_does_not_alias() {
    fn descend(arena: &FrameArena, id: u64, depth: u32) {
        let lane = arena.lane();
        let mut own = lane.vec();
        lane.scope(|scratch| {
            let marks = scratch.alloc_filled(200, id);
            for _ in 0..2 {
                own.extend([id; 100]);
                if depth > 0 {
                    (0..6)
                        .into_par_iter()
                        .for_each(|child| descend(arena, id * 10 + child, depth - 1));
                }
            }
            assert!(marks.iter().chain(&own).all(|&mark| mark == id));
        });
    }

    let arena = FrameArena::default();
    rayon::ThreadPoolBuilder::new()
        .num_threads(8)
        .build()
        .unwrap()
        .install(|| descend(&arena, 1, 3));
    assert!(arena.stats().peak > 0);
}
