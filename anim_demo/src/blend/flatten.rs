//! From trees to lists of samples. Blending is a weighted sum, so a tree's inner nodes come down to a
//! weight for each clip and channel.

use bevy_frame_memory::{FrameVec, Region};
use fearless_simd::prelude::*;

use super::{MaskId, Masks, Node, Op};
use crate::rig::{GroupTrack, Moment, Rig, Row};

/// One clip's part in a pose.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub tracks: &'a [GroupTrack],
    pub moment: Moment,
    pub weight: f32,
    /// What `weight` is multiplied by, as a row for each group.
    pub mask: &'a [Row],
}

/// The samples of a batch's trees, one tree after another.
pub(super) struct Flattener<'a> {
    rig: &'a Rig,
    masks: &'a Masks,
    scratch: &'a Region<'a>,
    /// For each depth, the weight and the product of masks that a node there inherits.
    inherited: [(f32, Option<&'a [Row]>); Node::LEVELS + 1],
    pub samples: FrameVec<'a, Sample<'a>>,
}

impl<'a> Flattener<'a> {
    /// `nodes` is the size of all the trees together.
    #[inline(always)]
    pub fn new(rig: &'a Rig, masks: &'a Masks, scratch: &'a Region<'a>, nodes: usize) -> Self {
        let inherited = [(1.0, None); Node::LEVELS + 1];
        Self { rig, masks, scratch, inherited, samples: scratch.vec_with_capacity(nodes) }
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, tree: &[Node]) {
        let (first, all) = (self.samples.len(), self.masks.rows(MaskId::ALL));
        for node in tree {
            let (weight, mut product) = self.inherited[usize::from(node.depth)];
            let weight = weight * node.weight;
            match node.op {
                Op::Clip { clip, time } => {
                    let (tracks, moment) =
                        (self.rig.clips.tracks(clip), self.rig.clips.moment(clip, time));
                    self.samples.push(Sample {
                        tracks,
                        moment,
                        weight,
                        mask: product.unwrap_or(all),
                    });
                    continue;
                }
                Op::Blend => {}
                Op::Layer(mask) if self.samples.len() > first => {
                    let own = self.scratch.alloc_slice(self.masks.rows(mask));
                    for (group, own) in own.iter_mut().enumerate() {
                        let mut left = Row::ONE.load(simd);
                        for sample in &self.samples[first..] {
                            left = sample.mask[group].load(simd).mul_add(-sample.weight, left);
                        }
                        own.store(own.load(simd) * left.max(0.0));
                    }
                    product = Some(own);
                }
                Op::Mask(mask) | Op::Layer(mask) => {
                    product = Some(match product {
                        None => self.masks.rows(mask),
                        Some(above) => {
                            let own = self.scratch.alloc_slice(self.masks.rows(mask));
                            for (own, above) in own.iter_mut().zip(above) {
                                own.store(own.load(simd) * above.load(simd));
                            }
                            own
                        }
                    });
                }
            }
            self.inherited[usize::from(node.depth) + 1] = (weight, product);
        }
    }
}
