//! The hierarchy, and the skins that hang from it.

use std::ops::Range;

/// An affine transform, as four columns of three.
pub(crate) type Affine = [[f32; 3]; 4];

/// An index into [`Skeleton::bones`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BoneId(pub u32);

impl BoneId {
    /// The index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The nodes that matter to skinning: the joints and their ancestors.
#[derive(Debug)]
pub struct Skeleton {
    /// Depth first, so a bone's descendants directly follow it.
    pub bones: Vec<Bone>,
    /// The name of each bone, which may be empty or repeated.
    pub names: Vec<String>,
    /// In file order. A character's matrices are those of each skin in turn.
    pub skins: Vec<Skin>,
    /// The width of the model at rest, in its own units. It is above zero.
    pub size: f32,
    /// One for each of a character's matrices.
    pub(crate) joints: Vec<Joint>,
}

/// One node of a [`Skeleton`].
#[derive(Clone, Copy, Debug)]
pub struct Bone {
    /// The number of its ancestors.
    pub depth: u32,
    /// It comes earlier in the skeleton.
    pub parent: Option<BoneId>,
    pub(crate) local: Local,
}

/// A bone's transform in its parent's space.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Local {
    Fixed(Affine),
    /// A scale that is always 1 is left out.
    Posed {
        rotation: Value<4>,
        translation: Value<3>,
        scale: Option<Value<3>>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<const N: usize> {
    Fixed([f32; N]),
    /// The index of its first component among a pose's floats. The others follow a row apart.
    Posed(u32),
}

/// One skinning matrix to write.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Joint {
    pub inverse_bind: Affine,
    pub bone: BoneId,
    /// No vertex that it moves is further than this from it, in its own space.
    pub radius: f32,
}

/// The joints that one or more meshes are bound to.
#[derive(Clone, Debug)]
pub struct Skin {
    /// Empty if the file gives none.
    pub name: String,
    /// Its part of a character's matrices.
    pub matrices: Range<usize>,
}

impl Skeleton {
    /// The skinning matrices of one character.
    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    /// The bone of each of a skin's joints.
    pub fn bones_of(&self, skin: &Skin) -> impl Iterator<Item = BoneId> {
        self.joints[skin.matrices.clone()].iter().map(|joint| joint.bone)
    }

    /// The indices of `root` and its descendants.
    pub fn subtree(&self, root: BoneId) -> Range<usize> {
        let depth = self.bones[root.index()].depth;
        let descendants =
            self.bones[root.index() + 1..].iter().take_while(|bone| bone.depth > depth).count();
        root.index()..root.index() + 1 + descendants
    }
}
