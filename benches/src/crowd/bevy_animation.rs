//! The crowd as a Bevy game runs it: an entity for each node, `AnimationPlugin`, and transform
//! propagation.
//!
//! A frame ends at the joints' `GlobalTransform`s. Bevy multiplies those by the inverse bind
//! matrices in its renderer, so this peer does less work than the demo that it is timed against.

use std::time::Duration;

use anim_demo::source::{Interpolation, Property, RestTransform, SourceClip, SourceModel, Track};
use bevy_animation::animation_curves::{
    AnimatableCurve, AnimatableProperty, AnimationCompatibleCurve,
};
use bevy_animation::gltf_curves::{CubicKeyframeCurve, CubicRotationCurve, SteppedKeyframeCurve};
use bevy_animation::graph::{AnimationGraph, AnimationGraphHandle};
use bevy_animation::{
    AnimatedBy, AnimationClip, AnimationPlayer, AnimationPlugin, AnimationTargetId, VariableCurve,
    animated_field,
};
use bevy_app::{App, TaskPoolOptions, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, Assets};
use bevy_curve::{ConstantCurve, Interval, UnevenSampleAutoCurve};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::TransformPlugin;
use bevy_transform::components::Transform;
use bevy_transform::systems::StaticTransformOptimizations;
use glam::{Quat, Vec4};

/// Multiples of the golden ratio spread phases evenly over a clip, whatever the crowd's size.
const PHASE_STRIDE: f64 = 0.618_033_988_749_895;

/// Builds an app in which each of `characters` copies of `model` loops `blend`, a list of clip
/// indices and weights, at its own phase. Each [`App::update`] advances 1/60 s and poses them all.
///
/// Bevy's task pools belong to the process. This asks for one compute worker, with which
/// `par_iter` stays on the calling thread; if something has already made a wider pool, Bevy keeps
/// and uses that.
///
/// # Panics
///
/// If `blend` names a clip that `model` lacks.
pub fn crowd(model: &SourceModel, blend: &[(usize, f32)], characters: usize) -> App {
    let mut app = one_thread_app();
    let world = app.world_mut();

    let mut graph = AnimationGraph::new();
    let layers: Vec<_> = blend
        .iter()
        .map(|&(index, weight)| {
            let source = &model.clips[index];
            let handle = world.resource_mut::<Assets<AnimationClip>>().add(clip(source));
            // The root is itself a blend node, and a second would be evaluated for every joint.
            (graph.add_clip(handle, weight, graph.root), source.duration)
        })
        .collect();
    let graph = AnimationGraphHandle(world.resource_mut::<Assets<AnimationGraph>>().add(graph));

    let nodes = skeleton_nodes(model);
    for index in 0..characters {
        let phase = (index as f64 * PHASE_STRIDE).fract() as f32;
        let mut player = AnimationPlayer::default();
        for &(layer, duration) in &layers {
            player.play(layer).repeat().set_seek_time(phase * duration);
        }
        let place =
            Transform::from_xyz(2.0 * (index % 100) as f32, 0.0, 2.0 * (index / 100) as f32);
        let character = world.spawn((place, player, graph.clone())).id();
        spawn_skeleton(world, character, model, &nodes);
    }

    app.finish();
    app.cleanup();
    // The first update only starts the clock and announces the graph; it poses nothing.
    app.update();
    app
}

/// The fewest plugins that animation needs, on a fixed 60 Hz clock.
fn one_thread_app() -> App {
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(1) },
        TimePlugin,
        AssetPlugin::default(),
        TransformPlugin,
        AnimationPlugin,
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
    // Every skeleton moves every frame, so looking for still ones would only cost time.
    .insert_resource(StaticTransformOptimizations::Disabled);
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app
}

/// The joints and their ancestors, parents first. No other node affects a skinning matrix, so the
/// peer is not charged for them.
fn skeleton_nodes(model: &SourceModel) -> Vec<usize> {
    let mut nodes = Vec::new();
    for joint in model.skins.iter().flat_map(|skin| &skin.joints) {
        let unlisted: Vec<_> =
            std::iter::successors(Some(joint.node), |&node| model.nodes[node].parent)
                .take_while(|node| !nodes.contains(node))
                .collect();
        nodes.extend(unlisted.into_iter().rev());
    }
    nodes
}

/// Spawns `nodes`, which lists parents first, below the entity that holds their player.
fn spawn_skeleton(world: &mut World, character: Entity, model: &SourceModel, nodes: &[usize]) {
    let mut entities = vec![Entity::PLACEHOLDER; model.nodes.len()];
    for &index in nodes {
        let node = &model.nodes[index];
        let rest = match node.rest {
            RestTransform::Parts { translation, rotation, scale } => {
                Transform { translation, rotation, scale }
            }
            RestTransform::Matrix(matrix) => Transform::from_matrix(matrix),
        };
        let parent = node.parent.map_or(character, |parent| entities[parent]);
        entities[index] =
            world.spawn((rest, target(index), AnimatedBy(character), ChildOf(parent))).id();
    }
}

/// Hashes the node's index where `bevy_gltf` hashes its path, since names may repeat.
fn target(node: usize) -> AnimationTargetId {
    AnimationTargetId::from_iter([node.to_string()])
}

fn clip(source: &SourceClip) -> AnimationClip {
    let mut clip = AnimationClip::default();
    for track in &source.tracks {
        clip.add_variable_curve_to_target(target(track.node), curve(track));
    }
    clip.set_duration(source.duration);
    clip
}

/// The type of curve that `bevy_gltf` builds for such a track.
fn curve(track: &Track) -> VariableCurve {
    let times = || track.times.iter().copied();
    let values = || track.values.iter().copied().map(Vec4::from_array);
    let last =
        track.values.len() - 1 - usize::from(track.interpolation == Interpolation::CubicSpline);
    let last = Vec4::from_array(track.values[last]);

    // A macro, because each field and each interpolation gives a curve of a different type.
    macro_rules! field_curve {
        ($field:ident, $convert:expr, $spline:expr) => {{
            let field = animated_field!(Transform::$field);
            let keys = times().zip(values().map($convert));
            let moving = match track.interpolation {
                Interpolation::Step => {
                    SteppedKeyframeCurve::new(keys).ok().map(|curve| boxed(field.clone(), curve))
                }
                Interpolation::Linear => {
                    UnevenSampleAutoCurve::new(keys).ok().map(|curve| boxed(field.clone(), curve))
                }
                Interpolation::CubicSpline => $spline.ok().map(|curve| boxed(field.clone(), curve)),
            };
            // Those curves all need two distinct times.
            moving.unwrap_or_else(|| {
                boxed(field, ConstantCurve::new(Interval::EVERYWHERE, $convert(last)))
            })
        }};
    }

    let vector_spline = || CubicKeyframeCurve::new(times(), values().map(Vec4::truncate));
    match track.property {
        Property::Translation => field_curve!(translation, Vec4::truncate, vector_spline()),
        Property::Scale => field_curve!(scale, Vec4::truncate, vector_spline()),
        Property::Rotation => {
            field_curve!(rotation, unit_quat, CubicRotationCurve::new(times(), values()))
        }
    }
}

fn boxed<P: AnimatableProperty + Clone>(
    property: P,
    curve: impl AnimationCompatibleCurve<P::Property>,
) -> VariableCurve {
    VariableCurve::new(AnimatableCurve::new(property, curve))
}

fn unit_quat(value: Vec4) -> Quat {
    Quat::from_vec4(value).normalize()
}

#[cfg(test)]
mod tests {
    use anim_demo::source::{SourceJoint, SourceNode, SourceSkin};
    use bevy_transform::components::GlobalTransform;
    use glam::{Mat4, Vec3};

    use super::*;

    const HIP: usize = 1;
    const HEAD: usize = 0;

    /// A head one unit above a hip, and two one-second clips that slide the hip along x and z.
    fn sliding_model() -> SourceModel {
        let node = |parent, translation| SourceNode {
            name: String::new(),
            parent,
            rest: RestTransform::Parts { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE },
        };
        let slide = |end| SourceClip {
            name: String::new(),
            duration: 1.0,
            tracks: vec![Track {
                node: HIP,
                property: Property::Translation,
                interpolation: Interpolation::Linear,
                times: vec![0.0, 1.0],
                values: vec![[0.0; 4], end],
            }],
        };
        let joints = [HEAD, HIP].map(|node| SourceJoint { node, inverse_bind: Mat4::IDENTITY });
        SourceModel {
            nodes: vec![node(Some(HIP), Vec3::Y), node(None, Vec3::ZERO)],
            skins: vec![SourceSkin {
                name: String::new(),
                joints: joints.into(),
                mesh_bounds: None,
            }],
            clips: vec![slide([4.0, 0.0, 0.0, 0.0]), slide([0.0, 0.0, 4.0, 0.0])],
        }
    }

    #[test]
    fn the_looping_blend_moves_each_characters_joints_at_its_own_phase() {
        let mut app = crowd(&sliding_model(), &[(0, 0.75), (1, 0.25)], 2);
        let mut joints =
            app.world_mut().query::<(&AnimationTargetId, &AnimatedBy, &GlobalTransform)>();

        // Far enough for the second character to loop, and short of where the first does.
        for frame in 1..50 {
            app.update();
            let world = app.world();
            let mut heads: Vec<_> = joints
                .iter(world)
                .filter(|(id, ..)| **id == target(HEAD))
                .map(|(_, by, head)| (world.get::<Transform>(by.0).unwrap().translation, head))
                .collect();
            heads.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
            assert_eq!(heads.len(), 2);

            for ((place, head), phase) in heads.into_iter().zip([0.0, PHASE_STRIDE as f32]) {
                let time = (phase + frame as f32 / 60.0).fract();
                let expected = place + Vec3::new(3.0 * time, 1.0, time);
                let actual = head.translation();
                assert!(
                    actual.abs_diff_eq(expected, 1e-4),
                    "frame {frame}: {actual}, not {expected}"
                );
            }
        }
    }
}
