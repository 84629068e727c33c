//! The crowd as a Bevy schedule.
//!
//! Each frame, in `Update`: characters wander and fire, bullets and sparks fly, the camera moves and culls them, every state machine
//! advances, the visible characters' trees are built in the frame arena, and those are evaluated
//! into the [`SkinningBuffer`]. The systems spread their work over the current rayon pool.

mod animate;
mod camera;
mod gunfire;
mod tasks;
mod wander;

use std::sync::Arc;

use bevy_app::prelude::*;
use bevy_ecs::{prelude::*, schedule::SingleThreadedExecutor};
use bevy_frame_memory::prelude::*;
use fastrand::Rng;
use fearless_simd::Level;
use glam::{Affine3A, Mat3A, Vec2, Vec3A};

use crate::{
    blend::SkinMatrix,
    graph::{Animator, Graph, Parameters},
    rig::Rig,
};
pub use animate::{BlendTrees, SkinningBuffer, Squad};
pub use camera::{Camera, Visible};
pub use gunfire::{Bullet, Spark};
pub use wander::Habits;

/// The fixed step, in seconds.
pub const STEP: f32 = 1.0 / 60.0;

/// The most that the skinning buffer may take.
pub const MOST_BUFFER_BYTES: u64 = 8 << 30;

/// Characters start this many of their own widths apart.
const SPACING: f32 = 1.5;

/// The characters in a task, when there is little to do for each.
const LIGHT_TASK: usize = 128;

/// A crowd to animate.
#[derive(Clone, Debug)]
pub struct Scene {
    /// What every character is and plays.
    pub cast: Cast,
    /// How characters behave. Without habits they stand in rows, and all are in view.
    pub habits: Option<Habits>,
    /// How many there are.
    pub characters: usize,
    /// Decides their phases, places and choices.
    pub seed: u64,
}

/// The crowd's rig, and the graph compiled for it.
#[derive(Resource, Clone, Debug)]
pub struct Cast {
    /// The model.
    pub rig: Arc<Rig>,
    /// Its states.
    pub graph: Arc<Graph>,
    /// The SIMD instructions to pose it with.
    pub level: Level,
}

impl Cast {
    /// A cast that uses the best instructions that this processor has.
    pub fn new(rig: Rig, graph: Graph) -> Self {
        Self { rig: Arc::new(rig), graph: Arc::new(graph), level: Level::new() }
    }
}

/// Where a character stands on the ground.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Its x and z.
    pub position: Vec2,
    /// The x and z of the way that it faces, of unit length.
    pub facing: Vec2,
}

impl Placement {
    /// From the model's space, in which it faces +Z, to the world's.
    #[inline]
    pub fn transform(&self) -> Affine3A {
        let Vec2 { x, y: z } = self.facing;
        Affine3A {
            matrix3: Mat3A::from_cols(Vec3A::new(z, 0.0, -x), Vec3A::Y, Vec3A::new(x, 0.0, z)),
            translation: Vec3A::new(self.position.x, 0.0, self.position.y),
        }
    }
}

/// A crowd whose matrices do not fit in memory.
#[derive(Debug, thiserror::Error)]
#[error("{characters} characters of {joints} joints need a skinning buffer of {} MiB, {cause}", bytes >> 20)]
pub struct CrowdTooLarge {
    characters: usize,
    joints: usize,
    bytes: u64,
    cause: &'static str,
}

impl Scene {
    /// An app that animates the crowd by one [`STEP`] in each update.
    pub fn into_app(self) -> Result<App, CrowdTooLarge> {
        let Self { cast, habits, characters, seed } = self;
        let joints = cast.rig.skeleton.joint_count();
        let bytes = (characters as u64).saturating_mul((joints * size_of::<SkinMatrix>()) as u64);
        let too_large = |cause| CrowdTooLarge { characters, joints, bytes, cause };
        if bytes > MOST_BUFFER_BYTES {
            return Err(too_large("and the limit is 8 GiB"));
        }
        let buffer = SkinningBuffer::new(characters, joints)
            .ok_or_else(|| too_large("which the system refused"))?;

        // Enough for the whole crowd to come into view. Pages that are never used cost nothing.
        // A thread may run past the share that it set aside, so the trees count twice.
        let per_character =
            size_of::<Entity>() + 2 * Squad::most_bytes(&cast.graph).div_ceil(Squad::SIZE);
        let per_thread = (256 << 10) + 1024 * (joints + cast.rig.skeleton.bones.len());
        let settings = FrameSettings {
            reserve: rayon::current_num_threads() * per_thread + characters * per_character,
            ..FrameSettings::default()
        };

        let mut app = App::new();
        app.add_plugins(FrameMemoryPlugin::default().with_settings(settings))
            .insert_resource(buffer)
            .init_resource::<Visible>()
            .init_resource::<BlendTrees>()
            .add_systems(
                Update,
                (
                    (wander::wander, gunfire::fire, gunfire::fly_bullets, gunfire::fade_sparks)
                        .chain()
                        .run_if(resource_exists::<Habits>),
                    camera::travel.run_if(resource_exists::<Camera>),
                    camera::cull,
                    animate::advance,
                    animate::build_trees,
                    animate::evaluate,
                )
                    .chain(),
            );
        if habits.is_some() {
            gunfire::add_pools(&mut app, characters);
        }
        spawn(app.world_mut(), &cast, habits, characters, &mut Rng::with_seed(seed));
        app.insert_resource(cast);

        // The systems are a chain, so the multi-threaded executor could only add its own allocations.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        Ok(app)
    }
}

/// Stands the characters in a square about the origin.
fn spawn(world: &mut World, cast: &Cast, habits: Option<Habits>, characters: usize, rng: &mut Rng) {
    let (side, spacing) =
        (characters.saturating_sub(1).isqrt() + 1, SPACING * cast.rig.skeleton.size);
    let half_width = side as f32 * spacing / 2.0;
    let character = |index: usize, rng: &mut Rng| {
        let position =
            (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) * spacing - half_width;
        let placement =
            Placement { position, facing: Vec2::from_angle(rng.f32() * std::f32::consts::TAU) };
        (placement, Animator::new(&cast.graph, rng.f64() * 100.0), Parameters::default())
    };
    let Some(habits) = habits else {
        world.spawn_batch((0..characters).map(|index| character(index, rng)));
        return;
    };
    world.spawn_batch((0..characters).map(|index| {
        (character(index, rng), wander::Mind::new(rng.fork()), gunfire::Gun::new(index, rng))
    }));
    world.insert_resource(habits);
    world.insert_resource(wander::Field { half_width });
    world.insert_resource(Camera::new(half_width, cast.rig.skeleton.size));
}
