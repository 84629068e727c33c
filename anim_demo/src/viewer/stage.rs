//! The scene's own world, and stepping it.

use std::{collections::VecDeque, mem, time::Instant};

use bevy::prelude::*;
use bevy_frame_memory::{CountingAllocator, FrameArena};
use rayon::ThreadPool;

use super::{Looks, Phase, ViewError, orbit::Orbit, sky};
use crate::scene::{self, Cast, Hero, Repose, STEP, Scene};

/// Whatever a model's units, it is drawn this many metres wide, so one camera and one light suit all.
pub const CHARACTER_SIZE: f32 = 1.8;
/// The steps that are remembered.
pub const HISTORY: usize = 120;
/// 64 MiB. Every adapter binds twice that, which leaves Bevy's buffer room to grow.
const MOST_MATRICES: usize = 1 << 20;
/// However few its joints, a character takes this much of a frame.
const LEAST_MATRICES_EACH: usize = 16;
/// Past this many in a displayed frame, the scene slows down.
const MOST_STEPS: f32 = 4.0;

#[derive(Resource)]
pub struct Stage {
    pub world: World,
    pub scene: Scene,
    /// From the model's units to metres.
    pub scale: f32,
    /// What stands the model on the ground, in its own units.
    pub lift: f32,
    /// The latest steps, oldest first.
    pub history: VecDeque<Sample>,
    /// Since the crowd last changed size.
    pub steps: u64,
    pub paused: bool,
    /// Steps to take in this frame, paused or not.
    pub extra_steps: u32,
    pub heap: &'static CountingAllocator,
    threads: ThreadPool,
    most_characters: usize,
}

/// What one step took.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub milliseconds: f32,
    pub heap_allocations: u64,
    pub arena_bytes: usize,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, advance.in_set(Phase::Step));
}

impl Stage {
    pub fn new(
        scene: Scene,
        looks: &Looks,
        threads: ThreadPool,
        heap: &'static CountingAllocator,
    ) -> Result<Self, ViewError> {
        let (size, [low, _]) = (scene.cast.rig.skeleton.size, looks.bounds(&scene.cast.rig));
        let mut stage = Self {
            world: World::new(),
            scale: CHARACTER_SIZE / size,
            // A model that nearly stands on the ground at rest does so in its clips.
            lift: if low.y.abs() > 0.1 * size { -low.y } else { 0.0 },
            history: VecDeque::with_capacity(HISTORY),
            steps: 0,
            paused: false,
            extra_steps: 0,
            heap,
            threads,
            most_characters: MOST_MATRICES / looks.matrices().max(LEAST_MATRICES_EACH),
            scene,
        };
        stage.restart(stage.scene.characters)?;
        Ok(stage)
    }

    /// Starts the scene again with as near to this many characters as can be drawn, or leaves it as it is.
    pub fn resize(&mut self, characters: usize) -> Result<(), ViewError> {
        let at_the_limit = self.scene.characters == self.most_characters;
        self.restart(if at_the_limit { characters } else { characters.min(self.most_characters) })
    }

    fn restart(&mut self, characters: usize) -> Result<(), ViewError> {
        if characters > self.most_characters {
            return Err(ViewError::TooMany { most: self.most_characters });
        }
        let scene = Scene { characters, ..self.scene.clone() };
        let world = || scene.clone().into_app().map(|mut app| mem::take(app.world_mut()));
        let old = mem::replace(&mut self.world, self.threads.install(world)?);
        if let (Some(old), Some(mut hero)) = (old.get_resource::<Hero>(), self.hero_mut()) {
            hero.orders = old.orders;
        }
        (self.scene, self.steps) = (scene, 0);
        self.history.clear();
        Ok(())
    }

    pub fn hero_mut(&mut self) -> Option<Mut<'_, Hero>> {
        self.world.get_resource_mut()
    }

    /// Where the hero is, in metres, if the scene has one.
    pub fn hero_position(&self) -> Option<Vec3> {
        let position = self.world.get_resource::<Hero>()?.position();
        Some(position.extend(0.0).xzy() * self.scale)
    }

    /// No vertex of a character gets further than this from its origin, in the model's units.
    pub fn reach(&self) -> f32 {
        self.world.resource::<Cast>().graph.reach()
    }

    /// Has the scene cull for a camera, in a window that is `aspect` times as wide as it is high.
    fn look_from(&mut self, orbit: &Orbit, aspect: f32) {
        let (transform, highest) = (orbit.transform(), self.reach() + self.lift.max(0.0));
        let eye = transform.translation / self.scale - Vec3::Y * self.lift;
        let Some(mut camera) = self.world.get_resource_mut::<scene::Camera>() else { return };
        *camera = scene::Camera::still(eye, *transform.forward());
        camera.half_view = Vec2::new(aspect, 1.0) * (Orbit::FIELD_OF_VIEW / 2.0).tan();
        camera.focus = orbit.target.xz() / self.scale;
        camera.shadow = sky::SUNLIGHT * (highest / -sky::SUNLIGHT.y);
    }

    /// What `App::update` does.
    pub fn step(&mut self) {
        let (allocations, world) = (self.allocations(), &mut self.world);
        let milliseconds = self.threads.install(|| {
            let start = Instant::now();
            world.run_schedule(Main);
            world.clear_trackers();
            start.elapsed().as_secs_f32() * 1e3
        });
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(Sample {
            milliseconds,
            heap_allocations: self.allocations() - allocations,
            arena_bytes: self.world.resource::<FrameArena>().stats().used,
        });
        self.steps += 1;
    }

    /// Those of the scene's threads alone, since the renderer is allocating at the same time.
    fn allocations(&self) -> u64 {
        self.threads.broadcast(|_| self.heap.calls_on_this_thread().allocations).iter().sum()
    }
}

fn advance(
    mut stage: ResMut<Stage>,
    mut orbit: ResMut<Orbit>,
    window: Single<&Window>,
    time: Res<Time<Real>>,
    mut owed: Local<f32>,
) {
    // Rounding, where a floor would waver, gives a 60 Hz screen one step in every frame.
    *owed = if stage.paused { 0.0 } else { (*owed + time.delta_secs() / STEP).min(MOST_STEPS) };
    let due = owed.round().max(0.0);
    *owed -= due;

    let aspect = window.width().max(1.0) / window.height().max(1.0);
    let steps = due as u32 + mem::take(&mut stage.extra_steps);
    for _ in 0..steps {
        orbit.follow(&stage);
        stage.look_from(&orbit, aspect);
        stage.step();
    }
    if steps == 0 {
        stage.look_from(&orbit, aspect);
        let Stage { world, threads, .. } = &mut *stage;
        threads.install(|| world.run_schedule(Repose));
    }
}
