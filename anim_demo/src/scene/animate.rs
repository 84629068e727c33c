//! From state machines, through blend trees in the frame arena, to the skinning buffer.

use arrayvec::ArrayVec;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;
use bytemuck::Zeroable;
use glam::Mat4;
use rayon::prelude::*;

use super::{Cast, LIGHT_TASK, Placement, STEP, Visible};
use crate::{
    blend::{Character, Node, Poser, SkinMatrix},
    graph::{Animator, Parameters},
    rig::LANES,
};

/// The characters that a task poses. Small tasks let the threads finish together.
pub const POSE_TASK: usize = 4 * LANES;

/// A visible character, ready to be evaluated.
#[derive(Clone, Copy, Debug)]
pub struct Posed {
    /// Where it stands.
    pub placement: Placement,
    /// What it plays.
    pub tree: FrameRef<[Node]>,
}

/// This frame's tree for each of the [`Visible`] characters.
#[derive(Resource, Debug, Default)]
pub struct BlendTrees(pub FrameRef<[Posed]>);

/// The world-space skinning matrices of the [`Visible`] characters, one character after another.
#[derive(Resource, Debug)]
pub struct SkinningBuffer {
    /// Room for the whole crowd.
    matrices: Vec<SkinMatrix>,
    joints: usize,
    characters: usize,
}

impl SkinningBuffer {
    pub(super) fn new(most_characters: usize, joints: usize) -> Option<Self> {
        let (mut matrices, len) = (Vec::new(), most_characters.checked_mul(joints)?);
        matrices.try_reserve_exact(len).ok()?;
        matrices.resize(len, SkinMatrix::zeroed());
        Some(Self { matrices, joints, characters: 0 })
    }

    /// This frame's matrices, ready to copy to a GPU.
    pub fn matrices(&self) -> &[Mat4] {
        bytemuck::cast_slice(&self.matrices[..self.characters * self.joints])
    }

    /// Each character's matrices, with the skins in file order.
    pub fn characters(&self) -> std::slice::ChunksExact<'_, Mat4> {
        self.matrices().chunks_exact(self.joints)
    }

    /// Room for `characters`. It grows only if more have been spawned since start-up.
    fn prepare(&mut self, characters: usize) -> &mut [SkinMatrix] {
        let len = characters * self.joints;
        self.matrices.resize(self.matrices.len().max(len), SkinMatrix::zeroed());
        self.characters = characters;
        &mut self.matrices[..len]
    }
}

/// Culled characters are advanced too, so they come back into view at the right time.
pub(super) fn advance(cast: Res<Cast>, mut characters: Query<(&mut Animator, &Parameters)>) {
    for (mut animators, parameters) in
        characters.contiguous_iter_mut().expect("these components are stored in tables")
    {
        (&mut *animators, parameters)
            .into_par_iter()
            .with_min_len(LIGHT_TASK)
            .for_each(|(animator, parameters)| animator.advance(&cast.graph, parameters, STEP));
    }
}

pub(super) fn build_trees(
    frame: Frame,
    cast: Res<Cast>,
    visible: Res<Visible>,
    characters: Query<(&Animator, &Parameters, &Placement)>,
    mut trees: ResMut<BlendTrees>,
) {
    let arena = frame.arena();
    let visible = arena.get(visible.0).expect("culling ran earlier in this frame");
    let blank = Posed {
        placement: Placement { position: glam::Vec2::ZERO, facing: glam::Vec2::Y },
        tree: FrameRef::default(),
    };
    let mut all = frame.keep_unique_iter(std::iter::repeat_n(blank, visible.len()));
    let slots = arena.get_mut(&mut all).expect("it has just been kept");
    (slots, visible).into_par_iter().with_min_len(LIGHT_TASK / 4).for_each_init(
        || arena.lane(),
        |lane, (slot, &entity)| {
            let (animator, parameters, &placement) =
                characters.get(entity).expect("a placed entity is a character");
            *slot = Posed {
                placement,
                tree: lane.keep_vec(animator.tree(&cast.graph, parameters, lane)),
            };
        },
    );
    trees.0 = all.share();
}

pub(super) fn evaluate(
    arena: Res<FrameArena>,
    cast: Res<Cast>,
    trees: Res<BlendTrees>,
    mut buffer: ResMut<SkinningBuffer>,
) {
    let posed = arena.get(trees.0).expect("the trees were built earlier in this frame");
    let poser = Poser { rig: &cast.rig, masks: cast.graph.masks(), level: cast.level };
    let character = |posed: &Posed| Character {
        transform: posed.placement.transform(),
        tree: arena.get(posed.tree).expect("the tree was built earlier in this frame"),
    };
    let outputs =
        buffer.prepare(posed.len()).par_chunks_mut(POSE_TASK * cast.rig.skeleton.joint_count());
    posed.par_chunks(POSE_TASK).zip(outputs).with_max_len(1).for_each_init(
        || arena.lane(),
        |lane, (task, matrices)| {
            poser.pose(
                lane,
                &task.iter().map(character).collect::<ArrayVec<_, POSE_TASK>>(),
                matrices,
            )
        },
    );
}
