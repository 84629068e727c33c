//! A transform for every joint of a skeleton.

use std::rc::Rc;

use glam::{Affine3A, EulerRot, Quat, Vec3};

use crate::skeleton::{JointId, Side, Skeleton};

/// Degrees about X (pitch), Y (yaw) and Z (roll).
///
/// Positive pitch leans a spine forward, swings a hanging limb back and points a toe down. Positive
/// yaw turns to the left. Positive roll lifts a left limb outward. Yaw applies first, so it twists an
/// upright or hanging bone about itself.
pub type Angles = [f32; 3];

/// The rotation that `angles` describe.
pub fn rotation(angles: Angles) -> Quat {
    let [pitch, yaw, roll] = angles.map(f32::to_radians);
    Quat::from_euler(EulerRot::XZY, pitch, roll, yaw)
}

/// A rotation followed by a translation.
#[derive(Clone, Copy)]
pub struct Transform {
    /// In metres.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
}

impl Transform {
    /// The same transform as a matrix.
    pub fn matrix(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.translation)
    }
}

/// Every joint's transform relative to its parent.
#[derive(Clone)]
pub struct Pose {
    skeleton: Rc<Skeleton>,
    locals: Vec<Transform>,
}

impl Pose {
    /// The skeleton as it was drafted, with no joint turned.
    pub fn draft(skeleton: Rc<Skeleton>) -> Self {
        let unturned =
            |id| Transform { translation: skeleton.offset(id), rotation: Quat::IDENTITY };
        Self { locals: skeleton.ids().map(unturned).collect(), skeleton }
    }

    /// The skeleton that is posed.
    pub fn skeleton(&self) -> &Rc<Skeleton> {
        &self.skeleton
    }

    /// A joint's transform relative to its parent.
    pub fn local(&self, id: JointId) -> Transform {
        self.locals[id.index()]
    }

    /// A joint's transform in model space.
    pub fn global(&self, id: JointId) -> Transform {
        let local = self.local(id);
        let Some(parent) = self.skeleton.joint(id).parent else { return local };
        let Transform { translation, rotation } = self.global(parent);
        Transform {
            translation: translation + rotation * local.translation,
            rotation: rotation * local.rotation,
        }
    }

    /// Moves a joint by `offset`, in its parent's space.
    pub fn shift(&mut self, joint: &str, offset: [f32; 3]) {
        self.locals[self.skeleton.id(joint).index()].translation += Vec3::from(offset);
    }

    /// Sets a joint's rotation, measured from the draft.
    pub fn turn(&mut self, joint: &str, angles: Angles) {
        self.locals[self.skeleton.id(joint).index()].rotation = rotation(angles);
    }

    /// Sets the rotation of one of a pair of joints. The angles are as for the left one.
    pub fn turn_side(&mut self, side: Side, stem: &str, [pitch, yaw, roll]: Angles) {
        self.turn(&side.of(stem), [pitch, yaw * side.sign(), roll * side.sign()]);
    }

    /// Sets a joint's rotation in model space, whatever its ancestors do.
    pub fn orient(&mut self, id: JointId, rotation: Quat) {
        let parent = self.skeleton.joint(id).parent;
        let inherited = parent.map_or(Quat::IDENTITY, |parent| self.global(parent).rotation);
        self.locals[id.index()].rotation = (inherited.inverse() * rotation).normalize();
    }
}
