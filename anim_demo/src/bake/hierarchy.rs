//! Which nodes become bones, in what order, and where they are at rest.

use glam::{DAffine3, DVec3, DVec4};

use crate::{
    rig::{BoneId, Channel},
    source::{Property, RestTransform, SourceJoint, SourceModel, Track},
};

pub(super) struct Hierarchy {
    /// The joints and their ancestors, depth first.
    pub bones: Vec<RestBone>,
    /// The bone of each node that has one.
    bone_of: Vec<Option<BoneId>>,
    /// The width of the model at rest.
    pub size: f64,
}

pub(super) struct RestBone {
    pub node: usize,
    pub parent: Option<usize>,
    pub depth: u32,
    /// The number of bones on the longest path from a root to a leaf through this one.
    pub chain: u32,
    /// The index of its last descendant, or else its own.
    pub last: usize,
    pub rest: RestTransform,
    pub in_scene: DAffine3,
}

impl Hierarchy {
    pub fn new(model: &SourceModel) -> Self {
        let mut wanted = vec![false; model.nodes.len()];
        for joint in model.skins.iter().flat_map(|skin| &skin.joints) {
            let mut next = Some(joint.node);
            while let Some(node) = next.filter(|&node| !wanted[node]) {
                (wanted[node], next) = (true, model.nodes[node].parent);
            }
        }

        // Filled backwards, so that the stack below gives them up in file order.
        let mut children = vec![Vec::new(); model.nodes.len()];
        let mut pending = Vec::new();
        for node in (0..model.nodes.len()).rev().filter(|&node| wanted[node]) {
            model.nodes[node]
                .parent
                .map_or(&mut pending, |parent| &mut children[parent])
                .push(node);
        }

        let mut hierarchy =
            Self { bones: Vec::new(), bone_of: vec![None; model.nodes.len()], size: 1.0 };
        while let Some(node) = pending.pop() {
            hierarchy.add(model, node);
            pending.append(&mut children[node]);
        }
        for index in (0..hierarchy.bones.len()).rev() {
            if let RestBone { parent: Some(parent), chain, last, .. } = hierarchy.bones[index] {
                let above = &mut hierarchy.bones[parent];
                (above.chain, above.last) = (above.chain.max(chain), above.last.max(last));
            }
        }
        hierarchy.size = hierarchy.measure(model);
        hierarchy
    }

    fn add(&mut self, model: &SourceModel, node: usize) {
        let parent = model.nodes[node].parent.map(|parent| self.bone(parent).index());
        let above = parent.map(|parent| &self.bones[parent]);
        let (rest, depth) = (model.nodes[node].rest, above.map_or(0, |above| above.depth + 1));
        let in_scene = above.map_or(DAffine3::IDENTITY, |above| above.in_scene) * affine(rest);
        let own = self.bones.len();
        self.bone_of[node] = Some(BoneId(own as u32));
        self.bones.push(RestBone {
            node,
            parent,
            depth,
            chain: depth + 1,
            last: own,
            rest,
            in_scene,
        });
    }

    /// The longest side of the box around the joints and the meshes.
    fn measure(&self, model: &SourceModel) -> f64 {
        let in_scene = |joint: &SourceJoint| self.bones[self.bone(joint.node).index()].in_scene;
        let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for skin in &model.skins {
            // Only the top joint places the meshes. A limb that rests away from its bind pose would
            // swing their whole box with it.
            let Some(top) = skin.joints.iter().min_by_key(|joint| self.bone(joint.node)) else {
                continue;
            };
            let place = in_scene(top) * DAffine3::from_mat4(top.inverse_bind.as_dmat4());
            let corners = skin.mesh_corners().map(|at| place.transform_point3(at.as_dvec3()));
            for point in corners.chain(skin.joints.iter().map(|joint| in_scene(joint).translation))
            {
                (low, high) = (low.min(point), high.max(point));
            }
        }
        Some((high - low).max_element()).filter(|size| (1e-9..1e15).contains(size)).unwrap_or(1.0)
    }

    /// The bone of a joint, or of a joint's ancestor.
    pub fn bone(&self, node: usize) -> BoneId {
        self.bone_of[node].expect("joints and their ancestors are bones")
    }

    /// What `track` sets, unless its node moves no joint.
    pub fn channel(&self, track: &Track) -> Option<Channel> {
        Some(Channel { bone: self.bone_of[track.node]?, property: track.property })
    }

    pub fn rest(&self, channel: Channel) -> DVec4 {
        let RestTransform::Parts { translation, rotation, scale } =
            self.bones[channel.bone.index()].rest
        else {
            unreachable!("no clip animates a matrix node")
        };
        match channel.property {
            Property::Rotation => DVec4::from(rotation.as_dquat()),
            Property::Translation => translation.as_dvec3().extend(0.0),
            Property::Scale => scale.as_dvec3().extend(0.0),
        }
    }
}

pub(super) fn affine(rest: RestTransform) -> DAffine3 {
    match rest {
        RestTransform::Parts { translation, rotation, scale } => {
            DAffine3::from_scale_rotation_translation(
                scale.as_dvec3(),
                rotation.as_dquat(),
                translation.as_dvec3(),
            )
        }
        RestTransform::Matrix(matrix) => DAffine3::from_mat4(matrix.as_dmat4()),
    }
}
