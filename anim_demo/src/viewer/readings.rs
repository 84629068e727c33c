//! The figures that the overlay shows.

use bevy::prelude::*;
use bevy_frame_memory::{FrameArena, ParticlePool, Pool};
use serde::Serialize;

use super::{Phase, orbit::Orbit, screenshot::Settled, skinning::RenderArenaBytes, stage::Stage};
use crate::scene::{Bullet, Hero, PoolUse, SkinningBuffer, Spark, StreamingUse};

/// The steps whose median time is shown, so that it holds still enough to read.
const STEPS_TIMED: usize = 30;

/// The state of the scene and the window after one frame. `docs/viewer.md` describes its JSON.
#[derive(Resource, Clone, Debug, Default, Serialize)]
pub struct Readings {
    pub(super) frame: u64,
    pub(super) paused: bool,
    pub(super) scene_ms: f32,
    /// A screenshot's frames wait for their shaders, so their time would mean nothing.
    pub(super) window_ms: Option<f32>,
    pub(super) characters: usize,
    pub(super) characters_animated: usize,
    pub(super) scene_heap_allocations: u64,
    pub(super) window_heap_allocations: u64,
    pub(super) arena_bytes: usize,
    pub(super) arena_peak_bytes: usize,
    pub(super) render_arena_bytes: usize,
    pub(super) bullets: PoolUse,
    pub(super) particles: PoolUse,
    pub(super) streaming: StreamingUse,
    pub(super) hero: Option<HeroState>,
    mesh_entities: usize,
    eye: [f32; 3],
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct HeroState {
    pub form: &'static str,
    pub gait: f32,
    pub states: Vec<String>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Readings>().add_systems(Update, take.in_set(Phase::Draw));
}

pub(super) fn take(
    (stage, orbit): (Res<Stage>, Res<Orbit>),
    time: Res<Time<Real>>,
    screenshot: Option<Res<Settled>>,
    render_arena: Res<RenderArenaBytes>,
    meshes: Query<(), With<Mesh3d>>,
    mut readings: ResMut<Readings>,
    mut allocations: Local<u64>,
) {
    let (world, last) = (&stage.world, stage.history.back().copied().unwrap_or_default());
    let mut times: Vec<_> =
        stage.history.iter().rev().take(STEPS_TIMED).map(|step| step.milliseconds).collect();
    times.sort_by(f32::total_cmp);
    // Each frame counts for as long as it lasted, over about a quarter of a second.
    let window_ms = readings
        .window_ms
        .unwrap_or(0.0)
        .lerp(time.delta_secs() * 1e3, (4.0 * time.delta_secs()).min(1.0));
    let before = std::mem::replace(&mut *allocations, stage.heap.calls().allocations);
    *readings = Readings {
        frame: stage.steps,
        paused: stage.paused && screenshot.is_none(),
        scene_ms: times.get(times.len() / 2).copied().unwrap_or(0.0),
        window_ms: screenshot.is_none().then_some(window_ms),
        characters: stage.scene.characters,
        characters_animated: world.resource::<SkinningBuffer>().characters().len(),
        scene_heap_allocations: last.heap_allocations,
        window_heap_allocations: *allocations - before,
        arena_bytes: last.arena_bytes,
        arena_peak_bytes: world.resource::<FrameArena>().stats().peak,
        render_arena_bytes: render_arena.get(),
        bullets: world.get_resource::<Pool<Bullet>>().map(PoolUse::of).unwrap_or_default(),
        particles: world.get_resource::<ParticlePool<Spark>>().map(PoolUse::of).unwrap_or_default(),
        streaming: StreamingUse::of(world).unwrap_or_default(),
        hero: world.get_resource().and_then(|hero: &Hero| {
            let states = hero.states().map(str::to_owned).collect();
            Some(HeroState { form: hero.form()?, gait: hero.orders.gait, states })
        }),
        mesh_entities: meshes.count(),
        eye: orbit.transform().translation.into(),
    };
}
