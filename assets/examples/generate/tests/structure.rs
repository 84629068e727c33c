//! What the library's documentation promises of joints, clips and sizes.

use std::iter::successors;

use glam::Vec3;

use super::{clip, rigs};
use crate::{humanoid, rig::Rig, skeleton::JointId};

fn is_upper_body(rig: &Rig, joint: JointId) -> bool {
    let skeleton = rig.skeleton();
    successors(Some(joint), |&id| skeleton.joint(id).parent).any(|id| id == skeleton.id("Spine"))
}

#[test]
fn rigs_have_their_documented_joints() {
    for (rig, count) in rigs().iter().zip([56, 39]) {
        assert_eq!(rig.skeleton().joints().len(), count);
        for id in rig.skeleton().ids() {
            assert_eq!(rig.skeleton().id(&rig.skeleton().joint(id).name), id, "a name is repeated");
        }
        for name in "Root Hips Spine Chest Neck Head Hand.L Hand.R Foot.L Foot.R".split(' ') {
            assert!(rig.skeleton().joints().iter().any(|joint| joint.name == name), "no {name}");
        }
    }
}

#[test]
fn rigs_have_their_documented_clips() {
    let [humanoid, creature] = rigs().map(|rig| {
        let entries = rig.clips.iter().map(|clip| format!("{} {:.2}", clip.name, clip.duration()));
        entries.collect::<Vec<_>>().join(", ")
    });
    assert_eq!(
        humanoid,
        "Idle 3.00, Walk 1.07, Run 0.73, Crouch 2.00, Jump 1.40, Wave 1.20, Aim 1.60, Cheer 1.00"
    );
    assert_eq!(creature, "Idle 2.40, Walk 1.20, Run 0.60, Roar 2.20");
}

#[test]
fn rigs_have_their_documented_sizes() {
    let [humanoid, creature] = rigs().map(|rig| {
        let positions = || rig.mesh.vertices.iter().map(|vertex| vertex.position);
        positions().reduce(Vec3::max).unwrap() - positions().reduce(Vec3::min).unwrap()
    });
    assert!((humanoid.y - 1.8).abs() < 0.05, "{humanoid}");
    assert!((creature.z - 3.9).abs() < 0.05, "{creature}");
}

#[test]
fn the_spine_carries_the_upper_body_and_nothing_else() {
    let rig = humanoid::rig();
    for id in rig.skeleton().ids() {
        let name = &rig.skeleton().joint(id).name;
        let lower = ["Root", "Hips", "Thigh", "Shin", "Foot", "Toe"];
        assert_ne!(is_upper_body(&rig, id), lower.iter().any(|s| name.starts_with(s)), "{name}");
    }
}

#[test]
fn gestures_move_only_the_upper_body() {
    let rig = humanoid::rig();
    for name in ["Wave", "Aim", "Cheer"] {
        let channels = clip(&rig, name).channels(&rig.rest);
        assert!(!channels.is_empty(), "{name}");
        assert!(channels.iter().all(|channel| is_upper_body(&rig, channel.joint)), "{name}");
    }
}
