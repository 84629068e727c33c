//! Which channels need a place in a pose, and how closely each has to be followed.

use std::collections::BTreeMap;

use glam::DVec4;

use super::{
    CHAIN_ERROR,
    curve::{Curve, Side},
    grouping::group,
    hierarchy::Hierarchy,
};
use crate::{
    rig::{Channel, Layout},
    source::{Property, SourceModel},
};

/// What an `f32` can tell apart, with a margin, relative to the value.
const PRECISION: f64 = 2e-6;

pub(super) fn lay_out(model: &SourceModel, hierarchy: &Hierarchy) -> Layout {
    // The channels that ever leave rest, each with the clips that it moves in.
    let mut moves_in = BTreeMap::<Channel, Vec<usize>>::new();
    // Each clip will have at least the keys of its longest moving track.
    let mut keys = vec![0; model.clips.len()];
    for (index, clip) in model.clips.iter().enumerate() {
        for track in &clip.tracks {
            let Some(channel) = hierarchy.channel(track) else { continue };
            let fit = Fit::new(Curve(track), channel, hierarchy);
            if fit.moves {
                keys[index] = keys[index].max(track.times.len());
            }
            if fit.moves || fit.curve.farthest_from(hierarchy.rest(channel)) > fit.tolerance {
                moves_in.entry(channel).or_default().extend(fit.moves.then_some(index));
            }
        }
    }
    let (rotations, vectors) =
        moves_in.into_iter().partition(|(channel, _)| channel.property == Property::Rotation);
    Layout::new(group(&rotations, &keys), group(&vectors, &keys))
}

/// A curve, and how closely its baked form must follow it.
#[derive(Clone, Copy)]
pub(super) struct Fit<'a> {
    pub curve: Curve<'a>,
    /// A distance between two values of the curve.
    pub tolerance: f64,
    pub start: DVec4,
    /// Whether it ever leaves `start` by more than the tolerance.
    pub moves: bool,
}

impl<'a> Fit<'a> {
    pub fn new(curve: Curve<'a>, channel: Channel, hierarchy: &Hierarchy) -> Self {
        let bone = &hierarchy.bones[channel.bone.index()];
        let start = curve.at(0.0, Side::After);
        let range = curve.farthest_from(start);
        let share = CHAIN_ERROR / f64::from(bone.chain.max(8));
        let tolerance = match channel.property {
            // Unit quaternions are half as far apart as their rotations.
            Property::Rotation => share / 2.0,
            Property::Scale => share / 2.0 * (start.abs().max_element() + range).min(1.0),
            Property::Translation => {
                let parent_scale = bone.parent.map_or(1.0, |parent| {
                    let axes = hierarchy.bones[parent].in_scene.matrix3;
                    axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length())
                });
                // A parent that is hidden at rest by a zero scale says nothing of the units.
                let size =
                    (hierarchy.size / parent_scale).min(100.0 * (start.length() + range + 0.01));
                (share / 2.0 * range.min(size)).max(PRECISION * size)
            }
        };
        let tolerance = tolerance.max(PRECISION * (start.length() + range));
        Self { curve, tolerance, start, moves: range > tolerance }
    }
}
