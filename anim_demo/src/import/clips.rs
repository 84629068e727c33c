//! Reads animations into tracks of checked keys.

use std::collections::BTreeMap;

use super::{
    accessor::Accessors,
    error::{Fault, Within, excerpt, lookup},
    limits,
    schema::{Animation, Channel, Document, Sampler},
    transform,
};
use crate::source::{Interpolation, Property, SourceClip, Track};

pub fn read(document: &Document, accessors: &Accessors) -> Result<Vec<SourceClip>, Fault> {
    limits::CLIPS.check(document.animations.len())?;
    limits::KEYS.check(claimed_keys(document, accessors))?;
    let clips = document.animations.iter().enumerate();
    clips.map(|(index, clip)| read_clip(document, accessors, clip).within("clip", index)).collect()
}

/// How many keys reading every clip would produce. Bad indices are left for that reading to report.
fn claimed_keys(document: &Document, accessors: &Accessors) -> usize {
    let of_channel = |clip: &Animation, channel: &Channel| {
        let sampler = clip.samplers.get(channel.sampler.0)?;
        let times = accessors.count(sampler.input).ok()?;
        let values = target(channel).and_then(|_| accessors.count(sampler.output).ok());
        Some(times.max(values.unwrap_or(0)))
    };
    document
        .animations
        .iter()
        .flat_map(|clip| clip.channels.iter().filter_map(move |channel| of_channel(clip, channel)))
        .fold(0, usize::saturating_add)
}

/// The node and property that a channel moves, unless it animates something else.
fn target(channel: &Channel) -> Option<(usize, Property)> {
    let property = match channel.target.path.as_str() {
        "rotation" => Property::Rotation,
        "translation" => Property::Translation,
        "scale" => Property::Scale,
        _ => return None,
    };
    Some((channel.target.node?.0, property))
}

fn read_clip(
    document: &Document,
    accessors: &Accessors,
    clip: &Animation,
) -> Result<SourceClip, Fault> {
    let mut duration = 0.0_f32;
    // Where channels repeat a target, the last replaces the others.
    let mut tracks = BTreeMap::new();
    let mut add = |channel: &Channel| {
        let sampler = lookup(&clip.samplers, "sampler", channel.sampler.0)?;
        let times = accessors.read::<1>(sampler.input, accessors.count(sampler.input)?)?;
        let times = times.into_flattened();
        duration = times.iter().copied().fold(duration, f32::max);
        if let Some((node, property)) = target(channel) {
            lookup(&document.nodes, "node", node)?;
            tracks.insert((node, property), read_track(accessors, sampler, node, property, times)?);
        }
        Ok(())
    };
    for (index, channel) in clip.channels.iter().enumerate() {
        add(channel).within("channel", index)?;
    }
    limits::CLIP_SECONDS.check(duration.ceil() as usize)?;
    let name = clip.name.0.clone();
    Ok(SourceClip { name, duration, tracks: tracks.into_values().collect() })
}

fn read_track(
    accessors: &Accessors,
    sampler: &Sampler,
    node: usize,
    property: Property,
    times: Vec<f32>,
) -> Result<Track, Fault> {
    if times.is_empty() {
        return Err(Fault::NoKeys);
    }
    if let Some(&[earlier, later]) = times.array_windows().find(|[a, b]| b < a) {
        return Err(Fault::UnorderedKeys { earlier, later });
    }
    let (interpolation, values_per_key) = match sampler.interpolation.as_deref() {
        None | Some("LINEAR") => (Interpolation::Linear, 1),
        Some("STEP") => (Interpolation::Step, 1),
        Some("CUBICSPLINE") => (Interpolation::CubicSpline, 3),
        Some(other) => return Err(Fault::Interpolation(excerpt(other))),
    };
    let (needed, count) = (times.len() * values_per_key, accessors.count(sampler.output)?);
    if count != needed {
        return Err(Fault::KeyCounts { times: times.len(), needed, values: count });
    }

    let values = if property == Property::Rotation {
        let rotations = accessors.read(sampler.output, count)?;
        // Only the middle of a spline's three is a rotation: its tangents may well be zero.
        for (index, key) in rotations.chunks(values_per_key).enumerate() {
            transform::unit_rotation(key[values_per_key / 2]).within("key", index)?;
        }
        rotations
    } else {
        let vectors = accessors.read(sampler.output, count)?;
        vectors.into_iter().map(|[x, y, z]| [x, y, z, 0.0]).collect()
    };
    Ok(Track { node, property, interpolation, times, values })
}
