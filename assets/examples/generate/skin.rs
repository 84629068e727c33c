//! Decides which joints move a point, and how much.

use glam::Vec3;

use crate::{
    curve::ease,
    skeleton::{JointId, Skeleton},
};

/// Up to four joints and their weights, which sum to 1. Unused places have no weight.
pub type Influences = [(JointId, f32); 4];

/// How a shape is bound to the skeleton.
#[derive(Clone, Copy)]
pub enum Skin<'a> {
    /// It moves with one joint.
    Rigid(&'a str),
    /// It bends along joints that are each the parent or a child of the next. The weight passes from
    /// one to the next within this many metres of where they meet.
    Along(&'a [&'a str], f32),
}

impl Skin<'_> {
    /// The influences on a drafted point.
    pub fn influences(self, skeleton: &Skeleton, point: Vec3) -> Influences {
        let (names, softness) = match &self {
            Self::Rigid(name) => (std::slice::from_ref(name), 0.0),
            Self::Along(names, softness) => (*names, *softness),
        };
        let chain: Vec<_> = names.iter().map(|name| skeleton.id(name)).collect();
        let mut weights = Vec::new();
        let mut remaining = 1.0;
        for (link, &joint) in chain.iter().enumerate() {
            let passed = if link + 1 < chain.len() {
                ease(-softness, softness, distance_past(skeleton, &chain, link, point))
            } else {
                0.0
            };
            weights.push((joint, remaining * (1.0 - passed)));
            remaining *= passed;
        }
        weights.retain(|&(_, weight)| weight > 0.0);
        assert!(weights.len() <= 4, "{point} is near more than four of {names:?}");
        std::array::from_fn(|place| weights.get(place).copied().unwrap_or_default())
    }
}

/// How far `point` lies beyond the plane that parts `chain[link]` from the next joint.
fn distance_past(skeleton: &Skeleton, chain: &[JointId], link: usize, point: Vec3) -> f32 {
    // Two bones meet at the child, whichever way the chain runs.
    let descends = skeleton.joint(chain[link + 1]).parent == Some(chain[link]);
    let child = link + usize::from(descends);
    let [before, at, after] = [child.saturating_sub(1), child, (child + 1).min(chain.len() - 1)]
        .map(|link| skeleton.joint(chain[link]).position);
    let normal = (at - before).normalize_or_zero() + (after - at).normalize_or_zero();
    (point - at).dot(normal.normalize())
}
