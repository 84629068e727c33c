//! One frame's calls to the arena, as `anim_demo::scene` makes them on one thread, with nothing written to the memory.

use std::{hint::black_box, mem::MaybeUninit};

use anim_demo::{
    blend::Node,
    rig::Row,
    scene::{BlendTrees, Cast, Squad},
};
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;

pub struct Replay {
    arena: FrameArena,
    /// The characters and the nodes of each squad.
    squads: Vec<(usize, usize)>,
    most_nodes: usize,
    squad_bytes: usize,
    /// The allocations of a poser, in rows.
    scratch: [usize; 5],
}

impl Replay {
    /// Takes the sizes from the frame that `world` has just run.
    pub fn of(world: &World) -> Self {
        let (arena, cast) = (world.resource::<FrameArena>(), world.resource::<Cast>());
        let trees: Vec<_> = world
            .resource::<BlendTrees>()
            .characters(arena)
            .map(|character| character.tree.len())
            .collect();
        let (bones, most_nodes) = (cast.rig.skeleton.bones.len(), cast.graph.most_nodes());
        Self {
            arena: FrameArena::new(arena.settings()),
            squads: trees
                .chunks(Squad::SIZE)
                .map(|trees| (trees.len(), trees.iter().sum()))
                .collect(),
            most_nodes,
            squad_bytes: Squad::most_bytes(&cast.graph),
            // Poses and samples are rounded up, since their sizes are the kernel's own business.
            scratch: [5 * bones, 12 * (bones + 1), 64, bones, 16 * cast.rig.skeleton.joint_count()],
        }
    }

    pub fn run(&mut self) {
        let characters = self.squads.iter().map(|(characters, _)| characters).sum();
        keep::<Entity>(&self.arena.lane(), characters, characters);
        {
            let (frame, lane) = (self.arena.lane(), self.arena.lane());
            keep::<FrameRef<Squad>>(&frame, self.squads.len(), self.squads.len());
            lane.reserve(self.squads.len() * self.squad_bytes);
            for &(characters, nodes) in &self.squads {
                keep::<Node>(&lane, characters * self.most_nodes, nodes);
                black_box(lane.keep(MaybeUninit::<Squad>::uninit()));
            }
        }
        self.arena.lane().scope(|scratch| {
            self.scratch.iter().for_each(|&rows| {
                _ = black_box(scratch.alloc_filled(rows, MaybeUninit::<Row>::uninit()))
            });
        });
        self.arena.reset();
    }
}

#[inline(always)]
fn keep<T: Copy + Send + Sync + 'static>(lane: &Lane<'_>, capacity: usize, len: usize) {
    let mut values = lane.vec_with_capacity(capacity);
    values.resize(len, MaybeUninit::<T>::uninit());
    black_box(lane.keep_vec(values));
}
