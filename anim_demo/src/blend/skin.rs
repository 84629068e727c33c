//! From poses to skinning matrices, with a character in each lane.

use fearless_simd::{f32x8, prelude::*};

use super::{
    Character, SkinMatrix,
    sample::Poses,
    simd::{transpose, unrolled},
};
use crate::rig::{Affine, Joint, LANES, Local, Row, Skeleton, Value};

/// Four columns of three components.
type Columns<S> = [[f32x8<S>; 3]; 4];

/// An affine transform for each character.
pub(super) type Transforms = [[Row; 3]; 4];

/// Fills `worlds` with the characters' own transforms, and then each bone's in the world.
#[inline(always)]
pub(super) fn place_bones<S: Simd>(
    simd: S,
    skeleton: &Skeleton,
    batch: &[Character<'_>],
    poses: &mut Poses,
    worlds: &mut [Transforms],
) {
    for rows in poses.iter_mut() {
        let turned = transpose(unrolled!(i in [0, 1, 2, 3, 4, 5, 6, 7] => rows[i].load(simd)));
        for (row, value) in rows.iter_mut().zip(&turned) {
            row.store(*value);
        }
    }
    let floats = poses.as_flattened();

    for (lane, character) in batch.iter().enumerate() {
        for (row, value) in
            worlds[0].as_flattened_mut().iter_mut().zip(character.transform.to_cols_array())
        {
            row.0[lane % LANES] = value;
        }
    }

    for (bone, own) in skeleton.bones.iter().zip(1..worlds.len()) {
        let parent = bone.parent.map_or(0, |parent| 1 + parent.index());
        assert!(parent < worlds.len());
        // A column is stored before the parent is read for the next. The compiler then reads the
        // parent where it is; otherwise it would run out of registers, and copy it to the stack.
        macro_rules! set {
            ($($column:literal => $local:expr),+) => {$({
                let column = apply(&load(simd, &worlds[parent]), $local, $column == 3);
                worlds[own][$column] = unrolled!(row in [0, 1, 2] => Row(column[row].to_array()));
            })+};
        }
        match &bone.local {
            Local::Fixed(columns) => {
                let local = splat(simd, columns);
                set!(0 => local[0], 1 => local[1], 2 => local[2], 3 => local[3]);
            }
            Local::Posed { rotation, translation, scale } => {
                set!(3 => fetch(simd, translation, floats));
                let [x, y, z] = rotation_matrix(fetch(simd, rotation, floats));
                set!(0 => x, 1 => y, 2 => z);
                if let Some(scale) = scale {
                    for (column, scale) in worlds[own].iter_mut().zip(&fetch(simd, scale, floats)) {
                        for row in column {
                            row.store(row.load(simd) * *scale);
                        }
                    }
                }
            }
        }
    }
}

/// Writes the matrices of [`LANES`] characters, one after another.
#[inline(always)]
pub(super) fn write_matrices<S: Simd>(
    simd: S,
    joints: &[Joint],
    worlds: &[Transforms],
    matrices: &mut [SkinMatrix],
) {
    let mut characters = matrices.chunks_exact_mut(joints.len());
    let outputs = unrolled!(_lane in [0, 1, 2, 3, 4, 5, 6, 7] => {
        &mut characters.next().expect("there is room for a whole batch")[..joints.len()]
    });
    for index in 0..joints.len() {
        let (world, bind) = (
            load(simd, &worlds[1 + joints[index].bone.index()]),
            splat(simd, &joints[index].inverse_bind),
        );
        for half in 0..2 {
            let ([a, b, c], [e, f, g]) = (
                apply(&world, bind[2 * half], false),
                apply(&world, bind[2 * half + 1], half == 1),
            );
            let rows = transpose([
                a,
                b,
                c,
                f32x8::splat(simd, 0.0),
                e,
                f,
                g,
                f32x8::splat(simd, half as f32),
            ]);
            for lane in 0..LANES {
                outputs[lane][index].0[half].store(rows[lane]);
            }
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
            let rows = &floats[*place as usize..=*place as usize + (N - 1) * LANES];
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
    // The products do not wait for the division.
    let (zz, wx, wy, wz) = (z * z, w * x, w * y, w * z);
    let (off_x, off_y, off_z) = (y.mul_add(y, zz), x.mul_add(x, zz), x.mul_add(x, y * y));
    let scale = f32x8::splat(x.simd, 2.0) / (off_z + w.mul_add(w, zz));
    [
        [(-off_x).mul_add(scale, 1.0), x.mul_add(y, wz) * scale, x.mul_sub(z, wy) * scale],
        [x.mul_sub(y, wz) * scale, (-off_y).mul_add(scale, 1.0), y.mul_add(z, wx) * scale],
        [x.mul_add(z, wy) * scale, y.mul_sub(z, wx) * scale, (-off_z).mul_add(scale, 1.0)],
    ]
}

/// Transforms a direction or a point.
#[inline(always)]
fn apply<S: Simd>(by: &Columns<S>, [x, y, z]: [f32x8<S>; 3], is_point: bool) -> [f32x8<S>; 3] {
    unrolled!(row in [0, 1, 2] => {
        let first = if is_point { by[0][row].mul_add(x, by[3][row]) } else { by[0][row] * x };
        by[2][row].mul_add(z, by[1][row].mul_add(y, first))
    })
}

#[inline(always)]
fn splat<S: Simd>(simd: S, columns: &Affine) -> Columns<S> {
    unrolled!(column in [0, 1, 2, 3] => unrolled!(row in [0, 1, 2] => f32x8::splat(simd, columns[column][row])))
}

#[inline(always)]
fn load<S: Simd>(simd: S, columns: &Transforms) -> Columns<S> {
    unrolled!(column in [0, 1, 2, 3] => unrolled!(row in [0, 1, 2] => columns[column][row].load(simd)))
}
