//! Reads the node hierarchy, and proves that it is a forest.

use glam::{Quat, Vec3};

use super::{
    error::{Fault, Within, lookup},
    limits,
    schema::{Document, Node},
    transform,
};
use crate::source::{RestTransform, SourceClip, SourceNode};

pub fn read(document: &Document) -> Result<Vec<SourceNode>, Fault> {
    let parents = find_parents(&document.nodes)?;
    check_forest(&document.nodes, &parents)?;
    let nodes = document.nodes.iter().zip(parents).enumerate();
    nodes
        .map(|(index, (node, parent))| {
            let rest = rest_transform(node).within("node", index)?;
            Ok(SourceNode { name: node.name.0.clone(), parent, rest })
        })
        .collect()
}

/// Splits the matrix of every node that a clip moves. glTF forbids animating such a node, but
/// exporters do it.
pub fn decompose_animated(nodes: &mut [SourceNode], clips: &[SourceClip]) -> Result<(), Fault> {
    for track in clips.iter().flat_map(|clip| &clip.tracks) {
        let rest = &mut nodes[track.node].rest;
        if let RestTransform::Matrix(matrix) = *rest {
            *rest = transform::decompose(matrix).within("node", track.node)?;
        }
    }
    Ok(())
}

fn find_parents(nodes: &[Node]) -> Result<Vec<Option<usize>>, Fault> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for child in &node.children {
            lookup(nodes, "node", child.0).within("node", parent)?;
            if let Some(other) = parents[child.0].replace(parent)
                && other != parent
            {
                return Err(Fault::TwoParents(other, parent)).within("node", child.0);
            }
        }
    }
    Ok(parents)
}

/// Walks down from the roots a level at a time. Any node that is missed hangs from a cycle.
fn check_forest(nodes: &[Node], parents: &[Option<usize>]) -> Result<(), Fault> {
    let mut reached: Vec<bool> = parents.iter().map(Option::is_none).collect();
    let mut level: Vec<usize> = (0..nodes.len()).filter(|&node| reached[node]).collect();
    let mut depth = 0;
    while !level.is_empty() {
        depth += 1;
        limits::DEPTH.check(depth)?;
        level = level
            .iter()
            .flat_map(|&node| &nodes[node].children)
            .map(|child| child.0)
            .filter(|&child| !std::mem::replace(&mut reached[child], true))
            .collect();
    }

    // Climbing once for every node in the file is sure to end on the cycle itself.
    let missed = reached.iter().position(|reached| !reached);
    match std::iter::successors(missed, |&node| parents[node]).nth(nodes.len()) {
        Some(node) => Err(Fault::Cycle).within("node", node),
        None => Ok(()),
    }
}

fn rest_transform(node: &Node) -> Result<RestTransform, Fault> {
    if let Some(matrix) = &node.matrix {
        return transform::affine(matrix).map(RestTransform::Matrix);
    }
    let translation = node.translation.map_or(Vec3::ZERO, Vec3::from_array);
    let scale = node.scale.map_or(Vec3::ONE, Vec3::from_array);
    if !translation.is_finite() || !scale.is_finite() {
        return Err(Fault::NotFinite);
    }
    let rotation = node.rotation.map_or(Ok(Quat::IDENTITY), transform::unit_rotation)?;
    Ok(RestTransform::Parts { translation, rotation, scale })
}
