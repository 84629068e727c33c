//! The joint hierarchy, as drafted.

use glam::Vec3;

/// A half of the body.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// Towards +X.
    Left,
    /// Towards -X.
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The name of this side's joint: `Hand` becomes `Hand.L` or `Hand.R`.
    pub fn of(self, stem: &str) -> String {
        match self {
            Self::Left => format!("{stem}.L"),
            Self::Right => format!("{stem}.R"),
        }
    }

    /// The sign of X on this side.
    pub fn sign(self) -> f32 {
        match self {
            Self::Left => 1.0,
            Self::Right => -1.0,
        }
    }

    /// This side's place in a cycle: the right runs half of one after the left.
    pub fn phase(self, left: f32) -> f32 {
        match self {
            Self::Left => left,
            Self::Right => left + 0.5,
        }
    }
}

/// A joint's place in [`Skeleton::joints`], which is also its glTF node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JointId(pub u8);

impl JointId {
    /// The index into any per-joint list.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// One joint.
pub struct Joint {
    /// Unique in its skeleton.
    pub name: String,
    /// `None` for the root.
    pub parent: Option<JointId>,
    /// In model space, as drafted.
    pub position: Vec3,
}

/// Joints, with parents before their children.
pub struct Skeleton(Vec<Joint>);

impl Skeleton {
    /// A skeleton of one joint, `Root`, at the origin.
    pub fn new() -> Self {
        Self(vec![Joint { name: "Root".into(), parent: None, position: Vec3::ZERO }])
    }

    /// Hangs a chain of joints from `parent`, each the child of the one before.
    pub fn chain(&mut self, parent: &str, links: &[(impl AsRef<str>, [f32; 3])]) {
        let mut parent = self.id(parent);
        for (name, position) in links {
            let id = JointId(self.0.len().try_into().expect("at most 256 joints"));
            let name = name.as_ref().to_owned();
            self.0.push(Joint { name, parent: Some(parent), position: Vec3::from(*position) });
            parent = id;
        }
    }

    /// Adds a `.R` joint for every `.L` joint.
    pub fn mirror(&mut self) {
        for id in self.ids() {
            let Joint { name, parent: Some(parent), position } = self.joint(id) else { continue };
            let Some(stem) = name.strip_suffix(".L") else { continue };
            let link = (Side::Right.of(stem), [-position.x, position.y, position.z]);
            let parent = self.joint(self.mirrored(*parent)).name.clone();
            self.chain(&parent, &[link]);
        }
    }

    /// The right twin of a left joint. Any other joint is its own twin.
    pub fn mirrored(&self, id: JointId) -> JointId {
        self.joint(id).name.strip_suffix(".L").map_or(id, |stem| self.id(&Side::Right.of(stem)))
    }

    /// Finds a joint, and panics if there is none of that name.
    pub fn id(&self, name: &str) -> JointId {
        let found = self.ids().find(|&id| self.joint(id).name == name);
        found.unwrap_or_else(|| panic!("no joint is named {name}"))
    }

    /// Every joint's id, in order.
    pub fn ids(&self) -> impl Iterator<Item = JointId> + use<> {
        (0..=u8::MAX).map(JointId).take(self.0.len())
    }

    /// The joint with this id.
    pub fn joint(&self, id: JointId) -> &Joint {
        &self.0[id.index()]
    }

    /// Every joint, in order.
    pub fn joints(&self) -> &[Joint] {
        &self.0
    }

    /// The drafted offset of a joint from its parent.
    pub fn offset(&self, id: JointId) -> Vec3 {
        let joint = self.joint(id);
        joint.position - joint.parent.map_or(Vec3::ZERO, |parent| self.joint(parent).position)
    }
}
