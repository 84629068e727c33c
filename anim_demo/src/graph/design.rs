//! A graph as it is written. [`Graph::new`](super::Graph::new) checks and compiles it.

use glam::Vec2;

use super::{Parameter, Parameters};
use crate::rig::{BoneId, ClipId, Skeleton};

/// One state machine, and the bones that it drives.
///
/// A layer covers the layers before it as far as its bones and its states reach. Whatever no layer
/// reaches takes the rest pose.
#[derive(Clone, Debug)]
pub struct Layer {
    /// For reports and errors.
    pub name: String,
    /// The bones that it drives.
    pub bones: BoneSet,
    /// How much of it shows.
    pub weight: Weight,
    /// With a reference, it changes the pose beneath and does not cover it. Such layers come last.
    pub additive: Option<Additive>,
    /// A character starts in the first.
    pub states: Vec<State>,
    /// Each frame, the first that applies is taken.
    pub transitions: Vec<Transition>,
}

/// A share from 0 to 1, which is clamped.
#[derive(Clone, Copy, Debug)]
pub enum Weight {
    /// Always this.
    Fixed(f32),
    /// The value of a parameter.
    Parameter(Parameter),
}

impl Weight {
    #[inline(always)]
    pub(super) fn value(self, parameters: &Parameters) -> f32 {
        clamp_share(match self {
            Self::Fixed(weight) => weight,
            Self::Parameter(parameter) => parameters[parameter],
        })
    }
}

/// The nearest number from 0 to 1, which is 0 for a NaN.
#[inline(always)]
pub(super) fn clamp_share(share: f32) -> f32 {
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

/// The pose that an additive layer's clips are compared with. It adds the difference.
#[derive(Clone, Copy, Debug)]
pub enum Additive {
    /// Each clip's own first pose.
    FirstFrame,
    /// One clip, at a time in seconds.
    Pose(ClipId, f32),
}

/// One thing that a layer can play.
#[derive(Clone, Debug)]
pub struct State {
    /// For reports and errors.
    pub name: String,
    /// Without one, the layers beneath show through.
    pub tree: Option<Tree>,
    /// Whether its clips repeat, or hold their last pose.
    pub looping: bool,
    /// How many times faster than their own rate its clips play.
    pub speed: f32,
}

/// How clips are combined.
#[derive(Clone, Debug)]
pub enum Tree {
    /// One clip, at its own rate.
    Clip(ClipId),
    /// A mix, by weights that need not add up to 1. A joint that is masked out of some children is
    /// shared among the others.
    Blend(Vec<(f32, Tree)>),
    /// The two clips whose positions are on either side of a parameter's value, mixed by distance.
    /// They are stretched to one length, so they stay in phase. The blend spaces of a state share
    /// their phase, and the first sets its rate.
    BlendSpace(Parameter, Vec<(f32, ClipId)>),
    /// As `BlendSpace`, with clips at points of a plane whose axes are two parameters.
    BlendSpace2d([Parameter; 2], Vec<(Vec2, ClipId)>),
    /// A tree for some bones only.
    Mask(BoneSet, Box<Tree>),
}

/// A change of state. It cross-fades, and can begin while earlier ones are still fading.
#[derive(Clone, Debug)]
pub struct Transition {
    /// The indices of the states that it leaves. `None` is any state but `to`.
    pub from: Option<Vec<usize>>,
    /// The index of the state that it enters.
    pub to: usize,
    /// All of these must hold.
    pub when: Vec<Condition>,
    /// In seconds.
    pub fade: f32,
}

/// A test that a [`Transition`] waits for.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    /// The parameter is above the value.
    Above(Parameter, f32),
    /// The parameter is below the value.
    Below(Parameter, f32),
    /// The parameter is exactly the value.
    Is(Parameter, f32),
    /// The parameter is anything but the value.
    IsNot(Parameter, f32),
    /// The state's longest clip will have played once by the end of the fade.
    Finished,
    /// The state has played for this many seconds.
    After(f32),
}

impl Condition {
    /// The parameter that it tests, unless it is about time.
    #[inline]
    pub(super) fn parameter(self) -> Option<Parameter> {
        match self {
            Self::Above(id, _) | Self::Below(id, _) | Self::Is(id, _) | Self::IsNot(id, _) => {
                Some(id)
            }
            Self::Finished | Self::After(_) => None,
        }
    }

    /// Whether it can hold while its parameter has this value.
    #[inline]
    pub(super) fn allows(self, actual: f32) -> bool {
        match self {
            Self::Above(_, value) => actual > value,
            Self::Below(_, value) => actual < value,
            Self::Is(_, value) => actual == value,
            Self::IsNot(_, value) => actual != value,
            Self::Finished | Self::After(_) => true,
        }
    }
}

/// A weight from 0 to 1 for each bone of a skeleton.
#[derive(Clone, Debug, PartialEq)]
pub struct BoneSet(pub(super) Vec<f32>);

impl BoneSet {
    /// Every bone in full.
    pub fn all(skeleton: &Skeleton) -> Self {
        Self(vec![1.0; skeleton.bones.len()])
    }

    /// No bone.
    pub fn none(skeleton: &Skeleton) -> Self {
        Self(vec![0.0; skeleton.bones.len()])
    }

    /// The set with `root` and its descendants at `weight`, which is clamped.
    #[must_use]
    pub fn with(mut self, skeleton: &Skeleton, root: BoneId, weight: f32) -> Self {
        self.0[skeleton.subtree(root)].fill(clamp_share(weight));
        self
    }

    /// The weight of one bone.
    pub fn weight(&self, bone: BoneId) -> f32 {
        self.0[bone.index()]
    }
}
