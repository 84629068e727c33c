//! What a window does to a scene: moves its camera, pauses it, and gives its hero orders.

use anim_demo::{
    bake::bake,
    graph::GraphFile,
    import::load_bytes,
    scene::{
        Camera, Cast, Hero, Level, Orders, Placement, Repose, STEP, Scene, SkinningBuffer, Visible,
    },
};
use anim_demo_assets::{HUMANOID, HUMANOID_GRAPH, HUMANOID_SPEEDS};
use bevy_app::App;
use bevy_ecs::entity::Entity;
use bevy_frame_memory::{FrameArena, StreamingHeap};
use glam::{Mat4, Vec2, Vec3};

/// An app whose hero has appeared.
fn app(characters: usize) -> App {
    let rig = bake(&load_bytes("humanoid", HUMANOID).unwrap()).unwrap();
    let GraphFile { graph, habits } =
        GraphFile::from_bytes("graph", HUMANOID_GRAPH.as_bytes(), &rig).unwrap();
    let scene = Scene { cast: Cast::new(rig, graph), habits: Some(habits), characters, seed: 3 };
    let mut app = scene.into_app().unwrap();
    run(&mut app, 20);
    app
}

fn run(app: &mut App, frames: usize) {
    (0..frames).for_each(|_| app.update());
}

fn hero(app: &mut App) -> &mut Hero {
    app.world_mut().resource_mut::<Hero>().into_inner()
}

fn matrices(app: &App) -> Vec<Mat4> {
    app.world().resource::<SkinningBuffer>().matrices().to_vec()
}

/// Those that `camera` sees, with no time passing.
fn seen_by(app: &mut App, camera: Camera) -> Vec<Entity> {
    let world = app.insert_resource(camera).world_mut();
    world.run_schedule(Repose);
    world.resource::<FrameArena>().get(world.resource::<Visible>().0).unwrap().to_vec()
}

#[test]
fn looking_about_in_a_pause_changes_nothing_and_takes_no_more_memory() {
    let (mut paused, mut plain) = (app(200), app(200));
    let camera = paused.world().resource::<Camera>().clone();
    let ahead = seen_by(&mut paused, camera.clone());
    let used = |app: &App| app.world().resource::<FrameArena>().stats().used;
    let before = used(&paused);
    for _ in 0..100 {
        assert_ne!(seen_by(&mut paused, Camera::still(camera.eye, -camera.forward)), ahead);
        seen_by(&mut paused, camera.clone());
    }
    assert!(used(&paused) < 4 * before);
    assert!(matrices(&paused) == matrices(&plain));
    run(&mut paused, 5);
    run(&mut plain, 5);
    assert!(matrices(&paused) == matrices(&plain));
}

#[test]
fn a_character_whose_shadow_is_in_view_is_posed() {
    let mut app = app(900);
    let mut camera = Camera::still(Vec3::new(0.0, 3.0, 30.0), Vec3::NEG_Z);
    let (sides, without_shadows) = (camera.sides(), seen_by(&mut app, camera.clone()));
    camera.shadow = Vec3::new(15.0, -2.0, 0.0);
    let seen = seen_by(&mut app, camera.clone());

    let mut from_outside = 0;
    for (entity, placement) in app.world_mut().query::<(Entity, &Placement)>().iter(app.world()) {
        let head = Vec3::from(placement.transform().translation).with_y(2.0);
        let shadow = (0..=10).map(|tenths| head + camera.shadow * (tenths as f32 / 10.0));
        if shadow.into_iter().any(|at| sides.iter().all(|side| side.dot(at.extend(1.0)) >= 0.0)) {
            assert!(seen.contains(&entity));
            from_outside += usize::from(!without_shadows.contains(&entity));
        }
        // The shadows of those on the other side fall away from the view.
        assert!(head.x < 0.0 || seen.contains(&entity) == without_shadows.contains(&entity));
    }
    assert!(from_outside > 20 && seen.len() < 900, "{from_outside} of {}", seen.len());
}

#[test]
fn tiles_stream_in_around_a_still_cameras_focus() {
    let (mut app, mut camera) = (app(400), Camera::still(Vec3::splat(500.0), Vec3::X));
    camera.focus = Vec2::new(7.0, -12.0);
    app.insert_resource(camera.clone());
    run(&mut app, 20);
    let (level, heap) = (app.world().resource::<Level>(), app.world().resource::<StreamingHeap>());
    assert_eq!(level.tiles(heap).count(), 9);
    for tile in level.tiles(heap) {
        assert!(
            (tile.corner + tile.width / 2.0 - camera.focus).abs().max_element() < 1.5 * tile.width
        );
        let step = tile.width / tile.heights.len() as f32;
        for (row, z) in tile.heights.iter().zip(0..) {
            for (&height, x) in row.iter().zip(0..) {
                let place = tile.corner + (Vec2::new(x as f32, z as f32) + 0.5) * step;
                assert_eq!(level.height(heap, place), Some(height));
            }
        }
    }
}

#[test]
fn the_hero_keeps_to_its_ordered_speed_and_stops_for_an_action() {
    let mut app = app(1);
    for (gait, action, gesture, speed, states) in [
        (1.0, 0, 0, HUMANOID_SPEEDS.walk, &[][..]),
        (2.0, 0, 1, HUMANOID_SPEEDS.run, &["Wave"]),
        (2.0, 1, 2, 0.0, &["Crouch", "Aim"]),
        (0.0, 3, 4, 0.0, &[]),
    ] {
        hero(&mut app).orders = Orders { gait, action, gesture };
        run(&mut app, 45);
        let before = hero(&mut app).position();
        app.update();
        let hero = hero(&mut app);
        assert!((hero.position().distance(before) / STEP - speed).abs() < 0.01);
        assert_eq!(hero.states().collect::<Vec<_>>(), states);
    }
}

#[test]
fn a_hero_that_is_told_to_transform_does_so_once_for_each_time() {
    let mut app = app(1);
    for form in ["creature", "humanoid"] {
        hero(&mut app).transform();
        run(&mut app, 14);
        for _ in 0..300 {
            assert_eq!(hero(&mut app).form(), Some(form));
            app.update();
        }
    }
}

#[test]
#[cfg(not(feature = "viewer"))]
fn without_its_feature_view_says_how_to_get_it() {
    let output =
        std::process::Command::new(env!("CARGO_BIN_EXE_anim_demo")).arg("view").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--features viewer"));
}
