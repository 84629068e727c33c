//! Encodes a rig as binary glTF 2.0.

pub mod buffer;

use std::collections::HashMap;

use glam::Mat4;
use serde_json::{Value, json};

use self::buffer::{Buffer, Usage};
use crate::{
    clip::{Clip, Keys},
    mesh::Mesh,
    pose::Pose,
    rig::Rig,
    skeleton::JointId,
    skin::Influences,
};

/// The bytes of the rig's file.
pub fn encode(rig: &Rig) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let primitive = primitive(&mut buffer, &rig.mesh);
    let skin = skin(&mut buffer, rig);
    let animations: Vec<_> =
        rig.clips.iter().map(|clip| animation(&mut buffer, clip, &rig.rest)).collect();
    let mut nodes: Vec<_> = rig.skeleton().ids().map(|id| node(&rig.rest, id)).collect();
    nodes.push(json!({ "name": rig.name, "mesh": 0, "skin": 0 }));

    let document = json!({
        "asset": { "version": "2.0", "generator": env!("CARGO_PKG_NAME") },
        "scene": 0,
        "scenes": [{ "nodes": [0, nodes.len() - 1] }],
        "nodes": nodes,
        "meshes": [{ "name": rig.name, "primitives": [primitive] }],
        "materials": [{
            "name": rig.name,
            "pbrMetallicRoughness": { "metallicFactor": 0.0, "roughnessFactor": 0.55 },
        }],
        "skins": [skin],
        "animations": animations,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "byteLength": buffer.bytes.len() }],
    });
    container(document, &buffer.bytes)
}

fn container(mut document: Value, binary: &[u8]) -> Vec<u8> {
    // Otherwise the order would depend on whether any crate enables serde_json's `preserve_order`.
    document.sort_all_objects();
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');

    let word = |value: usize| u32::try_from(value).expect("a file under 4 GiB").to_le_bytes();
    let chunks =
        [&word(text.len()), b"JSON", &text[..], &word(binary.len()), b"BIN\0", binary].concat();
    [b"glTF", &word(2), &word(12 + chunks.len()), &chunks[..]].concat()
}

fn node(rest: &Pose, id: JointId) -> Value {
    let (skeleton, local) = (rest.skeleton(), rest.local(id));
    let mut node = json!({
        "name": skeleton.joint(id).name,
        "translation": local.translation.to_array().map(short),
        "rotation": local.rotation.to_array().map(short),
    });
    let children = skeleton.ids().filter(|&child| skeleton.joint(child).parent == Some(id));
    let children: Vec<_> = children.map(JointId::index).collect();
    if !children.is_empty() {
        node["children"] = children.into();
    }
    node
}

/// Rounds away the digits that widening to `f64` would add to the JSON.
fn short(value: f32) -> f64 {
    (f64::from(value) * 1e7).round() / 1e7
}

fn primitive(buffer: &mut Buffer, mesh: &Mesh) -> Value {
    let vertices = || mesh.vertices.iter();
    let positions: Vec<_> = vertices().map(|vertex| vertex.position.to_array()).collect();
    let normals = vertices().map(|vertex| vertex.normal.to_array());
    // Eight bits of linear light would shift the hue of dark colours.
    let colours = vertices().map(|vertex| {
        let [red, green, blue] = vertex.colour.linear();
        [red, green, blue, 1.0].map(|channel| (channel * f32::from(u16::MAX)).round() as u16)
    });
    let (joints, weights): (Vec<_>, Vec<_>) =
        vertices().map(|vertex| quantise(vertex.influences)).unzip();
    let corners = mesh.triangles.as_flattened().iter();
    let indices = corners.map(|&corner| [u16::try_from(corner).expect("under 65,536 vertices")]);
    json!({
        "attributes": {
            "POSITION": buffer.push_bounded(Usage::Attribute, &positions),
            "NORMAL": buffer.push(Usage::Attribute, normals),
            "COLOR_0": buffer.push(Usage::NormalisedAttribute, colours),
            "JOINTS_0": buffer.push(Usage::Attribute, joints),
            "WEIGHTS_0": buffer.push(Usage::NormalisedAttribute, weights),
        },
        "indices": buffer.push(Usage::Indices, indices),
        "material": 0,
    })
}

/// Joints and weights as bytes. Rounding the running total makes the weights sum to exactly 255.
fn quantise(influences: Influences) -> ([u8; 4], [u8; 4]) {
    let (mut total, mut given) = (0.0, 0);
    let shares = influences.map(|(joint, weight)| {
        total += weight * 255.0;
        let share = total.round() as u8 - given;
        given += share;
        // glTF wants joint 0 wherever there is no weight.
        (if share == 0 { 0 } else { joint.0 }, share)
    });
    (shares.map(|(joint, _)| joint), shares.map(|(_, share)| share))
}

fn skin(buffer: &mut Buffer, rig: &Rig) -> Value {
    let inverse_bind = |id| Mat4::from(rig.rest.global(id).matrix().inverse()).to_cols_array();
    json!({
        "name": rig.name,
        "skeleton": 0,
        "joints": rig.skeleton().ids().map(JointId::index).collect::<Vec<_>>(),
        "inverseBindMatrices": buffer.push(Usage::Matrices, rig.skeleton().ids().map(inverse_bind)),
    })
}

fn animation(buffer: &mut Buffer, clip: &Clip, rest: &Pose) -> Value {
    let mut inputs = HashMap::new();
    let (mut channels, mut samplers) = (Vec::new(), Vec::new());
    for channel in clip.channels(rest) {
        let (path, count, output) = match &channel.keys {
            Keys::Translation(keys) => (
                "translation",
                keys.len(),
                buffer.push(Usage::Keys, keys.iter().map(|key| key.to_array())),
            ),
            Keys::Rotation(keys) => (
                "rotation",
                keys.len(),
                buffer.push(Usage::Keys, keys.iter().map(|key| key.to_array())),
            ),
        };
        let input = *inputs.entry(count).or_insert_with(|| {
            let time = |key| [key as f32 / (count - 1) as f32 * clip.duration()];
            buffer.push_bounded(Usage::Keys, &(0..count).map(time).collect::<Vec<_>>())
        });
        let target = json!({ "node": channel.joint.index(), "path": path });
        channels.push(json!({ "sampler": samplers.len(), "target": target }));
        samplers.push(json!({ "input": input, "output": output }));
    }
    json!({ "name": clip.name, "channels": channels, "samplers": samplers })
}
