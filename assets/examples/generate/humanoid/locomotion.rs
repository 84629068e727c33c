//! The ranger's whole-body clips. Each function poses the rig at a phase from 0 to 1.

use anim_demo_assets::HUMANOID_SPEEDS;

use super::{
    joints::LEGS,
    posture::{RELAXED, arm, grip, scarf},
};
use crate::{
    curve::{Curve, cosine, sine},
    gait::Gait,
    leg::Step,
    pose::Pose,
    skeleton::Side,
};

const STANDING: Step = Step { outward: 0.03, forward: 0.0, lift: 0.0, pitch: 0.0, splay: 8.0 };

/// The feet of [`walk`].
pub const WALK: Gait = Gait {
    frames: 32,
    speed: HUMANOID_SPEEDS.walk,
    stance: 0.6,
    landing: Step { outward: -0.01, forward: 0.33, splay: 4.0, ..STANDING },
    pitch: Curve(&[
        (0.0, -18.0),
        (0.11, 0.0),
        (0.32, 0.0),
        (0.5, 22.0),
        (0.64, 58.0),
        (0.82, 12.0),
        (1.0, -18.0),
    ]),
    lift: Curve(&[(0.0, 0.0), (0.06, 0.012), (0.33, 0.07), (0.7, 0.04), (0.92, 0.012), (1.0, 0.0)]),
};

/// The feet of [`run`].
pub const RUN: Gait = Gait {
    frames: 22,
    speed: HUMANOID_SPEEDS.run,
    stance: 0.32,
    landing: Step { outward: -0.02, forward: 0.3, splay: 2.0, ..STANDING },
    pitch: Curve(&[
        (0.0, -8.0),
        (0.06, 0.0),
        (0.13, 0.0),
        (0.32, 58.0),
        (0.52, 100.0),
        (0.76, 35.0),
        (1.0, -8.0),
    ]),
    lift: Curve(&[(0.0, 0.0), (0.12, 0.13), (0.36, 0.32), (0.62, 0.22), (0.86, 0.09), (1.0, 0.0)]),
};

/// Breathes, shifts its weight and glances about.
pub fn idle(pose: &mut Pose, phase: f32) {
    let (sway, breath) = (sine(phase), sine(2.0 * phase));
    pose.shift("Hips", [0.02 * sway, -0.01 + 0.002 * breath, 0.0]);
    pose.turn("Hips", [0.0, 2.0 * sway, 1.8 * sway]);
    pose.turn("Spine", [1.0, 0.0, -1.6 * sway]);
    pose.turn("Chest", [-1.2 * breath, -1.5 * sway, -1.2 * sway]);
    pose.turn("Head", [0.8 * breath, 10.0 * sine(phase - 0.1), 0.8 * sway]);
    scarf(pose, 3.0, 2.0, 2.0 * phase);
    for side in Side::BOTH {
        let drift = sine(side.phase(phase) - 0.1);
        arm(pose, side, [3.0 + 1.5 * drift, 0.0, 10.0 + breath], 15.0 + 2.0 * breath);
        LEGS.place(pose, side, STANDING);
    }
}

/// One stride at a walk.
pub fn walk(pose: &mut Pose, phase: f32) {
    // `lead` is 1 with the left leg ahead, and `load` is 1 with the weight over it.
    let (lead, load, dip) = (cosine(phase), sine(phase), cosine(2.0 * phase - 0.06));
    pose.shift("Hips", [0.02 * load, -0.028 - 0.016 * dip, 0.0]);
    pose.turn("Hips", [2.0, -7.0 * lead, 3.0 * sine(phase + 0.08)]);
    pose.turn("Spine", [1.0, 5.0 * lead, -2.5 * sine(phase + 0.08)]);
    pose.turn("Chest", [0.8 * dip, 8.0 * lead, -1.2 * load]);
    pose.turn("Neck", [-1.0, -3.0 * lead, 0.5 * load]);
    pose.turn("Head", [-1.0 - 0.8 * dip, -2.5 * lead, 0.0]);
    scarf(pose, 16.0, 6.0, 2.0 * phase);
    for side in Side::BOTH {
        let phase = side.phase(phase);
        let (back, trail) = (cosine(phase - 0.02), cosine(phase - 0.09));
        pose.turn_side(side, "Shoulder", [0.0, 3.0 * back, 0.0]);
        arm(pose, side, [2.0 + 21.0 * back, 0.0, 8.0], 25.0 - 13.0 * trail);
        pose.turn_side(side, "Hand", [7.0 * cosine(phase - 0.16), 0.0, 0.0]);
        grip(pose, side, RELAXED + 0.05 * trail);
        LEGS.place(pose, side, WALK.step(phase));
    }
}

/// One stride at a run.
pub fn run(pose: &mut Pose, phase: f32) {
    let (lead, load, dip) = (cosine(phase + 0.1), sine(phase + 0.1), cosine(2.0 * phase - 0.27));
    pose.shift("Hips", [0.012 * load, -0.06 - 0.032 * dip, -0.01]);
    pose.turn("Hips", [9.0, -9.0 * lead, 3.0 * load]);
    pose.turn("Spine", [3.0 + dip, 9.0 * lead, -2.5 * load]);
    pose.turn("Chest", [1.0 + 1.5 * dip, 13.0 * lead, -1.5 * load]);
    pose.turn("Neck", [-4.0, -6.0 * lead, 0.5 * load]);
    pose.turn("Head", [-5.0 - 2.0 * dip, -6.0 * lead, 0.0]);
    scarf(pose, 58.0, 14.0, 2.0 * phase);
    for side in Side::BOTH {
        let phase = side.phase(phase);
        let (back, trail) = (cosine(phase + 0.08), cosine(phase + 0.02));
        pose.turn_side(side, "Shoulder", [0.0, 5.0 * back, 0.0]);
        arm(pose, side, [6.0 + 40.0 * back, -12.0, 12.0], 88.0 - 16.0 * trail);
        pose.turn_side(side, "Hand", [6.0 * trail, 0.0, 0.0]);
        grip(pose, side, 0.75 + 0.06 * trail);
        LEGS.place(pose, side, RUN.step(phase));
    }
}

/// Keeps low and watchful, with the left foot ahead.
pub fn crouch(pose: &mut Pose, phase: f32) {
    let breath = sine(phase);
    pose.shift("Hips", [0.008 * cosine(phase), -0.4 + 0.008 * breath, -0.1]);
    pose.turn("Hips", [20.0, -8.0, 0.0]);
    pose.turn("Spine", [10.0, 3.0, 0.0]);
    pose.turn("Chest", [6.0 - 1.5 * breath, 3.0, 0.0]);
    pose.turn("Neck", [-14.0, 0.0, 0.0]);
    pose.turn("Head", [-16.0 + breath, 12.0 * cosine(phase), 0.0]);
    scarf(pose, -4.0, 2.0, phase);
    arm(pose, Side::Left, [-42.0, -15.0, 18.0], 62.0 + 3.0 * breath);
    arm(pose, Side::Right, [-14.0, -15.0, 20.0], 74.0 + 3.0 * breath);
    for side in Side::BOTH {
        grip(pose, side, 0.5);
    }
    LEGS.place(pose, Side::Left, Step { outward: 0.06, forward: 0.12, splay: 12.0, ..STANDING });
    let behind = Step { outward: 0.05, forward: -0.24, pitch: 35.0, splay: 16.0, ..STANDING };
    LEGS.place(pose, Side::Right, behind);
}

/// Gathers, leaps straight up, lands and stands again.
pub fn jump(pose: &mut Pose, phase: f32) {
    const TAKE_OFF: f32 = 0.33;
    const LANDING: f32 = 0.69;
    /// The height that gravity gives to a flight of this length.
    const PEAK: f32 = 0.31;
    const SQUAT: Curve =
        Curve(&[(0.0, 0.0), (0.21, 1.0), (TAKE_OFF, 0.0), (LANDING, 0.0), (0.78, 0.9), (1.0, 0.0)]);
    const TIPTOE: Curve = Curve(&[(0.26, 0.0), (TAKE_OFF, 1.0), (0.64, 1.0), (0.73, 0.0)]);
    const TUCK: Curve = Curve(&[(0.37, 0.0), (0.52, 1.0), (0.67, 0.0)]);
    const ARMS: Curve = Curve(&[
        (0.0, 3.0),
        (0.18, 42.0),
        (0.38, -125.0),
        (0.52, -105.0),
        (0.78, -35.0),
        (1.0, 3.0),
    ]);
    const SCARF: Curve =
        Curve(&[(0.0, 0.0), (0.2, 12.0), (0.38, 0.0), (0.66, 75.0), (0.84, 4.0), (1.0, 0.0)]);

    let flight = ((phase - TAKE_OFF) / (LANDING - TAKE_OFF)).clamp(0.0, 1.0);
    let height = 4.0 * PEAK * flight * (1.0 - flight);
    let [squat, tiptoe, tuck] = [SQUAT, TIPTOE, TUCK].map(|curve| curve.at(phase));
    let effort = sine(phase / 2.0);
    pose.shift("Hips", [0.0, -0.01 + height + 0.05 * tiptoe - 0.27 * squat, -0.1 * squat]);
    pose.turn("Hips", [22.0 * squat + 4.0 * tuck, 0.0, 0.0]);
    pose.turn("Spine", [11.0 * squat - 3.0 * tiptoe, 0.0, 0.0]);
    pose.turn("Chest", [7.0 * squat - 4.0 * tiptoe, 0.0, 0.0]);
    pose.turn("Head", [-20.0 * squat - 4.0 * tiptoe, 0.0, 0.0]);
    scarf(pose, SCARF.at(phase), 8.0 * effort, 3.0 * phase);
    for side in Side::BOTH {
        arm(pose, side, [ARMS.at(phase), 0.0, 10.0 + 16.0 * effort], 14.0 + 22.0 * effort);
        let lift = height + 0.17 * tuck;
        LEGS.place(
            pose,
            side,
            Step { lift, forward: -0.05 * tuck, pitch: 36.0 * tiptoe, ..STANDING },
        );
    }
}
