//! From poses to skinning matrices, with a character in each lane.

use bevy_frame_memory::Region;
use fearless_simd::{f32x8, prelude::*};

use super::{
    Character, SkinMatrix,
    sample::Poses,
    simd::{transpose, unrolled},
};
use crate::rig::{Affine, LANES, Local, Row, Skeleton, Value};

/// An affine transform for each character, as four columns of three.
type Transforms<S> = [[f32x8<S>; 3]; 4];
type StoredTransforms = [[Row; 3]; 4];

#[inline(always)]
pub(super) fn skin<S: Simd>(
    simd: S,
    skeleton: &Skeleton,
    scratch: &Region<'_>,
    batch: &[Character<'_>],
    poses: &mut Poses,
    matrices: &mut [SkinMatrix],
) {
    for rows in poses.iter_mut() {
        let turned = transpose(unrolled!(i in [0, 1, 2, 3, 4, 5, 6, 7] => rows[i].load(simd)));
        for (row, value) in rows.iter_mut().zip(&turned) {
            row.store(*value);
        }
    }
    let floats = poses.as_flattened();

    // The world transform of the latest bone at each depth, after the characters' own.
    let chain = scratch.alloc_filled(skeleton.levels + 1, [[Row::ZERO; 3]; 4]);
    for (lane, character) in batch.iter().enumerate() {
        for (row, value) in
            chain[0].as_flattened_mut().iter_mut().zip(character.transform.to_cols_array())
        {
            row.0[lane % LANES] = value;
        }
    }

    for (bone, joints) in skeleton.walk() {
        let local = match &bone.local {
            Local::Fixed(columns) => splat(simd, columns),
            Local::Posed { rotation, translation, scale } => {
                let [mut x, mut y, mut z] = rotation_matrix(fetch(simd, rotation, floats));
                if let Some(scale) = scale {
                    let scale = fetch(simd, scale, floats);
                    for axis in 0..3 {
                        (x[axis], y[axis], z[axis]) =
                            (x[axis] * scale[0], y[axis] * scale[1], z[axis] * scale[2]);
                    }
                }
                [x, y, z, fetch(simd, translation, floats)]
            }
        };
        let [parent, own] = &mut chain[bone.depth as usize..][..2] else { unreachable!() };
        let world = multiply(&load(simd, parent), &local);
        for (row, value) in own.as_flattened_mut().iter_mut().zip(world.as_flattened()) {
            row.store(*value);
        }
        for joint in joints {
            let skinning = multiply(&world, &splat(simd, &joint.inverse_bind));
            write(simd, &skinning, matrices, joint.output as usize, skeleton.joint_count());
        }
    }
}

#[inline(always)]
fn fetch<S: Simd, const N: usize>(simd: S, value: &Value<N>, floats: &[Row]) -> [f32x8<S>; N] {
    let mut components = [f32x8::splat(simd, 0.0); N];
    match value {
        Value::Fixed(fixed) => {
            for (component, &fixed) in components.iter_mut().zip(fixed) {
                *component = f32x8::splat(simd, fixed);
            }
        }
        Value::Posed(place) => {
            let rows = &floats[*place as usize..][..=(N - 1) * LANES];
            for (index, component) in components.iter_mut().enumerate() {
                *component = rows[index * LANES].load(simd);
            }
        }
    }
    components
}

/// The columns of a quaternion's rotation. It need not be of unit length.
#[inline(always)]
fn rotation_matrix<S: Simd>([x, y, z, w]: [f32x8<S>; 4]) -> [[f32x8<S>; 3]; 3] {
    let scale = f32x8::splat(x.simd, 2.0) / (x.mul_add(x, y * y) + z.mul_add(z, w * w));
    let (xs, ys, zs) = (x * scale, y * scale, z * scale);
    let (wx, wy, wz) = (w * xs, w * ys, w * zs);
    let (but_y, but_z) = ((-y).mul_add(ys, 1.0), (-z).mul_add(zs, 1.0));
    [
        [(-y).mul_add(ys, but_z), x.mul_add(ys, wz), x.mul_sub(zs, wy)],
        [x.mul_sub(ys, wz), (-x).mul_add(xs, but_z), y.mul_add(zs, wx)],
        [x.mul_add(zs, wy), y.mul_sub(zs, wx), (-x).mul_add(xs, but_y)],
    ]
}

#[inline(always)]
fn multiply<S: Simd>(a: &Transforms<S>, b: &Transforms<S>) -> Transforms<S> {
    unrolled!(column in [0, 1, 2, 3] => unrolled!(row in [0, 1, 2] => {
        let [x, y, z] = b[column];
        let first = if column == 3 { a[0][row].mul_add(x, a[3][row]) } else { a[0][row] * x };
        a[2][row].mul_add(z, a[1][row].mul_add(y, first))
    }))
}

#[inline(always)]
fn splat<S: Simd>(simd: S, columns: &Affine) -> Transforms<S> {
    unrolled!(column in [0, 1, 2, 3] => unrolled!(row in [0, 1, 2] => f32x8::splat(simd, columns[column][row])))
}

#[inline(always)]
fn load<S: Simd>(simd: S, columns: &StoredTransforms) -> Transforms<S> {
    unrolled!(column in [0, 1, 2, 3] => unrolled!(row in [0, 1, 2] => columns[column][row].load(simd)))
}

/// Writes each character's matrix for one joint.
#[inline(always)]
fn write<S: Simd>(
    simd: S,
    columns: &Transforms<S>,
    matrices: &mut [SkinMatrix],
    joint: usize,
    joints: usize,
) {
    for half in 0..2 {
        let ([a, b, c], [e, f, g]) = (columns[2 * half], columns[2 * half + 1]);
        let characters =
            transpose([a, b, c, f32x8::splat(simd, 0.0), e, f, g, f32x8::splat(simd, half as f32)]);
        for (lane, value) in characters.iter().enumerate() {
            if let Some(matrix) = matrices.get_mut(lane * joints + joint) {
                matrix.0[half].store(*value);
            }
        }
    }
}
