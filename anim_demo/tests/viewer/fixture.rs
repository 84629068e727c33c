//! A small model whose picture shows whether it was skinned.

use std::{fs, io::Cursor, path::PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Two octahedra on the y axis, in a model that is about 2 × `unit` tall.
///
/// The skinned one is magenta, from a texture, and centred at 0.9. The rigid one is yellow. At rest
/// it is below the other, at 0.3, and the clip `Lift` holds its joint up so that it is at 1.6.
pub fn model(unit: f32) -> Value {
    let axes = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
    let points = |height: f32| {
        axes.map(|[x, y, z]| {
            [0.3 * x as f32, 0.3 * y as f32 + height, 0.3 * z as f32].map(|n| n * unit)
        })
    };
    let faces: [u16; 24] = [0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5];
    let (body, part, lifted) = (points(0.9), points(0.0), [0.0, 1.3 * unit, 0.0]);
    let arrays: [(&[u8], &str, u32, usize); 8] = [
        (bytemuck::cast_slice(&body), "VEC3", 5126, 6),
        (bytemuck::cast_slice(&part), "VEC3", 5126, 6),
        (bytemuck::cast_slice(&faces), "SCALAR", 5123, 24),
        (&[0; 24], "VEC4", 5121, 6),
        (&[255, 0, 0, 0].repeat(6), "VEC4", 5121, 6),
        (&[0; 48], "VEC2", 5126, 6),
        (&[0; 4], "SCALAR", 5126, 1),
        (bytemuck::cast_slice(&lifted), "VEC3", 5126, 1),
    ];
    let (mut buffers, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (bytes, shape, component, count)) in arrays.into_iter().enumerate() {
        buffers.push(json!({"uri": data_uri(bytes), "byteLength": bytes.len()}));
        views.push(json!({"buffer": index, "byteLength": bytes.len()}));
        accessors.push(json!({"bufferView": index, "type": shape, "componentType": component, "count": count, "normalized": index == 4}));
    }
    accessors[0]["min"] = json!([-0.3 * unit, 0.6 * unit, -0.3 * unit]);
    accessors[0]["max"] = json!([0.3 * unit, 1.2 * unit, 0.3 * unit]);

    let mut png = Cursor::new(Vec::new());
    let magenta = image::RgbImage::from_pixel(6, 3, [255, 0, 255].into());
    magenta.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let unlit = json!({"KHR_materials_unlit": {}});
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 3]}],
        "nodes": [
            {"name": "Root", "children": [1]},
            {"name": "Hand", "children": [2]},
            {"name": "Hand", "mesh": 1, "translation": [0.0, 0.3 * unit, 0.0]},
            {"mesh": 0, "skin": 0},
        ],
        "skins": [{"joints": [0, 1]}],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 3, "WEIGHTS_0": 4, "TEXCOORD_0": 5}, "indices": 2, "material": 0}]},
            {"primitives": [{"attributes": {"POSITION": 1}, "indices": 2, "material": 1}]},
        ],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": unlit},
            {"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 0, 1]}, "extensions": unlit},
        ],
        "textures": [{"source": 0}],
        "images": [{"uri": data_uri(png.get_ref())}],
        "animations": [{
            "name": "Lift",
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
            "samplers": [{"input": 6, "output": 7}],
        }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": buffers,
    })
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream,{}", percent_encode(bytes, NON_ALPHANUMERIC))
}

pub fn save(model: &Value, folder: &TempDir) -> PathBuf {
    let path = folder.path().join("model.gltf");
    fs::write(&path, model.to_string()).unwrap();
    path
}
