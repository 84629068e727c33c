//! A four-legged dragon with wings and a long tail.

mod body;
mod clips;
mod head;
mod joints;
mod limbs;
mod palette;

use std::rc::Rc;

use crate::{clip::Clip, mesh::Mesh, pose::Pose, rig::Rig};

/// Builds the rig.
pub fn rig() -> Rig {
    let skeleton = Rc::new(joints::skeleton());
    let mut mesh = Mesh::new(skeleton.clone());
    limbs::add_left(&mut mesh);
    head::add_left(&mut mesh);
    mesh.mirror();
    head::add_centre(&mut mesh);
    body::add(&mut mesh);

    let rest = Pose::draft(skeleton);
    let clips = vec![
        Clip::sample("Idle", 72, &rest, clips::idle),
        Clip::sample("Walk", clips::WALK.frames, &rest, clips::walk),
        Clip::sample("Run", clips::RUN.frames, &rest, clips::run),
        Clip::sample("Roar", 66, &rest, clips::roar),
    ];
    Rig::new("Creature", rest, mesh, clips)
}
