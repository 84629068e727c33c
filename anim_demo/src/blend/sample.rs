//! Sampling and blending, fused: each clip is added straight into the character's pose.
//!
//! Rotations are a weighted sum, each turned to the sign of the sum so far. The skinning kernel
//! normalises them.

use bevy_frame_memory::Region;
use fearless_simd::{f32x8, prelude::*};

use super::{MaskId, Masks, Node, Op, simd::unrolled};
use crate::rig::{Frames, LANES, Rig, Row};

/// The poses of a batch: for each row of the layout, that row of each character.
pub(super) type Poses = [[Row; LANES]];

/// Room for the weights of one tree at a time. A set of weights is a row for each group.
pub(super) struct Blender<'a> {
    rig: &'a Rig,
    masks: &'a Masks,
    /// What the clips so far have left of each channel's weight.
    left: &'a mut [Row],
    /// The product of the masks above the current node, for each number of masks. The first is all ones.
    products: bevy_frame_memory::FrameVec<'a, Row>,
}

impl<'a> Blender<'a> {
    #[inline(always)]
    pub fn new(rig: &'a Rig, masks: &'a Masks, scratch: &'a Region<'a>) -> Self {
        let ones = masks.rows(MaskId::ALL);
        let left = scratch.alloc_slice(ones);
        let mut products = scratch.vec_with_capacity(ones.len() * (Node::LEVELS + 1));
        products.extend(ones);
        Self { rig, masks, left, products }
    }

    /// Adds `tree` to the pose of character `lane`, which starts at zero.
    #[inline(always)]
    pub fn blend<S: Simd>(&mut self, simd: S, tree: &[Node], poses: &mut Poses, lane: usize) {
        let groups = self.left.len();
        self.left.fill(Row::ONE);
        // For each depth, the weight that a node there inherits, and where its product of masks starts.
        let mut inherited = [(1.0_f32, 0_u32); Node::LEVELS + 1];
        for node in tree {
            let (weight, product) = inherited[usize::from(node.depth)];
            let (weight, mut product) = (weight * node.weight, product as usize);
            match node.op {
                Op::Clip { clip, time } => {
                    let keys = self.rig.clips.keys_at(clip, time);
                    let (mask, left) = (&self.products[product..][..groups], &mut *self.left);
                    let mut sum = Sum {
                        simd,
                        weight: f32x8::splat(simd, weight),
                        mask,
                        left,
                        poses,
                        lane: lane % LANES,
                    };
                    sum.add_moving(keys.moving, keys.fraction);
                    sum.add_still(keys.still);
                }
                Op::Blend => {}
                Op::Mask(mask) | Op::Layer(mask) => {
                    if self.products.len() < product + 2 * groups {
                        self.products.resize(product + 2 * groups, Row::ZERO);
                    }
                    let (above, own) = self.products[product..].split_at_mut(groups);
                    let above = if let Op::Layer(_) = node.op { &*self.left } else { &*above };
                    for ((own, above), mask) in own.iter_mut().zip(above).zip(self.masks.rows(mask))
                    {
                        own.store(above.load(simd).max(0.0) * mask.load(simd));
                    }
                    product += groups;
                }
            }
            inherited[usize::from(node.depth) + 1] = (weight, product as u32);
        }
    }
}

/// Adds one clip to one pose.
struct Sum<'a, S: Simd> {
    simd: S,
    weight: f32x8<S>,
    mask: &'a [Row],
    left: &'a mut [Row],
    poses: &'a mut Poses,
    lane: usize,
}

impl<S: Simd> Sum<'_, S> {
    #[inline(always)]
    fn add_moving(&mut self, frames: Frames<'_, 2>, fraction: f32) {
        let (simd, fraction) = (self.simd, f32x8::splat(self.simd, fraction));
        let [(from, from_vectors), (to, to_vectors)] =
            unrolled!(key in [0, 1] => frames.split(key));
        for (target, (from, to)) in frames.rotations.iter().zip(from.iter().zip(to)) {
            let rotation = unrolled!(i in [0, 1, 2, 3] => lerp(from[i].load(simd), to[i].load(simd), fraction));
            // Keys are close, so one Newton step restores the length, which would else skew the weights.
            let restore = dot(rotation, rotation).mul_add(-0.5, 1.5);
            let weight = self.take_weight(target.group) * restore;
            self.add_rotation(target.first_row, rotation, weight);
        }
        for (target, (from, to)) in frames.vectors.iter().zip(from_vectors.iter().zip(to_vectors)) {
            let vector =
                unrolled!(i in [0, 1, 2] => lerp(from[i].load(simd), to[i].load(simd), fraction));
            let weight = self.take_weight(target.group);
            self.add(target.first_row, vector, weight);
        }
    }

    #[inline(always)]
    fn add_still(&mut self, frames: Frames<'_, 1>) {
        let (simd, (rotations, vectors)) = (self.simd, frames.split(0));
        for (target, rows) in frames.rotations.iter().zip(rotations) {
            let weight = self.take_weight(target.group);
            self.add_rotation(
                target.first_row,
                unrolled!(i in [0, 1, 2, 3] => rows[i].load(simd)),
                weight,
            );
        }
        for (target, rows) in frames.vectors.iter().zip(vectors) {
            let weight = self.take_weight(target.group);
            self.add(target.first_row, unrolled!(i in [0, 1, 2] => rows[i].load(simd)), weight);
        }
    }

    #[inline(always)]
    fn take_weight(&mut self, group: u32) -> f32x8<S> {
        let weight = self.mask[group as usize].load(self.simd) * self.weight;
        let left = &mut self.left[group as usize];
        left.store(left.load(self.simd) - weight);
        weight
    }

    #[inline(always)]
    fn add_rotation(&mut self, first_row: u32, rotation: [f32x8<S>; 4], weight: f32x8<S>) {
        let rows = &self.poses[first_row as usize..][..4];
        let so_far = unrolled!(i in [0, 1, 2, 3] => rows[i][self.lane].load(self.simd));
        self.add(first_row, rotation, weight.copysign(dot(so_far, rotation)));
    }

    #[inline(always)]
    fn add<const N: usize>(&mut self, first_row: u32, value: [f32x8<S>; N], weight: f32x8<S>) {
        for (rows, component) in self.poses[first_row as usize..][..N].iter_mut().zip(&value) {
            let row = &mut rows[self.lane];
            row.store(component.mul_add(weight, row.load(self.simd)));
        }
    }
}

#[inline(always)]
fn lerp<S: Simd>(from: f32x8<S>, to: f32x8<S>, fraction: f32x8<S>) -> f32x8<S> {
    (to - from).mul_add(fraction, from)
}

#[inline(always)]
fn dot<S: Simd>(a: [f32x8<S>; 4], b: [f32x8<S>; 4]) -> f32x8<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}
