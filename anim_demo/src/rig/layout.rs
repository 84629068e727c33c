//! Where each animated channel lies in a pose.
//!
//! A pose is a run of [`Row`]s. Channels are taken up to eight at a time into groups, and a group has a row
//! for each component: four for rotations, and three for translations and scales, which blend alike.
//! A channel that no clip moves from rest has no place in it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::BoneId;
use crate::source::Property;

/// The width of the kernels: joints while blending, and characters down the hierarchy.
pub const LANES: usize = 8;

/// One SIMD vector in memory.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Row(pub [f32; LANES]);

impl Row {
    pub(crate) const ZERO: Self = Self([0.0; LANES]);
    pub(crate) const ONE: Self = Self([1.0; LANES]);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Channel {
    pub bone: BoneId,
    pub property: Property,
}

#[derive(Debug)]
pub(crate) struct Layout {
    /// Rotations first.
    pub groups: Vec<Group>,
    pub rotation_groups: usize,
}

#[derive(Debug)]
pub(crate) struct Group {
    /// From one to [`LANES`] of them.
    pub channels: Vec<Channel>,
    pub rows: Range<usize>,
    /// 1 in the lanes that hold a scale, and 0 in the others.
    pub scales: Row,
}

impl Layout {
    /// Takes the channels of each group.
    pub fn new(rotations: Vec<Vec<Channel>>, vectors: Vec<Vec<Channel>>) -> Self {
        let rotation_groups = rotations.len();
        let chunks = (rotations.into_iter().map(|chunk| (chunk, 4)))
            .chain(vectors.into_iter().map(|chunk| (chunk, 3)));
        let mut rows = 0;
        let group = |(channels, width): (Vec<Channel>, usize)| {
            rows += width;
            let is_scale = |channel: &Channel| channel.property == Property::Scale;
            let scales =
                std::array::from_fn(|lane| channels.get(lane).is_some_and(is_scale).into());
            Group { channels, rows: rows - width..rows, scales: Row(scales) }
        };
        Self { groups: chunks.map(group).collect(), rotation_groups }
    }

    pub fn rows(&self) -> usize {
        self.groups.last().map_or(0, |group| group.rows.end)
    }

    /// Each channel, with the index of its first component among a pose's floats.
    pub fn places(&self) -> impl Iterator<Item = (Channel, usize)> {
        self.groups
            .iter()
            .flat_map(|group| group.channels.iter().copied().zip(group.rows.start * LANES..))
    }

    /// A weight for each bone, as a row for each group.
    pub fn spread(&self, weights: &[f32]) -> impl Iterator<Item = Row> {
        let weight = |channel: Option<&Channel>| {
            channel.map_or(0.0, |channel| weights[channel.bone.index()])
        };
        self.groups
            .iter()
            .map(move |group| Row(std::array::from_fn(|lane| weight(group.channels.get(lane)))))
    }
}
