//! How the clips move, measured on the skinned mesh.

use anim_demo_assets::{CREATURE_SPEEDS, HUMANOID_SPEEDS};
use glam::Vec3;

use super::{clip, rigs};
use crate::{clip::KEY_RATE, humanoid, pose::Pose, rig::Rig};

/// How far from the ground, in metres, a vertex may be and still count as on it.
const CONTACT: f32 = 0.004;

fn positions(rig: &Rig, pose: &Pose) -> Vec<Vec3> {
    rig.mesh.skinned(&rig.rest, pose).iter().map(|vertex| vertex.position).collect()
}

fn lowest(positions: impl IntoIterator<Item = Vec3>) -> f32 {
    positions.into_iter().map(|position| position.y).fold(f32::INFINITY, f32::min)
}

#[test]
fn clips_end_where_they_start() {
    for rig in rigs() {
        for clip in &rig.clips {
            let [first, last] = [0, clip.poses.len() - 1].map(|i| positions(&rig, &clip.poses[i]));
            let gap = first.iter().zip(last).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
            assert!(gap < 1e-4, "{} {} jumps by {gap} m", rig.name, clip.name);
        }
    }
}

#[test]
fn feet_neither_sink_nor_float() {
    for rig in rigs() {
        for clip in &rig.clips {
            let heights = clip.poses.iter().map(|pose| lowest(positions(&rig, pose)));
            let heights: Vec<_> = heights.collect();
            let context = format!("{} {}: {heights:?}", rig.name, clip.name);
            assert!(heights.iter().all(|&height| height > -CONTACT), "{context}");

            let airborne = heights.iter().filter(|&&height| height > CONTACT).count();
            let flies = ["Run", "Jump"].contains(&clip.name);
            let allowed = if flies { 1..heights.len() / 2 } else { 0..1 };
            assert!(allowed.contains(&airborne), "{context}");
        }
    }
}

#[test]
fn planted_feet_pass_at_the_published_speed() {
    for (rig, speeds) in rigs().iter().zip([HUMANOID_SPEEDS, CREATURE_SPEEDS]) {
        for (name, speed) in [("Walk", speeds.walk), ("Run", speeds.run)] {
            let frames: Vec<_> =
                clip(rig, name).poses.iter().map(|pose| positions(rig, pose)).collect();
            let moves = frames.array_windows().flat_map(|[from, to]| from.iter().zip(to));
            let slides: Vec<_> = moves
                .filter(|(from, to)| from.y.max(to.y) < CONTACT / 2.0)
                .map(|(from, to)| (to - from + Vec3::Z * speed / KEY_RATE).length())
                .collect();
            assert!(slides.len() > frames.len(), "{} {name} hardly touches down", rig.name);
            let worst = slides.into_iter().fold(0.0, f32::max);
            assert!(worst < 0.006, "{} {name} slides {worst} m in a frame", rig.name);
        }
    }
}

#[test]
fn strides_start_as_the_left_foot_lands() {
    for rig in rigs() {
        let foot = ["Foot.L", "Toe.L"].map(|name| rig.skeleton().id(name));
        let height = |pose| {
            let vertices = rig.mesh.skinned(&rig.rest, pose).into_iter();
            lowest(vertices.filter(|v| foot.contains(&v.influences[0].0)).map(|v| v.position))
        };
        for name in ["Walk", "Run"] {
            let poses = &clip(&rig, name).poses;
            assert!(height(&poses[0]) < CONTACT, "{} {name} lands late", rig.name);
            assert!(height(&poses[poses.len() - 3]) > CONTACT, "{} {name} lands early", rig.name);
        }
    }
}

#[test]
fn aim_points_the_right_arm_forward() {
    let rig = humanoid::rig();
    for pose in &clip(&rig, "Aim").poses {
        let [shoulder, hand] =
            ["UpperArm.R", "Hand.R"].map(|name| pose.global(rig.skeleton().id(name)).translation);
        assert!((hand - shoulder).angle_between(Vec3::Z).to_degrees() < 4.0);
    }
}
