//! A bound on a character's size in any pose, for culling.

use glam::{Affine3A, Vec3};

use super::{ClipId, Joint, LANES, Local, Rig, Value};

impl Rig {
    /// No vertex gets further than this from the model's origin, in any blend of `clips` and the rest
    /// pose. Rotations cannot lengthen a chain, and a blend of vectors is no longer than the longest.
    pub fn reach(&self, clips: impl IntoIterator<Item = ClipId>) -> f32 {
        // The largest size of each of a pose's floats.
        let mut largest = vec![0.0_f32; self.layout.rows() * LANES];
        for clip in clips.into_iter().chain([self.rest_clip()]) {
            for (group, track) in self
                .layout
                .groups
                .iter()
                .zip(self.clips().tracks(clip))
                .skip(self.layout.rotation_groups)
            {
                let keys = if track.moves() { self.clips().key_count(clip) } else { 1 };
                for key in
                    self.clips().rows()[track.first_row()..].chunks(group.rows.len()).take(keys)
                {
                    for (largest, value) in largest[group.rows.start * LANES..]
                        .iter_mut()
                        .zip(key.iter().flat_map(|row| row.0))
                    {
                        *largest = largest.max(value.abs());
                    }
                }
            }
        }
        let largest = |value: Value<3>| match value {
            Value::Fixed(vector) => Vec3::from(vector).abs(),
            Value::Posed(place) => {
                Vec3::from([0, 1, 2].map(|axis| largest[place as usize + axis * LANES]))
            }
        };

        // Each bone's distance from the origin, and its stretch.
        let mut bounds: Vec<(f32, f32)> = Vec::new();
        for bone in &self.skeleton.bones {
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
            let (above_distance, above_stretch) =
                bone.parent.map_or((0.0, 1.0), |parent| bounds[parent.index()]);
            let (distance, stretch) =
                (above_distance + above_stretch * offset, above_stretch * stretch);
            if !(distance + stretch).is_finite() {
                return f32::INFINITY;
            }
            bounds.push((distance, stretch));
        }
        let reach = |joint: &Joint| {
            bounds[joint.bone.index()].0 + bounds[joint.bone.index()].1 * joint.radius
        };
        self.skeleton.joints.iter().map(reach).fold(0.0, f32::max)
    }
}

/// A bound on how much the transform lengthens any vector, which is exact unless it shears.
fn most_stretch(transform: Affine3A) -> f32 {
    let products = (transform.matrix3.transpose() * transform.matrix3).abs();
    (products.x_axis + products.y_axis + products.z_axis).max_element().sqrt()
}
