//! The ranger's upper-body clips. Each function poses the rig at a phase from 0 to 1.

use super::{
    joints::FINGERS,
    posture::{arm, curl, grip, scarf},
};
use crate::{
    curve::{cosine, sine},
    pose::Pose,
    skeleton::Side,
};

/// Waves the open right hand, twice.
pub fn wave(pose: &mut Pose, phase: f32) {
    let swing = sine(2.0 * phase);
    pose.turn("Spine", [0.0, 0.0, -2.0]);
    pose.turn("Chest", [-2.0, -4.0, -3.0 - 0.8 * swing]);
    pose.turn("Head", [-2.0, 4.0, 7.0 + 1.5 * sine(phase)]);
    pose.turn_side(Side::Right, "Shoulder", [0.0, 0.0, 10.0]);
    arm(pose, Side::Right, [-8.0, 72.0, 88.0 + 5.0 * swing], 62.0 + 22.0 * swing);
    pose.turn_side(Side::Right, "Hand", [-14.0 * sine(2.0 * phase - 0.12), 10.0, 6.0]);
    grip(pose, Side::Right, 0.03);
    scarf(pose, 6.0, 2.5, phase);
}

/// Points straight ahead with the right arm, and keeps the left on guard.
pub fn aim(pose: &mut Pose, phase: f32) {
    let breath = sine(phase);
    pose.turn("Spine", [1.0, 10.0, 0.0]);
    pose.turn("Chest", [0.6 * breath, 14.0, 0.0]);
    pose.turn("Neck", [2.0, -11.0, 0.0]);
    pose.turn("Head", [2.0, -13.0, 4.0]);
    // The roll takes out the turn of the torso.
    arm(pose, Side::Right, [-90.0 - 0.3 * breath, 0.0, 23.0 + 0.4 * cosine(phase)], 4.0);
    grip(pose, Side::Right, 1.0);
    curl(pose, Side::Right, &FINGERS[0], 0.0);
    arm(pose, Side::Left, [14.0, -22.0, 14.0], 92.0 + 2.0 * breath);
    grip(pose, Side::Left, 0.9);
    scarf(pose, 6.0, 2.5, phase);
}

/// Pumps both fists overhead, twice.
pub fn cheer(pose: &mut Pose, phase: f32) {
    let (pump, sway) = (cosine(2.0 * phase), sine(phase));
    pose.turn("Spine", [-2.0 - 1.5 * pump, 0.0, 2.5 * sway]);
    pose.turn("Chest", [-4.0 - 2.0 * pump, 4.0 * sway, 2.0 * sway]);
    pose.turn("Head", [-9.0 - 4.0 * cosine(2.0 * phase - 0.1), 0.0, -3.0 * sway]);
    for side in Side::BOTH {
        pose.turn_side(side, "Shoulder", [0.0, 0.0, 11.0 + 5.0 * pump]);
        arm(pose, side, [8.0, 70.0, 112.0 + 20.0 * pump], 46.0 - 28.0 * pump);
        grip(pose, side, 1.0);
    }
    scarf(pose, 16.0, 5.0, 2.0 * phase);
}
