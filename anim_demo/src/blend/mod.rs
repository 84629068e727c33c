//! Blend trees, and the kernels that turn them into skinning matrices.
//!
//! Characters are taken in batches of [`LANES`]. Each one's tree is blended into a pose eight joints
//! at a time, and then the batch goes down the hierarchy together, eight characters at a time. The
//! poses are scratch memory, reused by each batch and then rewound, so they stay in the cache.

mod flatten;
mod sample;
mod simd;
mod skin;
mod tree;

use bevy_frame_memory::Region;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, Simd, dispatch};
use glam::{Affine3A, Mat4};

use crate::rig::{ClipId, LANES, Rig, Row};
pub use tree::{MaskId, Masks, Node, Op, Played, played};

/// A column-major matrix of the skinning buffer. It fills one cache line, and has the layout of a
/// shader's `mat4x4<f32>`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct SkinMatrix([Row; 2]);

impl From<SkinMatrix> for Mat4 {
    fn from(matrix: SkinMatrix) -> Self {
        bytemuck::cast(matrix)
    }
}

/// One character to pose.
#[derive(Clone, Copy, Debug)]
pub struct Character<'a> {
    /// Where it stands in the world.
    pub transform: Affine3A,
    /// What it plays.
    pub tree: &'a [Node],
}

/// Evaluates the blend trees of one rig.
#[derive(Clone, Copy, Debug)]
pub struct Poser<'a> {
    /// The model to pose.
    pub rig: &'a Rig,
    /// The masks that the trees name.
    pub masks: &'a Masks,
    /// The instructions to use. `Level::new()` gives the best that this processor has.
    pub level: Level,
}

impl Poser<'_> {
    /// Writes the matrices of each of `characters` in turn to `matrices`. A character's result does not
    /// depend on the others.
    ///
    /// # Panics
    /// If `matrices` is not of their size.
    pub fn pose(
        &self,
        memory: &Region<'_>,
        characters: &[Character<'_>],
        matrices: &mut [SkinMatrix],
    ) {
        assert_eq!(matrices.len(), characters.len() * self.rig.skeleton.joint_count());
        memory.scope(|scratch| dispatch!(self.level, simd => self.pose_with(simd, scratch, characters, matrices)));
    }

    #[inline(always)]
    fn pose_with<S: Simd>(
        &self,
        simd: S,
        scratch: &Region<'_>,
        characters: &[Character<'_>],
        matrices: &mut [SkinMatrix],
    ) {
        let (rig, joints) = (self.rig, &self.rig.skeleton.joints[..]);
        let poses = scratch.alloc_filled(rig.layout.rows(), [Row::ZERO; LANES]);
        let worlds = scratch.alloc_filled(1 + rig.skeleton.bones.len(), [[Row::ZERO; 3]; 4]);
        let nodes = characters.iter().map(|character| character.tree.len()).sum();
        let mut flat = flatten::Flattener::new(rig, self.masks, scratch, nodes);

        for (batch, matrices) in
            characters.chunks(LANES).zip(matrices.chunks_mut(LANES * joints.len()))
        {
            // All the look-ups first, so that their cache misses overlap.
            let mut bounds = [0; LANES + 1];
            flat.samples.clear();
            for (character, end) in batch.iter().zip(&mut bounds[1..]) {
                flat.add(simd, character.tree);
                *end = flat.samples.len();
            }
            // A short batch repeats its last character, so every lane holds a valid pose.
            for lane in 0..LANES {
                let character = lane.min(batch.len() - 1);
                sample::blend(
                    simd,
                    rig,
                    &flat.samples[bounds[character]..bounds[character + 1]],
                    poses,
                    lane,
                );
            }
            skin::place_bones(simd, &rig.skeleton, batch, poses, worlds);

            let mut padded = (batch.len() < LANES)
                .then(|| scratch.alloc_filled(LANES * joints.len(), SkinMatrix::zeroed()));
            skin::write_matrices(simd, joints, worlds, padded.as_deref_mut().unwrap_or(matrices));
            if let Some(padded) = padded {
                matrices.copy_from_slice(&padded[..matrices.len()]);
            }
        }
    }
}

/// The matrices of one clip at one time, which is clamped to the clip, in the model's own space.
pub fn pose_clip(rig: &Rig, clip: ClipId, time: f32) -> Vec<Mat4> {
    let tree = [Node { depth: 0, weight: 1.0, op: Op::Clip { clip, time } }];
    let mut matrices = vec![SkinMatrix::zeroed(); rig.skeleton.joint_count()];
    let poser = Poser { rig, masks: &Masks::new(rig), level: Level::new() };
    let arena = bevy_frame_memory::FrameArena::default();
    poser.pose(
        &arena.lane(),
        &[Character { transform: Affine3A::IDENTITY, tree: &tree }],
        &mut matrices,
    );
    matrices.into_iter().map(Mat4::from).collect()
}
