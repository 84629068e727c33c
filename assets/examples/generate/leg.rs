//! Inverse kinematics: bends a leg to put its foot where a [`Step`] says.

use glam::{Mat3, Quat, Vec3};

use crate::{
    pose::{Pose, rotation},
    skeleton::Side,
};

/// The share of its length that a leg may stretch to. A knee that locks straight visibly pops.
const FULL_REACH: f32 = 0.9995;

/// Where a foot is, relative to standing flat as drafted. The default is exactly that.
#[derive(Clone, Copy, Default)]
pub struct Step {
    /// Metres away from the body's centre line.
    pub outward: f32,
    /// Metres ahead.
    pub forward: f32,
    /// Metres above the ground.
    pub lift: f32,
    /// Degrees. Positive raises the heel about the ball of the foot, and negative raises the toe
    /// about the heel.
    pub pitch: f32,
    /// Degrees that the toe points outward.
    pub splay: f32,
}

/// A pair of legs, each drafted in a plane of constant X and bent the way that it should fold.
pub struct Legs {
    /// The stems of the joints at the hip, knee, ankle and ball of the foot.
    pub joints: [&'static str; 4],
    /// How far the sole reaches behind the ankle.
    pub heel: f32,
    /// How far the sole reaches ahead of the ball.
    pub toe: f32,
}

impl Legs {
    /// Places one foot. Pose the body first: the leg reaches from wherever its hip is now.
    pub fn place(&self, pose: &mut Pose, side: Side, step: Step) {
        let skeleton = pose.skeleton().clone();
        let ids @ [hip, knee, ankle, ball] = self.joints.map(|stem| skeleton.id(&side.of(stem)));
        let drafted = skeleton.joint(ankle).position;

        let heading = rotation([0.0, step.splay * side.sign(), 0.0]);
        let tilt = rotation([step.pitch, 0.0, 0.0]);
        let pivot = if step.pitch > 0.0 {
            skeleton.offset(ball)
        } else {
            Vec3::new(0.0, -drafted.y, -self.heel)
        };
        let travel = Vec3::new(step.outward * side.sign(), step.lift, step.forward);
        let target = drafted + travel + heading * (pivot - tilt * pivot);

        // The toe lies flat on the ground, and follows the foot once it has room to.
        let toe_pitch = step.pitch.min((0.7 * step.lift / self.toe).to_degrees());
        let bones = [knee, ankle].map(|id| skeleton.offset(id));
        let [upper, lower] = bend(bones, target - pose.global(hip).translation, heading * Vec3::X);
        let rotations = [upper, lower, heading * tilt, heading * rotation([toe_pitch, 0.0, 0.0])];
        for (id, rotation) in ids.into_iter().zip(rotations) {
            pose.orient(id, rotation);
        }
    }
}

/// The model-space rotations that make two drafted bones span `reach`, hinged near `hinge`.
fn bend([upper, lower]: [Vec3; 2], reach: Vec3, hinge: Vec3) -> [Quat; 2] {
    let reach = reach.clamp_length_max((upper.length() + lower.length()) * FULL_REACH);
    let (axis, distance) = reach.normalize_and_length();
    let hinge = hinge.reject_from_normalized(axis).normalize();

    let along = (distance + (upper.length_squared() - lower.length_squared()) / distance) / 2.0;
    let across = (upper.length_squared() - along * along).sqrt().copysign(upper.cross(lower).x);
    let knee = axis * along + axis.cross(hinge) * across;

    let basis = |hinge: Vec3, bone: Vec3| {
        let bone = bone.normalize();
        Quat::from_mat3(&Mat3::from_cols(hinge, bone, hinge.cross(bone)))
    };
    [(upper, knee), (lower, reach - knee)]
        .map(|(drafted, posed)| basis(hinge, posed) * basis(Vec3::X, drafted).inverse())
}
