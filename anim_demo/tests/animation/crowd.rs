use std::collections::{HashMap, HashSet};

use anim_demo::{
    bake::bake,
    graph::{Animator, GraphFile, guess},
    scene::{Bullet, Camera, Cast, Placement, Scene, SkinningBuffer, Spark, Visible},
    source::Interpolation,
};
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;
use glam::{Mat4, Vec3};

use crate::fixtures::*;

pub fn scene(characters: usize, seed: u64) -> Scene {
    let (_, rig) = humanoid();
    let GraphFile { graph, habits } = read(&rig, anim_demo_assets::HUMANOID_GRAPH);
    Scene { cast: Cast::new(rig, graph), habits: Some(habits), characters, seed }
}

fn posed(app: &App) -> HashMap<Entity, Vec<Mat4>> {
    let world = app.world();
    let visible = world.resource::<FrameArena>().get(world.resource::<Visible>().0).unwrap();
    visible
        .iter()
        .copied()
        .zip(world.resource::<SkinningBuffer>().characters().map(<[Mat4]>::to_vec))
        .collect()
}

#[test]
fn every_frame_is_bit_identical_for_any_thread_count_and_varies_with_the_seed() {
    let frames = |threads, seed| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut app = scene(600, seed).into_app().unwrap();
            let frame = |_| {
                app.update();
                let bits: &[u32] =
                    bytemuck::cast_slice(app.world().resource::<SkinningBuffer>().matrices());
                bits.iter().fold(bits.len() as u64, |hash, &bits| {
                    (hash ^ u64::from(bits)).wrapping_mul(0x100_0000_01b3)
                })
            };
            (0..40).map(frame).collect::<Vec<_>>()
        })
    };
    let alone = frames(1, 7);
    assert_eq!(alone.iter().collect::<HashSet<_>>().len(), alone.len());
    assert_eq!((frames(2, 7), frames(7, 7)), (alone.clone(), alone.clone()));
    assert!(frames(1, 8).iter().all(|frame| !alone.contains(frame)));
}

#[test]
fn characters_come_back_into_view_as_if_they_had_never_been_culled() {
    let (mut culled, mut all) =
        (scene(150, 1).into_app().unwrap(), scene(150, 1).into_app().unwrap());
    all.world_mut().remove_resource::<Camera>();
    let (mut counts, mut hidden, mut returned, mut states) =
        (HashSet::new(), HashSet::new(), 0, HashSet::new());
    for _ in 0..500 {
        culled.update();
        all.update();
        let (seen, everyone) = (posed(&culled), posed(&all));
        assert_eq!(everyone.len(), 150);
        for (entity, matrices) in &everyone {
            match seen.get(entity) {
                None => _ = hidden.insert(*entity),
                Some(seen) => {
                    assert_eq!(seen, matrices);
                    returned += usize::from(hidden.remove(entity));
                }
            }
            let (animator, cast) =
                (all.world().get::<Animator>(*entity).unwrap(), all.world().resource::<Cast>());
            states.extend([0, 1].map(|layer| animator.state(&cast.graph, layer).to_owned()));
        }
        counts.insert(seen.len());
    }
    assert!(counts.len() > 10 && returned > 20, "{counts:?} {returned}");
    assert_eq!(
        states,
        ["move", "Crouch", "Jump", "none", "Wave", "Aim", "Cheer"].map(String::from).into()
    );
}

#[test]
fn a_character_posed_far_outside_its_bind_pose_is_not_culled() {
    let rig = bake(&one_joint(1.0, vec![slide(Interpolation::Linear, &[(0.0, 0.0), (1.0, 12.0)])]))
        .unwrap();
    let GraphFile { graph, habits } = read(&rig, &guess(&rig).to_file(&rig));
    let scene =
        Scene { cast: Cast::new(rig, graph), habits: Some(habits), characters: 900, seed: 0 };
    let (mut culled, mut all) = (scene.clone().into_app().unwrap(), scene.into_app().unwrap());
    all.world_mut().remove_resource::<Camera>();
    culled.update();
    all.update();

    let (seen, sides) = (posed(&culled), culled.world().resource::<Camera>().sides());
    let in_view = |point: Vec3| sides.iter().all(|side| side.dot(point.extend(1.0)) >= 0.0);
    let mut reaching_in = 0;
    for (entity, matrices) in
        posed(&all).into_iter().filter(|(_, matrices)| in_view(matrices[0].w_axis.truncate()))
    {
        assert_eq!(seen.get(&entity), Some(&matrices));
        reaching_in += usize::from(!in_view(
            all.world().get::<Placement>(entity).unwrap().transform().translation.into(),
        ));
    }
    assert!(reaching_in > 5 && seen.len() < 900, "{reaching_in} {}", seen.len());
}

#[test]
fn bullets_burst_on_characters_and_on_the_ground_alike_for_any_thread_count() {
    let frames = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut app = scene(32_000, 2).into_app().unwrap();

            let frame = |_| {
                app.update();
                let (bullets, sparks) = (
                    app.world().resource::<Pool<Bullet>>(),
                    app.world().resource::<ParticlePool<Spark>>(),
                );
                (bullets.as_slice().to_vec(), sparks.as_slice().to_vec())
            };
            (0..45).map(frame).collect::<Vec<_>>()
        })
    };
    let alone = frames(1);
    assert!(alone == frames(5));
    let (bullets, sparks) = &alone[44];
    assert!(
        bullets.len() > 2500 && bullets.iter().all(|bullet| bullet.position.y > 0.0),
        "{}",
        bullets.len()
    );
    // No bullet has reached the ground after 20 frames, so those sparks are from characters.
    assert!(!alone[20].1.is_empty() && alone[20].1.iter().all(|spark| spark.position.y > 0.0));
    assert!(sparks.iter().any(|spark| spark.position.y <= 0.0));
}

#[test]
fn a_crowd_too_large_for_its_buffer_is_refused_at_once() {
    let error = scene(50_000_000, 0).into_app().unwrap_err().to_string();
    assert!(
        error.contains("50000000 characters of 56 joints") && error.contains("8 GiB"),
        "{error}"
    );
}
