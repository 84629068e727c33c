//! The pieces of a pose that several clips share.

use super::joints::{Digit, FINGERS, SCARF, THUMB};
use crate::{
    curve::sine,
    pose::{Angles, Pose},
    skeleton::Side,
};

/// The grip of a hand that hangs loose.
pub const RELAXED: f32 = 0.25;

/// Stands with the arms clear of the body and the hands loose.
pub fn rest(pose: &mut Pose) {
    for side in Side::BOTH {
        arm(pose, side, [3.0, 0.0, 10.0], 14.0);
        grip(pose, side, RELAXED);
    }
}

/// Turns an upper arm, and bends its elbow by `elbow` degrees.
pub fn arm(pose: &mut Pose, side: Side, upper: Angles, elbow: f32) {
    pose.turn_side(side, "UpperArm", upper);
    pose.turn_side(side, "Forearm", [-elbow, 0.0, 0.0]);
}

/// Closes a hand, from flat at 0 to a fist at 1.
pub fn grip(pose: &mut Pose, side: Side, closed: f32) {
    for (finger, lead) in FINGERS.iter().zip([-0.3, -0.1, 0.1, 0.3]) {
        // In a half-closed hand the little finger is ahead of the index.
        curl(pose, side, finger, closed + lead * closed * (1.0 - closed));
    }
    let bends = [[10.0, -30.0, -14.0], [22.0, 0.0, -22.0], [35.0, 0.0, -20.0]];
    for (stem, bend) in THUMB.stems().iter().zip(bends) {
        pose.turn_side(side, stem, bend.map(|angle| angle * closed));
    }
}

/// Curls one finger, from straight at 0 to touching the palm at 1.
pub fn curl(pose: &mut Pose, side: Side, finger: &Digit, closed: f32) {
    for (stem, bend) in finger.stems().iter().zip([80.0, 95.0, 60.0]) {
        pose.turn_side(side, stem, [0.0, 0.0, -bend * closed]);
    }
}

/// Raises the scarf by `lift` degrees, and sends a ripple of `flutter` degrees down it.
pub fn scarf(pose: &mut Pose, lift: f32, flutter: f32, phase: f32) {
    let links = [(0.6, 0.4, 0.0), (0.3, 0.8, 0.2), (0.1, 1.2, 0.4), (0.0, 1.5, 0.6)];
    for (joint, (share, looseness, lag)) in SCARF.into_iter().zip(links) {
        let ripple = |offset: f32| flutter * looseness * sine(phase - lag + offset);
        pose.turn(joint, [lift * share + ripple(0.0), 0.0, 0.5 * ripple(0.25)]);
    }
}
