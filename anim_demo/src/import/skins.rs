//! Reads skins: their joints, and the box around the meshes that use them.

use std::collections::{HashMap, hash_map::Entry};

use glam::{Mat4, Vec3};

use super::{
    accessor::Accessors,
    error::{Fault, Within, lookup},
    limits,
    schema::{Document, Mesh, Skin},
    transform,
};
use crate::source::{SourceJoint, SourceSkin};

type Bounds = Option<[Vec3; 2]>;

pub fn read(document: &Document, accessors: &Accessors) -> Result<Vec<SourceSkin>, Fault> {
    if document.skins.is_empty() {
        return Err(Fault::NoSkin);
    }
    limits::JOINTS.check(document.skins.iter().map(|skin| skin.joints.len()).sum())?;

    let skins = document.skins.iter().zip(skin_bounds(document, accessors)?).enumerate();
    skins
        .map(|(index, (skin, mesh_bounds))| {
            let joints = read_joints(document, accessors, skin).within("skin", index)?;
            Ok(SourceSkin { name: skin.name.0.clone(), joints, mesh_bounds })
        })
        .collect()
}

fn read_joints(
    document: &Document,
    accessors: &Accessors,
    skin: &Skin,
) -> Result<Vec<SourceJoint>, Fault> {
    if skin.joints.is_empty() {
        return Err(Fault::NoJoints);
    }
    let matrices = match skin.inverse_bind_matrices {
        Some(accessor) => accessors.read(accessor, skin.joints.len())?,
        None => vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()],
    };
    let joints = skin.joints.iter().zip(&matrices).enumerate();
    joints
        .map(|(index, (node, matrix))| {
            lookup(&document.nodes, "node", node.0).within("joint", index)?;
            let inverse_bind = transform::affine(matrix).within("joint", index)?;
            Ok(SourceJoint { node: node.0, inverse_bind })
        })
        .collect()
}

/// One for each skin.
fn skin_bounds(document: &Document, accessors: &Accessors) -> Result<Vec<Bounds>, Fault> {
    let mut of_skins = vec![None; document.skins.len()];
    // Remembered, or many nodes sharing a mesh of many primitives would take quadratic time.
    let mut of_meshes = HashMap::new();
    for (index, node) in document.nodes.iter().enumerate() {
        let (Some(skin), Some(mesh)) = (node.skin, node.mesh) else { continue };
        let so_far = *lookup(&of_skins, "skin", skin.0).within("node", index)?;
        let bounds = match of_meshes.entry(mesh.0) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => {
                let found = lookup(&document.meshes, "mesh", mesh.0).within("node", index)?;
                *slot.insert(mesh_bounds(found, accessors).within("mesh", mesh.0)?)
            }
        };
        of_skins[skin.0] = union(so_far, bounds);
    }
    Ok(of_skins)
}

fn mesh_bounds(mesh: &Mesh, accessors: &Accessors) -> Result<Bounds, Fault> {
    mesh.primitives
        .iter()
        .filter_map(|primitive| primitive.attributes.position)
        .try_fold(None, |so_far, positions| Ok(union(so_far, accessors.bounds(positions)?)))
}

fn union(a: Bounds, b: Bounds) -> Bounds {
    a.into_iter().chain(b).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}
