//! From trees to lists of samples. Blending is a weighted sum, so a tree's inner nodes come down to a
//! weight for each clip and channel.

use bevy_frame_memory::{FrameVec, Region};
use fearless_simd::prelude::*;

use super::{MaskId, Masks, Node, Op};
use crate::rig::{Clips, GroupTrack, LANES, Moment, Rig, Row};

/// Where the mask of ones starts in [`Flattener::masks`].
const UNMASKED: u32 = 0;

/// One clip's part in a pose.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub tracks: &'a [GroupTrack],
    pub moment: Moment,
    pub weight: f32,
    /// Where the mask that `weight` is multiplied by starts in [`Flattener::masks`].
    pub mask: u32,
}

impl<'a> Sample<'a> {
    /// At full weight for every joint.
    #[inline(always)]
    pub fn whole(tracks: &'a [GroupTrack], moment: Moment) -> Self {
        Self { tracks, moment, weight: 1.0, mask: UNMASKED }
    }
}

/// The samples of a batch's trees, one tree after another.
pub(super) struct Flattener<'a> {
    rig: &'a Rig,
    pub clips: Clips<'a>,
    named: &'a Masks,
    /// For each depth, the weight and the mask that a node there inherits.
    inherited: [(f32, u32); Node::LEVELS + 1],
    pub samples: FrameVec<'a, Sample<'a>>,
    /// Products of the trees' masks, each a row for each group.
    pub masks: FrameVec<'a, Row>,
    /// Whether any of the trees went on to additive layers.
    pub met_additive: bool,
}

impl<'a> Flattener<'a> {
    pub fn new(rig: &'a Rig, clips: Clips<'a>, named: &'a Masks, scratch: &'a Region<'a>) -> Self {
        let (samples, mut masks) = (scratch.vec_with_capacity(8 * LANES), scratch.vec());
        masks.extend(named.rows(MaskId::ALL));
        let inherited = [(1.0, UNMASKED); Node::LEVELS + 1];
        Self { rig, clips, named, inherited, samples, masks, met_additive: false }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.samples.clear();
        self.met_additive = false;
        self.masks.truncate(self.rig.layout.groups.len());
    }

    /// Adds a tree up to its first additive layer, and returns the number of samples so far.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, tree: &[Node]) -> usize {
        let (first, clips) = (self.samples.len(), self.clips);
        for node in tree {
            let (weight, above) = self.inherited[usize::from(node.depth)];
            let weight = weight * node.weight;
            let mask = match node.op {
                Op::Clip { clip, time } => {
                    self.samples.push(Sample {
                        tracks: clips.tracks(clip),
                        moment: clips.moment(clip, time),
                        weight,
                        mask: above,
                    });
                    continue;
                }
                Op::AddSinceStart | Op::AddFrom { .. } => {
                    self.met_additive = true;
                    break;
                }
                Op::Layer(mask) if self.samples.len() > first => {
                    self.multiply(simd, mask, above, first)
                }
                Op::Blend | Op::Mask(MaskId::ALL) | Op::Layer(MaskId::ALL) => above,
                Op::Mask(mask) | Op::Layer(mask) => {
                    self.multiply(simd, mask, above, self.samples.len())
                }
            };
            self.inherited[usize::from(node.depth) + 1] = (weight, mask);
        }
        self.samples.len()
    }

    /// Adds the product of `mask` and what the samples from `taken_by` on have left of `above`.
    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S, mask: MaskId, above: u32, taken_by: usize) -> u32 {
        let start = self.masks.len() as u32;
        for (group, own) in self.named.rows(mask).iter().enumerate() {
            let mut left = self.masks[above as usize + group].load(simd);
            for sample in &self.samples[taken_by..] {
                left = self.masks[sample.mask as usize + group]
                    .load(simd)
                    .mul_add(-sample.weight, left);
            }
            self.masks.push(Row((own.load(simd) * left.max(0.0)).to_array()));
        }
        start
    }
}
