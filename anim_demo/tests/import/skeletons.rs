//! Nodes and skins.

use anim_demo::source::RestTransform;
use glam::{Mat4, Quat, Vec3, vec3};
use serde_json::{Value, json};

use crate::fixture::{F32, Gltf, I16};

fn with_matrix(node: usize, matrix: Mat4) -> Gltf {
    Gltf::new().with(&format!("/nodes/{node}/matrix"), matrix.to_cols_array().to_vec())
}

fn with_inverse_binds(matrices: &[Mat4]) -> Gltf {
    let mut model = Gltf::new();
    let accessor = model.floats(&matrices.iter().map(Mat4::to_cols_array).collect::<Vec<_>>());
    model.with("/skins/0/inverseBindMatrices", accessor)
}

/// Adds a node and a mesh for each accessor of positions, bound to the skin given with it.
fn with_meshes(meshes: &[(Option<usize>, Value)]) -> Gltf {
    let mut model = Gltf::new().with("/meshes", json!([]));
    for (skin, positions) in meshes {
        let attributes = json!({"POSITION": model.push("/accessors", positions.clone())});
        let mesh = model.push("/meshes", json!({"primitives": [{"attributes": attributes}]}));
        model.push("/nodes", json!({"mesh": mesh, "skin": skin}));
    }
    model
}

fn positions(min: [i32; 3], max: [i32; 3]) -> Value {
    json!({"componentType": F32, "type": "VEC3", "count": 3, "min": min, "max": max})
}

fn shear() -> Mat4 {
    let mut matrix = Mat4::IDENTITY;
    matrix.y_axis.x = 0.5;
    matrix
}

#[test]
fn nodes_keep_their_order_whatever_their_names_and_parents() {
    let nodes = json!([{"name": "bone"}, {"name": "bone", "children": [0]}, {"children": [1]}]);
    let model = Gltf::new().with("/nodes", nodes).load();
    let found: Vec<_> = model.nodes.iter().map(|node| (node.name.as_str(), node.parent)).collect();
    assert_eq!(found, [("bone", Some(1)), ("bone", Some(2)), ("", None)]);
}

#[test]
fn a_rest_rotation_is_made_unit_length() {
    let model = Gltf::new().with("/nodes/0/rotation", json!([0, 2, 0, 0])).load();
    let RestTransform::Parts { rotation, .. } = model.nodes[0].rest else { panic!("a matrix") };
    assert_eq!(rotation.to_array(), [0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_matrix_that_no_clip_moves_is_kept_as_it_is() {
    let rest = with_matrix(0, shear()).load().nodes[0].rest;
    assert!(matches!(rest, RestTransform::Matrix(matrix) if matrix == shear()));
}

#[test]
fn an_animated_matrix_is_split_into_parts_even_if_it_mirrors() {
    let turn = Quat::from_rotation_z(1.0);
    let matrix = Mat4::from_scale_rotation_translation(vec3(1.0, -2.0, 3.0), turn, Vec3::X);
    let rest = with_matrix(1, matrix).load().nodes[1].rest;
    let RestTransform::Parts { translation, rotation, scale } = rest else { panic!("a matrix") };
    let rebuilt = Mat4::from_scale_rotation_translation(scale, rotation, translation);
    assert!(rebuilt.abs_diff_eq(matrix, 1e-5));
}

#[test]
fn an_animated_matrix_may_not_shear_or_flatten() {
    for matrix in [shear(), Mat4::from_scale(vec3(1.0, 0.0, 1.0))] {
        with_matrix(1, matrix).assert_refused("node 1: is animated, but its matrix");
    }
}

#[test]
fn a_broken_hierarchy_or_skin_is_refused() {
    for (pointer, value, cause) in [
        ("/nodes/1/children", json!([0]), "cycle"),
        ("/nodes", json!([{}, {"children": [0, 1]}]), "node 1: is its own ancestor"),
        ("/nodes", json!([{"children": [2]}, {"children": [2]}, {}]), "node 2: has two parents"),
        ("/nodes/1/children", json!([9]), "node 1: refers to node 9"),
        ("/nodes/1/rotation", json!([0, 0, 0, 0]), "node 1: has a rotation"),
        ("/nodes/1/scale", json!([1, 1e300, 1]), "node 1: holds a NaN or an infinity"),
        ("/nodes/0/matrix", json!(vec![1; 16]), "not affine"),
        ("/nodes/0", json!({"mesh": 9, "skin": 0}), "refers to mesh 9"),
        ("/nodes/0", json!({"mesh": 0, "skin": 9}), "refers to skin 9"),
        ("/skins", json!([]), "has no skin"),
        ("/skins/0/joints", json!([]), "skin 0: has no joints"),
        ("/skins/0/joints/1", json!(9), "skin 0: joint 1: refers to node 9"),
    ] {
        Gltf::new().with(pointer, value).assert_refused(cause);
    }
}

#[test]
fn absent_inverse_bind_matrices_are_the_identity() {
    assert_eq!(Gltf::new().load().skins[0].joints[1].inverse_bind, Mat4::IDENTITY);
}

#[test]
fn there_may_be_more_inverse_bind_matrices_than_joints_but_not_fewer() {
    let model = with_inverse_binds(&[Mat4::IDENTITY, shear(), Mat4::NAN]).load();
    assert_eq!(model.skins[0].joints[1].inverse_bind, shear());
    with_inverse_binds(&[Mat4::IDENTITY]).assert_refused("1 elements where 2 are needed");
}

#[test]
fn rounding_in_a_bottom_row_is_removed() {
    let mut rounded = Mat4::IDENTITY;
    rounded.w_axis.w = 1.000_001;
    let model = with_inverse_binds(&[rounded; 2]).load();
    assert_eq!(model.skins[0].joints[0].inverse_bind, Mat4::IDENTITY);
}

#[test]
fn bounds_cover_the_meshes_of_their_own_skin_only() {
    let mut model = with_meshes(&[
        (Some(0), positions([-1, 0, 0], [1, 1, 1])),
        (Some(0), positions([0, -2, 0], [0, 0, 3])),
        (None, positions([-9; 3], [9; 3])),
    ]);
    model.push("/skins", json!({"joints": [0]}));
    let skins = model.load().skins;
    assert_eq!(skins[0].mesh_bounds, Some([vec3(-1.0, -2.0, 0.0), vec3(1.0, 1.0, 3.0)]));
    assert_eq!(skins[1].mesh_bounds, None);
}

#[test]
fn bounds_of_quantised_positions_are_scaled_only_if_normalised() {
    let quantised = with_meshes(&[(Some(0), positions([-32767; 3], [0; 3]))])
        .with("/accessors/2/componentType", I16);
    for (normalized, lowest) in [(true, -1.0), (false, -32767.0)] {
        let model = quantised.clone().with("/accessors/2/normalized", normalized).load();
        assert_eq!(model.skins[0].mesh_bounds, Some([Vec3::splat(lowest), Vec3::ZERO]));
    }
}

#[test]
fn a_bound_that_is_not_a_finite_number_counts_as_unstated() {
    for bound in [json!(null), json!(1e300)] {
        let model = with_meshes(&[(Some(0), positions([0; 3], [1; 3]))]);
        assert_eq!(model.with("/accessors/2/max/0", bound).load().skins[0].mesh_bounds, None);
    }
}
