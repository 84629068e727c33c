//! A model as its file describes it: the loader's output and the baker's input.

use glam::{BVec3, Mat4, Quat, Vec3};

/// The nodes, skins and clips of one file. Every index in it is in range, every number is finite,
/// and the nodes form a forest.
#[derive(Clone, Debug, Default)]
pub struct SourceModel {
    /// In file order.
    pub nodes: Vec<SourceNode>,
    /// In file order; there is at least one.
    pub skins: Vec<SourceSkin>,
    /// In file order.
    pub clips: Vec<SourceClip>,
}

/// A node of the scene, which may or may not be a joint.
#[derive(Clone, Debug)]
pub struct SourceNode {
    /// Empty if the file gives none. Names may repeat.
    pub name: String,
    /// An index into [`SourceModel::nodes`], which may be higher than this node's own.
    pub parent: Option<usize>,
    /// Its place in its parent's space when no clip moves it.
    pub rest: RestTransform,
}

/// A node's transform, in whichever form the file gives it.
#[derive(Clone, Copy, Debug)]
pub enum RestTransform {
    /// Scale, then rotate, then translate.
    Parts {
        /// In the parent's space.
        translation: Vec3,
        /// Of unit length.
        rotation: Quat,
        /// Along the node's own axes.
        scale: Vec3,
    },
    /// An affine matrix. No clip animates such a node.
    Matrix(Mat4),
}

/// The joints that a mesh is bound to.
#[derive(Clone, Debug)]
pub struct SourceSkin {
    /// Empty if the file gives none.
    pub name: String,
    /// In the order that the mesh refers to them; there is at least one.
    pub joints: Vec<SourceJoint>,
    /// A box, as its lowest and highest corners, around the bind-pose vertices of the meshes that
    /// use this skin, where the file states one.
    pub mesh_bounds: Option<[Vec3; 2]>,
}

impl SourceSkin {
    /// The eight corners of [`Self::mesh_bounds`], or none.
    pub(crate) fn mesh_corners(&self) -> impl Iterator<Item = Vec3> {
        let sides = (0..8).map(|bits| BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0));
        sides.filter_map(|side| self.mesh_bounds.map(|[low, high]| Vec3::select(side, low, high)))
    }
}

/// One joint of a skin.
#[derive(Clone, Copy, Debug)]
pub struct SourceJoint {
    /// An index into [`SourceModel::nodes`].
    pub node: usize,
    /// From the mesh's space to the joint's; affine.
    pub inverse_bind: Mat4,
}

/// One animation.
#[derive(Clone, Debug)]
pub struct SourceClip {
    /// Empty if the file gives none. Names may repeat.
    pub name: String,
    /// The time of its last key on any channel, in seconds, including channels that are not loaded.
    pub duration: f32,
    /// At most one for each node and property.
    pub tracks: Vec<Track>,
}

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub struct Track {
    /// An index into [`SourceModel::nodes`].
    pub node: usize,
    /// What the values mean.
    pub property: Property,
    /// How the value passes from one key to the next.
    pub interpolation: Interpolation,
    /// In seconds; at least one, and never decreasing. Two equal times make a jump.
    pub times: Vec<f32>,
    /// One for each time or, for a cubic spline, three: in-tangent, value, out-tangent. A rotation
    /// is `[x, y, z, w]`, not zero but not always of unit length; a vector leaves the last at zero.
    pub values: Vec<[f32; 4]>,
}

/// The part of a node's transform that a track sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    /// A quaternion.
    Rotation,
    /// A vector.
    Translation,
    /// A vector.
    Scale,
}

/// The curves that glTF defines between keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Holds each value until the next key.
    Step,
    /// A straight line, or the shorter arc for rotations.
    Linear,
    /// A cubic Hermite spline.
    CubicSpline,
}
