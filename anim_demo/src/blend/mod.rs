//! Blend trees, and the kernels that turn them into skinning matrices.
//!
//! Characters are taken in batches of [`LANES`]. Each one's tree is blended into a pose eight joints
//! at a time, and then the batch goes down the hierarchy together, eight characters at a time. The
//! poses are scratch memory, reused by each batch and then rewound, so they stay in the cache.

mod additive;
mod flatten;
mod sample;
mod simd;
mod skin;
mod tree;

use bevy_frame_memory::Region;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, Simd, dispatch};
use glam::{Affine3A, Mat4};

use crate::rig::{ClipId, Clips, LANES, Rig, Row};
use flatten::Flattener;
use sample::Poses;
use skin::Transforms;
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

/// Evaluates blend trees for one rig, in working memory of its own.
pub struct Poser<'a> {
    rig: &'a Rig,
    level: Level,
    scratch: &'a Region<'a>,
    flat: Flattener<'a>,
    poses: &'a mut Poses,
    worlds: &'a mut [Transforms],
    prefetches: bool,
}

impl<'a> Poser<'a> {
    /// `clips` are the rig's, and `masks` those that the trees name. `Level::new()` gives the best instructions that this
    /// processor has.
    pub fn new(
        rig: &'a Rig,
        clips: Clips<'a>,
        masks: &'a Masks,
        level: Level,
        scratch: &'a Region<'a>,
    ) -> Self {
        let poses = scratch.alloc_filled(rig.layout.rows(), [Row::ZERO; LANES]);
        let worlds = scratch.alloc_filled(1 + rig.skeleton.bones.len(), [[Row::ZERO; 3]; 4]);
        Self {
            rig,
            level,
            scratch,
            flat: Flattener::new(rig, clips, masks, scratch),
            poses,
            worlds,
            prefetches: false,
        }
    }

    /// Says how large the buffer is that the matrices are part of. One that no cache holds is fetched
    /// while there is arithmetic to do, which would only slow a smaller one.
    #[must_use]
    pub fn writing_within(self, buffer_bytes: usize) -> Self {
        Self { prefetches: buffer_bytes > 12 << 20, ..self }
    }

    /// Writes the matrices of each of `characters` in turn to `matrices`. A character's result does not
    /// depend on the others.
    ///
    /// # Panics
    /// If `matrices` is not of their size.
    pub fn pose(&mut self, characters: &[Character<'_>], matrices: &mut [SkinMatrix]) {
        let joints = self.rig.skeleton.joint_count();
        assert_eq!(matrices.len(), characters.len() * joints);
        for (batch, matrices) in characters.chunks(LANES).zip(matrices.chunks_mut(LANES * joints)) {
            if batch.len() == LANES {
                self.pose_batch(batch, matrices);
                continue;
            }
            // A short batch repeats its last character, so that the kernels need no branches for it.
            let padded: [_; LANES] = std::array::from_fn(|lane| batch[lane.min(batch.len() - 1)]);
            let mut all = self.scratch.vec();
            all.resize(LANES * joints, SkinMatrix::zeroed());
            self.pose_batch(&padded, &mut all);
            matrices.copy_from_slice(&all[..matrices.len()]);
        }
    }

    fn pose_batch(&mut self, batch: &[Character<'_>], matrices: &mut [SkinMatrix]) {
        dispatch!(self.level, simd => self.pose_batch_with(simd, batch, matrices));
    }

    #[inline(always)]
    fn pose_batch_with<S: Simd>(
        &mut self,
        simd: S,
        batch: &[Character<'_>],
        matrices: &mut [SkinMatrix],
    ) {
        // All the look-ups first, so that their cache misses overlap.
        let mut bounds = [0; LANES + 1];
        self.flat.clear();
        for (character, end) in batch.iter().zip(&mut bounds[1..]) {
            *end = self.flat.add(simd, character.tree);
        }
        let joints = matrices.len() / LANES;
        for lane in 0..LANES {
            if self.prefetches {
                simd::prefetch(simd, &matrices[lane * joints..][..joints]);
            }
            let samples = &self.flat.samples[bounds[lane]..bounds[lane + 1]];
            sample::blend(
                simd,
                self.rig,
                self.flat.clips.rows(),
                samples,
                &self.flat.masks,
                self.poses,
                lane,
            );
        }
        if self.flat.met_additive {
            self.add_layers(batch);
        }
        skin::place_bones(simd, &self.rig.skeleton, batch, self.poses, self.worlds);
        skin::write_matrices(simd, &self.rig.skeleton.joints, self.worlds, matrices);
    }

    /// Out of line, so that it costs the other kernels no registers.
    #[inline(never)]
    fn add_layers(&mut self, batch: &[Character<'_>]) {
        dispatch!(self.level, simd => {
            for (lane, character) in batch.iter().enumerate() {
                additive::apply(simd, self.rig, &mut self.flat, character.tree, self.poses, lane);
            }
        });
    }
}

/// The matrices of one clip at one time, which is clamped to the clip, in the model's own space.
pub fn pose_clip(rig: &Rig, clip: ClipId, time: f32) -> Vec<Mat4> {
    let tree = [Node { depth: 0, weight: 1.0, op: Op::Clip { clip, time } }];
    let mut matrices = vec![SkinMatrix::zeroed(); rig.skeleton.joint_count()];
    let (arena, masks) = (bevy_frame_memory::FrameArena::default(), Masks::new(rig));
    Poser::new(rig, rig.clips(), &masks, Level::new(), &arena.lane())
        .pose(&[Character { transform: Affine3A::IDENTITY, tree: &tree }], &mut matrices);
    matrices.into_iter().map(Mat4::from).collect()
}
