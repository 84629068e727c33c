use glam::{Mat4, Vec3};

use crate::{failure, json, text};

/// A mesh with joint attributes, on a node that has no skin, and then whatever `rest` adds.
fn model(rest: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let gltf = format!(
        r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}, {{"translation": [1, 2, 3]}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}}}]}}],
        "accessors": [
            {{"componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [0, 0, 0]}},
            {{"componentType": 5121, "count": 3, "type": "VEC4"}},
            {{"componentType": 5126, "count": 3, "type": "VEC4"}}
        ]{rest}}}"#
    );
    std::fs::write(&file, gltf).unwrap();
    file
}

#[test]
fn joint_attributes_without_a_skin_and_a_skin_without_inverse_binds_are_handled() {
    assert!(failure(&["--model", model("").path().to_str().unwrap()]).contains("has no skin"));

    let file = model(r#", "skins": [{"joints": [1]}]"#);
    let path = file.path().to_str().unwrap();
    let posed: Vec<[f32; 16]> = json(&["pose", path]);
    assert_eq!(posed, [Mat4::from_translation(Vec3::new(1.0, 2.0, 3.0)).to_cols_array()]);
    text(&["--model", path, "--characters", "9", "--frames", "3"]);
}
