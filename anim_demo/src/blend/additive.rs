//! Additive layers: a finished pose, changed by as much as clips differ from a reference.
//!
//! For each joint, at a weight `w`: the rotation becomes `pose × nlerp(1, reference⁻¹ × clip, w)`, the
//! translation `pose + w (clip − reference)`, and the scale `pose × lerp(1, clip ÷ reference, w)`.

use fearless_simd::{f32x8, prelude::*};

use super::{
    Node, Op,
    flatten::{Flattener, Sample},
    sample::{Components, Keys, Poses, dot},
    simd::unrolled,
};
use crate::rig::{Group, LEAST_REFERENCE_SCALE, Moment, Rig, Row};

/// A trace of "no change" in every sum, so that two opposite half turns do not cancel to nothing.
const TRACE: f32 = 1e-10;

/// Applies the additive layers of `tree`, in order, to the pose of character `lane`.
#[inline(always)]
pub(super) fn apply<S: Simd>(
    simd: S,
    rig: &Rig,
    flat: &mut Flattener<'_>,
    tree: &[Node],
    poses: &mut Poses,
    lane: usize,
) {
    for layer in tree.chunk_by(|_, next| !next.op.starts_additive()) {
        let reference = match layer[0].op {
            Op::AddSinceStart => None,
            Op::AddFrom { clip, time } => {
                Some(Sample::whole(flat.clips.tracks(clip), flat.clips.moment(clip, time)))
            }
            _ => continue,
        };
        flat.clear();
        flat.add(simd, &layer[1..]);
        let keys = Keys { simd, rows: flat.clips.rows(), masks: &flat.masks };
        let change = Change { keys, samples: &flat.samples, reference };
        for (index, Group { rows, scales, .. }) in rig.layout.groups.iter().enumerate() {
            if !change.touches(index) {
                continue;
            }
            let rows = &mut poses[rows.clone()];
            let pose = unrolled!(i in [0, 1, 2, 3] => rows[i.min(rows.len() - 1)][lane].load(simd));
            let changed = if index < rig.layout.rotation_groups {
                multiply(pose, change.rotations(index))
            } else {
                change.vectors(index, scales, pose)
            };
            for (characters, component) in rows.iter_mut().zip(&changed) {
                characters[lane].store(*component);
            }
        }
    }
}

/// One additive layer of one character.
struct Change<'a, S> {
    keys: Keys<'a, S>,
    samples: &'a [Sample<'a>],
    /// Without one, each clip is compared with its own start.
    reference: Option<Sample<'a>>,
}

impl<'a, S: Simd> Change<'a, S> {
    #[inline(always)]
    fn reference(&self, sample: &Sample<'a>) -> Sample<'a> {
        self.reference.unwrap_or(Sample::whole(sample.tracks, Moment::START))
    }

    /// Whether any joint of a group can change. A layer is often for a few joints only.
    #[inline(always)]
    fn touches(&self, group: usize) -> bool {
        for sample in self.samples {
            let differs = self.reference.is_some() || sample.tracks[group].moves();
            if differs && self.keys.weight(sample, group).simd_gt(0.0).any_true() {
                return true;
            }
        }
        false
    }

    /// The turn to give each joint of a group, of unit length.
    #[inline(always)]
    fn rotations(&self, group: usize) -> Components<S> {
        let (zero, one) = (f32x8::splat(self.keys.simd, 0.0), f32x8::splat(self.keys.simd, 1.0));
        let (mut sum, mut unchanged) = ([zero; 4], one);
        for sample in self.samples {
            let (value, weight) = self.keys.sample::<4>(sample, group);
            let ([x, y, z, w], stretch) = self.keys.sample::<4>(&self.reference(sample), group);
            let turn = multiply([-x, -y, -z, w], value);
            // Each turn goes the short way from no change, whatever the others do.
            let weight = (weight * stretch).copysign(turn[3]);
            sum = unrolled!(i in [0, 1, 2, 3] => turn[i].mul_add(weight, sum[i]));
            unchanged -= self.keys.weight(sample, group);
        }
        sum[3] += unchanged.max(TRACE);
        let shrink = one / dot(sum, sum).sqrt();
        unrolled!(i in [0, 1, 2, 3] => sum[i] * shrink)
    }

    /// A group of translations and scales, changed from `pose`.
    #[inline(always)]
    fn vectors(&self, group: usize, scales: &Row, pose: Components<S>) -> Components<S> {
        let (zero, one) = (f32x8::splat(self.keys.simd, 0.0), f32x8::splat(self.keys.simd, 1.0));
        let (is_scale, mut changed) = (scales.load(self.keys.simd).simd_gt(zero), pose);
        for sample in self.samples {
            let (value, weight) = self.keys.sample::<3>(sample, group);
            let (from, _) = self.keys.sample::<3>(&self.reference(sample), group);
            for i in 0..3 {
                let usable = from[i].abs().simd_gt(LEAST_REFERENCE_SCALE);
                let gain = is_scale.select(usable.select(pose[i] / from[i], zero), one);
                changed[i] = ((value[i] - from[i]) * gain).mul_add(weight, changed[i]);
            }
        }
        changed
    }
}

/// The product of two quaternions.
#[inline(always)]
fn multiply<S: Simd>([x, y, z, w]: Components<S>, [i, j, k, r]: Components<S>) -> Components<S> {
    [
        w.mul_add(i, x * r) + y.mul_sub(k, z * j),
        w.mul_add(j, y * r) + z.mul_sub(i, x * k),
        w.mul_add(k, z * r) + x.mul_sub(j, y * i),
        w.mul_sub(r, x * i) - y.mul_add(j, z * k),
    ]
}
