//! Compressed buffer views.

use anim_demo::import::{limits::BUFFER_BYTES, load_bytes};
use meshoptimizer_rs::{
    Workspace,
    codec::{self, ExpMode, VertexEncoding},
};
use serde_json::json;

use crate::fixture::{Gltf, I16, VALUES, float_bytes};

const EXT: &str = "EXT_meshopt_compression";
const KHR: &str = "KHR_meshopt_compression";
const NUMBERS: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
const LAYOUT: &str = "/bufferViews/1/extensions/KHR_meshopt_compression";

/// Compresses two elements into view 1, over a fallback buffer with no data.
fn compressed(extension: &str, filter: &str, bytes: &[u8]) -> Gltf {
    let stride = bytes.len() / 2;
    let encoding = VertexEncoding::new(u8::from(extension == KHR), 2).unwrap();
    let stream =
        codec::encode_vertex_buffer(bytes, 2, stride, encoding, &mut Workspace::default()).unwrap();

    let mut model = Gltf::new().with("/extensionsRequired", json!([extension]));
    let layout = json!({
        "buffer": 0, "byteOffset": model.binary.len(), "byteLength": stream.len(),
        "byteStride": stride, "count": 2, "mode": "ATTRIBUTES", "filter": filter,
    });
    model.view(&stream);
    let fallback =
        json!({"byteLength": bytes.len(), "extensions": {extension: {"fallback": true}}});
    let buffer = model.push("/buffers", fallback);
    model.with(
        "/bufferViews/1",
        json!({"buffer": buffer, "byteLength": bytes.len(), "extensions": {extension: layout}}),
    )
}

fn unfiltered() -> Gltf {
    compressed(KHR, "NONE", &float_bytes(&NUMBERS))
}

#[test]
fn both_extensions_decode_their_own_bitstream() {
    for extension in [EXT, KHR] {
        assert_eq!(compressed(extension, "NONE", &float_bytes(&NUMBERS)).track().values, VALUES);
    }
}

#[test]
fn the_exponential_filter_restores_floats() {
    let workspace = &mut Workspace::default();
    let bytes = codec::encode_filter_exp(2, 12, 16, &NUMBERS, ExpMode::Separate, workspace);
    assert_eq!(compressed(EXT, "EXPONENTIAL", &bytes.unwrap()).track().values, VALUES);
}

#[test]
fn the_quaternion_filter_restores_rotations_with_their_signs() {
    let rotations = [0.0, -0.6, 0.0, 0.8, 0.8, 0.0, -0.6, 0.0];
    let bytes = codec::encode_filter_quat(2, 8, 16, &rotations, &mut Workspace::default());
    let track = compressed(EXT, "QUATERNION", &bytes.unwrap())
        .rotating()
        .with("/accessors/1/type", "VEC4")
        .with("/accessors/1/componentType", I16)
        .with("/accessors/1/normalized", true)
        .track();
    let found = track.values.as_flattened();
    assert!(found.iter().zip(rotations).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?}");
}

#[test]
fn a_layout_that_does_not_fit_its_stream_is_refused() {
    for (field, value, cause) in [
        ("byteLength", json!(8), "damaged meshopt data"),
        ("byteStride", json!(0), "damaged meshopt data"),
        ("mode", json!("TRIANGLES"), "damaged meshopt data"),
        ("filter", json!("QUATERNION"), "damaged meshopt data"),
        ("filter", json!("BLUR"), "damaged meshopt data"),
        ("byteOffset", json!(1000), "past the end of its buffer"),
        ("count", json!(1 << 20), "more than its bytes can hold"),
        ("count", json!(BUFFER_BYTES.max), BUFFER_BYTES.unit),
    ] {
        unfiltered().with(&format!("{LAYOUT}/{field}"), value).assert_refused(cause);
    }
}

#[test]
fn changing_any_one_byte_of_a_stream_never_panics_or_gives_a_nan() {
    for position in 0..unfiltered().binary.len() {
        for byte in [0x00, 0x55, 0xaa, 0xff] {
            let mut changed = unfiltered();
            changed.binary[position] = byte;
            let Ok(model) = load_bytes("model", &changed.glb()) else { continue };
            assert!(model.clips[0].tracks[0].values.as_flattened().iter().all(|n| n.is_finite()));
        }
    }
}
