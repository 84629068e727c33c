//! Samples motion into keys.

use glam::{Quat, Vec3};

use crate::{pose::Pose, skeleton::JointId};

/// Keys a second.
pub const KEY_RATE: f32 = 30.0;

/// Values closer than this are the same. It is far above rounding error, so that every platform
/// keeps the same channels.
const SAME: f32 = 1e-4;

/// A named run of poses, one for each key.
pub struct Clip {
    /// The animation's name in the file.
    pub name: &'static str,
    /// The first is at time zero and the last at the clip's end.
    pub poses: Vec<Pose>,
}

/// The keys of one property of one joint, spread evenly over the clip.
pub struct Channel {
    /// The joint that it drives.
    pub joint: JointId,
    /// The property and its values.
    pub keys: Keys,
}

/// The values of a [`Channel`].
pub enum Keys {
    /// Offsets from the parent.
    Translation(Vec<Vec3>),
    /// Rotations, each in the same hemisphere as the one before.
    Rotation(Vec<Quat>),
}

impl Clip {
    /// Runs `motion` on a copy of `rest` at each key, with a phase that goes from 0 to 1.
    pub fn sample(
        name: &'static str,
        frames: u16,
        rest: &Pose,
        motion: fn(&mut Pose, f32),
    ) -> Self {
        let pose_at = |frame| {
            let mut pose = rest.clone();
            motion(&mut pose, f32::from(frame) / f32::from(frames));
            pose
        };
        Self { name, poses: (0..=frames).map(pose_at).collect() }
    }

    /// The length in seconds.
    pub fn duration(&self) -> f32 {
        (self.poses.len() - 1) as f32 / KEY_RATE
    }

    /// The channels that differ from `rest`.
    pub fn channels(&self, rest: &Pose) -> Vec<Channel> {
        let mut channels = Vec::new();
        for joint in rest.skeleton().ids() {
            let rest = rest.local(joint);
            let locals = self.poses.iter().map(|pose| pose.local(joint));
            let translations = locals.clone().map(|local| local.translation).collect();
            let rotations = locals.scan(rest.rotation, |last, local| {
                *last =
                    if last.dot(local.rotation) < 0.0 { -local.rotation } else { local.rotation };
                Some(*last)
            });
            let keys = [
                reduce(translations, rest.translation, Vec3::abs_diff_eq).map(Keys::Translation),
                reduce(rotations.collect(), rest.rotation, Quat::abs_diff_eq).map(Keys::Rotation),
            ];
            channels.extend(keys.into_iter().flatten().map(|keys| Channel { joint, keys }));
        }
        channels
    }
}

/// Drops keys that stay at rest, and keeps only the ends of keys that hold still.
fn reduce<T: Copy>(keys: Vec<T>, rest: T, near: fn(T, T, f32) -> bool) -> Option<Vec<T>> {
    let holds = |value| keys.iter().all(|&key| near(key, value, SAME));
    if holds(rest) {
        None
    } else if holds(keys[0]) {
        Some(vec![keys[0]; 2])
    } else {
        Some(keys)
    }
}
