//! Reading meshes and materials.

use anim_demo::{
    bake::bake,
    import::{load_bytes, load_file},
    source::SourceModel,
    viewer::Looks,
};
use glam::Vec3;
use serde_json::{Value, json};

use crate::fixture::model;

fn bounds(looks: &Looks, mut source: SourceModel) -> [Vec3; 2] {
    looks.add_rigid_skins(&mut source);
    looks.bounds(&bake(&source).unwrap())
}

/// The top and the bottom of a model at rest.
fn heights(text: &str) -> [f32; 2] {
    let looks = Looks::read(text.as_bytes(), None).unwrap();
    bounds(&looks, load_bytes("model", text.as_bytes()).unwrap())
        .map(|corner| (corner.y * 10.0).round() / 10.0)
}

fn changed(pointer: &str, value: Value) -> String {
    let (mut model, (parent, field)) = (model(1.0), pointer.rsplit_once('/').unwrap());
    model.pointer_mut(parent).unwrap()[field] = value;
    model.to_string()
}

#[test]
fn a_rigid_part_is_where_its_nodes_put_it() {
    assert_eq!(heights(&model(1.0).to_string()), [0.0, 1.2]);
    assert_eq!(heights(&changed("/nodes/1/translation", json!([0, 5, 0]))), [0.6, 5.6]);
}

#[test]
fn a_skinned_mesh_ignores_its_own_node_and_one_outside_the_scene_is_left_out() {
    assert_eq!(heights(&changed("/nodes/3/translation", json!([0, 5, 0]))), [0.0, 1.2]);
    assert_eq!(heights(&changed("/scenes/0/nodes", json!([0]))), [0.0, 0.6]);
}

#[test]
fn joints_without_a_skin_make_a_rigid_part() {
    assert_eq!(heights(&changed("/nodes/2/mesh", json!(0))), [0.6, 1.5]);
}

#[test]
fn a_byte_order_mark_line_endings_and_fractional_spellings_change_nothing() {
    let text = format!("\u{feff}{:#}", model(1.0)).replace('\n', "\r\n");
    assert_eq!(heights(&text.replace("\"indices\": 2", "\"indices\": 2.0")), [0.0, 1.2]);
}

#[test]
fn vertex_colours_are_read_with_or_without_alpha() {
    let coloured = |accessor| {
        let text = changed("/meshes/1/primitives/0/attributes/COLOR_0", json!(accessor));
        Looks::read(text.as_bytes(), None).is_ok()
    };
    let [three_numbers, four_numbers, two_numbers] = [0, 4, 5].map(coloured);
    assert!(three_numbers && four_numbers && !two_numbers);
}

#[test]
fn damage_is_named_with_its_place() {
    for (pointer, value, expected) in [
        ("/meshes/1/primitives/0/material", json!(9), "refers to material 9"),
        (
            "/meshes/1/primitives/0/indices",
            json!(99),
            "node 2: mesh 1: primitive 0: refers to accessor 99",
        ),
        ("/accessors/1/count", json!(4), "refers to vertex 4, and has 4"),
        ("/accessors/1/count", json!(7), "POSITION: accessor 1: reaches byte 84, past the end"),
        ("/accessors/1/count", json!(4_000_000_000_u32), "past the limit of 8388608 corners"),
        ("/accessors/5/count", json!(5), "TEXCOORD_0: accessor 5: has 5 elements where 6"),
        ("/accessors/3/bufferView", json!(4), "names joint 255, and its skin has 2"),
        ("/buffers/1/uri", json!("/model.bin"), "only data URIs and relative paths"),
        ("/scenes/0/nodes", json!([]), "has no triangles to draw"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let error = Looks::read(changed(pointer, value).as_bytes(), Some(folder.path())).err();
        let error = error.expect(pointer).to_string();
        assert!(error.contains(expected), "{pointer}: {error}");
    }
}

#[test]
fn a_texture_that_cannot_be_had_is_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let basis = json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]);
    for (text, expected) in [
        (changed("/images/0/uri", json!("lost.png")), "\"lost.png\": cannot be read"),
        (changed("/images/0/uri", json!("data:,text")), "is not a whole PNG"),
        (changed("/textures", basis), "KHR_texture_basisu"),
    ] {
        let warnings = Looks::read(text.as_bytes(), Some(folder.path())).unwrap().warnings;
        assert!(warnings.len() == 1 && warnings[0].contains(expected), "{warnings:?}");
    }
}

#[test]
fn no_changed_number_causes_a_panic() {
    fn numbers(value: &Value, path: String, found: &mut Vec<String>) {
        match value {
            Value::Number(_) => found.push(path),
            Value::Array(items) => {
                items.iter().zip(0..).for_each(|(v, i)| numbers(v, format!("{path}/{i}"), found))
            }
            Value::Object(fields) => {
                fields.iter().for_each(|(k, v)| numbers(v, format!("{path}/{k}"), found))
            }
            _ => {}
        }
    }
    let (mut pointers, mut refused) = (Vec::new(), 0);
    numbers(&model(1.0), String::new(), &mut pointers);
    for pointer in &pointers {
        for number in [-1.0, 0.0, 1.0, 3.0, 5120.0, 4e9] {
            let mut model = model(1.0);
            *model.pointer_mut(pointer).unwrap() = json!(number);
            refused += usize::from(Looks::read(model.to_string().as_bytes(), None).is_err());
        }
    }
    assert!(refused > pointers.len());
}

#[test]
fn outside_models_are_read_whole_and_compression_does_not_move_them() {
    let Some(folder) = std::env::var_os("ANIM_DEMO_MODELS") else { return };
    let mut boxes = std::collections::BTreeMap::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let Ok(source) = load_file(&path) else { continue };
        let name = path.file_name().unwrap().to_string_lossy().into_owned();
        match Looks::read(&std::fs::read(&path).unwrap(), path.parent()) {
            Ok(looks) => _ = boxes.insert(name, bounds(&looks, source)),
            Err(error) => {
                assert!(error.to_string().contains("KHR_draco_mesh_compression"), "{name}: {error}")
            }
        }
    }
    assert!(
        !boxes.is_empty() && boxes.values().all(|[low, high]| (*high - *low).length().is_normal())
    );
    if let (Some(plain), Some(packed)) = (boxes.get("Fox.glb"), boxes.get("FoxQuantized.glb")) {
        assert!(
            plain.iter().zip(packed).all(|(a, b)| a.distance(*b) < 0.1),
            "{plain:?} {packed:?}"
        );
    }
}
