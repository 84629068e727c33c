//! Sampling and blending, fused: the clips of a tree are added up in registers, a group at a time.
//!
//! Rotations are a weighted sum, each turned to the sign of the sum so far. The skinning kernel
//! normalises them.

use fearless_simd::{f32x8, prelude::*};

use super::{flatten::Sample, simd::unrolled};
use crate::rig::{LANES, Rig, Row};

/// The poses of a batch: for each row of the layout, that row of each character.
pub(super) type Poses = [[Row; LANES]];

/// Writes the pose of character `lane`.
#[inline(always)]
pub(super) fn blend<S: Simd>(
    simd: S,
    rig: &Rig,
    samples: &[Sample<'_>],
    masks: &[Row],
    poses: &mut Poses,
    lane: usize,
) {
    let (rotations, vectors) = poses.split_at_mut(4 * rig.layout.rotation_groups);
    blend_groups::<S, 4>(simd, rig.clips.rows(), samples, masks, 0, rotations, lane);
    blend_groups::<S, 3>(
        simd,
        rig.clips.rows(),
        samples,
        masks,
        rig.layout.rotation_groups,
        vectors,
        lane,
    );
}

/// Blends groups of `N` rows: rotations if it is 4, and otherwise vectors.
#[inline(always)]
fn blend_groups<S: Simd, const N: usize>(
    simd: S,
    rows: &[Row],
    samples: &[Sample<'_>],
    masks: &[Row],
    first_group: usize,
    poses: &mut Poses,
    lane: usize,
) {
    let zero = f32x8::splat(simd, 0.0);
    for (index, pose) in poses.as_chunks_mut::<N>().0.iter_mut().enumerate() {
        let (group, mut sum) = (first_group + index, [zero; 4]);
        for sample in samples {
            let (track, mut weight) = (
                sample.tracks[group],
                masks[sample.mask as usize + group].load(simd) * sample.weight,
            );
            let value = if track.moves() {
                let first = track.first_row() + N * sample.moment.key as usize;
                let (keys, fraction) =
                    (&rows[first..first + 2 * N], f32x8::splat(simd, sample.moment.fraction));
                let value = unrolled!(i in [0, 1, 2, 3] => if i < N {
                    let from = keys[i].load(simd);
                    (keys[N + i].load(simd) - from).mul_add(fraction, from)
                } else {
                    zero
                });
                if N == 4 {
                    // Keys are close, so one Newton step restores the length, which would skew the weights.
                    weight *= dot(value, value).mul_add(-0.5, 1.5);
                }
                value
            } else {
                let key = &rows[track.first_row()..track.first_row() + N];
                unrolled!(i in [0, 1, 2, 3] => if i < N { key[i].load(simd) } else { zero })
            };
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
fn dot<S: Simd>(a: [f32x8<S>; 4], b: [f32x8<S>; 4]) -> f32x8<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}
