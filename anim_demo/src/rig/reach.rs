//! A bound on a character's size in any pose, for culling.

use glam::{Affine3A, Vec3};

use super::{ClipId, Frames, LANES, Local, Rig, Value};

impl Rig {
    /// No vertex gets further than this from the model's origin, in any blend of `clips` and the rest
    /// pose. Rotations cannot lengthen a chain, and a blend of vectors is no longer than the longest.
    pub fn reach(&self, clips: impl IntoIterator<Item = ClipId>) -> f32 {
        // The largest size of each of a pose's floats.
        let mut largest = vec![0.0_f32; self.layout.rows() * LANES];
        for clip in clips.into_iter().chain([self.rest_clip()]) {
            for (index, keys) in self.clips.all_keys(clip).enumerate() {
                note_vectors(&keys.moving, &mut largest);
                if index == 0 {
                    note_vectors(&keys.still, &mut largest);
                }
            }
        }
        let largest = |value: Value<3>| match value {
            Value::Fixed(vector) => Vec3::from(vector).abs(),
            Value::Posed(place) => {
                Vec3::from([0, 1, 2].map(|axis| largest[place as usize + axis * LANES]))
            }
        };

        // The distance from the origin, and the stretch, of the latest bone at each depth.
        let mut chain = vec![(0.0, 1.0); self.skeleton.levels + 1];
        let mut reach = 0.0_f32;
        for (bone, joints) in self.skeleton.walk() {
            let (offset, stretch) = match bone.local {
                Local::Fixed(columns) => {
                    let transform = Affine3A::from_cols_array_2d(&columns);
                    (transform.translation.length(), most_stretch(transform))
                }
                Local::Posed { translation, scale, .. } => (
                    largest(translation).length(),
                    scale.map_or(1.0, |scale| largest(scale).max_element()),
                ),
            };
            let (above_distance, above_stretch) = chain[bone.depth as usize];
            let (distance, stretch) =
                (above_distance + above_stretch * offset, above_stretch * stretch);
            if !(distance + stretch).is_finite() {
                return f32::INFINITY;
            }
            chain[bone.depth as usize + 1] = (distance, stretch);
            reach =
                joints.iter().map(|joint| distance + stretch * joint.radius).fold(reach, f32::max);
        }
        reach
    }
}

fn note_vectors<const N: usize>(frames: &Frames<'_, N>, largest: &mut [f32]) {
    for (target, rows) in frames.vectors.iter().zip(frames.split(0).1) {
        for (largest, value) in largest[target.first_row as usize * LANES..]
            .iter_mut()
            .zip(rows.iter().flat_map(|row| row.0))
        {
            *largest = largest.max(value.abs());
        }
    }
}

/// A bound on how much the transform lengthens any vector, which is exact unless it shears.
fn most_stretch(transform: Affine3A) -> f32 {
    let products = (transform.matrix3.transpose() * transform.matrix3).abs();
    (products.x_axis + products.y_axis + products.z_axis).max_element().sqrt()
}
