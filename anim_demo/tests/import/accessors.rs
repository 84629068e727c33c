//! The ways that numbers are laid out in buffers.

use serde_json::json;

use crate::fixture::{Gltf, I8, I16, U8, U16, VALUES, float_bytes};

fn stored_as(component: u32, normalized: bool, bytes: &[u8]) -> Gltf {
    let mut model = Gltf::new();
    let view = model.view(bytes);
    model
        .with("/accessors/1/bufferView", view)
        .with("/accessors/1/componentType", component)
        .with("/accessors/1/normalized", normalized)
}

/// Replaces the values at `indices` with sevens.
fn sparse(indices: &[u8]) -> Gltf {
    let mut model = Gltf::new();
    let sparse = json!({
        "count": indices.len(),
        "indices": {"bufferView": model.view(indices), "componentType": U8},
        "values": {"bufferView": model.view(&float_bytes(&vec![7.0; indices.len() * 3]))},
    });
    model.with("/accessors/1/sparse", sparse)
}

#[test]
fn normalised_integers_span_minus_one_to_one() {
    let signed = [[1.0, -1.0, -1.0, 0.0], [0.0; 4]];
    let unsigned = [[1.0, 0.2, 0.0, 0.0], [0.0; 4]];
    let cases = [
        (I8, [127, -127, -128, 0, 0, 0].map(i8::to_le_bytes).concat(), signed),
        (I16, [32767, -32767, -32768, 0, 0, 0].map(i16::to_le_bytes).concat(), signed),
        (U8, vec![255, 51, 0, 0, 0, 0], unsigned),
        (U16, [65535, 13107, 0, 0, 0, 0].map(u16::to_le_bytes).concat(), unsigned),
    ];
    for (component, bytes, expected) in cases {
        assert_eq!(stored_as(component, true, &bytes).track().values, expected, "{component}");
    }
}

#[test]
fn offsets_and_strides_skip_interleaved_data() {
    let model = stored_as(U8, false, &[9, 1, 2, 3, 9, 9, 9, 9, 9, 4, 5, 6])
        .with("/accessors/1/byteOffset", 1)
        .with("/bufferViews/2/byteStride", 8);
    assert_eq!(model.track().values, VALUES);
}

#[test]
fn sparse_values_replace_those_of_the_view() {
    assert_eq!(sparse(&[1]).track().values, [VALUES[0], [7.0, 7.0, 7.0, 0.0]]);
}

#[test]
fn an_accessor_without_a_view_starts_as_zeros() {
    let model = sparse(&[1]).with("/accessors/1/bufferView", ());
    assert_eq!(model.track().values, [[0.0; 4], [7.0, 7.0, 7.0, 0.0]]);
}

#[test]
fn sparse_indices_must_rise_and_stay_in_range() {
    for indices in [&[2][..], &[1, 0], &[1, 1]] {
        sparse(indices).assert_refused("sparse indices");
    }
}

#[test]
fn a_layout_that_does_not_fit_its_data_is_refused() {
    for (pointer, value, cause) in [
        ("/accessors/1/byteOffset", json!(4), "past the end of its buffer view at 24"),
        ("/accessors/1/byteOffset", json!(u32::MAX), "past the end of its buffer view"),
        ("/accessors/1/type", json!("VEC2"), "where \"VEC3\" is needed"),
        ("/accessors/1/componentType", json!(5130), "component type 5130"),
        ("/accessors/1/bufferView", json!(9), "buffer view 9, which is out of range"),
        ("/bufferViews/1/byteStride", json!(8), "12 bytes, but a stride of 8"),
        ("/bufferViews/1/byteLength", json!(25), "past the end of its buffer at 32"),
        ("/bufferViews/1/buffer", json!(9), "buffer 9, which is out of range"),
        ("/buffers/0/byteLength", json!(36), "truncated"),
    ] {
        Gltf::new().with(pointer, value).assert_refused(cause);
    }
}

#[test]
fn only_the_first_buffer_can_be_the_binary_chunk() {
    let mut model = Gltf::new().with("/bufferViews/1/buffer", 1);
    model.push("/buffers", json!({"byteLength": 32}));
    model.assert_refused("buffer 1: has no URI");
}
