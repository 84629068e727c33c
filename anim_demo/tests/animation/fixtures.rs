//! Models and shorthands for the tests.

use anim_demo::{
    bake::bake,
    blend::{Character, Played, Poser, SkinMatrix, played},
    graph::{Animator, BoneSet, Graph, GraphFile, Layer, Parameters, State, Tree, Weight},
    import::load_bytes,
    rig::{BoneId, ClipId, Rig},
    source::*,
};
use bevy_frame_memory::FrameArena;
use bytemuck::Zeroable;
use fastrand::Rng;
use fearless_simd::Level;
use glam::{Affine3A, Mat4, Quat, Vec3};

pub fn humanoid() -> (SourceModel, Rig) {
    let model = load_bytes("humanoid", anim_demo_assets::HUMANOID).unwrap();
    let rig = bake(&model).unwrap();
    (model, rig)
}

pub fn clip(rig: &Rig, name: &str) -> ClipId {
    rig.find_clip(name).unwrap()
}

pub fn bone(rig: &Rig, name: &str) -> BoneId {
    BoneId(rig.skeleton.names.iter().position(|known| known == name).unwrap() as u32)
}

pub fn subtree(rig: &Rig, name: &str, weight: f32) -> BoneSet {
    BoneSet::none(&rig.skeleton).with(&rig.skeleton, bone(rig, name), weight)
}

pub fn state(name: &str, tree: Tree) -> State {
    State { name: name.into(), tree: Some(tree), looping: true, speed: 1.0 }
}

pub fn layer(bones: BoneSet, states: Vec<State>) -> Layer {
    let (name, weight) = ("layer".into(), Weight::Fixed(1.0));
    Layer { name, bones, weight, additive: None, states, transitions: Vec::new() }
}

pub fn read(rig: &Rig, text: &str) -> GraphFile {
    GraphFile::from_bytes("test.ron", text.as_bytes(), rig)
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn pose_with(
    level: Level,
    rig: &Rig,
    graph: &Graph,
    animator: &Animator,
    parameters: &Parameters,
) -> Vec<Mat4> {
    let arena = FrameArena::default();
    let lane = arena.lane();
    let mut tree = lane.vec();
    animator.add_tree(graph, parameters, &mut tree);
    let character = Character { transform: Affine3A::IDENTITY, tree: &tree };
    let mut matrices = vec![SkinMatrix::zeroed(); rig.skeleton.joint_count()];
    Poser::new(rig, rig.clips(), graph.masks(), level, &lane).pose(&[character], &mut matrices);
    matrices.into_iter().map(Mat4::from).collect()
}

pub fn pose(rig: &Rig, graph: &Graph, animator: &Animator, parameters: &Parameters) -> Vec<Mat4> {
    pose_with(Level::new(), rig, graph, animator, parameters)
}

pub fn clips(graph: &Graph, animator: &Animator, parameters: &Parameters) -> Vec<Played> {
    let arena = FrameArena::default();
    let lane = arena.lane();
    let mut tree = lane.vec();
    animator.add_tree(graph, parameters, &mut tree);
    assert!(tree.len() <= graph.most_nodes());
    played(&tree).collect()
}

/// The largest difference between two elements, or infinity if one is not a number.
pub fn difference(a: &[Mat4], b: &[Mat4]) -> f32 {
    assert_eq!(a.len(), b.len());
    let differences = a.iter().zip(b).flat_map(|(a, b)| (*a - *b).abs().to_cols_array());
    differences
        .map(|difference| if difference.is_nan() { f32::INFINITY } else { difference })
        .fold(0.0, f32::max)
}

/// One joint at the origin, with a clip of these tracks.
pub fn one_joint(duration: f32, tracks: Vec<Track>) -> SourceModel {
    let rest = RestTransform::Parts {
        translation: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
    };
    let joints = vec![SourceJoint { node: 0, inverse_bind: Mat4::IDENTITY }];
    SourceModel {
        nodes: vec![SourceNode { name: String::new(), parent: None, rest }],
        skins: vec![SourceSkin {
            name: String::new(),
            joints,
            mesh_bounds: Some([-Vec3::ONE, Vec3::ONE]),
        }],
        clips: vec![SourceClip { name: String::new(), duration, tracks }],
    }
}

/// Moves node 0 along x through `(time, x)` keys.
pub fn slide(interpolation: Interpolation, keys: &[(f32, f32)]) -> Track {
    let (times, values) = keys.iter().map(|&(time, x)| (time, [x, 0.0, 0.0, 0.0])).unzip();
    Track { node: 0, property: Property::Translation, interpolation, times, values }
}

/// An awkward model: children before parents, matrix nodes, repeated names, two skins that leave
/// nodes out, and clips with every kind of curve at uneven times.
pub fn random_model(rng: &mut Rng) -> SourceModel {
    let count = rng.usize(1..30);
    let node = |index: usize, rng: &mut Rng| {
        let [translation, rotation, scale] =
            [Property::Translation, Property::Rotation, Property::Scale]
                .map(|part| value(part, rng));
        let (translation, rotation, scale) =
            (Vec3::from_slice(&translation), Quat::from_array(rotation), Vec3::from_slice(&scale));
        let rest = match rng.u8(0..6) {
            0 => RestTransform::Matrix(Mat4::from_scale_rotation_translation(
                scale,
                rotation,
                translation,
            )),
            _ => RestTransform::Parts { translation, rotation, scale },
        };
        SourceNode {
            name: "bone".into(),
            parent: (index + 1 < count && rng.u8(0..8) > 0).then(|| rng.usize(index + 1..count)),
            rest,
        }
    };
    let nodes: Vec<_> = (0..count).map(|index| node(index, rng)).collect();

    let skin = |rng: &mut Rng| {
        let joint = |rng: &mut Rng| SourceJoint {
            node: rng.usize(..count),
            inverse_bind: Mat4::from_rotation_translation(
                Quat::from_array(value(Property::Rotation, rng)),
                Vec3::splat(rng.f32()),
            ),
        };
        let joints = (0..rng.usize(1..=count)).map(|_| joint(rng)).collect();
        SourceSkin { name: String::new(), joints, mesh_bounds: Some([-Vec3::ONE, Vec3::ONE]) }
    };
    let clip = |rng: &mut Rng| {
        let animated =
            (0..count).filter(|&node| matches!(nodes[node].rest, RestTransform::Parts { .. }));
        let channels = animated.flat_map(|node| {
            [Property::Rotation, Property::Translation, Property::Scale].map(|part| (node, part))
        });
        let chosen: Vec<_> = channels.filter(|_| rng.u8(0..4) == 0).collect();
        let tracks = chosen.into_iter().map(|(node, property)| random_track(node, property, rng));
        SourceClip { name: String::new(), duration: 2.0, tracks: tracks.collect() }
    };
    let (skins, clips) = (vec![skin(rng), skin(rng)], vec![clip(rng), clip(rng)]);
    SourceModel { nodes, skins, clips }
}

fn random_track(node: usize, property: Property, rng: &mut Rng) -> Track {
    let interpolation =
        [Interpolation::Step, Interpolation::Linear, Interpolation::CubicSpline][rng.usize(..3)];
    let mut times: Vec<f32> = (0..rng.usize(1..5)).map(|_| 2.0 * rng.f32()).collect();
    times.sort_by(f32::total_cmp);
    let key = |rng: &mut Rng| {
        let (tangent, key) =
            (value(Property::Translation, rng).map(|x| x / 2.0), value(property, rng));
        if interpolation == Interpolation::CubicSpline {
            vec![tangent, key, tangent]
        } else {
            vec![key]
        }
    };
    Track {
        node,
        property,
        interpolation,
        values: times.iter().flat_map(|_| key(rng)).collect(),
        times,
    }
}

fn value(property: Property, rng: &mut Rng) -> [f32; 4] {
    let raw = glam::Vec4::from_array([(); 4].map(|()| rng.f32() - 0.5));
    match property {
        Property::Rotation => raw.normalize(),
        Property::Translation => raw.with_w(0.0),
        Property::Scale => (raw * 0.4 + 1.0).with_w(0.0),
    }
    .to_array()
}
