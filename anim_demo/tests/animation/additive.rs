use anim_demo::{
    bake::bake,
    graph::{Animator, Graph, GraphFile, Parameters},
    rig::Rig,
    source::*,
};
use glam::{Mat4, Quat, Vec3};

use crate::fixtures::*;

/// One joint, with a still clip for each of these poses, named by its index.
fn posing(poses: &[(Vec3, Quat, Vec3)]) -> Rig {
    let mut model = one_joint(0.0, Vec::new());
    let still = |property, value| Track {
        property,
        values: vec![value],
        ..slide(Interpolation::Step, &[(0.0, 0.0)])
    };
    let clip = |&(scale, rotation, translation): &(Vec3, Quat, Vec3)| SourceClip {
        name: String::new(),
        duration: 1.0,
        tracks: vec![
            still(Property::Scale, scale.extend(0.0).into()),
            still(Property::Rotation, rotation.into()),
            still(Property::Translation, translation.extend(0.0).into()),
        ],
    };
    model.clips = poses.iter().map(clip).collect();
    bake(&model).unwrap()
}

/// A graph of layers that each have these fields, and play one tree.
fn graph_text(layers: &[(&str, &str)]) -> String {
    let layer = |(index, (fields, tree))| {
        format!(r#"(name: "{index}", states: [(name: "s", play: {tree})], {fields}),"#)
    };
    let layers: String = layers.iter().copied().enumerate().map(layer).collect();
    format!(r#"(version: 1, bone_sets: {{"nothing": []}}, layers: [{layers}])"#)
}

fn assert_poses(
    rig: &Rig,
    layers: &[(&str, &str)],
    scale: Vec3,
    rotation: Quat,
    translation: Vec3,
) -> Graph {
    let graph = read(rig, &graph_text(layers)).graph;
    let posed = pose(rig, &graph, &Animator::new(&graph, 0.0), &Parameters::default());
    let expected = Mat4::from_scale_rotation_translation(scale, rotation, translation);
    assert!(difference(&posed, &[expected]) < 1e-4, "{layers:?}: {posed:?}, not {expected:?}");
    graph
}

#[test]
fn additive_layers_apply_after_the_base_in_the_order_of_the_file() {
    let [base, from, x, z] = [
        Quat::from_rotation_y(1.0),
        Quat::from_rotation_z(0.4),
        Quat::from_rotation_x(0.8),
        Quat::from_rotation_z(-1.2),
    ];
    let rig = posing(&[
        (Vec3::splat(2.0), base, Vec3::X),
        (Vec3::splat(4.0), from, Vec3::Y),
        (Vec3::new(8.0, 4.0, 2.0), from * x, 5.0 * Vec3::Y),
        (Vec3::ONE, z, Vec3::Z),
    ]);
    let (first, second) =
        (("additive: Pose(1, 0), weight: 0.5", "Clip(2)"), ("additive: RestPose", "Clip(3)"));
    let (scale, half, translation) =
        (Vec3::new(3.0, 2.0, 1.5), Quat::from_rotation_x(0.4), Vec3::new(1.0, 2.0, 1.0));
    assert_poses(&rig, &[("", "Clip(0)"), first, second], scale, base * half * z, translation);
    assert_poses(&rig, &[("", "Clip(0)"), second, first], scale, base * z * half, translation);
}

#[test]
fn an_additive_layer_stays_additive_where_the_base_is_masked_out_or_missing() {
    let (from, turn) = (Quat::from_rotation_y(2.0), Quat::from_rotation_x(0.5));
    let rig =
        posing(&[(Vec3::splat(2.0), from, Vec3::X), (Vec3::splat(3.0), from * turn, Vec3::ONE)]);
    let added = ("additive: Pose(0, 0)", "Clip(1)");
    for layers in [
        &[(r#"bones: "nothing""#, "Clip(0)"), added][..],
        &[("", r#"Mask("nothing", Clip(0))"#), added],
        &[added],
    ] {
        assert_poses(&rig, layers, Vec3::splat(1.5), turn, Vec3::new(0.0, 1.0, 1.0));
    }
}

#[test]
fn a_hidden_reference_and_opposite_half_turns_give_a_finite_pose() {
    let half_turn = |sign: f32| (Vec3::ONE, Quat::from_xyzw(sign, 0.0, 0.0, 0.0), Vec3::ZERO);
    let rig = posing(&[(Vec3::ZERO, Quat::IDENTITY, Vec3::ZERO), half_turn(1.0), half_turn(-1.0)]);
    let graph =
        read(&rig, &graph_text(&[("additive: Pose(0, 0)", "Blend([(1, Clip(1)), (1, Clip(2))])")]))
            .graph;
    let posed = pose(&rig, &graph, &Animator::new(&graph, 0.0), &Parameters::default());
    assert!((posed[0].determinant() - 1.0).abs() < 1e-5, "{posed:?}");
}

#[test]
fn the_reach_grows_with_each_additive_layer_and_one_too_great_is_refused() {
    let rig = posing(&[
        (Vec3::splat(2.0), Quat::IDENTITY, 10.0 * Vec3::X),
        (Vec3::splat(0.001), Quat::IDENTITY, Vec3::ZERO),
    ]);
    let added = ("additive: RestPose", "Clip(0)");
    let graph = assert_poses(
        &rig,
        &[("", "Clip(0)"), added, added],
        Vec3::splat(8.0),
        Quat::IDENTITY,
        30.0 * Vec3::X,
    );
    assert!((graph.reach() - (30.0 + 8.0 * Vec3::ONE.length())).abs() < 1e-3, "{}", graph.reach());

    let text = graph_text(&[("additive: Pose(1, 0)", "Clip(0)"); 16]);
    let error = GraphFile::from_bytes("f", text.as_bytes(), &rig).unwrap_err().to_string();
    assert!(error.contains("past what can be posed"), "{error}");
}
