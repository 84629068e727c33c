//! From state machines, through blend trees in the frame arena, to the skinning buffer.

use std::mem;

use arrayvec::ArrayVec;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;
use bytemuck::Zeroable;
use glam::{Mat4, Vec2};

use super::{Cast, LIGHT_TASK, Placement, STEP, Visible, tasks::share};
use crate::{
    blend::{Character, Node, Poser, SkinMatrix},
    graph::{Animator, Graph, Parameters},
    rig::LANES,
};

/// A run of visible characters, with their trees in one allocation.
#[derive(Clone, Copy, Debug)]
pub struct Squad {
    /// Each character's place, and where its tree ends in `nodes`.
    members: [(Placement, u32); Self::SIZE],
    len: usize,
    nodes: FrameRef<[Node]>,
}

impl Squad {
    /// The characters in each squad but the last. A squad is one task's work.
    pub const SIZE: usize = 2 * LANES;

    /// The most frame memory that a squad and its trees take.
    pub fn most_bytes(graph: &Graph) -> usize {
        size_of::<Self>() + Self::SIZE * graph.most_nodes() * size_of::<Node>()
    }

    /// The characters, or `None` once their frame has ended.
    #[inline]
    pub fn characters<'a>(
        &'a self,
        arena: &'a FrameArena,
    ) -> Option<impl Iterator<Item = Character<'a>>> {
        let (nodes, mut start) = (arena.get(self.nodes)?, 0);
        Some(self.members[..self.len].iter().map(move |&(placement, end)| {
            let tree = &nodes[mem::replace(&mut start, end as usize)..end as usize];
            Character { transform: placement.transform(), tree }
        }))
    }
}

/// This frame's trees for the [`Visible`] characters, in order.
#[derive(Resource, Debug, Default)]
pub struct BlendTrees(pub FrameRef<[FrameRef<Squad>]>);

impl BlendTrees {
    /// Every visible character, until the frame is reset.
    pub fn characters<'a>(
        &self,
        arena: &'a FrameArena,
    ) -> impl Iterator<Item = Character<'a>> + use<'a> {
        arena
            .get(self.0)
            .into_iter()
            .flatten()
            .filter_map(|&squad| arena.get(squad)?.characters(arena))
            .flatten()
    }
}

/// The world-space skinning matrices of the [`Visible`] characters, one character after another, and then the hero's.
#[derive(Resource, Debug)]
pub struct SkinningBuffer {
    /// Room for the whole crowd.
    matrices: Vec<SkinMatrix>,
    joints: usize,
    characters: usize,
    /// The matrices of this frame.
    len: usize,
}

impl SkinningBuffer {
    pub(super) fn new(most_characters: usize, joints: usize, hero_joints: usize) -> Option<Self> {
        let (mut matrices, len) = (Vec::new(), most_characters.checked_mul(joints)? + hero_joints);
        matrices.try_reserve_exact(len).ok()?;
        matrices.resize(len, SkinMatrix::zeroed());
        Some(Self { matrices, joints, characters: 0, len: 0 })
    }

    /// This frame's matrices, ready to copy to a GPU.
    pub fn matrices(&self) -> &[Mat4] {
        bytemuck::cast_slice(&self.matrices[..self.len])
    }

    /// Each character's matrices, with the skins in file order.
    pub fn characters(&self) -> std::slice::ChunksExact<'_, Mat4> {
        self.matrices()[..self.characters * self.joints].chunks_exact(self.joints)
    }

    /// The hero's matrices, if it has appeared.
    pub fn hero(&self) -> &[Mat4] {
        &self.matrices()[self.characters * self.joints..]
    }

    /// Starts a frame, with room for `characters`.
    fn prepare(&mut self, characters: usize) -> &mut [SkinMatrix] {
        (self.characters, self.len) = (characters, 0);
        self.append(characters * self.joints)
    }

    /// Room for `count` more matrices. It grows only if characters have been spawned since start-up.
    pub(super) fn append(&mut self, count: usize) -> &mut [SkinMatrix] {
        self.len += count;
        self.matrices.resize(self.matrices.len().max(self.len), SkinMatrix::zeroed());
        &mut self.matrices[self.len - count..self.len]
    }
}

/// Culled characters are advanced too, so they come back into view at the right time.
pub(super) fn advance(cast: Res<Cast>, mut characters: Query<(&mut Animator, &Parameters)>) {
    zone!("advance state machines");
    for (mut animators, parameters) in
        characters.contiguous_iter_mut().expect("these components are stored in tables")
    {
        share(animators.chunks_mut(LIGHT_TASK).zip(parameters.chunks(LIGHT_TASK)), |tasks| {
            for (animators, parameters) in tasks {
                animators.iter_mut().zip(parameters).for_each(|(animator, parameters)| {
                    animator.advance(&cast.graph, parameters, STEP)
                });
            }
        });
    }
}

pub(super) fn build_trees(
    frame: Frame,
    cast: Res<Cast>,
    visible: Res<Visible>,
    characters: Query<(&Animator, &Parameters, &Placement)>,
    mut trees: ResMut<BlendTrees>,
) {
    zone!("build trees");
    let (arena, graph) = (frame.arena(), &*cast.graph);
    let visible = arena.get(visible.0).expect("culling ran earlier in this frame");
    let mut squads = frame.vec();
    squads.resize(visible.len().div_ceil(Squad::SIZE), FrameRef::default());

    let squads_each = squads.len().div_ceil(rayon::current_num_threads());
    share(squads.iter_mut().zip(visible.chunks(Squad::SIZE)), |tasks| {
        let lane = arena.lane();
        // A thread then tends to get the same memory each frame, which is still in its cache.
        lane.reserve(squads_each * Squad::most_bytes(graph));
        for (squad, entities) in tasks {
            let mut members =
                [(Placement { position: Vec2::ZERO, facing: Vec2::ZERO }, 0); Squad::SIZE];
            let mut nodes = lane.vec_with_capacity(entities.len() * graph.most_nodes());
            for (member, &entity) in members.iter_mut().zip(entities) {
                let (animator, parameters, &placement) =
                    characters.get(entity).expect("a placed entity is a character");
                animator.add_tree(graph, parameters, &mut nodes);
                *member = (placement, nodes.len() as u32);
            }
            *squad = lane.keep(Squad { members, len: entities.len(), nodes: lane.keep_vec(nodes) });
        }
    });
    trees.0 = frame.keep_vec(squads);
}

pub(super) fn evaluate(
    arena: Res<FrameArena>,
    cast: Res<Cast>,
    visible: Res<Visible>,
    trees: Res<BlendTrees>,
    mut buffer: ResMut<SkinningBuffer>,
) {
    zone!("evaluate trees");
    const BUILT: &str = "an earlier system built it in this frame";
    let matrices = buffer.prepare(arena.get(visible.0).expect(BUILT).len());
    let buffer_bytes = size_of_val(matrices);
    let tasks = arena
        .get(trees.0)
        .expect(BUILT)
        .iter()
        .zip(matrices.chunks_mut(Squad::SIZE * cast.rig.skeleton.joint_count()));
    share(tasks, |tasks| {
        zone!("pose");
        arena.lane().scope(|scratch| {
            let mut poser =
                Poser::new(&cast.rig, cast.rig.clips(), cast.graph.masks(), cast.simd, scratch)
                    .writing_within(buffer_bytes);
            for (&squad, matrices) in tasks {
                let characters =
                    arena.get(squad).and_then(|squad| squad.characters(&arena)).expect(BUILT);
                poser.pose(&characters.collect::<ArrayVec<_, { Squad::SIZE }>>(), matrices);
            }
        });
    });
}
