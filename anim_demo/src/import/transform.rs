//! Checks and converts the matrices and rotations that a file gives.

use glam::{Mat4, Quat, Vec4};

use super::error::Fault;
use crate::source::RestTransform;

/// Allows for an exporter that inverted or multiplied its matrices in single precision.
const TOLERANCE: f32 = 1e-3;

/// A column-major matrix, with its bottom row made exactly `[0, 0, 0, 1]`.
pub fn affine(columns: &[f32; 16]) -> Result<Mat4, Fault> {
    let mut matrix = Mat4::from_cols_array(columns);
    if !matrix.is_finite() {
        return Err(Fault::NotFinite);
    }
    if !matrix.row(3).abs_diff_eq(Vec4::W, TOLERANCE) {
        return Err(Fault::NotAffine);
    }
    [matrix.x_axis.w, matrix.y_axis.w, matrix.z_axis.w, matrix.w_axis.w] = Vec4::W.to_array();
    Ok(matrix)
}

/// The rotation that `[x, y, z, w]` stands for, at unit length.
pub fn unit_rotation(components: [f32; 4]) -> Result<Quat, Fault> {
    let vector = Vec4::from_array(components);
    if !vector.length_squared().is_normal() {
        return Err(Fault::DegenerateRotation);
    }
    Ok(Quat::from_vec4(vector.normalize()))
}

/// The parts that multiply to `matrix`. There are none if it shears or flattens.
pub fn decompose(matrix: Mat4) -> Result<RestTransform, Fault> {
    if !matrix.determinant().is_normal() {
        return Err(Fault::NotDecomposable);
    }
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let rotation = unit_rotation(rotation.to_array()).map_err(|_| Fault::NotDecomposable)?;

    let rebuilt = Mat4::from_scale_rotation_translation(scale, rotation, translation);
    if !scale.is_finite() || !rebuilt.abs_diff_eq(matrix, TOLERANCE * scale.abs().max_element()) {
        return Err(Fault::NotDecomposable);
    }
    Ok(RestTransform::Parts { translation, rotation, scale })
}
