//! Poses straight from the source, a node at a time in `f64`. It shares no code with the demo.

use anim_demo::source::*;
use glam::{DMat4, DQuat, DVec4, Mat4, Vec4};

/// A clip (or the rest pose), its time, and its weight for each node.
pub type Part<'a> = (Option<usize>, f32, &'a dyn Fn(usize) -> f64);

pub fn pose(model: &SourceModel, parts: &[Part<'_>]) -> Vec<Mat4> {
    let joints = model.skins.iter().flat_map(|skin| &skin.joints);
    joints
        .map(|joint| (world(model, joint.node, parts) * joint.inverse_bind.as_dmat4()).as_mat4())
        .collect()
}

fn world(model: &SourceModel, node: usize, parts: &[Part<'_>]) -> DMat4 {
    let local = match model.nodes[node].rest {
        RestTransform::Matrix(matrix) => matrix.as_dmat4(),
        RestTransform::Parts { translation, rotation, scale } => {
            let blend = |property, rest: Vec4| {
                parts.iter().fold(DVec4::ZERO, |sum, (clip, time, weight)| {
                    let mut tracks = clip.iter().flat_map(|&clip| &model.clips[clip].tracks);
                    let track =
                        tracks.find(|track| track.node == node && track.property == property);
                    let value =
                        track.map_or(rest.as_dvec4(), |track| sample(track, f64::from(*time)));
                    let sign = if property == Property::Rotation && sum.dot(value) < 0.0 {
                        -1.0
                    } else {
                        1.0
                    };
                    sum + value * sign * weight(node)
                })
            };
            DMat4::from_scale_rotation_translation(
                blend(Property::Scale, scale.extend(0.0)).truncate(),
                DQuat::from_vec4(blend(Property::Rotation, rotation.into()).normalize()),
                blend(Property::Translation, translation.extend(0.0)).truncate(),
            )
        }
    };
    model.nodes[node].parent.map_or(local, |parent| world(model, parent, parts) * local)
}

fn sample(track: &Track, time: f64) -> DVec4 {
    let cubic = track.interpolation == Interpolation::CubicSpline;
    let raw = |index: usize| Vec4::from(track.values[index]).as_dvec4();
    let key = |key: usize| raw(if cubic { 3 * key + 1 } else { key });
    let passed = track.times.iter().filter(|&&key| f64::from(key) <= time).count();
    let value =
        if passed == 0 || passed == track.times.len() || track.interpolation == Interpolation::Step
        {
            key(passed.max(1) - 1)
        } else {
            let (start, end) = (f64::from(track.times[passed - 1]), f64::from(track.times[passed]));
            let (t, from, to) = ((time - start) / (end - start), key(passed - 1), key(passed));
            if cubic {
                from * (2.0 * t.powi(3) - 3.0 * t * t + 1.0)
                    + raw(3 * passed - 1) * (end - start) * (t.powi(3) - 2.0 * t * t + t)
                    + to * (3.0 * t * t - 2.0 * t.powi(3))
                    + raw(3 * passed) * (end - start) * (t.powi(3) - t * t)
            } else if track.property == Property::Rotation {
                DQuat::from_vec4(from.normalize()).slerp(DQuat::from_vec4(to.normalize()), t).into()
            } else {
                from.lerp(to, t)
            }
        };
    if track.property == Property::Rotation { value.normalize() } else { value }
}
