//! One frame's calls to the arena, as `anim_demo::scene` makes them, with nothing written to the memory.

use std::{hint::black_box, iter::repeat_n, mem::MaybeUninit};

use anim_demo::{
    blend::Node,
    rig::Row,
    scene::{BlendTrees, Cast, POSE_TASK, Posed},
};
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;

/// How many pieces rayon cuts the tree building into on one thread.
const TREE_TASKS: usize = 2;

pub struct Replay {
    arena: FrameArena,
    /// The nodes of each character's tree.
    trees: Vec<usize>,
    most_nodes: usize,
    /// The scratch memory of a pose task, in rows.
    scratch: [usize; 3],
}

impl Replay {
    /// Takes the sizes from the frame that `world` has just run.
    pub fn of(world: &World) -> Self {
        let (arena, cast) = (world.resource::<FrameArena>(), world.resource::<Cast>());
        let posed = arena.get(world.resource::<BlendTrees>().0).expect("a frame has run");
        let (bones, most_nodes) = (cast.rig.skeleton.bones.len(), cast.graph.most_nodes());
        Self {
            arena: FrameArena::new(arena.settings()),
            trees: posed
                .iter()
                .filter_map(|posed| arena.get(posed.tree))
                .map(<[Node]>::len)
                .collect(),
            most_nodes,
            // Poses and samples are rounded up, since their sizes are the kernel's own business.
            scratch: [5 * bones, 12 * (bones + 1), 2 * POSE_TASK * most_nodes],
        }
    }

    pub fn run(&mut self) {
        keep::<Entity>(&self.arena.lane(), self.trees.len(), self.trees.len());
        let frame = self.arena.lane();
        keep::<Posed>(&frame, self.trees.len(), self.trees.len());
        for task in self.trees.chunks(self.trees.len().div_ceil(TREE_TASKS)) {
            let lane = self.arena.lane();
            task.iter().for_each(|&nodes| keep::<Node>(&lane, self.most_nodes, nodes));
        }
        drop(frame);
        for _ in self.trees.chunks(POSE_TASK) {
            self.arena.lane().scope(|scratch| {
                self.scratch.iter().for_each(|&rows| {
                    _ = black_box(scratch.alloc_filled(rows, MaybeUninit::<Row>::uninit()))
                });
            });
        }
        self.arena.reset();
    }
}

#[inline(always)]
fn keep<T: Copy + Send + Sync + 'static>(lane: &Lane<'_>, capacity: usize, len: usize) {
    let mut values = lane.vec_with_capacity(capacity);
    values.extend(repeat_n(MaybeUninit::<T>::uninit(), len));
    black_box(lane.keep_vec(values));
}
