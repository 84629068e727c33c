//! Poses straight from the source, a node at a time in `f64`. It shares no code with the demo.

use anim_demo::source::*;
use glam::{DMat4, DQuat, DVec4, Mat4, Vec4};

/// A clip (or the rest pose), its time, and its weight for each node.
pub type Part<'a> = (Option<usize>, f32, &'a dyn Fn(usize) -> f64);

/// A node's transform in its parent's space.
#[derive(Clone, Copy)]
pub struct Local {
    pub translation: DVec4,
    pub rotation: DVec4,
    pub scale: DVec4,
}

pub fn pose(model: &SourceModel, parts: &[Part<'_>]) -> Vec<Mat4> {
    matrices(model, &|node| {
        let part = |(clip, time, weight): &Part<'_>| {
            (local(model, node, *clip, (*time).into()), weight(node))
        };
        blend(parts.iter().map(part)).0
    })
}

/// `locals` is asked only about nodes that are not matrices.
pub fn matrices(model: &SourceModel, locals: &dyn Fn(usize) -> Local) -> Vec<Mat4> {
    let joints = model.skins.iter().flat_map(|skin| &skin.joints);
    joints
        .map(|joint| (world(model, joint.node, locals) * joint.inverse_bind.as_dmat4()).as_mat4())
        .collect()
}

fn world(model: &SourceModel, node: usize, locals: &dyn Fn(usize) -> Local) -> DMat4 {
    let local = match model.nodes[node].rest {
        RestTransform::Matrix(matrix) => matrix.as_dmat4(),
        RestTransform::Parts { .. } => {
            let Local { translation, rotation, scale } = locals(node);
            let rotation = DQuat::from_vec4(rotation);
            DMat4::from_scale_rotation_translation(
                scale.truncate(),
                rotation,
                translation.truncate(),
            )
        }
    };
    model.nodes[node].parent.map_or(local, |parent| world(model, parent, locals) * local)
}

/// One node in one clip, or at rest.
pub fn local(model: &SourceModel, node: usize, clip: Option<usize>, time: f64) -> Local {
    let RestTransform::Parts { translation, rotation, scale } = model.nodes[node].rest else {
        panic!("a matrix node is not animated")
    };
    let value = |property, rest: Vec4| {
        let mut tracks = clip.iter().flat_map(|&clip| &model.clips[clip].tracks);
        let track = tracks.find(|track| track.node == node && track.property == property);
        track.map_or(rest.as_dvec4(), |track| sample(track, time))
    };
    Local {
        translation: value(Property::Translation, translation.extend(0.0)),
        rotation: value(Property::Rotation, rotation.into()),
        scale: value(Property::Scale, scale.extend(0.0)),
    }
}

/// Also returns how near any rotation came to a half turn from the sum, where either way is as short.
pub fn blend(parts: impl Iterator<Item = (Local, f64)>) -> (Local, f64) {
    let mut sum = Local { translation: DVec4::ZERO, rotation: DVec4::ZERO, scale: DVec4::ZERO };
    let mut margin = 1.0_f64;
    for (part, weight) in parts.filter(|(_, weight)| *weight > 1e-9) {
        let cosine = sum.rotation.normalize_or(part.rotation).dot(part.rotation);
        margin = margin.min(cosine.abs());
        sum.rotation += part.rotation * cosine.signum() * weight;
        sum.translation += part.translation * weight;
        sum.scale += part.scale * weight;
    }
    (Local { rotation: sum.rotation.normalize(), ..sum }, margin)
}

/// `base`, changed by how each clip differs from its reference, with a margin as for [`blend`].
pub fn add(base: Local, parts: impl Iterator<Item = (Local, Local, f64)>) -> (Local, f64) {
    let (mut turn, mut shift, mut stretch, mut margin) =
        (DVec4::W, DVec4::ZERO, DVec4::ONE, 1.0_f64);
    for (clip, from, weight) in parts {
        let own = DQuat::from_vec4(from.rotation).inverse() * DQuat::from_vec4(clip.rotation);
        margin = margin.min(own.w.abs());
        turn += (DVec4::from(own) * own.w.signum() - DVec4::W) * weight;
        shift += (clip.translation - from.translation) * weight;
        stretch += (clip.scale / from.scale.with_w(1.0) - 1.0) * weight;
    }
    let rotation = (DQuat::from_vec4(base.rotation) * DQuat::from_vec4(turn.normalize())).into();
    (Local { translation: base.translation + shift, rotation, scale: base.scale * stretch }, margin)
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
