use anim_demo::{
    bake::{BakeError, CHAIN_ERROR, bake},
    blend::pose_clip,
    source::*,
};
use fastrand::Rng;
use glam::{Mat4, Vec3};

use crate::{fixtures::*, reference};

fn x_at(model: &SourceModel, times: &[f32]) -> Vec<f32> {
    let rig = bake(model).unwrap();
    times.iter().map(|&time| pose_clip(&rig, clip(&rig, "0"), time)[0].w_axis.x).collect()
}

/// Turns node 0 about y in a second.
fn turn(angle: f32) -> Track {
    Track {
        property: Property::Rotation,
        values: [0.0, angle].map(|angle| glam::Quat::from_rotation_y(angle).to_array()).into(),
        ..slide(Interpolation::Linear, &[(0.0, 0.0), (1.0, 0.0)])
    }
}

#[test]
fn awkward_models_follow_their_source_at_any_time_and_stay_within_their_reach() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let model = random_model(rng);
        let rig = bake(&model).unwrap();
        let reach = rig.reach(rig.clip_ids(), &[]);
        for id in rig.clip_ids().chain([rig.rest_clip()]) {
            let source = (id != rig.rest_clip()).then_some(id.index());
            let keys = source
                .iter()
                .flat_map(|&clip| &model.clips[clip].tracks)
                .flat_map(|track| track.times.clone());
            for time in keys.take(10).chain((0..10).map(|_| 2.0 * rng.f32())) {
                let baked = pose_clip(&rig, id, time);
                let error =
                    difference(&baked, &reference::pose(&model, &[(source, time, &|_| 1.0)]));
                assert!(error < 2e-3, "seed {seed}, {id:?} at {time}: {error}");
                assert!(baked.iter().all(|matrix| matrix.transform_point3(Vec3::ONE).length() <= reach * 1.0001));
            }
        }
    }
}

#[test]
fn a_step_stays_a_step() {
    let model =
        one_joint(1.0, vec![slide(Interpolation::Step, &[(0.0, 1.0), (0.3, 5.0), (1.0, 9.0)])]);
    assert_eq!(
        x_at(&model, &[0.0, 0.3_f32.next_down(), 0.3, 1.0_f32.next_down(), 1.0]),
        [1.0, 1.0, 5.0, 5.0, 9.0]
    );
}

#[test]
fn a_short_spike_between_uneven_keys_is_not_smoothed_away() {
    let keys =
        [(0.0, 0.0), (5.0, 0.0), (5.000_01, 8.0), (5.000_02, 0.0), (5.000_03, 3.0), (100.0, 3.0)];
    let model = one_joint(100.0, vec![slide(Interpolation::Linear, &keys)]);
    assert_eq!(x_at(&model, &keys.map(|(time, _)| time)), keys.map(|(_, x)| x));
}

#[test]
fn time_is_clamped_to_the_clip_and_keys_may_lie_outside_it() {
    let late = one_joint(4.0, vec![slide(Interpolation::Linear, &[(1.0, 2.0), (3.0, 4.0)])]);
    assert_eq!(x_at(&late, &[-1.0, 0.5, 2.0, 3.5, f32::INFINITY]), [2.0, 2.0, 3.0, 4.0, 4.0]);
    let early = one_joint(1.0, vec![slide(Interpolation::Linear, &[(-1.0, 0.0), (1.0, 4.0)])]);
    assert_eq!(x_at(&early, &[-1.0, 0.5]), [2.0, 3.0]);
    let instant = one_joint(0.0, vec![slide(Interpolation::Linear, &[(0.0, 7.0)])]);
    assert_eq!(x_at(&instant, &[0.0, 1.0]), [7.0, 7.0]);
}

#[test]
fn keys_are_added_only_where_a_line_strays_and_a_constant_is_stored_once() {
    let keys_of = |track| {
        let rig = bake(&one_joint(1.0, vec![track])).unwrap();
        rig.clips().key_count(clip(&rig, "0"))
    };
    assert_eq!(keys_of(slide(Interpolation::Linear, &[(0.0, 2.0), (0.5, 2.0), (1.0, 2.0)])), 1);
    assert_eq!(keys_of(slide(Interpolation::Linear, &[(0.0, 0.0), (1.0, 50.0)])), 2);
    assert_eq!(keys_of(turn(0.1)), 2);
    assert!((5..40).contains(&keys_of(turn(3.0))));
}

#[test]
fn a_model_that_would_bake_too_large_is_refused() {
    // Each joint has its own times, so every key of the clip would have to hold all of them.
    let mut model = one_joint(1.0, Vec::new());
    model.nodes = vec![model.nodes[0].clone(); 4000];
    model.skins[0].joints =
        (0..4000).map(|node| SourceJoint { node, inverse_bind: Mat4::IDENTITY }).collect();
    let track = |node| Track {
        node,
        ..slide(Interpolation::Linear, &[(node as f32 / 8e3, 0.0), (1.0 - node as f32 / 9e3, 1.0)])
    };
    model.clips[0].tracks = (0..4000).map(track).collect();
    assert!(matches!(bake(&model), Err(BakeError::TooLarge { clip: 0 })));
}

#[test]
fn a_few_keys_that_call_for_millions_more_are_refused() {
    let mut model = turning(&[None; 256], &[Vec::new()]);
    let swing = Track {
        interpolation: Interpolation::CubicSpline,
        times: (0..100).map(|key| key as f32 / 100.0).collect(),
        values: [[1e9, 0.0, 0.0, 0.0], [0.0; 4], [1e9, 0.0, 0.0, 0.0]].repeat(100),
        ..slide(Interpolation::Linear, &[])
    };
    model.clips[0].tracks = (0..256).map(|node| Track { node, ..swing.clone() }).collect();
    assert!(matches!(bake(&model), Err(BakeError::TooCurved { clip: 0 })));
}

#[test]
fn a_model_that_overflows_is_refused() {
    let model = one_joint(1.0, vec![slide(Interpolation::Linear, &[(0.0, -3e38), (1.0, 3e38)])]);
    assert!(matches!(bake(&model), Err(BakeError::Overflow)));
}

/// Joints at the origin with these parents, and a clip for each list of joints and their turns about y.
fn turning(parents: &[Option<usize>], clips: &[Vec<(usize, f32)>]) -> SourceModel {
    let mut model = one_joint(1.0, Vec::new());
    let (root, joint) = (model.nodes[0].clone(), model.skins[0].joints[0]);
    model.nodes = parents.iter().map(|&parent| SourceNode { parent, ..root.clone() }).collect();
    model.skins[0].joints = (0..parents.len()).map(|node| SourceJoint { node, ..joint }).collect();
    let track = |&(node, angle): &(usize, f32)| Track { node, ..turn(angle) };
    let clip = |turns: &Vec<_>| one_joint(1.0, turns.iter().map(track).collect()).clips.remove(0);
    SourceModel { clips: clips.iter().map(clip).collect(), ..model }
}

#[test]
fn no_joint_of_a_chain_strays_further_than_the_bound_even_if_all_err_the_same_way() {
    let mut worst = 0.0_f32;
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let parent =
            |node: usize| (node > 0).then(|| node - 1 - usize::from(node > 1 && rng.u8(..8) == 0));
        let parents: Vec<_> = (0..16).map(parent).collect();
        let turns = (0..16).map(|node| (node, 2.0 * rng.f32().powi(2))).collect();
        let model = turning(&parents, &[turns]);
        let rig = bake(&model).unwrap();
        for time in (0..100).map(|step| step as f32 / 100.0) {
            let exact = reference::pose(&model, &[(Some(0), time, &|_| 1.0)]);
            for (baked, exact) in pose_clip(&rig, clip(&rig, "0"), time).iter().zip(exact) {
                worst = worst.max(baked.x_axis.distance(exact.x_axis));
            }
        }
    }
    assert!(f64::from(worst) <= CHAIN_ERROR, "{worst}");
}

#[test]
fn a_joint_may_use_the_error_that_its_ancestors_leave_but_not_its_siblings() {
    let keys_with = |parents| {
        let rig = bake(&turning(parents, &[vec![(0, 0.01), (1, 0.01), (2, 0.49)]])).unwrap();
        rig.clips().key_count(clip(&rig, "0"))
    };
    assert_eq!(keys_with(&[None, Some(0), Some(1)]), 2);
    assert_eq!(keys_with(&[None, None, None]), 3);
    assert_eq!(keys_with(&[None, Some(0), Some(0)]), 3);
}

#[test]
fn channels_that_move_in_the_same_clips_share_a_group_whatever_their_order() {
    let size_with = |side_of: fn(usize) -> bool| {
        let side =
            |side| (0..12).filter(|&node| side_of(node) == side).map(|node| (node, 0.1)).collect();
        bake(&turning(&[None; 12], &[side(true), side(false)])).unwrap().baked_bytes()
    };
    // Eight and four fall into two groups that each move in one clip, and so must six and six.
    assert_eq!(size_with(|node| node % 2 == 0), size_with(|node| node < 8));
}

#[test]
fn a_limb_that_rests_away_from_its_bind_pose_does_not_swing_the_whole_mesh() {
    // A body 2 tall, in the integers of a quantized mesh, with a hand at the top.
    let (mut model, hand) = (turning(&[Some(1), None], &[]), Vec3::Y * 2.0);
    let skin = &mut model.skins[0];
    skin.mesh_bounds = Some([Vec3::ZERO, Vec3::new(500.0, 2000.0, 500.0)]);
    skin.joints[1].inverse_bind = Mat4::from_scale(Vec3::splat(1e-3));
    skin.joints[0].inverse_bind = Mat4::from_translation(-hand) * skin.joints[1].inverse_bind;
    for angle in [0.0, 1.5, 3.0] {
        let rotation = glam::Quat::from_rotation_z(angle);
        model.nodes[0].rest =
            RestTransform::Parts { translation: hand, rotation, scale: Vec3::ONE };
        let size = bake(&model).unwrap().skeleton.size;
        assert!((size - 2.0).abs() < 1e-4, "{size} with the hand turned by {angle}");
    }
}
