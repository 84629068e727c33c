//! Making the app for a [`Scene`].

use std::io;

use bevy_app::prelude::*;
use bevy_ecs::{prelude::*, schedule::SingleThreadedExecutor};
use bevy_frame_memory::prelude::*;
use fastrand::Rng;
use glam::Vec2;

use super::{
    BlendTrees, Camera, Cast, Hero, Level, Pack, Placement, Repose, Scene, SkinningBuffer, Squad,
    Visible, animate, camera, gunfire, hero, journal, level, pack, wander,
};
use crate::{
    blend::SkinMatrix,
    graph::{Animator, Habits, Parameters},
};

/// The most that the skinning buffer may take.
const MOST_BUFFER_BYTES: u64 = 8 << 30;

/// Characters start this many of their own widths apart.
const SPACING: f32 = 1.5;

/// Why a scene cannot be set up.
#[derive(Debug, thiserror::Error)]
pub enum SceneError {
    /// The crowd's matrices do not fit in memory.
    #[error("{characters} characters of {joints} joints need a skinning buffer of {} MiB, {cause}", bytes >> 20)]
    TooLarge {
        /// The size of the crowd.
        characters: usize,
        /// Those of one character.
        joints: usize,
        /// What they need.
        bytes: u64,
        /// What stands in the way.
        cause: &'static str,
    },
    /// The level could not be written to disk.
    #[error("its level cannot be written to a temporary file in {}: {}", std::env::temp_dir().display(), .0)]
    Pack(#[from] io::Error),
}

impl Scene {
    /// An app that animates the scene by one [`STEP`](super::STEP) in each update.
    pub fn into_app(self) -> Result<App, SceneError> {
        let Self { cast, habits, characters, seed } = self;
        let (joints, size) = (cast.rig.skeleton.joint_count(), cast.rig.skeleton.size);
        let bytes = (characters as u64).saturating_mul((joints * size_of::<SkinMatrix>()) as u64);
        let too_large = |cause| SceneError::TooLarge { characters, joints, bytes, cause };
        if bytes > MOST_BUFFER_BYTES {
            return Err(too_large("and the limit is 8 GiB"));
        }

        let (mut app, rng, square) =
            (App::new(), &mut Rng::with_seed(seed), Square::new(characters, size));
        app.add_plugins(FrameMemoryPlugin::new(arena_settings(&cast, characters)))
            .init_resource::<Visible>()
            .init_resource::<BlendTrees>()
            .add_systems(
                Update,
                (camera::cull, animate::advance, animate::build_trees, animate::evaluate).chain(),
            )
            .add_systems(
                Repose,
                (reset_arena, camera::cull, animate::build_trees, animate::evaluate).chain(),
            );

        let character = |index, rng: &mut Rng| {
            let placement = Placement {
                position: square.place(index),
                facing: Vec2::from_angle(rng.f32() * std::f32::consts::TAU),
            };
            (placement, Animator::new(&cast.graph, rng.f64() * 100.0), Parameters::default())
        };
        if let Some(habits) = habits {
            let living = |index| {
                (
                    character(index, rng),
                    wander::Mind::new(rng.fork()),
                    gunfire::Gun::new(index, rng),
                )
            };
            app.world_mut().spawn_batch((0..characters).map(living));
            gunfire::add_pools(&mut app, characters);
            add_surroundings(&mut app, habits, square.half_width(), size, rng)?;
        } else {
            app.world_mut().spawn_batch((0..characters).map(|index| character(index, rng)));
        }

        let hero_joints = app.world().get_resource().map_or(0, Hero::most_joints);
        let buffer = SkinningBuffer::new(characters, joints, hero_joints)
            .ok_or_else(|| too_large("which the system refused"))?;
        app.insert_resource(buffer).insert_resource(cast);

        // The systems are a chain, so the multi-threaded executor could only add its own allocations.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        Ok(app)
    }
}

fn reset_arena(mut arena: ResMut<FrameArena>) {
    arena.reset();
}

/// Enough for the whole crowd to come into view. Pages that are never used cost nothing.
fn arena_settings(cast: &Cast, characters: usize) -> FrameSettings {
    let skeleton = &cast.rig.skeleton;
    // A thread may run past the share that it set aside, so the trees count twice.
    let per_character =
        size_of::<Entity>() + 2 * Squad::most_bytes(&cast.graph).div_ceil(Squad::SIZE);
    let per_thread = (256 << 10) + 1024 * (skeleton.joint_count() + skeleton.bones.len());
    FrameSettings {
        reserve: rayon::current_num_threads() * per_thread + characters * per_character,
        ..FrameSettings::default()
    }
}

/// Everything that `--blend` leaves out: wandering, gunfire, the camera, the level and the hero.
fn add_surroundings(
    app: &mut App,
    habits: Habits,
    half_width: f32,
    size: f32,
    rng: &mut Rng,
) -> io::Result<()> {
    let mut pack = Pack::new()?;
    let level = Level::generate(&mut pack, half_width + 2.0 * size, size, rng)?;
    let hero = Hero::new(&mut pack, size)?;
    let travel = (camera::travel, level::stream_tiles).chain().run_if(resource_exists::<Camera>);
    let gunfire = (gunfire::fire, gunfire::fly_bullets, gunfire::fade_sparks).chain();
    app.add_plugins(StreamingHeapPlugin::with_capacity(Level::MOST_BYTES + hero.most_bytes()))
        .add_plugins(journal::plugin)
        .insert_resource(habits)
        .insert_resource(wander::Field { half_width })
        .insert_resource(Camera::new(half_width, size))
        .insert_resource(pack)
        .insert_resource(level)
        .insert_resource(hero)
        .add_systems(
            Update,
            (pack::count_frame, travel, hero::change_form, wander::wander, gunfire)
                .chain()
                .before(camera::cull),
        )
        .add_systems(Update, (hero::advance, hero::animate).chain().after(animate::evaluate))
        .add_systems(Repose, hero::animate.after(animate::evaluate));
    Ok(())
}

/// The rows about the origin that the characters start in.
struct Square {
    side: usize,
    spacing: f32,
}

impl Square {
    fn new(characters: usize, size: f32) -> Self {
        Self { side: characters.saturating_sub(1).isqrt() + 1, spacing: SPACING * size }
    }

    fn half_width(&self) -> f32 {
        self.side as f32 * self.spacing / 2.0
    }

    fn place(&self, index: usize) -> Vec2 {
        (Vec2::new((index % self.side) as f32, (index / self.side) as f32) + 0.5) * self.spacing
            - self.half_width()
    }
}
