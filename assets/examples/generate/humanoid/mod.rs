//! A helmeted ranger with a scarf.

mod body;
mod gestures;
mod joints;
mod limbs;
mod locomotion;
mod palette;
mod posture;

use std::rc::Rc;

use crate::{clip::Clip, mesh::Mesh, pose::Pose, rig::Rig};

/// Builds the rig.
pub fn rig() -> Rig {
    let skeleton = Rc::new(joints::skeleton());
    let mut mesh = Mesh::new(skeleton.clone());
    limbs::add_left(&mut mesh);
    body::add_left(&mut mesh);
    mesh.mirror();
    body::add_centre(&mut mesh);

    let mut rest = Pose::draft(skeleton);
    posture::rest(&mut rest);
    let clips = vec![
        Clip::sample("Idle", 90, &rest, locomotion::idle),
        Clip::sample("Walk", locomotion::WALK.frames, &rest, locomotion::walk),
        Clip::sample("Run", locomotion::RUN.frames, &rest, locomotion::run),
        Clip::sample("Crouch", 60, &rest, locomotion::crouch),
        Clip::sample("Jump", 42, &rest, locomotion::jump),
        Clip::sample("Wave", 36, &rest, gestures::wave),
        Clip::sample("Aim", 48, &rest, gestures::aim),
        Clip::sample("Cheer", 30, &rest, gestures::cheer),
    ];
    Rig::new("Humanoid", rest, mesh, clips)
}
