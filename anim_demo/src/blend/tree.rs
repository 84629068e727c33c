//! A blend tree as a flat array, each node followed by its descendants.
//!
//! A clip counts towards a joint by the product of the weights and masks above it. Whoever builds a
//! tree sees to it that these add up to 1 for every joint. Additive layers come last, each after a
//! node that marks it, and their weights add up to no more than 1.

use crate::rig::{ClipId, Rig, Row};

/// One node of a blend tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    /// The number of its ancestors, which is less than [`Node::LEVELS`].
    pub depth: u8,
    /// Its share of its parent.
    pub weight: f32,
    /// What it does.
    pub op: Op,
}

impl Node {
    /// The most levels that a tree may have.
    pub const LEVELS: usize = 16;
}

/// What a [`Node`] does. All but a clip add up their children.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    /// Plays a clip.
    Clip {
        /// Which one.
        clip: ClipId,
        /// In seconds, clamped to the clip.
        time: f32,
    },
    /// Nothing more.
    Blend,
    /// Weighs each joint by a mask.
    Mask(MaskId),
    /// As `Mask`, but has only the weight that the earlier nodes left over. Layers are roots, topmost first.
    Layer(MaskId),
    /// Marks the next layer as additive: it adds how far each of its clips has come from its first pose.
    AddSinceStart,
    /// Marks the next layer as additive: it adds how far its clips differ from one pose.
    AddFrom {
        /// The clip that has the pose.
        clip: ClipId,
        /// In seconds, clamped to the clip.
        time: f32,
    },
}

impl Op {
    #[inline(always)]
    pub(super) fn starts_additive(self) -> bool {
        matches!(self, Self::AddSinceStart | Self::AddFrom { .. })
    }
}

/// An index into [`Masks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaskId(u16);

/// Weights for each bone of one rig, laid out for the kernel.
#[derive(Clone, Debug)]
pub struct Masks {
    groups: usize,
    count: u16,
    rows: Vec<Row>,
}

impl MaskId {
    /// Every bone in full.
    pub const ALL: Self = Self(0);
}

impl Masks {
    /// Only [`MaskId::ALL`].
    pub fn new(rig: &Rig) -> Self {
        Self {
            groups: rig.layout.groups.len(),
            count: 1,
            rows: vec![Row::ONE; rig.layout.groups.len()],
        }
    }

    /// Adds a mask with a weight for each of the rig's bones, unless there are too many.
    pub fn add(&mut self, rig: &Rig, weights: &[f32]) -> Option<MaskId> {
        let id = MaskId(self.count);
        self.count = self.count.checked_add(1)?;
        self.rows.extend(rig.layout.spread(weights));
        Some(id)
    }

    #[inline(always)]
    pub(super) fn rows(&self, mask: MaskId) -> &[Row] {
        &self.rows[usize::from(mask.0) * self.groups..][..self.groups]
    }
}

/// A clip of a tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Played {
    /// Which clip.
    pub clip: ClipId,
    /// In seconds.
    pub time: f32,
    /// Its share of its layer, times the layer's weight, before masks.
    pub weight: f32,
}

/// The clips that `tree` plays.
pub fn played(tree: &[Node]) -> impl Iterator<Item = Played> {
    let mut weights = [1.0; Node::LEVELS + 1];
    tree.iter().filter_map(move |node| {
        let weight = weights[usize::from(node.depth)] * node.weight;
        weights[usize::from(node.depth) + 1] = weight;
        let Op::Clip { clip, time } = node.op else { return None };
        Some(Played { clip, time, weight })
    })
}
