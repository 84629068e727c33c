//! Sampling and blending, fused: the clips of a tree are added up in registers, a group at a time.
//!
//! Rotations are a weighted sum, each turned to the sign of the sum so far. The skinning kernel
//! normalises them.

use fearless_simd::{f32x8, prelude::*};

use super::{flatten::Sample, simd::unrolled};
use crate::rig::{LANES, Rig, Row};

/// The poses of a batch: for each row of the layout, that row of each character.
pub(super) type Poses = [[Row; LANES]];

/// A group's components. A vector leaves the last at zero, and the compiler drops it.
pub(super) type Components<S> = [f32x8<S>; 4];

/// Writes the pose of character `lane`.
#[inline(always)]
pub(super) fn blend<S: Simd>(
    simd: S,
    rig: &Rig,
    rows: &[Row],
    samples: &[Sample<'_>],
    masks: &[Row],
    poses: &mut Poses,
    lane: usize,
) {
    let (rotations, vectors) = poses.split_at_mut(4 * rig.layout.rotation_groups);
    let keys = Keys { simd, rows, masks };
    keys.blend_groups::<4>(samples, 0, rotations, lane);
    keys.blend_groups::<3>(samples, rig.layout.rotation_groups, vectors, lane);
}

/// What samples refer to.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a, S> {
    pub simd: S,
    pub rows: &'a [Row],
    pub masks: &'a [Row],
}

impl<S: Simd> Keys<'_, S> {
    /// Blends groups of `N` rows: rotations if it is 4, and otherwise vectors.
    #[inline(always)]
    fn blend_groups<const N: usize>(
        self,
        samples: &[Sample<'_>],
        first_group: usize,
        poses: &mut Poses,
        lane: usize,
    ) {
        let (first, others) = samples.split_first().expect("a tree plays at least one clip");
        for (pose, group) in poses.as_chunks_mut::<N>().0.iter_mut().zip(first_group..) {
            let (value, weight) = self.sample::<N>(first, group);
            let mut sum = unrolled!(i in [0, 1, 2, 3] => value[i] * weight);
            for sample in others {
                let (value, mut weight) = self.sample::<N>(sample, group);
                if N == 4 {
                    weight = weight.copysign(dot(sum, value));
                }
                sum = unrolled!(i in [0, 1, 2, 3] => value[i].mul_add(weight, sum[i]));
            }
            for (characters, component) in pose.iter_mut().zip(&sum) {
                characters[lane % LANES].store(*component);
            }
        }
    }

    #[inline(always)]
    pub fn weight(self, sample: &Sample<'_>, group: usize) -> f32x8<S> {
        self.masks[sample.mask as usize + group].load(self.simd) * sample.weight
    }

    /// One group of one sample, and its weight.
    #[inline(always)]
    pub fn sample<const N: usize>(
        self,
        sample: &Sample<'_>,
        group: usize,
    ) -> (Components<S>, f32x8<S>) {
        let track = sample.tracks[group];
        let weight = self.weight(sample, group);
        if !track.moves() {
            return (self.load::<N>(&self.rows[track.first_row()..track.first_row() + N]), weight);
        }
        let (first, fraction) =
            (track.first_row() + N * sample.moment.key as usize, sample.moment.fraction);
        let (from, to) = self.rows[first..first + 2 * N].split_at(N);
        let (from, to) = (self.load::<N>(from), self.load::<N>(to));
        let step = unrolled!(i in [0, 1, 2, 3] => to[i] - from[i]);
        let value = unrolled!(i in [0, 1, 2, 3] => step[i].mul_add(fraction, from[i]));
        if N != 4 {
            return (value, weight);
        }
        // A chord is shorter than its arc's radius, which would skew the weights. Keys are close, so
        // a first-order correction is enough.
        (value, dot(step, step).mul_add(sample.moment.sag, 1.0) * weight)
    }

    #[inline(always)]
    fn load<const N: usize>(self, rows: &[Row]) -> Components<S> {
        unrolled!(i in [0, 1, 2, 3] => if i < N { rows[i].load(self.simd) } else { f32x8::splat(self.simd, 0.0) })
    }
}

#[inline(always)]
pub(super) fn dot<S: Simd>(a: Components<S>, b: Components<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}
