//! Everything that goes into one file.

use crate::{clip::Clip, mesh::Mesh, pose::Pose, skeleton::Skeleton};

/// A skinned mesh and its clips.
pub struct Rig {
    /// The name of the mesh and, in lower case, of the file.
    pub name: &'static str,
    /// The rest pose, which is also the bind pose.
    pub rest: Pose,
    /// The mesh, in the rest pose.
    pub mesh: Mesh,
    /// The clips, in file order.
    pub clips: Vec<Clip>,
}

impl Rig {
    /// Binds a drafted mesh in the pose `rest`.
    pub fn new(name: &'static str, rest: Pose, mut mesh: Mesh, clips: Vec<Clip>) -> Self {
        mesh.vertices = mesh.skinned(&Pose::draft(rest.skeleton().clone()), &rest);
        Self { name, rest, mesh, clips }
    }

    /// The joint hierarchy.
    pub fn skeleton(&self) -> &Skeleton {
        self.rest.skeleton()
    }
}
