//! The dragon's clips. Each public function poses the rig at a phase from 0 to 1.

use anim_demo_assets::CREATURE_SPEEDS;

use super::joints::{FORELEGS, HIND_LEGS, TAIL};
use crate::{
    curve::{Curve, cosine, sine},
    gait::Gait,
    leg::Step,
    pose::Pose,
    skeleton::Side,
};

const STANDING: Step = Step { outward: 0.0, forward: 0.0, lift: 0.0, pitch: 0.0, splay: 0.0 };

/// The feet of [`walk`].
pub const WALK: Gait = Gait {
    frames: 36,
    speed: CREATURE_SPEEDS.walk,
    stance: 0.66,
    landing: Step { forward: 0.26, ..STANDING },
    pitch: Curve(&[(0.4, 0.0), (0.74, 42.0), (1.0, 0.0)]),
    lift: Curve(&[(0.0, 0.0), (0.08, 0.02), (0.45, 0.1), (0.92, 0.015), (1.0, 0.0)]),
};

/// The feet of [`run`].
pub const RUN: Gait = Gait {
    frames: 18,
    speed: CREATURE_SPEEDS.run,
    stance: 0.36,
    landing: Step { outward: -0.03, forward: 0.3, ..STANDING },
    pitch: Curve(&[(0.12, 0.0), (0.55, 65.0), (1.0, 0.0)]),
    lift: Curve(&[(0.0, 0.0), (0.4, 0.2), (0.75, 0.14), (1.0, 0.0)]),
};

/// Breathes, looks about and swishes its tail.
pub fn idle(pose: &mut Pose, phase: f32) {
    let breath = sine(phase);
    pose.shift("Hips", [0.0, -0.01 + 0.01 * breath, 0.0]);
    pose.turn("Chest", [-breath, 0.0, 0.0]);
    neck(pose, 4.0 * sine(phase - 0.15), 18.0 * cosine(phase));
    pose.turn("Jaw", [2.0 + 2.0 * breath, 0.0, 0.0]);
    tail(pose, 0.0, 6.0, phase);
    wings(pose, -6.0 + 5.0 * breath, 5.0 * sine(phase - 0.15));
    stand(pose);
}

/// One stride at a walk, in which each forefoot lands a quarter of a stride after the foot behind it.
pub fn walk(pose: &mut Pose, phase: f32) {
    let (lead, dip) = (cosine(phase), cosine(2.0 * phase - 0.1));
    pose.shift("Hips", [0.015 * sine(phase), -0.035 - 0.01 * dip, 0.0]);
    pose.turn("Hips", [0.0, -5.0 * lead, 2.5 * sine(phase)]);
    pose.turn("Spine", [-dip, 5.0 * lead, -2.5 * sine(phase)]);
    pose.turn("Chest", [0.0, -4.0 * sine(phase), -2.0 * lead]);
    neck(pose, 12.0 + 3.0 * dip, 6.0 * sine(phase));
    tail(pose, 4.0, 6.0, phase + 0.2);
    wings(pose, -4.0 + 3.0 * dip, 4.0 * cosine(2.0 * phase - 0.25));
    stride(pose, &WALK, phase, 0.25);
}

/// One stride at a trot, which keeps the walk's order of footfalls and so blends with it.
pub fn run(pose: &mut Pose, phase: f32) {
    let (lead, dip) = (cosine(phase), cosine(2.0 * phase - 0.3));
    pose.shift("Hips", [0.0, -0.07 - 0.028 * dip, 0.0]);
    pose.turn("Hips", [1.0, -4.0 * lead, 2.0 * sine(phase)]);
    pose.turn("Spine", [0.0, 4.0 * lead, -2.0 * sine(phase)]);
    pose.turn("Chest", [dip, 4.0 * lead, 0.0]);
    neck(pose, 42.0 + 4.0 * cosine(2.0 * phase - 0.45), -5.0 * lead);
    pose.turn("Jaw", [9.0 + 3.0 * dip, 0.0, 0.0]);
    tail(pose, 12.0 + 3.0 * dip, 4.0, phase + 0.2);
    wings(pose, -16.0 + 16.0 * sine(phase), 14.0 * sine(phase - 0.15));
    stride(pose, &RUN, phase, 0.45);
}

/// Draws back, lunges with its jaws wide and its wings spread, and settles.
pub fn roar(pose: &mut Pose, phase: f32) {
    let draw = Curve(&[(0.0, 0.0), (0.24, 1.0), (0.38, 0.0)]).at(phase);
    let cry = Curve(&[(0.25, 0.0), (0.38, 1.0), (0.74, 0.9), (1.0, 0.0)]).at(phase);
    let shake = cry * sine(6.0 * phase);
    pose.shift("Hips", [0.0, -0.01 - 0.07 * draw - 0.03 * cry, 0.09 * cry - 0.1 * draw]);
    pose.turn("Hips", [3.0 * cry - 6.0 * draw, 0.0, 0.0]);
    pose.turn("Chest", [3.0 * cry - 5.0 * draw, 0.0, 0.0]);
    neck(pose, 26.0 * cry - 24.0 * draw, 5.0 * shake);
    pose.turn("Head", [14.0 * draw - 54.0 * cry, 0.0, 5.0 * shake]);
    pose.turn("Jaw", [6.0 * draw + 44.0 * cry + 2.0 * shake, 0.0, 0.0]);
    tail(pose, 34.0 * cry - 8.0 * draw, 5.0 * (draw + cry), 3.0 * phase);
    for side in Side::BOTH {
        let raise = -6.0 + 20.0 * draw + 22.0 * cry + 2.0 * shake;
        pose.turn_side(side, "Wing", [-4.0 * cry, -42.0 * cry, raise]);
        pose.turn_side(side, "WingTip", [0.0, -18.0 * cry, 10.0 * draw]);
        pose.turn_side(side, "Ear", [0.0, -32.0 * cry, 12.0 * cry]);
    }
    stand(pose);
}

/// Lowers the neck and turns it, by degrees in all, while the head stays nearly level.
fn neck(pose: &mut Pose, lower: f32, turn: f32) {
    for (joint, share) in [("Neck", 0.6), ("Neck2", 0.3), ("Neck3", 0.1)] {
        pose.turn(joint, [lower * share, turn / 4.0, 0.0]);
    }
    pose.turn("Head", [-0.85 * lower, turn / 4.0, 0.0]);
}

/// Raises the tail by `lift` degrees in all, and sends a wave of `swish` degrees a joint down it.
fn tail(pose: &mut Pose, lift: f32, swish: f32, phase: f32) {
    let shares = [0.4, 0.3, 0.2, 0.1, 0.0, 0.0, 0.0, 0.0];
    for (link, ((joint, _), share)) in TAIL.into_iter().zip(shares).enumerate() {
        let along = link as f32 / TAIL.len() as f32;
        pose.turn(joint, [lift * share, swish * (0.7 + along) * sine(phase - 0.7 * along), 0.0]);
    }
}

/// Raises both wings, and their tips, by degrees.
fn wings(pose: &mut Pose, raise: f32, tip: f32) {
    for side in Side::BOTH {
        pose.turn_side(side, "Wing", [0.0, 0.0, raise]);
        pose.turn_side(side, "WingTip", [0.0, 0.0, tip]);
    }
}

fn stand(pose: &mut Pose) {
    for side in Side::BOTH {
        HIND_LEGS.place(pose, side, STANDING);
        FORELEGS.place(pose, side, STANDING);
    }
}

/// Steps all four feet, each forefoot `lag` of a stride after the foot behind it.
fn stride(pose: &mut Pose, gait: &Gait, phase: f32, lag: f32) {
    for side in Side::BOTH {
        HIND_LEGS.place(pose, side, gait.step(side.phase(phase)));
        FORELEGS.place(pose, side, gait.step(side.phase(phase) - lag));
    }
}
