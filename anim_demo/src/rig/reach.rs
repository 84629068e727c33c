//! A bound on a character's size in any pose, for culling.

use glam::{Affine3A, DAffine3, Vec3};

use super::{Affine, ClipId, LANES, Local, Moment, Rig, Row, Value};

/// A reach below this leaves room to square a distance, and to place the model in a crowd.
pub(crate) const MOST_REACH: f32 = 1e15;

/// An additive layer leaves a scale alone where its reference is no larger than this, as it is for a
/// hidden part.
pub(crate) const LEAST_REFERENCE_SCALE: f32 = 1e-4;

/// What one additive layer can play.
#[derive(Clone, Debug)]
pub struct Addition {
    /// Its clips, in any blend.
    pub clips: Vec<ClipId>,
    /// The clip and the time that they are compared with. Without one, each is with its own start.
    pub reference: Option<(ClipId, f32)>,
}

/// One component of a translation or a scale, at one key of a clip.
struct Component {
    /// Its index among a pose's floats.
    place: usize,
    is_scale: bool,
    value: f32,
}

impl Rig {
    /// No vertex gets further than this from the model's origin, in any blend of `clips` and the rest
    /// pose with any amount of each of `additions`. Rotations cannot lengthen a chain, and a blend of
    /// vectors is no longer than the longest. It is infinite for a model that is too large to pose.
    pub fn reach(&self, clips: impl IntoIterator<Item = ClipId>, additions: &[Addition]) -> f32 {
        // The largest size of each of a pose's floats.
        let mut largest = vec![0.0_f32; self.layout.rows() * LANES];
        for clip in clips.into_iter().chain([self.rest_clip()]) {
            self.visit_vectors(clip, |Component { place, value, .. }| {
                largest[place] = largest[place].max(value.abs());
            });
        }
        for Addition { clips, reference } in additions {
            let before = largest.clone();
            for &clip in clips {
                let (from, time) = reference.unwrap_or((clip, 0.0));
                let from = self.floats_at(from, time);
                self.visit_vectors(clip, |Component { place, is_scale, value }| {
                    let size = match from[place].abs() {
                        _ if !is_scale => before[place] + (value - from[place]).abs(),
                        scale if scale > LEAST_REFERENCE_SCALE => {
                            before[place] * value.abs() / scale
                        }
                        _ => 0.0,
                    };
                    largest[place] = largest[place].max(size);
                });
            }
        }
        self.reach_with(&largest).unwrap_or(f32::INFINITY)
    }

    fn visit_vectors(&self, clip: ClipId, mut visit: impl FnMut(Component)) {
        let clips = self.clips();
        let groups = self.layout.groups.iter().zip(clips.tracks(clip));
        for (group, track) in groups.skip(self.layout.rotation_groups) {
            let keys = if track.moves() { clips.key_count(clip) } else { 1 };
            let rows = &clips.rows()[track.first_row()..][..keys * group.rows.len()];
            for (Row(values), row) in rows.iter().zip(group.rows.clone().cycle()) {
                for (lane, (&value, &scale)) in values.iter().zip(&group.scales.0).enumerate() {
                    visit(Component { place: row * LANES + lane, is_scale: scale > 0.0, value });
                }
            }
        }
    }

    /// The floats of one pose.
    fn floats_at(&self, clip: ClipId, time: f32) -> Vec<f32> {
        let (clips, mut floats) = (self.clips(), Vec::new());
        for (group, track) in self.layout.groups.iter().zip(clips.tracks(clip)) {
            let moment = if track.moves() { clips.moment(clip, time) } else { Moment::START };
            let width = group.rows.len();
            let (from, to) =
                clips.rows()[track.first_row() + width * moment.key as usize..].split_at(width);
            let pairs = from.iter().zip(to).flat_map(|(from, to)| from.0.into_iter().zip(to.0));
            floats.extend(pairs.map(|(from, to)| (to - from).mul_add(moment.fraction, from)));
        }
        floats
    }

    /// The reach, given the largest size of each of a pose's floats, unless a matrix could overflow.
    fn reach_with(&self, largest: &[f32]) -> Option<f32> {
        let largest = |value: Value<3>| match value {
            Value::Fixed(vector) => Vec3::from(vector).abs(),
            Value::Posed(place) => {
                Vec3::from([0, 1, 2].map(|axis| largest[place as usize + axis * LANES]))
            }
        };

        let mut bounds: Vec<Bound> = Vec::new();
        for bone in &self.skeleton.bones {
            let local = match bone.local {
                Local::Fixed(columns) => Bound::of(&columns),
                Local::Posed { translation, scale, .. } => Bound {
                    distance: largest(translation).length(),
                    stretch: scale.map_or(1.0, |scale| largest(scale).max_element()),
                },
            };
            let above = bone.parent.map_or(Bound::IDENTITY, |parent| bounds[parent.index()]);
            bounds.push(above.times(local)?);
        }
        self.skeleton.joints.iter().try_fold(0.0, |reach: f32, joint| {
            let bone = bounds[joint.bone.index()];
            // A file need not state its meshes' bounds, so the radius does not vouch for the matrix.
            bone.times(Bound::of(&joint.inverse_bind))?;
            Some(reach.max(bone.times(Bound { distance: joint.radius, stretch: 0.0 })?.distance))
        })
    }
}

/// The most that a transform moves the origin, and lengthens any vector.
#[derive(Clone, Copy)]
struct Bound {
    distance: f32,
    stretch: f32,
}

impl Bound {
    const IDENTITY: Self = Self { distance: 0.0, stretch: 1.0 };

    /// Exact unless the transform shears. The squares of `f32`s need an `f64`.
    fn of(columns: &Affine) -> Self {
        let DAffine3 { matrix3, translation } = Affine3A::from_cols_array_2d(columns).as_daffine3();
        let products = (matrix3.transpose() * matrix3).abs();
        let stretch = (products.x_axis + products.y_axis + products.z_axis).max_element().sqrt();
        Self { distance: translation.length() as f32, stretch: stretch as f32 }
    }

    /// That of a product, unless it or `inner` is too large to pose. A zero scale above does not hide
    /// `inner`, since zero times an overflow is not a number.
    fn times(self, inner: Self) -> Option<Self> {
        let distance = self.distance + self.stretch * inner.distance;
        let stretch = self.stretch * inner.stretch;
        let sizes = [inner.distance, inner.stretch, distance, stretch];
        sizes.iter().all(|&size| size < MOST_REACH).then_some(Self { distance, stretch })
    }
}
